"""Checks a graph's parts against each other, and paints them."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.primitives import (
    FAINT,
    INK,
    NODE_FILL,
    Label,
    Part,
    Stroke,
    bounds,
    corner_of,
    extent,
    sampled,
    typeset,
)
from interleave.drawing.raster import MAX_SIDE, Raster

_ACCENT, _ACCENT_FILL, _ACCENT_TINT = "#cc2626", "#fde4de", "#fef4f1"
_MARGIN = 20
_ZOOM, _LEAST_ZOOM = 2.0, 0.9
_FIRST_SIDE = 1800
"""Under `MAX_SIDE`, which leaves room for what is added later at the same scale."""


def paint(parts: list[Part], first: Bbox, highlight: Sequence[str]) -> Image.Image:
    _check(parts)
    marked = _marked(parts, highlight)
    parts = [_accented(part) if part.is_new or part.names & marked else part for part in parts]
    zoom = min(_ZOOM, _FIRST_SIDE / max(first.padded(_MARGIN).size))
    page = Bbox.union([first.padded(_MARGIN), extent(parts).padded(_MARGIN / 2)])
    # By whole pixels, so that the earlier picture is at most shifted, never resampled.
    corner = corner_of(first.padded(_MARGIN))
    corner = corner - np.ceil((corner - page.min) * zoom) / zoom
    width, height = np.ceil((page.max - corner) * zoom).astype(int).tolist()
    if zoom < _LEAST_ZOOM or max(width, height) > MAX_SIDE:
        raise SpecError("the graph is too large to read: draw less, or turn it with rankdir")
    raster = Raster(width, height)
    to_pixels = Affine2D().translate(*-corner).scale(zoom, -zoom).translate(0, height)
    for stroke in [s for part in parts for s in part.strokes] + _lettered(parts):
        fill = to_rgba(stroke.fill) if stroke.fill else None
        dashes = (4.5 * zoom, 3 * zoom) if stroke.dashed else ()
        raster.paint(
            stroke.path, to_pixels, stroke.line, stroke.width * zoom, fill, dashes, round_ends=False
        )
    return raster.image()


def _lettered(parts: list[Part]) -> list[Stroke]:
    halos, letters = [], []
    for label in (label for part in parts for label in part.labels):
        move = Affine2D().scale(label.size).translate(*label.centre)
        for glyph in (each.transformed(move) for each in typeset(label.text)[0]):
            halos += [Stroke(glyph, "white", "white", width=3.5)] * label.is_loose
            letters.append(Stroke(glyph, label.colour, label.colour, width=0.15))
    return halos + letters


def _marked(parts: list[Part], highlight: Sequence[str]) -> set[str]:
    known = {name for part in parts for name in part.names}
    marked = set()
    for given in highlight:
        path = [name.strip(' "') for name in re.split(r"-+>+|--+", given)]
        steps = [" -> ".join(path[place : place + 2]) for place in range(max(len(path) - 1, 1))]
        for name in [given] if given in known else steps:
            if name not in known:
                some = ", ".join(
                    sorted(known, key=lambda each: ("->" in each) != ("->" in name))[:40]
                )
                raise SpecError(f"nothing called `{name}` can be highlighted; there are: {some}")
            marked.add(name)
    return marked


def _accented(part: Part) -> Part:
    fills = {NODE_FILL: _ACCENT_FILL, FAINT: _ACCENT_TINT, INK: _ACCENT}
    strokes = tuple(
        stroke._replace(
            line=_ACCENT,
            fill=fills.get(stroke.fill or "", stroke.fill),
            width=max(stroke.width, 2),
        )
        for stroke in part.strokes
    )
    is_bare = not part.strokes
    labels = (e._replace(colour=_ACCENT) if e.is_loose or is_bare else e for e in part.labels)
    return part._replace(strokes=strokes, labels=tuple(labels))


def _check(parts: list[Part]) -> None:
    labels = [(part, label, label.box.padded(-1.5)) for part in parts for label in part.labels]
    for (_, one, box), (_, another, other_box) in combinations(labels, 2):
        if box.overlaps(other_box):
            raise _crowded(one, f"the label “{another.text}”")
    solids = [(part, stroke.path) for part in parts if part.is_solid for stroke in part.strokes]
    outlines = [(part, path, bounds(path)) for part, path in solids]
    for part, path, box in outlines:
        name = min(part.names, default="a note")
        for owner, label, area in labels:
            is_near = owner is not part and area.overlaps(box)
            if is_near and path.intersects_bbox(area):
                raise _crowded(label, name)
        for other, other_path, other_box in outlines:
            is_near = other is not part and box.overlaps(other_box)
            if is_near and path.contains_points(sampled(other_path)).any():
                raise SpecError(f"{name} and {min(other.names, default='a note')} overlap")


def _crowded(label: Label, other: str) -> SpecError:
    return SpecError(f"the label “{label.text}” lies on {other}: shorten it, or turn the graph")
