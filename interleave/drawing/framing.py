"""A box on a figure whose contents we know only as pixels. A model's estimate of it is rough."""

import numpy as np

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import Rect

_REACH = 16
_CLEARANCE = 4
_EDGE = 3


def framed(box: Rect, ink: Array, view: Rect) -> Rect:
    """Moves each side a little, to where it cuts least ink. `ink` has row 0 at the bottom."""
    most = np.array(ink.shape[::-1] * 2) - _EDGE
    left, bottom, right, top = np.clip(np.subtract(box, view[:2] * 2), _EDGE, most).astype(int)
    if not ink[bottom:top, left:right].any():
        raise SpecError("that part of the image is blank. Give percentages from its top left")
    columns, rows = ink[bottom:top].sum(0), ink[:, left:right].sum(1)
    sides = (columns, left, -1), (rows, bottom, -1), (columns, right, 1), (rows, top, 1)
    return Rect(*np.add([_clearest(*side) for side in sides], view[:2] * 2))


def _clearest(ink: Array, at: int, outward: int) -> int:
    """It moves only outward, so that nothing that was meant is left out."""
    tried = np.clip(at + outward * np.arange(_REACH), _EDGE, len(ink) - _EDGE)
    cut = np.convolve(ink, np.ones(2 * _CLEARANCE + 1), "same")[tried]
    return int(tried[np.argmin(cut + np.arange(_REACH))])
