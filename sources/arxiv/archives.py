"""Unpacks a paper's source. The form is told from the bytes, since arXiv's names do not say."""

import gzip
import hashlib
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sources.arxiv.cache import cached
from sources.arxiv.faults import PaperError
from sources.arxiv.identifiers import ArxivId, parse_id
from sources.paths import inside, portable
from sources.texts import LFS_ADVICE, LFS_POINTER

MAX_BYTES = 1 << 30
_ALWAYS_ALLOWED_BYTES = 32 << 20
_MAX_RATIO = 100
_MAX_MEMBERS = 10_000
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_NOT_SOURCE = {
    b"%PDF": "it is a PDF with no LaTeX source; the pdf source reads those",
    b"%!PS": "it is PostScript with no LaTeX source",
    b"%auto-ignore": "it was withdrawn",
    LFS_POINTER.encode(): f"it {LFS_ADVICE}",
}
_BULK_MEMBER = re.compile(r"(?:\./)?\d{4}/([^/]+\.(?:gz|pdf))")


def is_packed(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(512)
    return head.startswith((_GZIP, _ZIP, *_NOT_SOURCE)) or _is_tar(head)


def unpack_file(file: Path) -> Path:
    """A folder in the cache, where the figures stay for later stages."""
    with _damage_refused(), file.open("rb") as stream:
        return _unpack(stream)


def is_bulk(file: Path) -> bool:
    try:
        with tarfile.open(file, "r:") as tar:
            first = next((member for member in tar if member.isfile()), None)
    except (tarfile.TarError, ValueError):
        return False
    return first is not None and _bulk_id(first) is not None


def bulk_members(file: Path) -> Iterator[tuple[ArxivId, tarfile.TarInfo]]:
    with _damage_refused(), tarfile.open(file, "r:") as tar:
        for member in tar:
            if name := _bulk_id(member):
                yield name, member


def unpack_member(file: Path, member: tarfile.TarInfo) -> Path:
    with _damage_refused(), tarfile.open(file, "r:") as tar:
        stream = tar.extractfile(member)
        assert stream, "a bulk member is a plain file"
        return _unpack(stream)


def _unpack(stream: IO[bytes]) -> Path:
    digest = hashlib.sha256()
    while chunk := stream.read(1 << 20):
        digest.update(chunk)
    allowance = min(MAX_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * stream.tell()))
    return cached("papers", digest.hexdigest(), lambda to: _Unpacker(to, allowance).run(stream))


def _bulk_id(member: tarfile.TarInfo) -> ArxivId | None:
    match = _BULK_MEMBER.fullmatch(member.name) if member.isfile() else None
    return parse_id(match[1]) if match else None


def _is_tar(head: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(head, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


@contextmanager
def _damage_refused() -> Iterator[None]:
    damage = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)
    try:
        yield
    except (*damage, ValueError, RuntimeError) as error:  # zipfile's word for encrypted members
        raise PaperError(f"the archive cannot be unpacked: {error}") from None


class _Unpacker:
    """Writes plain files only. A link that stays inside becomes a copy."""

    def __init__(self, folder: Path, allowance: int) -> None:
        self._folder, self._allowance = folder, allowance
        self._bytes = self._members = 0

    def run(self, stream: IO[bytes], layers: int = 0) -> None:
        self._folder.mkdir(exist_ok=True)
        stream.seek(0)
        head = stream.read(512)
        stream.seek(0)
        # Browsers sometimes save arXiv's gzip inside a second one.
        if head.startswith(_GZIP) and layers < 2:
            inner = self._folder.with_name(f"layer-{layers}")
            with gzip.open(stream) as packed:
                self._copy(packed, inner)
            self._bytes = 0
            with inner.open("rb") as unpacked:
                self.run(unpacked, layers + 1)
        elif _is_tar(head):
            self._tar(stream)
        elif head.startswith(_ZIP):
            self._zip(stream)
        elif cause := next((why for sign, why in _NOT_SOURCE.items() if head.startswith(sign)), ""):
            raise PaperError(cause)
        else:
            self._copy(stream, self._folder / "main.tex")

    def _tar(self, stream: IO[bytes]) -> None:
        links: dict[Path, Path] = {}
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            for member in tar:
                path = self._place(member.name)
                if member.issym() or member.islnk():
                    start = posixpath.dirname(member.name) if member.issym() else ""
                    links[path] = self._place(posixpath.join(start, member.linkname))
                elif member.isfile() and (content := tar.extractfile(member)):
                    self._copy(content, path)
        for path, target in links.items():
            if target.is_file() and not path.exists():
                with target.open("rb") as content:
                    self._copy(content, path)

    def _zip(self, stream: IO[bytes]) -> None:
        with zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                path = self._place(member.filename)
                if not member.filename.endswith(("/", "\\")):
                    with archive.open(member) as content:
                        self._copy(content, path)

    def _place(self, name: str) -> Path:
        self._members += 1
        if self._members > _MAX_MEMBERS:
            raise PaperError(f"the archive holds more than {_MAX_MEMBERS:,} members")
        path = inside(self._folder, Path(portable(name)))
        if path is None:
            raise PaperError(f"the archive names {name!r}, which is outside its folder")
        return path

    def _copy(self, content: IO[bytes] | gzip.GzipFile, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            while chunk := content.read(1 << 20):
                self._bytes += len(chunk)
                if self._bytes > self._allowance:
                    raise PaperError(f"the archive unpacks to over {self._allowance >> 20} MB")
                file.write(chunk)
