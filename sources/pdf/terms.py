"""The licence that a PDF states for itself."""

import re
from collections.abc import Iterator
from typing import Any

from sources.licences import licence_of_text, strictest

_FRONT_PAGES, _BACK_PAGES = 6, 3
# OpenCourseWare's last page gives the address of its terms in place of their name.
_OPENCOURSEWARE = re.compile(r"Terms\s+of\s+Use,\s+visit:?\s+https?://ocw\.mit\.edu/terms")
_OPENCOURSEWARE_LICENCE = "CC-BY-NC-SA-4.0"
_CREDIT = re.compile(
    r"\b(photo(graph)?|image|figure|fig\.|courtesy|cover|wikimedia|flickr)\b", re.I
)


def stated_licence(pdf: Any) -> str | None:
    """The strictest. A picture's credit, or software's licence, does not open the book."""
    found = []
    for statement in _statements(pdf):
        licence = licence_of_text(statement)
        if _OPENCOURSEWARE.search(statement):
            found.append(_OPENCOURSEWARE_LICENCE)
        elif licence and licence.startswith(("CC", "GFDL")) and not _CREDIT.search(statement):
            found.append(licence)
    # A full name, with its version, before a short one.
    return strictest(sorted(found, key=len, reverse=True)) if found else None


def _statements(pdf: Any) -> Iterator[str]:
    yield pdf.get_xml_metadata()[:100_000]
    pages = range(pdf.page_count)
    for number in sorted({*pages[:_FRONT_PAGES], *pages[-_BACK_PAGES:]}):
        yield from (block[4] for block in pdf[number].get_text("blocks"))
