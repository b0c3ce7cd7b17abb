"""Leaves out the text that a reader of the printed page would not see, or would see once."""

from collections import defaultdict
from statistics import median
from typing import Any

import numpy as np

from sources.isolation import DecodeError
from sources.pdf.geometry import Box
from sources.pdf.rendering import pixels

Span = dict[str, Any]
"""As in PyMuPDF's `rawdict`."""

_ZOOM = 1.5
_FAINTEST = 16
"""The least contrast that shows, of 255."""
_PALE = 170
# In em.
_SHADOW = 0.35
_OVERPRINT = 0.16


def visible(page: Any, spans: list[Span]) -> list[Span]:
    """Without hidden text, watermarks, shadows and the second strike of imitated bold."""
    spans = [each for each in spans if each["alpha"] and each["size"] > 1 and each["chars"]]
    usual = median(each["size"] for each in spans) if spans else 0
    spans = [each for each in spans if not (_is_pale(each) and each["size"] > 3 * usual)]
    if any(map(_is_pale, spans)) or any("text" not in kind for kind, _ in page.get_bboxlog()):
        try:
            printed = pixels(page, _ZOOM)
        except DecodeError:  # A giant picture costs only the examples that need it.
            return _once_each(spans)
        spans = [each | {"chars": _showing(each, printed)} for each in spans]
    return _once_each(spans)


def _colour(span: Span) -> list[int]:
    return list((span["color"] & 0xFFFFFF).to_bytes(3))


def _is_pale(span: Span) -> bool:
    return bool(min(_colour(span)) > _PALE or span["alpha"] < 255 - _PALE)


def _showing(span: Span, printed: Any) -> list[dict[str, Any]]:
    """Text in its background's colour, or under something opaque, leaves its place blank."""
    if _is_pale(span) and (around := _under(Box(*span["bbox"]).grown(2), printed)).size:
        # It may lie over other text, so that its place is not blank.
        ground = np.median(around.reshape(-1, 3), axis=0)
        if abs(ground - _colour(span)).max() * span["alpha"] / 255 < _FAINTEST:
            return []
    inked = [each for each in span["chars"] if not each["c"].isspace()]
    # A sample, for speed: what hides text hides a word at least.
    if not any(_is_blank(each, printed) for each in (*inked[::4], *inked[-1:])):
        return list(span["chars"])
    shown = [each for each in span["chars"] if not _is_blank(each, printed)]
    return shown if sum(not each["c"].isspace() for each in shown) * 5 > len(inked) else []


def _is_blank(character: dict[str, Any], printed: Any) -> bool:
    box = Box(*character["bbox"])
    area = _under(box, printed)
    # A glyph that the font lacks has no ink to hide.
    return bool(box.height and area.size and np.ptp(area, axis=(0, 1)).max() < _FAINTEST)


def _under(box: Box, printed: Any) -> Any:
    left, top, right, bottom = (max(int(edge * _ZOOM), 0) for edge in box)
    return printed[max(top - 1, 0) : bottom + 2, left : right + 1]


def _once_each(spans: list[Span]) -> list[Span]:
    """The last to be printed lies on top, and stays."""
    lines, letters = _Printed(), _Printed()
    kept = []
    for span in reversed(spans):
        text, size = "".join(each["c"] for each in span["chars"]).strip(), span["size"]
        if len(text) > 2 and lines.repeats(text, span["origin"], _SHADOW * size, _SHADOW * size):
            continue
        characters = []
        for each in span["chars"]:
            # Not as far as the next `l` of "all".
            across = min(_OVERPRINT * size, 0.7 * (each["bbox"][2] - each["bbox"][0]))
            if not letters.repeats(each["c"], each["origin"], across, _OVERPRINT * size):
                characters.append(each)
        kept.append(span | {"chars": characters})
    return kept[::-1]


class _Printed:
    """Where each text has been printed, in bands of one point's height."""

    def __init__(self) -> None:
        self._lefts: dict[tuple[str, int], list[float]] = defaultdict(list)

    def repeats(self, text: str, origin: tuple[float, float], across: float, down: float) -> bool:
        x, y = origin
        for band in range(round(y - down), round(y + down) + 1):
            if any(abs(x - left) <= across for left in self._lefts.get((text, band), ())):
                return True
        self._lefts[text, round(y)].append(x)
        return False
