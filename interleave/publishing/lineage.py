"""Knows a document again after its file is renamed, or its paper is cut into other passages."""

import re
from collections.abc import Iterator

from gates.duplicates import document_text
from interleave.storage.stamps import stamp_of
from schemas.document import Document

_SHORTEST_PARAGRAPH = 40


def marks(document: Document) -> set[str]:
    """Two documents that share one are the same, or passages with a paragraph or figure alike."""
    return {stamp_of(document.source, each) for each in _features(document)}


def _features(document: Document) -> Iterator[str]:
    if document.form == "task":
        yield document.origin
        return
    if not document.is_narrative:
        # The end of these ids is a module's element, or a page of a file named by its hash.
        ending = re.search(r"[^:-]+:[^:]+$", document.id)
        yield ending[0] if ending and document.source in ("openstax", "pdf") else document.id
        yield document_text(document)
        return
    captions = {each.id: each.caption for each in document.figures}
    body = (each for each in document.blocks if each.part == "solution" and each.kind != "heading")
    texts = [_letters(captions.get(each.figure or "", each.text)) for each in body]
    # Designs that follow one template share paragraphs, but no title.
    for text in [each for each in texts if len(each) >= _SHORTEST_PARAGRAPH] or ["".join(texts)]:
        yield _letters(document.title) + text


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())
