"""What a graph is made of before it is painted. Lengths are points, with y downwards."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from interleave.drawing.errors import SpecError
from interleave.drawing.geometry import pairs, resampled
from interleave.drawing.lettering import letter, pieces

NORMAL, SMALL = 14.5, 13.0
INK, MUTED, FAINT = "#1a1a1a", "#62626a", "#f6f7f9"
NODE_LINE, NODE_FILL = "#145cb3", "#edf3fb"
_LONGEST_LABEL = 400
_ASCENT, _DESCENT = 0.82, 0.3
_SYMBOL = re.compile(r"[A-Za-z](_\d|')?")
_WORD = re.compile(r"[\u2e80-\u9fff]+? *[，。、；：）]?|[^ \u2e80-\u9fff]+ *| +")

Point = Any
"""An array of x and y."""


class Stroke(NamedTuple):
    path: Path
    line: str
    fill: str | None
    dashed: bool = False
    width: float = 1.2


class Label(NamedTuple):
    text: str
    centre: Point
    size: float = NORMAL
    colour: str = INK
    is_loose: bool = False
    """It stands in no shape, so lines may pass behind it."""

    @property
    def box(self) -> Bbox:
        return box_at(self.centre, measure(self.text, self.size))


class Part(NamedTuple):
    names: frozenset[str]
    """By which it can be highlighted."""
    strokes: tuple[Stroke, ...]
    labels: tuple[Label, ...]
    is_solid: bool = False
    """Nothing else may lie on it."""
    is_new: bool = False


@lru_cache(maxsize=4096)
def typeset(text: str) -> tuple[list[Path], float, float]:
    """The glyphs about their centre, with their width and height, in ems."""
    glyphs, width, y = [], 0.0, 0.0
    for line in map(str.strip, text.split("\n") if text.strip() else ()):
        if not line:
            y += _DESCENT
            continue
        lettering = letter(_literal(line))
        y += max(lettering.high.imag, _ASCENT)
        move = Affine2D().scale(1, -1).translate(-lettering.advance / 2, y)
        glyphs += [glyph.transformed(move) for glyph in lettering.glyphs]
        y += max(-lettering.low.imag, _DESCENT)
        width = max(width, lettering.advance)
    return [glyph.transformed(Affine2D().translate(0, -y / 2)) for glyph in glyphs], width, y


def _literal(line: str) -> str:
    """A zero-width space keeps a name from code, such as n_rbf, from being read as maths."""
    line = " ".join(line.replace("\ufe0f", "").split())
    if "$" in line or _SYMBOL.fullmatch(line):
        return line
    return re.sub(r"(?=[_^])|(?<=\\)", "\u200b", line)


def measure(text: str, size: float = NORMAL) -> tuple[float, float]:
    _, width, height = typeset(text)
    return width * size, height * size


@lru_cache(maxsize=4096)
def wrap(text: str, width: float, size: float = NORMAL) -> str:
    """Breaks lines between words, and never inside maths."""
    if len(text) > _LONGEST_LABEL:
        raise SpecError(f"the label “{text[:30]}…” has over {_LONGEST_LABEL} characters")
    lines = []
    for given in text.split("\n"):
        lines.append("")
        for is_maths, piece in pieces(given) if "$" in given else [(False, given)]:
            for word in [f"${piece}$"] if is_maths else _WORD.findall(piece):
                may_break = word.strip() and re.search(
                    r"\S.*[ \u2e80-\u9fff]$|[\u2e80-\u9fff]$", lines[-1]
                )
                if may_break and measure(lines[-1] + word, size)[0] > width:
                    lines.append("")
                lines[-1] += word
    return "\n".join(map(str.strip, lines)).strip()


def middle_of(box: Bbox) -> Point:
    return box.get_points().mean(axis=0)


def corner_of(box: Bbox) -> Point:
    return box.get_points()[0]


def size_of(box: Bbox) -> Point:
    return box.get_points()[1] - corner_of(box)


def box_at(centre: Point, size: Point) -> Bbox:
    return Bbox([centre - np.divide(size, 2), centre + np.divide(size, 2)])


def bounds(path: Path) -> Bbox:
    points = sampled(path)
    return Bbox([points.min(axis=0), points.max(axis=0)])


def extent(parts: Iterable[Part]) -> Bbox:
    boxes = []
    for part in parts:
        boxes += [bounds(stroke.path) for stroke in part.strokes]
        boxes += [label.box for label in part.labels]
    if not boxes:
        raise SpecError("the graph shows nothing")
    return Bbox.union(boxes)


def rectangle(box: Bbox, radius: float) -> Path:
    style = BoxStyle.Round(pad=0, rounding_size=radius) if radius else BoxStyle.Square(pad=0)
    return style(*box.bounds, 1)  # type: ignore[call-arg]


def arrowhead(tip: Point, behind: Point) -> Path:
    along = (tip - behind) / np.hypot(*(tip - behind))
    base, across = tip - 8 * along, 2.9 * np.array([along[1], -along[0]])
    return Path([tip, base + across, base - across, tip], closed=True)


def sampled(path: Path) -> Any:
    """Points along it, close together."""
    corners = np.concatenate(path.to_polygons(closed_only=False))
    return pairs(resampled(corners @ np.array([1, 1j]), 2))
