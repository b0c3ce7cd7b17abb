"""A sheet as pixels, on white or over an earlier image. Agg is driven without a figure."""

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image, ImageChops

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import Rect, pairs
from interleave.drawing.lettering import letter
from interleave.drawing.placing import INK, Placed, boxes_at, place
from interleave.drawing.sheet import BLACK, BOLD, GREY, WHITE, Layer, Shape, Sheet

MAX_SIDE = 2000
_MARGIN = 56
_LEAST_CHANGE = 40


class _Canvas:
    def __init__(self, limit: Rect, under: Image.Image | None) -> None:
        self.limit = limit
        self._size = under.size if under else (int(limit.width), int(limit.height))
        self._zoom = self._size[0] / limit.width
        self._agg = RendererAgg(*self._size, 72)  # type: ignore[no-untyped-call]
        self._to_pixels = Affine2D().translate(-limit.left, -limit.bottom).scale(self._zoom)
        self.pixels: Array = np.asarray(self._agg.buffer_rgba())  # type: ignore[no-untyped-call]
        self.pixels[:] = np.asarray(under.convert("RGBA")) if under else 255

    def image(self) -> Image.Image:
        return Image.frombuffer("RGBA", self._size, self.pixels)

    def paint(self, shapes: Iterable[Shape]) -> None:
        for shape in shapes:
            pen = self._agg.new_gc()
            pen.set_foreground(shape.colour)
            pen.set_linewidth(shape.width * self._zoom)
            pen.set_snap(False)
            pen.set_capstyle("butt" if shape.dashed else "round")
            if shape.dashed:
                pen.set_dashes(0, np.array([7 + shape.width, 5 + shape.width / 2]) * self._zoom)
            self._agg.draw_path(pen, shape.path, self._to_pixels, shape.fill)  # type: ignore[no-untyped-call]

    def part(self, box: Rect) -> tuple[slice, slice]:
        rows = self.limit.top - box.top, self.limit.top - box.bottom
        columns = box.left - self.limit.left, box.right - self.limit.left
        y0, y1, x0, x1 = (max(round(each * self._zoom), 0) for each in (*rows, *columns))
        return slice(y0, y1), slice(x0, x1)


def paint(sheet: Sheet) -> Image.Image:
    """Cropped to what is drawn or named, with a margin that later images can write in."""
    content = _extent(sheet)
    wishes = [Rect(*boxes_at(label, label.spots[:1])[0]) for label in sheet.labels]
    canvas = _Canvas(_whole(_union([content, *wishes]).grown(_MARGIN + 110, _MARGIN + 70)), None)
    canvas.paint(sorted(sheet.shapes, key=lambda shape: (shape.layer, _is_highlight(shape))))
    _write(sheet, canvas, canvas.limit.grown(-_MARGIN, -_MARGIN))
    spare = content.grown(20, 20)
    sheet.limit = _whole(_union([spare, *sheet.taken]).grown(_MARGIN - 20, _MARGIN - 20))
    image = Image.fromarray(canvas.pixels[canvas.part(sheet.limit)]).convert("RGB")
    if max(image.size) > MAX_SIDE:
        raise SpecError("the drawing is too large: shorten its longest line or label")
    return image


def paint_over(sheet: Sheet, under: Image.Image) -> Image.Image:
    """Changes no pixel but those under the new marks, and none of the earlier labels."""
    assert sheet.limit
    if not sheet.limit.grown(1, 1).holds(np.array(_extent(sheet, named=False).corners)).all():
        raise SpecError(
            "a mark reaches past the edge of the earlier image, which cannot move or grow: keep "
            "inside it, or draw a new picture"
        )
    canvas = _Canvas(sheet.limit, under)
    layers = [[shape for shape in sheet.shapes if shape.layer == layer] for layer in Layer]
    before, inked = canvas.pixels.copy(), np.asarray(under.convert("L")) < INK
    lettered = [canvas.part(box.grown(3, 3)) for box in sheet.taken]
    canvas.paint(shape for shape in layers[Layer.BACK] if shape.fill)
    kept = [np.where(inked[at][..., None], before[at], canvas.pixels[at]) for at in lettered]
    canvas.paint(shape for shape in layers[Layer.BACK] if not shape.fill)
    np.copyto(canvas.pixels, before, where=inked[..., None])
    canvas.paint(layers[Layer.LINES])
    for part, pixels in zip(lettered, kept, strict=True):
        canvas.pixels[part] = pixels
    canvas.paint(layers[Layer.FRONT])
    for part, pixels in zip(lettered, kept, strict=True):
        if (canvas.pixels[part] != pixels).any(2)[pixels[..., :3].mean(2) < INK].sum() > 12:
            raise SpecError("a new dot or arrowhead lies on a label of the earlier image: move it")
    _write(sheet, canvas, sheet.limit)
    image = canvas.image().convert("RGB")
    if sum(ImageChops.difference(image, under).convert("L").histogram()[12:]) < _LEAST_CHANGE:
        raise SpecError("the overlay adds nothing that can be seen")
    return image


def _is_highlight(shape: Shape) -> bool:
    return shape.width == BOLD and shape.colour not in (BLACK, GREY)


def _write(sheet: Sheet, canvas: _Canvas, limit: Rect) -> None:
    room = Image.fromarray(canvas.pixels[canvas.part(limit)])
    for placed in place(sheet, room, limit) if sheet.labels else ():
        canvas.paint(_inked(placed))
        sheet.taken.append(placed.box)


def _inked(placed: Placed) -> Iterable[Shape]:
    label, box = placed.label, placed.box
    if placed.covers:
        plate = Path(pairs(box.grown(6, 6).corners))
        yield Shape(Layer.FRONT, plate, WHITE, 0, fill=(*WHITE, 0.92))
    if placed.leader:
        yield Shape(Layer.FRONT, Path(pairs(placed.leader)), GREY, 1.5)
        end = Path.circle((placed.leader[0].real, placed.leader[0].imag), 2.5)
        yield Shape(Layer.FRONT, end, GREY, 0, fill=(*GREY, 1))
    lettering = letter(label.text, False, label.widest / label.size)
    move = Affine2D().translate(-lettering.low.real, -lettering.low.imag).scale(label.size)
    move.translate(box.left, box.bottom)
    for glyph in lettering.glyphs:
        yield Shape(
            Layer.FRONT, glyph.transformed(move), label.colour, 0.3, fill=(*label.colour, 1)
        )


def _extent(sheet: Sheet, named: bool = True) -> Rect:
    points = [
        np.asarray(shape.path.vertices)[np.asarray(shape.path.codes != Path.CLOSEPOLY)] @ (1, 1j)
        for shape in sheet.shapes
    ]
    points += [np.array([label.spots[0].point]) for label in sheet.labels]
    points.append(np.array(sheet.reserved if named else []))
    if named and not sheet.has_axes:
        points.append(sheet.frame(np.array(list(sheet.scope.points.values()), dtype=complex)))
    extent = Rect.around(np.concatenate([np.ravel(each) for each in points]))
    if max(extent.width, extent.height) > MAX_SIDE:
        raise SpecError("the drawing is too large: check its coordinates, or draw less")
    return extent


def _union(boxes: list[Rect]) -> Rect:
    return Rect.around([corner for box in boxes for corner in box.corners])


def _whole(box: Rect) -> Rect:
    return Rect(*map(math.floor, box[:2]), *map(math.ceil, box[2:]))
