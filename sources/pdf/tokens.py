"""A row as words, numbers and symbols with their scripts, and whether that can be trusted."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from sources.pdf.ink import UNMAPPED, Font, Glyph
from sources.pdf.rows import Row
from sources.pdf.runs import SPACE, find_runs, gap

# In em.
_LEVEL = 0.08
_HIGHEST, _LOWEST = 0.62, -0.42
_SCRIPT_SIZE = 0.88
_SCRIPT_GAP = 0.3
# Each needs a second dimension to be read: limits, a radicand, a letter to sit on.
_NEVER_FLAT = UNMAPPED + "⁄√∛∑∏∫∬∭∮⋃⋂ˆ˜¯˙¨ˇ˘´`‾"
_RAISED_BY_NATURE = "′″°"
_ASSEMBLED = ("\u239b", "\u23b7")


@dataclass
class Token:
    text: str
    font: Font
    gap: float
    """Before it, in em."""
    left: float
    right: float
    above: list["Token"] = field(default_factory=list)
    below: list["Token"] = field(default_factory=list)

    @property
    def spaced(self) -> bool:
        return self.gap > SPACE


def tokenise(row: Row) -> tuple[list[Token], bool]:
    """The tokens, and whether they say all that is printed. If not, they are only its glyphs."""
    glyphs = [_as_script(glyph) for glyph in _negated(row.glyphs)]
    legible = not (row.marks or _is_gibberish(glyphs)) and all(map(_is_flat, glyphs))
    if legible and (tokens := _scripted(glyphs, row)):
        return tokens, True
    # Run by run, or a numerator's digits would alternate with the denominator's.
    runs = sorted(find_runs(glyphs, _SCRIPT_GAP), key=lambda run: run.box.left)
    pieces = [_joined(run.glyphs) for run in runs]
    for piece in pieces:
        piece[0].gap = _SCRIPT_GAP
    return [token for piece in pieces for token in piece], False


def _as_script(glyph: Glyph) -> Glyph:
    """The character `²` is a small 2 above the line."""
    rise = {"<super>": 0.35, "<sub>": -0.2}.get(
        unicodedata.decomposition(glyph.text[0]).partition(" ")[0]
    )
    if rise is None or glyph.text in "™ºª":
        return glyph
    text = unicodedata.normalize("NFKC", glyph.text)
    return glyph._replace(
        text=text, baseline=glyph.baseline - rise * glyph.size, size=glyph.size * 0.7
    )


def _negated(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """TeX prints a slash and then the relation that it strikes out."""
    kept: list[Glyph] = []
    for glyph in glyphs:
        if kept and "\u0338" in (kept[-1].text, glyph.text):
            sign = glyph if kept[-1].text == "\u0338" else kept[-1]
            if sign.text in "=∈≡":
                kept[-1] = sign._replace(text=unicodedata.normalize("NFC", sign.text + "\u0338"))
                continue
        kept.append(glyph)
    return kept


def _is_gibberish(glyphs: Sequence[Glyph]) -> bool:
    """A text font with a wrong map gives `ûî•4êè¶`."""
    odd = sum("\xa1" <= glyph.text <= "\xff" and glyph.text not in "°±·×÷µ" for glyph in glyphs)
    return odd > max(len(glyphs) / 3, 3)


def _is_flat(glyph: Glyph) -> bool:
    first = glyph.text[0]
    return glyph.level and not (
        first in _NEVER_FLAT
        or unicodedata.category(first) == "Mn"
        or _ASSEMBLED[0] <= first <= _ASSEMBLED[1]
        or glyph.box.height > 1.5 * glyph.size
    )


def _scripted(glyphs: Sequence[Glyph], row: Row) -> list[Token] | None:
    def rise(glyph: Glyph) -> float:
        return (row.baseline - glyph.baseline) / row.size

    tokens: list[Token] = []
    for on_line, group in groupby(glyphs, lambda glyph: abs(rise(glyph)) < _LEVEL):
        stretch = list(group)
        if on_line:
            if _overprinted(stretch):
                return None
            following = _joined(stretch)
            if tokens:
                following[0].gap = (stretch[0].box.left - tokens[-1].right) / row.size
                if following[0].gap < -_SCRIPT_GAP:
                    return None
            tokens += following
            continue
        if not tokens or not (tokens[-1].text[-1].isalnum() or tokens[-1].text in ")]}|"):
            return None
        base = tokens[-1]
        above = [glyph for glyph in stretch if rise(glyph) > 0]
        below = [glyph for glyph in stretch if rise(glyph) < 0]
        for script in filter(None, (above, below)):
            rises = [rise(glyph) for glyph in script]
            if not (
                min(rises) > _LOWEST
                and max(rises) < _HIGHEST
                and max(rises) - min(rises) < _LEVEL
                and abs(script[0].box.left - base.right) < _SCRIPT_GAP * row.size
                and all(_is_small(glyph, row) for glyph in script)
                and all(gap(*pair) < 0.6 for pair in pairwise(script))
                and not _overprinted(script)
            ):
                return None
        base.above, base.below = _joined(above), _joined(below)
        base.right = max(glyph.box.right for glyph in stretch)
    return tokens


def _is_small(glyph: Glyph, row: Row) -> bool:
    return glyph.size < _SCRIPT_SIZE * row.size or glyph.text in _RAISED_BY_NATURE


def _overprinted(glyphs: Sequence[Glyph]) -> bool:
    """One glyph stands mostly on another, as an accent or a stroke does."""
    return any(
        -one.box.across(other.box) > 0.75 * min(one.box.width, other.box.width) > 0
        for one, other in pairwise(glyphs)
    )


def _joined(glyphs: Sequence[Glyph]) -> list[Token]:
    tokens: list[Token] = []
    for place, glyph in enumerate(glyphs):
        before = gap(glyphs[place - 1], glyph) if place else 0
        if tokens and before <= SPACE and _continues(tokens[-1], glyph):
            tokens[-1].text += glyph.text
            tokens[-1].right = glyph.box.right
        else:
            tokens.append(Token(glyph.text, glyph.font, before, glyph.box.left, glyph.box.right))
    return tokens


def _continues(token: Token, glyph: Glyph) -> bool:
    both = token.text + glyph.text
    latin = both.isalpha() and not any(
        "\u0370" <= letter <= "\u03ff" or letter == "µ" for letter in both
    )
    return both.isdecimal() or (latin and token.font == glyph.font)
