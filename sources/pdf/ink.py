"""What is printed on a page: glyphs, and marks for everything else."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from sources.pdf.geometry import Box, around
from sources.pdf.rendering import mupdf
from sources.pdf.visibility import visible

UNMAPPED = "\ufffd"

_FLAGS = (
    mupdf.TEXT_ACCURATE_BBOXES
    | mupdf.TEXT_IGNORE_ACTUALTEXT
    | mupdf.TEXT_INHIBIT_SPACES
    | mupdf.TEXT_MEDIABOX_CLIP
    | mupdf.TEXT_PRESERVE_LIGATURES
)
_THIN = 1.6
_MAX_MARKS = 3000
_ALPHABETS = {"msbm": "mathbb", r"cmb?sy|mathsymbols": "mathcal"}
# A font's map to Unicode is often wrong. These are the characters that each kind cannot hold.
_IMPOSSIBLE = {
    r"cmex|mathex|txex|pxex|esint|mt-?extra|extension": ".",
    r"wingding|dingbat|^type3|^t3|rsfs|eu[fs]m": r"\S",
    r"cmb?sy|mathsymbols": r"[!-@\[-z~]",
    r"txsy|pxsy|msam|mtsy": r"[!-z~]",
    r"cmmi|mathitalic|txmi|pxmi|mtmi": r"[!-+\-:;=?@\[-`{-~]",
    r"^symbol": r"[!\"#$%&'*@A-Z\\^`a-z]",
}


class Font(NamedTuple):
    bold: bool
    italic: bool
    mono: bool
    maths: bool
    alphabet: str
    """The LaTeX command for its capitals, such as `mathbb`, if they need one."""
    impossible: re.Pattern[str] | None


class Glyph(NamedTuple):
    text: str
    box: Box
    """As wide as its advance, and as high as its ink."""
    baseline: float
    size: float
    font: Font
    level: bool = True
    """It is not rotated."""


class Mark(NamedTuple):
    kind: Literal["rule", "rectangle", "shape", "image"]
    """A `rule` is one horizontal or vertical line, and a `shape` any other drawing."""
    box: Box


def glyphs(page: Any) -> Iterator[Glyph]:
    written = [
        span | {"level": line["dir"][0] > 0.99}
        for block in page.get_text("rawdict", flags=_FLAGS)["blocks"]
        for line in block["lines"]
        for span in line["spans"]
    ]
    spans = [(span, span["level"]) for span in visible(page, written)]
    # Some programs number a Symbol font's glyphs from `!` on, so that `(` may be any of them.
    renumbered = any(
        "symbol" in span["font"].lower() and character["c"] in '!"#'
        for span, _ in spans
        for character in span["chars"]
    )
    for span, level in spans:
        doubtful = renumbered and "symbol" in span["font"].lower()
        for glyph in _span_glyphs(span, level):
            yield glyph._replace(text=UNMAPPED) if doubtful and glyph.text <= "9" else glyph


def _span_glyphs(span: dict[str, Any], level: bool) -> Iterator[Glyph]:
    font, size = _font(span["font"], span["flags"]), span["size"]
    for character in span["chars"]:
        text, box = character["c"], Box(*character["bbox"])
        if text.isspace():
            # A glyph that is mapped to a space still has ink.
            inked = box.height > size / 20 and (font.maths or font.impossible)
            if not (inked or (font.impossible and font.impossible.match(text))):
                continue
            text = UNMAPPED
        elif text == "\xad":
            text = "-"
        elif unicodedata.category(text)[0] == "C" or (
            font.impossible and font.impossible.match(text)
        ):
            text = UNMAPPED
        own = font
        if "\U0001d400" <= text <= "\U0001d7ff" or text in "ℎℝℕℤℚℂ":
            name = unicodedata.name(text, "")
            italic = "ITALIC" in name or text == "ℎ"
            own = Font("BOLD" in name, italic, False, True, "mathbb" * ("DOUBLE" in name), None)
            text = UNMAPPED if re.search("SCRIPT|FRAKTUR", name) else _plain(text)
        elif "ﬀ" <= text <= "ﬆ":
            text = _plain(text)
        yield Glyph(text, box, character["origin"][1], size, own, level)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=256)
def _font(name: str, flags: int) -> Font:
    name = name.rpartition("+")[2].lower()
    impossible = next((no for fonts, no in _IMPOSSIBLE.items() if re.search(fonts, name)), None)
    slanted = bool(re.search(r"cmmi|mathitalic|txmi|pxmi|mtmi", name))
    alphabet = next((each for fonts, each in _ALPHABETS.items() if re.search(fonts, name)), "")
    return Font(
        bold=bool(flags & 16 or re.search(r"bold|cmbx|cmmib|sfbx|-medi", name)),
        italic=bool(flags & 2 or slanted or re.search(r"ital|obli|cmti|cmsl", name)),
        mono=bool(re.search(r"mono|courier|cmtt|sftt|consol|nimbusmon", name)),
        maths=slanted or bool(alphabet),
        alphabet=alphabet,
        impossible=re.compile(impossible) if impossible else None,
    )


def marks(page: Any) -> list[Mark]:
    found = [mark for path in page.get_cdrawings() for mark in _path_marks(path)]
    found += [Mark("image", Box(*image["bbox"])) for image in page.get_image_info()]
    paper = Box(*page.rect)
    found = [mark for mark in found if paper.near(mark.box, 0)]
    if len(found) <= _MAX_MARKS:
        return found
    # A dense plot: the marks of each small square act as one.
    squares: dict[tuple[float, float], list[Box]] = {}
    for mark in found:
        squares.setdefault((mark.box.centre // 16, mark.box.middle // 16), []).append(mark.box)
    return [Mark("shape", around(boxes)) for boxes in squares.values()]


def _path_marks(path: dict[str, Any]) -> list[Mark]:
    colours = [path.get(paint) for paint in ("fill", "color")]
    if not any(colour and min(colour) < 0.99 for colour in colours):
        return []
    straight = []
    for kind, *points in path["items"]:
        if kind == "re":
            left, top, right, bottom = points[0]
        elif kind == "l":
            (left, top), (right, bottom) = points
        else:
            return [Mark("shape", Box(*path["rect"]))]
        box = Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
        thin = min(box.width, box.height) < _THIN
        if kind == "l" and not thin:
            return [Mark("shape", Box(*path["rect"]))]
        straight.append(Mark("rule" if thin else "rectangle", box))
    return straight
