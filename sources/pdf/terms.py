"""The terms that a PDF states for itself."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from sources.notices import Notice, Passage, apart_from_credits, excerpt, notices_in

_FRONT_PAGES, _BACK_PAGES = 6, 3
# OpenCourseWare's last page gives the address of its terms in place of their name.
_OPENCOURSEWARE = re.compile(r"Terms\s+of\s+Use,\s+visit:?\s+https?://ocw\.mit\.edu/terms")
_OPENCOURSEWARE_LICENCE = "CC-BY-NC-SA-4.0"
_OPENCOURSEWARE_CREDIT = re.compile(
    r"©[^©]{0,200}?excluded\s+from\s+our\s+Creative\s+Commons\s+\w+"
)
# Lines that are set wide apart come as separate blocks.
_RUNS_ON = re.compile(
    r"(?i)(?:[-‐\xad]|\b(?:under|a|the|creative|commons|attribution|by|rights|\w*commercial))\s*\Z"
)


def stated_terms(pdf: Any, text: str) -> tuple[list[Notice], str]:
    """With the excerpt for a model. `text` is that of all pages.

    On the first and last pages, any licence for prose that is no picture's credit is the book's.
    """
    fields, printed = list(map(Passage, _metadata(pdf))), list(_printed(pdf))
    # The metadata also holds the terms of the program that wrote the file.
    notices = [each for each in notices_in(fields) if not (each.is_doubt or each.holders)]
    own = (_OPENCOURSEWARE_CREDIT.sub("", each) for each in printed)
    notices += notices_in(chain.from_iterable(map(apart_from_credits, own)))
    found = [each._replace(is_sure=not (each.is_doubt or each.holders)) for each in notices]
    if any(map(_OPENCOURSEWARE.search, printed)):
        found.append(Notice(_OPENCOURSEWARE_LICENCE, is_sure=True))
    rest = (Passage(each, False) for each in (text, *(x.text for x in fields)))
    return found, excerpt([*map(Passage, printed), *rest])


def _metadata(pdf: Any) -> Iterator[str]:
    metadata = pdf.get_xml_metadata()[:100_000]
    yield from filter(str.strip, re.split(r"[<>]", metadata))
    yield from (pdf.metadata.get(key) or "" for key in ("subject", "keywords"))


def _printed(pdf: Any) -> Iterator[str]:
    pages = range(pdf.page_count)
    for number in sorted({*pages[:_FRONT_PAGES], *pages[-_BACK_PAGES:]}):
        passage = ""
        for block in pdf[number].get_text("blocks"):
            passage += block[4]
            if not _RUNS_ON.search(passage[-30:]):
                yield passage
                passage = ""
        yield passage
