"""Papers in, Documents out."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from sources.arxiv.faults import PaperError
from sources.arxiv.folder import PaperFolder
from sources.arxiv.latex.characters import plain
from sources.arxiv.latex.paper import parse
from sources.arxiv.local import Submission
from sources.arxiv.locations import Locator
from sources.arxiv.oai import Oai
from sources.arxiv.snapshot import Snapshot
from sources.arxiv.terms import Licensor
from sources.settings import SourceSettings


def read(settings: SourceSettings) -> Iterator[Document | Unreadable]:
    snapshot = settings.metadata_snapshot
    metadata = Snapshot(Path(snapshot).expanduser()) if snapshot else Oai(settings.metadata_url)
    return _read_all(Locator(settings, metadata).submissions(), Licensor(settings, metadata))


def _read_all(
    submissions: Iterator[Submission], licensor: Licensor
) -> Iterator[Document | Unreadable]:
    seen: Counter[str] = Counter()
    for submission in submissions:
        name = str(submission.arxiv_id or submission.name)
        seen[name] += 1  # An archive often lies beside the folder that it was unpacked into.
        paper_id = f"arxiv:{name}" + (f"~{seen[name]}" if seen[name] > 1 else "")
        try:
            document = _document(paper_id, name, submission, licensor)
        except InterleaveError:
            raise
        except Exception as error:  # Markup that nobody foresaw costs one paper, not the run.
            yield Unreadable(id=paper_id, source="arxiv", reason=f"{name}: {_cause(error)}")
        else:
            yield document


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:  # Its full message holds a machine's path.
        return error.strerror
    return str(error) if isinstance(error, PaperError) else f"{type(error).__name__}: {error}"


def _document(paper_id: str, name: str, submission: Submission, licensor: Licensor) -> Document:
    folder = PaperFolder(submission.folder())
    main, *others = [submission.main] if submission.main else folder.main_files()
    paper = parse(folder, main)
    terms = licensor.terms(submission, tuple(folder.root / each for each in Path(main).parents))
    record, arxiv_id = terms.record, submission.arxiv_id
    title = paper.title or (plain(record.title) if record else "")
    authors = plain(record.authors) if record and record.authors else ", ".join(paper.authors)
    credit = (title, authors, f"arXiv:{name}" if arxiv_id else name, terms.licence)
    unread = [f"only {main} is read, not {', '.join(others)}"] if others else []
    return Document(
        id=paper_id,
        source="arxiv",
        section=f"arxiv:{arxiv_id.base if arxiv_id else name}",
        licence=terms.licence,
        attribution=". ".join(each.rstrip(".") for each in credit if each),
        origin=f"https://arxiv.org/abs/{name}" if arxiv_id else f"{name}/{main}",
        form="paper",
        title=title,
        blocks=paper.blocks,
        figures=paper.figures,
        warnings=(*unread, *terms.warnings, *paper.warnings),
    )
