"""What a location names: local papers, or papers to fetch from arXiv."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from schemas.errors import InterleaveError
from schemas.files import user_path
from sources.arxiv import archives, local
from sources.arxiv.cache import cached
from sources.arxiv.client import RefusedError, Service
from sources.arxiv.faults import PaperError, PassingError
from sources.arxiv.id_lists import WORKBOOK, BadLine, Listed, listed_ids
from sources.arxiv.identifiers import ArxivId, parse_id
from sources.arxiv.local import Submission
from sources.arxiv.ranking import most_cited
from sources.arxiv.records import Metadata, Record
from sources.git import without_credentials
from sources.settings import SourceSettings

_TOP = re.compile(r"top:([1-9]\d*):([a-z-]+(?:\.[A-Za-z-]+)?)")
_SECONDS_BETWEEN_DOWNLOADS = 1
_CAUSES = {403: "its source is not public", 404: "it is withdrawn, unknown or has no source"}


class Locator:
    def __init__(self, settings: SourceSettings, metadata: Metadata) -> None:
        self._settings, self._metadata = settings, metadata

    def submissions(self) -> Iterator[Submission]:
        """A wrong location raises here, before any paper is read."""
        location = self._settings.location
        path = user_path(location)
        try:
            if os.path.exists(path):  # noqa: PTH110  Path's raises on a long row of ids.
                return self._on_disk(path)
        except OSError as error:
            raise InterleaveError(f"cannot read {path.name}: {error.strerror}") from None
        if top := _TOP.fullmatch(location):
            records = most_cited(int(top[1]), top[2], self._metadata, self._settings)
            return (self._remote(ArxivId(each.id), each) for each in records)
        papers = [paper for each in location.split(",") if (paper := parse_id(each))]
        if len(papers) <= location.count(","):
            raise InterleaveError(
                f"{without_credentials(location)!r} is not a file, a folder, an arXiv id or URL,"
                " or top:N:CATEGORY, as in top:100:cs.CV"
            )
        return map(self._remote, dict.fromkeys(papers))

    def _on_disk(self, path: Path) -> Iterator[Submission]:
        if path.is_dir():
            return _in_folder(path.resolve())
        if path.suffix.lower() != WORKBOOK and local.is_paper_file(path):
            return local.in_file(path.resolve(), path.name)
        return (self._listed(each, path.name) for each in listed_ids(path))

    def _listed(self, entry: Listed | BadLine, file: str) -> Submission:
        if isinstance(entry, BadLine):
            return local.refused(f"{file}:{entry.number}", entry.cause)
        return replace(self._remote(entry.paper), warnings=entry.warnings)

    def _remote(self, paper: ArxivId, record: Record | None = None) -> Submission:
        fetch = partial(self._download, paper)
        return Submission(str(paper), fetch, paper, served=True, remote=True, record=record)

    @cached_property
    def _files(self) -> Service:
        # One 403 is a paper whose source is private. A second in a row is taken as a block.
        return Service(self._settings.arxiv_url, _SECONDS_BETWEEN_DOWNLOADS, refusals=1)

    def _download(self, paper: ArxivId) -> Path:
        def make(to: Path) -> None:
            self._files.fetch(to, f"/src/{paper}")
            with to.open("rb") as stream:
                if stream.read(100).lstrip().lower().startswith((b"<!doctype", b"<html")):
                    raise PassingError(f"{self._files.name} answered with a web page, not a source")

        try:
            return archives.unpack_file(cached("downloads", f"{self._files.name} {paper}", make))
        except RefusedError as error:
            if cause := _CAUSES.get(error.status):
                raise PaperError(f"{cause} ({error})") from None
            raise PassingError(str(error)) from None


def _in_folder(folder: Path) -> Iterator[Submission]:
    found = local.in_folder(folder)
    first = next(found, None)
    if first is None:
        raise InterleaveError(f"the folder {folder.name} holds no .tex file and no source archive")
    return chain([first], found)
