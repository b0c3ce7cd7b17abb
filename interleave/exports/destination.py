"""Puts a finished export in its place, a folder or an fsspec URL, among the user's other files."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, get_args

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem
from pydantic import BaseModel, Field, ValidationError

from interleave.terminal.progress import RunProgress
from schemas.errors import InterleaveError, first_line
from schemas.licence import LicenceClass
from schemas.locks import exclusive
from sources.git import without_credentials

FORMAT = 1
MANIFEST = "export.json"
_WORK = ".interleave-export"
_UPLOADS = 16
_INSIDE = r"^\w[\w.-]*(/\w[\w.-]*)*$"


class _Versioned(BaseModel):
    interleave_export: int


class _Manifest(_Versioned):
    complete: bool = False
    summary: dict[str, Any] = {}
    editable: dict[Annotated[str, Field(pattern=_INSIDE)], list[str]] = {}
    """The card and the configs, with the hashes of what we wrote. An edited one is the user's."""
    data: list[Annotated[str, Field(pattern=_INSIDE)]] = []


class Destination:
    def __init__(self, out: str) -> None:
        self.name = without_credentials(out)
        with self._errors():
            self._fs, root = url_to_fs(out) if "://" in out else (LocalFileSystem(), out)
            self._local = isinstance(self._fs, LocalFileSystem)
            self._root = self._fs._strip_protocol(root).rstrip("/")
            if self._fs.isfile(self._root):
                raise InterleaveError(f"{self.name} is a file, and an export is a folder")
            self._manifest()

    def staging(self) -> AbstractContextManager[Path]:
        """An empty folder for the export's files."""
        return self._staging_beside() if self._local else self._staging_here()

    @contextmanager
    def _staging_beside(self) -> Iterator[Path]:
        """On the destination's disk, so that the files only move."""
        root, work = Path(self._path("")), Path(self._path(_WORK))
        is_new = not root.exists()
        with ExitStack() as after_the_lock, exclusive(work / "lock", "export", self.name):
            if is_new:
                after_the_lock.callback(_remove_if_empty, root)
            after_the_lock.callback(shutil.rmtree, work, ignore_errors=True)
            shutil.rmtree(work / "files", ignore_errors=True)  # Left by a killed export.
            (work / "files").mkdir()
            yield work / "files"

    @contextmanager
    def _staging_here(self) -> Iterator[Path]:
        with self._errors():  # A wrong key or bucket shows now, before the long work.
            self._make_folders([_WORK])
            self._fs.pipe_file(self._path(_WORK), b"")
            self._fs.rm_file(self._path(_WORK))
        with TemporaryDirectory(prefix="interleave-export-") as folder:
            yield Path(folder)

    def install(
        self, staging: Path, texts: dict[str, str], summary: dict[str, Any], progress: RunProgress
    ) -> list[str]:
        """`texts` are the files that a user may edit. Returns a note for each that was edited."""
        with self._errors():
            old, present = self._manifest(), self._present()
            data = sorted(_names(LocalFileSystem(), staging.as_posix(), [staging.as_posix()]))
            if taken := present.intersection(data).difference(old.data):
                raise InterleaveError(
                    f"{self.name}/{min(taken)} would be overwritten, and no export wrote it"
                )
            ours = {name for name in old.editable if self._hash(name) in old.editable[name]}
            editable, notes = {}, []
            for wanted, text in texts.items():
                name = wanted
                while name not in ours and self._fs.exists(self._path(name)):
                    name += ".new"
                if name != wanted:
                    notes.append(f"{wanted} is yours, so it was kept; this export's is {name}")
                (staging / name).write_bytes(text.encode())
                editable[name] = [sha256(text.encode()).hexdigest()]

            # Until the end it lists both exports' files, so that the next one can clear up.
            both = {name: old.editable.get(name, []) + hashes for name, hashes in editable.items()}
            self._record(editable=old.editable | both, data=sorted({*old.data, *data}))
            progress.stage(
                "Moving files" if self._local else "Uploading", len(data) + len(editable)
            )
            self._make_folders(data)
            self._each(lambda name: self._put(staging, name), [*data, *editable], progress)
            stale = (present.intersection(old.data) | ours).difference(data, editable)
            self._each(lambda name: self._fs.rm_file(self._path(name)), stale)
            if self._local:
                self._remove_emptied(stale)
            self._record(editable=editable, data=data, summary=summary, complete=True)
        return notes

    def _manifest(self) -> _Manifest:
        if not self._fs.exists(self._path(MANIFEST)):
            return _Manifest(interleave_export=FORMAT)
        stored = self._fs.cat_file(self._path(MANIFEST))
        try:
            if _Versioned.model_validate_json(stored).interleave_export > FORMAT:
                raise InterleaveError(f"{self.name}/{MANIFEST} needs a newer Interleave")
            return _Manifest.model_validate_json(stored)
        except ValidationError:
            raise InterleaveError(
                f"{self.name}/{MANIFEST} is damaged, or no export wrote it; move it away"
            ) from None

    def _record(self, **fields: Any) -> None:
        text = _Manifest(interleave_export=FORMAT, **fields).model_dump_json(indent=1)
        scratch = f"{_WORK}/{MANIFEST}" if self._local else MANIFEST
        self._fs.pipe_file(self._path(scratch), text.encode())
        if self._local:
            Path(self._path(scratch)).replace(self._path(MANIFEST))

    def _present(self) -> set[str]:
        """Looks only where exports write: the rest of a bucket may be vast."""
        self._fs.invalidate_cache()
        if not self._fs.exists(self._root):
            return set()
        folders = [self._path(name) for name in (*get_args(LicenceClass), "tokenizer")]
        return _names(self._fs, self._root, folders) | _names(self._fs, self._root, [self._root], 1)

    def _hash(self, name: str) -> str | None:
        path = self._path(name)
        return sha256(self._fs.cat_file(path)).hexdigest() if self._fs.isfile(path) else None

    def _put(self, staging: Path, name: str) -> None:
        move = os.replace if self._local else self._fs.put_file
        move(f"{staging}/{name}", self._path(name))

    def _make_folders(self, names: Iterable[str]) -> None:
        # An object store has no folders, and asking it for one would create a mistyped bucket.
        if self._local or self._root.startswith("/"):
            for folder in {self._path(name).rpartition("/")[0] for name in names}:
                self._fs.makedirs(folder, exist_ok=True)

    def _each(
        self, act: Callable[[str], None], names: Iterable[str], progress: RunProgress | None = None
    ) -> None:
        # Object stores take many requests at once; FTP and SFTP have one connection.
        threads = ThreadPoolExecutor(_UPLOADS)
        try:
            for _ in (threads.map if self._fs.async_impl else map)(act, names):
                if progress:
                    progress.advance()
        finally:
            threads.shutdown(cancel_futures=True)

    def _remove_emptied(self, removed: Iterable[str]) -> None:
        folders = {folder for name in removed for folder in Path(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            _remove_if_empty(Path(self._root, folder))

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except InterleaveError:
            raise
        except Exception as error:  # Each backend has its own types.
            cause = without_credentials(first_line(error) or repr(error))
            raise InterleaveError(f"cannot export to {self.name}: {cause}") from error


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _names(fs: Any, root: str, folders: Iterable[str], depth: int | None = None) -> set[str]:
    found = (path for folder in folders for path in fs.find(folder, maxdepth=depth))
    return {path.removeprefix(f"{root}/") for path in found}
