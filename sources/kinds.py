"""The kinds of source."""

from schemas.plugins import registered

# Each module has a `read(settings)`. They are named, not imported, to keep start-up fast.
READERS = {
    "openstax": "sources.openstax.reader",
    "pretext": "sources.pretext.reader",
    "pdf": "sources.pdf.reader",
    "table": "sources.table.reader",
    "arxiv": "sources.arxiv.reader",
    "design": "sources.design.reader",
    "oogiri": "sources.oogiri.reader",
    "tasks": "sources.tasks.reader",
}


def kinds() -> list[str]:
    return [*READERS, *registered("sources")]
