"""Papers in, Documents out."""

from collections.abc import Iterator
from pathlib import Path

from schemas.document import Document, Unreadable
from sources.arxiv.faults import PaperError
from sources.arxiv.folder import PaperFolder
from sources.arxiv.latex.paper import parse
from sources.licences import licence_of_folder
from sources.settings import SourceSettings


def read(settings: SourceSettings) -> Iterator[Document | Unreadable]:
    root = Path(settings.location)
    for path in [root] if any(root.glob("*.tex")) else sorted(root.iterdir()):
        try:
            folder = PaperFolder(path)
            paper = parse(folder, folder.main_file())
        except PaperError as error:
            yield Unreadable(id=f"arxiv:{path.name}", source="arxiv", reason=str(error))
            continue
        licence = licence_of_folder(path) or settings.licence or "unknown"
        yield Document(
            id=f"arxiv:{path.name}",
            source="arxiv",
            section=f"arxiv:{path.name}",
            licence=licence,
            attribution=f"{paper.title}, by {', '.join(paper.authors)} ({path.name}), {licence}",
            origin=path.name,
            form="paper",
            title=paper.title,
            blocks=paper.blocks,
            figures=paper.figures,
            warnings=paper.warnings,
        )
