"""One PDF, from its bytes to its Documents. Runs in a child process; see `isolation`."""

import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

from schemas.document import Document, Provenance
from sources.credentials import without_secrets
from sources.isolation import DecodeError
from sources.licences import Inherited
from sources.notices import licence_under, with_terms
from sources.pdf import margins
from sources.pdf.assemble import Assembler
from sources.pdf.crops import Cropper
from sources.pdf.examples import find_examples
from sources.pdf.ink import glyphs
from sources.pdf.layout import body_size, lay_out
from sources.pdf.limits import read_bytes
from sources.pdf.passages import find_passages
from sources.pdf.rendering import open_pdf
from sources.pdf.signposts import EXAMPLE
from sources.pdf.terms import stated_terms
from sources.textbook.naming import slug

MAX_BYTES = 300 << 20
MAX_PAGES = 3000
_SAMPLED_PAGES = 20
_FEWEST_GLYPHS = 40
_NO_EXAMPLE = "has no worked example: no Example or Problem heading is followed by a solution"
_DAMAGED = "is damaged, as by a broken download or changed line endings"


def count_pages(path: Path) -> int:
    """Makes the refusals that need no layout."""
    with open_pdf(read_bytes(path, MAX_BYTES)) as pdf:
        count: int = pdf.page_count
        if count > MAX_PAGES:
            raise DecodeError(f"is giant ({count} pages; the limit is {MAX_PAGES})")
        sample = [pdf[number] for number in range(0, count, max(count // _SAMPLED_PAGES, 1))]
        if sum(map(_is_scan, sample)) * 2 >= len(sample):
            raise DecodeError("is scanned: its pages are pictures, and OCR text is not trusted")
        return count


def _is_scan(page: Any) -> bool:
    pictured = any(
        abs(page.rect & image["bbox"]) > abs(page.rect) / 2 for image in page.get_image_info()
    )
    return pictured and len(list(glyphs(page))) < _FEWEST_GLYPHS


def read_book(path: Path, name: str, declared: str | None, crops: Path) -> list[Document]:
    data = read_bytes(path, MAX_BYTES)
    with open_pdf(data) as pdf:
        for page in pdf:
            if page.rotation:
                page.remove_rotation()
        outlines = [margins.outline(page) for page in pdf]
        text = "\n".join(strip.text for each in outlines for strip in each.strips)
        no_example = f"{_DAMAGED}; what is left {_NO_EXAMPLE}" if pdf.is_repaired else _NO_EXAMPLE
        if not EXAMPLE.search(text):
            raise DecodeError(no_example)
        vocabulary = Counter(re.findall(r"[^\W\d]+(?:-[^\W\d]+)?", text.lower()))
        size = body_size(pdf)
        pages = zip(pdf, margins.bodies(outlines), strict=True)
        items = (item for page, body in pages for item in lay_out(page, body, size))
        elements = find_passages(items, vocabulary)
        examples = list(find_examples(elements))
        if not examples:
            raise DecodeError(no_example)
        notices, excerpt = stated_terms(pdf, text)
        ruling = licence_under(notices, Inherited(declared))
        licence, warnings = ruling.licence, []
        if pdf.is_repaired:
            warnings.append(f"{name} {_DAMAGED}, so some of it may be lost")
        if declared not in (None, licence):
            warnings.append(f"the declared licence is ignored: the PDF states {licence}")
        # The hash tells apart the `notes.pdf` of two courses.
        digest = sha256(data).hexdigest()[:8]
        book = f"pdf:{_slug(re.sub('(?i)[.]pdf$', '', name))}-{digest}"
        assembler = Assembler(elements, vocabulary, Cropper(pdf, crops))
        on_page: Counter[int] = Counter()
        documents = []
        for example in examples:
            on_page[number := example.opening.page + 1] += 1
            provenance = Provenance(
                id=f"{book}:p{number}-{on_page[number]}",
                source="pdf",
                section=f"pdf:{digest}:{_slug(example.section)}".rstrip(":"),
                licence=licence,
                attribution=_attribution(pdf.metadata, name, licence),
                origin=f"{name}#page={number}",
            )
            documents.append(without_secrets(assembler.document(example, provenance, warnings)))
        return list(with_terms(documents, ruling, excerpt))


def _slug(words: str) -> str:
    return slug(words)[:80]


def _attribution(metadata: dict[str, str], name: str, licence: str) -> str:
    title, author = (_printable(metadata.get(key) or "") for key in ("title", "author"))
    return ", ".join(filter(None, [f"“{title or name}”", author and f"by {author}", licence]))


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:200]
