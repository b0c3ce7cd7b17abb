"""Finds each label a spot that is inside the picture and clear of ink and of other labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import Rect
from interleave.drawing.lettering import letter
from interleave.drawing.places import polar
from interleave.drawing.sheet import SMALL, Label, Sheet, Spot

INK = 185
"""Anything darker is ink. Shading and grids are lighter, and a label may stand on them."""
_CELL = 2
_LEADER_GAPS = 40, 60, 86, 120, 170


class Placed(NamedTuple):
    label: Label
    box: Rect
    leader: tuple[complex, complex] | None = None
    covers: bool = False
    """It stands on a photograph, and needs a plate behind it."""


class _Room:
    def __init__(self, image: Image.Image, limit: Rect, taken: Sequence[Rect]) -> None:
        cells = round(limit.width / _CELL) or 1, round(limit.height / _CELL) or 1
        ink = image.convert("L").point([255] * INK + [0] * (256 - INK))
        inked = np.asarray(ink.resize(cells, Image.Resampling.BOX))[::-1] > 0
        self._sums = np.pad(inked.cumsum(0, dtype=np.int32).cumsum(1, dtype=np.int32), (1, 0))
        self.is_photograph = inked.mean() > 0.4
        self.limit = limit
        self.taken = list(taken)

    def ink(self, boxes: Array, margin: float) -> Array:
        corner = np.array(self.limit[:2] * 2)
        cells = np.rint((boxes + np.array([-1, -1, 1, 1]) * margin - corner) / _CELL)
        rows, columns = self._sums.shape
        x0, y0, x1, y1 = np.clip(cells, 0, (columns - 1, rows - 1) * 2).astype(int).T
        return self._sums[y1, x1] - self._sums[y0, x1] - self._sums[y1, x0] + self._sums[y0, x0]

    def is_free(self, boxes: Array) -> Array:
        inner = self.limit.grown(-3, -3)
        inside = (boxes[:, :2] >= inner[:2]).all(1) & (boxes[:, 2:] <= inner[2:]).all(1)
        return inside & ~_overlaps(boxes, self.taken, 9, 4)


def _overlaps(boxes: Array, others: Sequence[Rect], x: float, y: float) -> Array:
    grown = np.array([other.grown(x, y) for other in others]).reshape(1, -1, 4)
    boxes = boxes[:, None]
    return ((boxes[..., :2] < grown[..., 2:]) & (boxes[..., 2:] > grown[..., :2])).all(2).any(1)


def boxes_at(label: Label, spots: Sequence[Spot]) -> Array:
    lettering = letter(label.text, False, label.widest / label.size)
    half = (lettering.high - lettering.low) * label.size / 2
    points, ways, _, gaps, _ = np.array(spots, dtype=complex).T
    # The box's nearest edge or corner goes to the point. It then backs off, to clear a line that
    # runs through the point across that direction.
    shift = np.clip(1.7 * ways.real, -1, 1) * half.real
    shift = shift + 1j * np.clip(1.7 * ways.imag, -1, 1) * half.imag
    reach = np.abs(ways.real) * half.real + np.abs(ways.imag) * half.imag + gaps.real
    centres = points + shift + ways * (reach - (shift * ways.conjugate()).real)
    low, high = centres - half, centres + half
    return np.column_stack([low.real, low.imag, high.real, high.imag])


def size_of(text: str) -> Rect:
    """The box of an ordinary label, centred on the origin."""
    return Rect(*boxes_at(Label(text, ()), [Spot(0)])[0])


def place(sheet: Sheet, image: Image.Image, limit: Rect) -> list[Placed]:
    """The labels with least choice go first. If one finds no room, it goes first in a new try."""
    labels, taken = sheet.labels, sheet.taken
    room = _Room(image, limit, taken)
    order = sorted(labels, key=lambda label: (label.scale_mark, label.movable, len(label.spots)))
    wishes = [Rect(*boxes_at(each, each.spots[:1])[0]) for each in labels if each.scale_mark]
    wishes += [Rect.around([point]) for point in sheet.reserved]
    for _ in range(3):
        room.taken, placed = list(taken), list[Placed]()
        for label in order:
            if label.scale_mark and _repeats(label, placed):
                continue
            if found := _best(label, room, [] if label.scale_mark else wishes):
                placed.append(found)
                room.taken.append(found.box)
            elif not label.scale_mark:
                order = [label, *(other for other in order if other is not label)]
                break
        else:
            return placed
    raise SpecError(
        f'no free room for the label "{order[0].text}": it would be clipped, or lie on a line or '
        "on another label. Shorten labels, drop some, or spread the drawing out"
    )


def _repeats(tick: Label, placed: Sequence[Placed]) -> bool:
    def plain(label: Label) -> str:
        return label.text.strip("$").replace("−", "-")

    near = (each for each in placed if abs(each.box.centre - tick.spots[0].point) < 50)
    return any(plain(each.label) == plain(tick) and not each.label.scale_mark for each in near)


def _best(label: Label, room: _Room, wishes: Sequence[Rect]) -> Placed | None:
    boxes = boxes_at(label, label.spots)
    costs = np.array([spot.cost for spot in label.spots])
    costs = costs + np.minimum(room.ink(boxes, 7) / 25, 1) + 2 * _overlaps(boxes, wishes, 9, 4)
    costs = costs + 1.2 * _overlaps(boxes, room.taken, 26, 10)
    free = room.is_free(boxes) & ~_is_cut_off(label.spots, room)
    if (clear := free & (room.ink(boxes, 3) == 0)).any():
        return Placed(label, Rect(*boxes[np.where(clear, costs, np.inf).argmin()]))
    if label.movable and label.size > SMALL:
        return _best(label._replace(size=SMALL), room, wishes)
    if room.is_photograph and free.any():
        return Placed(label, Rect(*boxes[np.where(free, costs, np.inf).argmin()]), covers=True)
    return min(_led(label, room), default=(0, None), key=lambda pair: pair[0])[1]


def _is_cut_off(spots: Sequence[Spot], room: _Room) -> Array:
    points, ways, _, gaps, adjoins = np.array(spots, dtype=complex).T
    between = points + ways * np.linspace(9, np.maximum(gaps.real + 5, 9), 4)
    inked = room.ink(np.stack([between.real, between.imag] * 2, -1).reshape(-1, 4), 2.5)
    return (adjoins != 0) & inked.reshape(4, -1).any(0) & ~room.is_photograph


def _led(label: Label, room: _Room) -> Iterator[tuple[float, Placed | None]]:
    if not label.movable:
        return
    target, wanted, *_ = min(label.spots, key=lambda spot: spot.cost)
    spots = [
        Spot(target, polar(1, 15 * step), 0, gap) for gap in _LEADER_GAPS for step in range(24)
    ]
    boxes = boxes_at(label, spots)
    for box in boxes[room.is_free(boxes) & (room.ink(boxes, 6) == 0)]:
        rim = Rect(*box).grown(4, 4)
        end = complex(
            np.clip(target.real, rim.left, rim.right), np.clip(target.imag, rim.bottom, rim.top)
        )
        path = np.linspace(target, end, 30)
        if not any(other.holds(path).any() for other in room.taken):
            crossed = room.ink(np.column_stack([path.real, path.imag] * 2), 3) > 0
            astray = 1 - ((end - target) * wanted.conjugate()).real / abs(end - target)
            cost = abs(end - target) * (1 + 3 * crossed.mean() + astray / 2)
            yield cost, Placed(label, Rect(*box), (target, end))
