"""A sheet as pixels, on white or over an earlier image."""

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image, ImageChops

from interleave.drawing.errors import SpecError
from interleave.drawing.geometry import Rect, pairs
from interleave.drawing.lettering import letter
from interleave.drawing.placing import INK, Placed, boxes_at, place
from interleave.drawing.raster import MAX_SIDE, Raster
from interleave.drawing.sheet import BLACK, BOLD, GREY, WHITE, Layer, Shape, Sheet

_MARGIN = 56
_LEAST_CHANGE = 40


class _Canvas:
    def __init__(self, limit: Rect, under: Image.Image | None) -> None:
        self.limit = limit
        size = under.size if under else (int(limit.width), int(limit.height))
        self._raster, self._zoom = Raster(*size), size[0] / limit.width
        self._to_pixels = Affine2D().translate(-limit.left, -limit.bottom).scale(self._zoom)
        self.pixels = self._raster.pixels
        if under:
            self.pixels[:] = np.asarray(under.convert("RGBA"))

    def image(self, box: Rect) -> Image.Image:
        (rows, columns), (width, height) = self.part(box), self._raster.size
        edges = columns.start, rows.start, min(columns.stop, width), min(rows.stop, height)
        return Image.frombuffer("RGBA", (width, height), self.pixels).crop(edges)

    def paint(self, shapes: Iterable[Shape]) -> None:
        zoom = self._zoom
        for _, path, colour, width, dashed, fill in shapes:
            dashes = ((7 + width) * zoom, (5 + width / 2) * zoom) if dashed else ()
            self._raster.paint(path, self._to_pixels, colour, width * zoom, fill, dashes)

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
    image = canvas.image(sheet.limit).convert("RGB")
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
    image = canvas.image(sheet.limit).convert("RGB")
    if sum(ImageChops.difference(image, under).convert("L").histogram()[12:]) < _LEAST_CHANGE:
        raise SpecError("the overlay adds nothing that can be seen")
    return image


def _is_highlight(shape: Shape) -> bool:
    return shape.width == BOLD and shape.colour not in (BLACK, GREY)


def _write(sheet: Sheet, canvas: _Canvas, limit: Rect) -> None:
    for placed in place(sheet, canvas.image(limit), limit) if sheet.labels else ():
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
    outline = Path.make_compound_path(*lettering.glyphs).transformed(move)
    yield Shape(Layer.FRONT, outline, label.colour, 0.3, fill=(*label.colour, 1))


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
