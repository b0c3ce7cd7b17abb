"""Leaves out the text that a reader of the printed page would not see, or would see once."""

from collections import defaultdict
from statistics import median
from typing import Any

import numpy as np

from sources.isolation import DecodeError
from sources.pdf.geometry import Box
from sources.pdf.rendering import pixels, without_text

Span = dict[str, Any]
"""As in PyMuPDF's `rawdict`."""
_Key = tuple[str, float, float]

_ZOOM = 1.5
_FAINTEST = 16
"""The least contrast that shows, of 255."""
_PALE = 170
_THINNEST = 4
"""In points. A rule or a fraction's bar covers no letter."""
# A dense plot has more, and patches nothing.
_MOST_PAINTED, _MOST_PATCHES = 3000, 100
# In em.
_SHADOW = 0.35
_OVERPRINT = 0.16


def visible(page: Any, spans: list[Span]) -> list[Span]:
    """Without hidden text, watermarks, shadows and the second strike of imitated bold."""
    spans = [each for each in spans if each["alpha"] and each["size"] > 1 and each["chars"]]
    usual = median(each["size"] for each in spans) if spans else 0
    spans = [each for each in spans if not (_is_pale(each) and each["size"] > 3 * usual)]
    painted = [(kind, Box(*box)) for kind, box in page.get_bboxlog()]
    if any(map(_is_pale, spans)) or any("text" not in kind for kind, _ in painted):
        try:
            printed = pixels(page, _ZOOM)
            ink = _without_pictures(page, printed, painted)
        except DecodeError:  # A giant picture costs only the examples that need it.
            return _once_each(spans)
        spans = [each | {"chars": _showing(each, printed, ink)} for each in spans]
    if patched := _patched(page, painted):
        spans = [
            span | {"chars": [each for each in span["chars"] if _key(each) not in patched]}
            for span in spans
        ]
    return _once_each(spans)


def _over_text(kind: str, painted: list[tuple[str, Box]]) -> dict[int, Box]:
    """What is of this kind and overlaps earlier text, by its place in the order of painting."""
    texts: list[Box] = []
    found = {}
    for place, (each, box) in enumerate(painted[:_MOST_PAINTED]):
        if each == "fill-text":
            texts.append(box)
        elif each == kind and box.height > _THINNEST and any(box.near(t, -1) for t in texts):
            found[place] = box
    return found


def _without_pictures(page: Any, printed: Any, painted: list[tuple[str, Box]]) -> Any:
    """Where a picture lies over text, only the difference that the text makes."""
    if not (pictures := _over_text("fill-image", painted)):
        return printed
    ink, bare = printed.astype(int), pixels(without_text(page), _ZOOM).astype(int)
    for box in pictures.values():
        _under(box, ink)[:] = abs(_under(box, printed) - _under(box, bare))
    return ink


def _patched(page: Any, painted: list[tuple[str, Box]]) -> set[_Key]:
    """The glyphs under a patch: an opaque rectangle painted between two texts in one place."""
    shapes = _over_text("fill-path", painted)
    patches = [
        path["seqno"]
        for path in (page.get_cdrawings() if shapes else ())
        if path["seqno"] in shapes
        and path.get("fill_opacity") == 1
        and [kind for kind, *_ in path["items"]] == ["re"]
    ]
    glyphs = [
        (span["seqno"], _key({"c": chr(code), "origin": origin}), Box(*box))
        for span in (page.get_texttrace() if patches else ())
        for code, _, origin, box in span["chars"]
        if code > ord(" ")
    ]
    hidden: set[_Key] = set()
    for place in patches[:_MOST_PATCHES]:
        within = [each for each in glyphs if shapes[place].holds(each[2])]
        under = {key: box for order, key, box in within if order < place}
        over = {key: box for order, key, box in within if order > place}
        if any(box.holds(other) for box in under.values() for other in over.values()):
            hidden |= under.keys() - over.keys()
    return hidden


def _key(character: dict[str, Any]) -> _Key:
    x, y = character["origin"]
    return character["c"], round(x, 1), round(y, 1)


def _colour(span: Span) -> list[int]:
    return list((span["color"] & 0xFFFFFF).to_bytes(3))


def _is_pale(span: Span) -> bool:
    return bool(min(_colour(span)) > _PALE or span["alpha"] < 255 - _PALE)


def _showing(span: Span, printed: Any, ink: Any) -> list[dict[str, Any]]:
    """Text in its background's colour, or under something opaque, leaves a blank in `ink`."""
    if _is_pale(span) and (around := _under(Box(*span["bbox"]).grown(2), printed)).size:
        # It may lie over other text, so that its place is not blank.
        ground = np.median(around.reshape(-1, 3), axis=0)
        if abs(ground - _colour(span)).max() * span["alpha"] / 255 < _FAINTEST:
            return []
    inked = [each for each in span["chars"] if not each["c"].isspace()]
    # A sample, for speed: what hides text hides a word at least.
    if not any(_is_blank(each, ink) for each in (*inked[::4], *inked[-1:])):
        return list(span["chars"])
    shown = [each for each in span["chars"] if not _is_blank(each, ink)]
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
