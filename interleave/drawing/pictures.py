"""From a spec to a PNG: lay it out, check it, paint it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from interleave.drawing import Earlier, checks
from interleave.drawing.agreement import agree
from interleave.drawing.charts import chart
from interleave.drawing.circuits import circuit
from interleave.drawing.derivations import derivation
from interleave.drawing.errors import SpecError
from interleave.drawing.figures import UNSET, add_marks, define, diagram, plot
from interleave.drawing.forces import forces
from interleave.drawing.geometry import Frame, Rect
from interleave.drawing.graphs import GraphSpec, draw_graph, graph_labels
from interleave.drawing.number_lines import number_line
from interleave.drawing.painting import paint, paint_over
from interleave.drawing.reading import on_white, parse_spec
from interleave.drawing.sheet import RED, Claims, Sheet
from interleave.drawing.specs import Overlay, Spec

_KINDS: dict[str, Callable[[Any], Sheet]] = {
    "diagram": diagram,
    "forces": forces,
    "plot": plot,
    "number_line": number_line,
    "chart": chart,
    "circuit": circuit,
    "derivation": derivation,
}
_LEAST_INK = 250
_FIGURE_SIDE = 860
"""A source figure is marked as if it were this large, so that labels suit its size."""


def picture(spec: Spec, chain_text: str, earlier: Sequence[Earlier]) -> Image.Image:
    with np.errstate(all="ignore"):
        if isinstance(spec, GraphSpec):
            return _graph(spec, earlier, chain_text)
        return _drawn(spec, earlier, chain_text)[1]


def _graph(spec: GraphSpec, earlier: Sequence[Earlier], chain_text: str) -> Image.Image:
    specs = (parse_spec(each.spec) for each in earlier if each.spec)
    graphs = [each for each in specs if isinstance(each, GraphSpec)]
    agree(Sheet(UNSET, claims=Claims(stated=graph_labels(spec, graphs))), chain_text)
    return draw_graph(spec, graphs)


def _drawn(
    spec: Spec, earlier: Sequence[Earlier], chain_text: str | None
) -> tuple[Sheet, Image.Image]:
    """Without the chain's text, it replays an image that was accepted before."""
    under = None
    if isinstance(spec, Overlay):
        sheet, under = _overlay(spec, earlier)
    elif spec.kind in _KINDS:
        sheet = _KINDS[spec.kind](spec)
    else:
        raise SpecError("a scene is made by an image model, and is not drawn")
    if not (sheet.shapes or (under and sheet.labels)):
        raise SpecError("nothing is drawn but text")
    checks.lengths(sheet)
    checks.components(sheet.claims.parts, sheet.claims.angles)
    if chain_text is not None:
        agree(sheet, chain_text)
    if under:
        return sheet, paint_over(sheet, under)
    image = paint(sheet)
    if sum(image.convert("L").histogram()[:240]) < _LEAST_INK:
        raise SpecError("the picture is all but blank")
    return sheet, image


def _overlay(spec: Overlay, earlier: Sequence[Earlier]) -> tuple[Sheet, Image.Image]:
    if spec.on > len(earlier):
        raise SpecError(f"on is {spec.on}, but {len(earlier)} images come before this one")
    base = earlier[spec.on - 1]
    under = on_white(base.png, f"image {spec.on}")
    below = parse_spec(base.spec) if base.spec else None
    if below and (below.kind in _KINDS or isinstance(below, Overlay)):
        sheet, _ = _drawn(below, earlier[: spec.on - 1], None)
        sheet = replace(sheet, accent=RED, shapes=[], labels=[])
    else:
        sheet = _percentages(under)
    define(sheet, spec.points, spec.marks)
    add_marks(sheet, spec.marks)
    return sheet, under


def _percentages(image: Image.Image) -> Sheet:
    """From the top left, as vision models give boxes. Nothing is known of its scale or lines."""
    width, height = (side * _FIGURE_SIDE / max(image.size) for side in image.size)
    frame = Frame(Rect(0, 0, 100, 100), complex(width, -height) / 100)
    small = image.convert("L").resize((max(round(width), 8), max(round(height), 8)))
    ink = np.asarray(small)[::-1] < 235
    return Sheet(frame, accent=RED, limit=frame.view, to_scale=False, figure=ink)
