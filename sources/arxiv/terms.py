"""Which licence a paper is under."""

from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError
from sources.arxiv.faults import PaperError
from sources.arxiv.local import Submission
from sources.arxiv.records import Metadata, Record
from sources.licences import Inherited, inherited_from, strictest
from sources.notices import Notice, Ruling, licence_under
from sources.settings import SourceSettings


class Terms(NamedTuple):
    licence: str
    record: Record | None
    warnings: tuple[str, ...]
    settled: bool
    """False if the look-up failed, so that another might give another licence."""
    is_arxivs: bool
    """It is what arXiv says or may say, and so what the authors chose there."""
    holders: frozenset[str] | None = None

    def given(self, notices: list[Notice]) -> Ruling:
        """The paper's own statement beats a licence file, and can only tighten arXiv's."""
        own = licence_under(notices, Inherited(self.licence, self.holders))
        if self.is_arxivs and strictest([self.licence, own.licence]) == self.licence:
            return Ruling(self.licence, doubts=own.doubts)
        return own


class Licensor:
    def __init__(self, settings: SourceSettings, metadata: Metadata) -> None:
        self._settings, self._metadata = settings, metadata
        self._outage = ""

    def terms(self, submission: Submission, folders: tuple[Path, ...]) -> Terms:
        """`folders` are the paper's own, nearest its main file first."""
        declared, warnings = self._settings.licence, []
        try:
            record = submission.record or self._record(submission)
        except PaperError as error:
            record = None
            warnings.append(f"its licence could not be looked up: {error}")
        settled, holders = not warnings, None
        version = submission.arxiv_id and submission.arxiv_id.version
        if record and version and version != record.versions:
            licence = "unknown"
            warnings.append("arXiv states the licence of the latest version only; drop the version")
        elif record:
            licence = record.licence
        elif submission.served:
            # A licence file in an upload is as often that of the conference's template.
            licence = "unknown"
            warnings = warnings or ["arXiv's metadata has no record of it"]
        else:
            inherited = inherited_from((*folders, *submission.above), declared)
            licence, holders = inherited.licence or "unknown", inherited.holders
        if declared not in (None, licence):
            warnings.append(f"the declared licence is ignored: the paper's is {licence}")
        is_arxivs = bool(record) or submission.served
        return Terms(licence, record, tuple(warnings), settled, is_arxivs, holders)

    def _record(self, submission: Submission) -> Record | None:
        """A folder that is merely named like an id causes no request."""
        paper = submission.arxiv_id
        if paper is None or not (submission.served or self._settings.metadata_snapshot):
            return None
        if not self._outage:
            try:
                return self._metadata.record(paper)
            except InterleaveError as error:
                if submission.remote:
                    raise
                self._outage = str(error)  # Archives on disk can still be read.
        raise PaperError(self._outage)
