"""Finds the papers in a local file or folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sources.arxiv import archives
from sources.arxiv.faults import PaperError
from sources.arxiv.folder import TEX_SUFFIXES, holds_paper
from sources.arxiv.identifiers import ArxivId, parse_id
from sources.arxiv.records import Record
from sources.paths import inside

_ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar", ".gz", ".zip")
_COMMON_NAMES = ("main", "paper", "ms", "article", "manuscript")


@dataclass(frozen=True)
class Submission:
    """A paper that has been found, and not yet fetched or unpacked."""

    name: str
    folder: Callable[[], Path]
    """Raises `PaperError` for a paper that cannot be had."""
    arxiv_id: ArxivId | None = None
    served: bool = False
    """Its bytes are arXiv's, so only arXiv's metadata can give its licence."""
    remote: bool = False
    record: Record | None = None
    main: str | None = None
    above: tuple[Path, ...] = ()
    """The folders around it, nearest first, whose licence file may cover it."""
    warnings: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        return str(self.arxiv_id or self.name)


def refused(name: str, cause: str) -> Submission:
    def folder() -> Path:
        raise PaperError(cause)

    return Submission(name, folder)


def is_paper_file(file: Path) -> bool:
    return file.name.lower().endswith(TEX_SUFFIXES + _ARCHIVE_SUFFIXES) or archives.is_packed(file)


def in_file(file: Path, name: str) -> Iterator[Submission]:
    paper = parse_id(file.name)
    if file.suffix.lower() in TEX_SUFFIXES and not archives.is_packed(file):
        name = file.parent.name if file.stem.lower() in _COMMON_NAMES else file.stem
        yield Submission(name, lambda: file.parent, paper, main=file.name)
    elif archives.is_bulk(file):
        try:
            for each, member in archives.bulk_members(file):
                unpack = partial(archives.unpack_member, file, member)
                yield Submission(str(each), unpack, each, served=True)
        except PaperError as error:
            yield refused(name, str(error))
    else:
        ending = next((each for each in _ARCHIVE_SUFFIXES if name.lower().endswith(each)), "")
        stem = name[: len(name) - len(ending)]
        yield Submission(stem, partial(archives.unpack_file, file), paper, served=paper is not None)


def in_folder(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Submission]:
    """A folder with a main file is one paper. Any other is searched."""
    root = above[-1] if above else folder
    name = folder.relative_to(root).as_posix() if above else folder.name
    itself = Submission(name, lambda: folder, parse_id(folder.name), above=above)
    try:
        entries = [] if holds_paper(folder) else sorted(folder.iterdir())
    except OSError as error:
        yield refused(name, error.strerror or "it cannot be read")
        return
    found = False
    for entry in entries:
        for submission in _in_entry(entry, (folder, *above)):
            found = True
            yield submission
    if not found and any(each.suffix.lower() in TEX_SUFFIXES for each in folder.iterdir()):
        yield itself


def _in_entry(entry: Path, above: tuple[Path, ...]) -> Iterator[Submission]:
    name = entry.relative_to(above[-1]).as_posix()
    is_archive = entry.name.lower().endswith(_ARCHIVE_SUFFIXES) or parse_id(entry.name)
    if entry.name.startswith((".", "__MACOSX")) or not (is_archive or entry.is_dir()):
        return
    if inside(above[-1], entry) is None:
        yield refused(name, "it is a link that leaves the folder")
    elif entry.is_dir() and not entry.is_symlink():
        yield from in_folder(entry, above)
    elif entry.is_file():
        yield from in_file(entry, name)
