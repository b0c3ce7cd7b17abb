"""From a sketch to its picture."""

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image

from interleave.drawing import Earlier
from interleave.drawing.errors import SpecError
from interleave.drawing.raster import MAX_SIDE
from interleave.drawing.reading import on_white, parse_spec
from interleave.drawing.sketches.canvas import Canvas
from interleave.drawing.sketches.frames import CUTS, OPENERS
from interleave.drawing.sketches.marks import Sketch, read_mark
from interleave.drawing.sketches.shapes import SHAPES

_MARKS = OPENERS | SHAPES | CUTS
_Layers = tuple[tuple[str, ...], ...]


def draw_sketch(sketch: Sketch, earlier: Sequence[Earlier]) -> Image.Image:
    return _canvas(*_layers(sketch, earlier)).image()


def _layers(sketch: Sketch, earlier: Sequence[Earlier]) -> tuple[bytes | None, _Layers]:
    """The pixels at the bottom, if any, and the marks of each sketch that is laid on them."""
    if sketch.on is None:
        return None, (sketch.marks,)
    if sketch.on > len(earlier):
        raise SpecError(f"on is {sketch.on}, but {len(earlier)} images come before this one")
    base = earlier[sketch.on - 1]
    below = parse_spec(base.spec) if base.spec else None
    # A sketch that is on its own number was made on a source's figure.
    if not isinstance(below, Sketch) or below.on == sketch.on:
        return base.png, (sketch.marks,)
    png, layers = _layers(below, earlier[: sketch.on - 1])
    return png, (*layers, sketch.marks)


@lru_cache(maxsize=8)
def _canvas(png: bytes | None, layers: _Layers) -> Canvas:
    """Cached, since a chain's next picture mostly adds to its last."""
    canvas = _canvas(png, layers[:-1]).copy() if layers[1:] else Canvas()
    if png is not None and not layers[1:]:
        image = on_white(png, "the image under the sketch")
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        canvas.load(image)
    for index, line in enumerate(layers[-1]):
        try:
            _make(canvas, line)
        except SpecError as error:
            raise SpecError(f'marks[{index}] "{line[:40]}": {error}') from None
    return canvas


def _make(canvas: Canvas, line: str) -> None:
    mark = read_mark(line, canvas.named)
    if mark.name not in _MARKS:
        raise SpecError(f"the marks are {', '.join(_MARKS)}")
    if canvas.is_open == (mark.name in OPENERS):
        raise SpecError(f'a sketch has "on", or else starts with one of {", ".join(OPENERS)}')
    make, least = _MARKS[mark.name]
    if len(mark.places) < least:
        raise SpecError(f"it needs {least} places, each like 3,4 or a name")
    if "serif" in mark.words:
        canvas.face = "STIXGeneral"
    if canvas.is_open and any(abs(canvas.at(each)) > 10 * MAX_SIDE for each in mark.places):
        raise SpecError("a place lies far outside the picture")
    make(canvas, mark)
