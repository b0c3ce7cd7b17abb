"""Papers in, Documents out."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.files import user_path
from sources.arxiv.faults import PaperError, PassingError
from sources.arxiv.folder import PaperFolder
from sources.arxiv.identifiers import ArxivId
from sources.arxiv.latex.characters import plain
from sources.arxiv.latex.paper import parse
from sources.arxiv.local import Submission
from sources.arxiv.locations import Locator
from sources.arxiv.oai import Oai
from sources.arxiv.snapshot import Snapshot
from sources.arxiv.terms import Licensor, Terms
from sources.credentials import without_secrets
from sources.lots import limit_lot
from sources.notices import with_terms
from sources.pieces import Interrupted, Piece
from sources.settings import SourceSettings
from sources.textbook.naming import slug


class _Found(NamedTuple):
    id: str
    name: str
    arxiv_id: ArxivId | None
    folder: Path
    mains: list[str]
    terms: Terms
    warnings: tuple[str, ...]


def read(settings: SourceSettings) -> Iterator[Piece | Unreadable]:
    snapshot = settings.metadata_snapshot
    metadata = Snapshot(user_path(snapshot)) if snapshot else Oai(settings.metadata_url)
    submissions = _with_ids(Locator(settings, metadata).submissions())
    licensor = Licensor(settings, metadata)
    if settings.recipe_limit is None:
        return (_piece(paper_id, each, licensor) for paper_id, each in submissions)
    return _spread(submissions, licensor, settings.recipe_limit)


def _with_ids(submissions: Iterator[Submission]) -> Iterator[tuple[str, Submission]]:
    seen: Counter[str] = Counter()
    for submission in submissions:
        name = submission.shown
        seen[name] += 1  # An archive often lies beside the folder that it was unpacked into.
        yield f"arxiv:{name}" + (f"~{seen[name]}" if seen[name] > 1 else ""), submission


def _spread(
    submissions: Iterator[tuple[str, Submission]], licensor: Licensor, limit: int
) -> Iterator[Piece | Unreadable]:
    """A run's limit keeps the ids with the lowest lots, so no others need be fetched."""
    papers = dict(submissions)
    served = (paper_id for paper_id, each in papers.items() if each.served)
    fetched: dict[str, Piece | Unreadable] = {}
    for paper_id in sorted(served, key=limit_lot):
        if not limit:
            break
        fetched[paper_id] = _piece(paper_id, papers[paper_id], licensor)
        limit -= isinstance(fetched[paper_id], Piece)
    for paper_id, submission in papers.items():
        if paper_id in fetched:
            yield fetched[paper_id]
        elif not submission.served:
            yield _piece(paper_id, submission, licensor)


def _piece(paper_id: str, submission: Submission, licensor: Licensor) -> Piece | Unreadable:
    """Downloads and licences are asked for here, so that one process keeps arXiv's pace."""
    name = submission.shown
    try:
        folder = PaperFolder(submission.folder())
        mains = [submission.main] if submission.main else folder.main_files()
        around = tuple(folder.root / each for each in Path(mains[0]).parents)
        terms = licensor.terms(submission, around)
    except InterleaveError:
        raise
    except Exception as error:
        return _unreadable(paper_id, name, error)
    found = _Found(
        paper_id, name, submission.arxiv_id, folder.root, mains, terms, submission.warnings
    )
    return Piece(paper_id, name, partial(_parse, found), folder.root if terms.settled else None)


def _parse(found: _Found) -> list[Document | Unreadable]:
    try:
        return [_document(found)]
    except Exception as error:  # Markup that nobody foresaw costs one paper, not the run.
        return [_unreadable(found.id, found.name, error)]


def _unreadable(paper_id: str, name: str, error: Exception) -> Unreadable:
    if isinstance(error, OSError) and error.strerror:  # Its full message holds a machine's path.
        cause = error.strerror
    else:
        cause = str(error) if isinstance(error, PaperError) else f"{type(error).__name__}: {error}"
    kind = Interrupted if isinstance(error, OSError | PassingError) else Unreadable
    return kind(id=paper_id, source="arxiv", reason=f"{name}: {cause}")


def _document(found: _Found) -> Document:
    paper_id, name, arxiv_id, folder, (main, *others), terms, warnings = found
    paper, record = parse(PaperFolder(folder), main), terms.record
    title = paper.title or (plain(record.title) if record else "")
    authors = plain(record.authors) if record and record.authors else ", ".join(paper.authors)
    licence = (ruling := terms.given(paper.notices)).licence
    if licence != terms.licence:
        warnings += (f"the paper's own terms are {licence}, not {terms.licence}",)
    credit = (title, authors, f"arXiv:{name}" if arxiv_id else name, licence)
    unread = [f"only {main} is read, not {', '.join(others)}"] if others else []
    # Not the folder's name, which would move the paper to another split when it changes.
    identity = arxiv_id.base if arxiv_id else slug(title or paper.blocks[0].text[:200])
    document = Document(
        id=paper_id,
        source="arxiv",
        section=f"arxiv:{identity}",
        licence=licence,
        attribution=". ".join(each.rstrip(".") for each in credit if each),
        origin=f"https://arxiv.org/abs/{name}" if arxiv_id else f"{name}/{main}",
        form="paper",
        title=title,
        blocks=paper.blocks,
        figures=paper.figures,
        warnings=(*warnings, *unread, *terms.warnings, *paper.warnings),
    )
    return next(with_terms([without_secrets(document)], ruling, paper.excerpt))
