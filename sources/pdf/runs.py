"""Glyphs that stand side by side on one baseline. MuPDF's own lines break at every script."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import mode

from sources.pdf.geometry import Box, around
from sources.pdf.ink import Glyph

# In em.
SPACE = 0.14
WIDE = 0.85
"""More than any space between words."""
SAME_BASELINE = 0.07

_PROSE_WORDS = 4


@dataclass(frozen=True, eq=False)
class Run:
    glyphs: Sequence[Glyph]

    @cached_property
    def box(self) -> Box:
        return around(glyph.box for glyph in self.glyphs)

    @cached_property
    def text(self) -> str:
        return plain(self.glyphs)

    @cached_property
    def size(self) -> float:
        return mode(round(glyph.size, 1) for glyph in self.glyphs)

    @cached_property
    def prose(self) -> bool:
        """Too many words for a label, a cell or a formula."""
        return self.glyphs[0].level and len(re.findall(r"[^\W\d]{2,}", self.text)) >= _PROSE_WORDS

    @property
    def baseline(self) -> float:
        return self.glyphs[0].baseline


def gap(before: Glyph, after: Glyph) -> float:
    """In em."""
    return (after.box.left - before.box.right) / max(before.size, after.size)


def plain(glyphs: Sequence[Glyph]) -> str:
    rest = (" " * (gap(one, other) > SPACE) + other.text for one, other in pairwise(glyphs))
    return glyphs[0].text + "".join(rest) if glyphs else ""


def find_runs(glyphs: Iterable[Glyph], apart: float = WIDE) -> list[Run]:
    lines: list[list[Glyph]] = []
    turned: list[list[Glyph]] = []
    placed = list(glyphs)
    for glyph in placed:
        if not glyph.level:
            if not (turned and turned[-1][-1].box.near(glyph.box, glyph.size)):
                turned.append([])
            turned[-1].append(glyph)
    for glyph in sorted((g for g in placed if g.level), key=lambda g: g.baseline):
        if not lines or glyph.baseline - lines[-1][-1].baseline > SAME_BASELINE * glyph.size:
            lines.append([])
        lines[-1].append(glyph)
    pieces: list[list[Glyph]] = []
    for line in lines:
        line.sort(key=lambda glyph: glyph.box.left)
        pieces.append([line[0]])
        for before, glyph in pairwise(line):
            if gap(before, glyph) > apart:
                pieces.append([])
            pieces[-1].append(glyph)
    return [Run(piece) for piece in pieces + turned]
