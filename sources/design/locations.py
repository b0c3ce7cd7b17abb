"""From a location to its documents' files, each with its repository."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from schemas.errors import InterleaveError
from sources import git
from sources.design.formats import PARSERS
from sources.design.repository import Repository, own_files
from sources.licences import licence_files
from sources.paths import is_linked_folder

REMOTE = "https://github.com/{name}"
OTHER_FORMATS = (".docx", ".doc", ".odt", ".org", ".mediawiki", ".textile")
"""Not read, but counted where a design document is written in one."""
_OWNER_AND_NAME = re.compile(r"(\w[\w-]*/\w[\w.-]*)(#.+)?", re.A)


@dataclass(frozen=True)
class Candidate:
    repository: Repository
    file: Path
    shown: str
    """The path from the location's folder."""
    is_named: bool = False
    """The user named this very file."""
    is_loose: bool = False
    """It lies directly in the folder that the user named, and that is no clone."""


def candidates(location: str) -> Iterator[Candidate]:
    path = Path(location).expanduser()
    if git.is_url(location):
        return _in_clone(location)
    if path.is_dir():
        return _in_folder(path.resolve())
    if path.is_file() and path.suffix.lower() in PARSERS:
        file = path.resolve()
        root = _enclosing_root(file.parent)
        return iter([Candidate(Repository(root, _name(root)), file, file.name, is_named=True)])
    if path.is_file():
        raise InterleaveError(f"{location} is not one of {', '.join(PARSERS)}")
    short = _OWNER_AND_NAME.fullmatch(location)
    # A mistyped `docs/desing` must not become a request to GitHub.
    if short and not path.parent.is_dir() and path.suffix.lower() not in PARSERS:
        return _in_clone(REMOTE.format(name=short[1]) + (short[2] or ""))
    raise InterleaveError(
        f"{git.without_credentials(location)!r} is not a folder, a file, a git URL or owner/repo"
    )


def _in_clone(location: str) -> Iterator[Candidate]:
    root = git.checkout(location).resolve()
    url = git.without_credentials(location).partition("#")[0].rstrip("/")
    segments = _segments(url)
    name = segments[-1] if url.startswith("file:") else "/".join(segments[-2:])
    repository = Repository(root, name, url)
    return (Candidate(repository, file, repository.relative(file)) for file in _documents(root))


def _segments(url: str) -> list[str]:
    return re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))


def _name(root: Path) -> str:
    """A clone keeps the name that it was cloned by, whatever its folder is now called."""
    url = git.origin(root)
    return (url and _segments(url)[-1]) or root.name


def _in_folder(folder: Path) -> Iterator[Candidate]:
    enclosing = _enclosing_root(folder)
    is_root = cache(_is_root)

    @cache
    def repository(root: Path) -> Repository:
        below = folder in root.parents
        return Repository(root, root.relative_to(folder).as_posix() if below else _name(root))

    for file in _documents(folder):
        between = [each for each in file.parents if folder in each.parents]
        clones = (each for each in between if (each / ".git").exists())
        # Within a repository, a licence file further down gives terms and starts no new one.
        licensed = (each for each in between[::-1] if not is_root(folder) and is_root(each))
        root = next(clones, None) or next(licensed, enclosing)
        is_loose = not between and not (folder / ".git").exists()
        shown = file.relative_to(folder).as_posix()
        yield Candidate(repository(root), file, shown, is_loose=is_loose)


def _documents(folder: Path) -> Iterator[Path]:
    suffixes = {*PARSERS, *OTHER_FORMATS}
    return (
        file
        for file in own_files(folder)
        if file.suffix.lower() in suffixes or is_linked_folder(file)
    )


def _enclosing_root(folder: Path) -> Path:
    return next((each for each in (folder, *folder.parents) if _is_root(each)), folder)


def _is_root(folder: Path) -> bool:
    return (folder / ".git").exists() or bool(licence_files(folder))
