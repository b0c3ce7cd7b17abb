"""Finds the picture that a row names, in the source's folder or its `images.zip`."""

from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from schemas.errors import InterleaveError
from sources.paths import existing, folded, inside

_SUFFIXES = ".jpg", ".jpeg", ".png", ".gif", ".webp"
_FOLDERS = "", "images/", "pictures/", "img/"


class Gallery:
    """An id is only ever a key among the pictures that are there, never a path."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[str, dict[str, str]] = {}
        self._zipped: dict[str, str] = {}
        if (archive := root / "images.zip").is_file():
            try:
                with ZipFile(archive) as opened:
                    names = opened.namelist()
            except (BadZipFile, OSError) as error:
                raise InterleaveError(f"{archive} is no whole zip file: {error}") from error
            plain = (name for name in names if not {"", ".", ".."} & set(name.split("/")))
            self._zipped = _by_name({name: f"{archive}/{name}" for name in plain})

    def find(self, name: str, table: Path) -> str | None:
        beside = table.parent.relative_to(self._root)
        for start in dict.fromkeys([beside, Path()]):
            for folder in _FOLDERS:
                path = PurePosixPath(start.as_posix(), folder, name)
                loose = _look_up(path.name, self._loose(str(path.parent)))
                if found := loose or _look_up(str(path), self._zipped):
                    return found
        return None

    def _loose(self, folder: str) -> dict[str, str]:
        if folder not in self._folders:
            real = existing(self._root, Path(folder))
            try:
                files = (
                    {each.name: inside(self._root, each) for each in real.iterdir()} if real else {}
                )
            except OSError:
                files = {}
            found = {name: str(file) for name, file in files.items() if file and file.is_file()}
            self._folders[folder] = _by_name(found)
        return self._folders[folder]


def _by_name(files: dict[str, str]) -> dict[str, str]:
    """With its extension and without, and in any case. The closer spelling wins."""
    pictures = sorted(pair for pair in files.items() if pair[0].lower().endswith(_SUFFIXES))
    exact = {name.rpartition(".")[0]: file for name, file in reversed(pictures)} | dict(pictures)
    return {folded(name): file for name, file in exact.items()} | exact


def _look_up(name: str, pictures: dict[str, str]) -> str | None:
    return pictures.get(name) or pictures.get(folded(name))
