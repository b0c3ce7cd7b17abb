"""Lays out a sequence diagram. What is added goes below and to the right, so nothing moves."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from interleave.drawing.graphs.primitives import (
    FAINT,
    INK,
    MUTED,
    NODE_FILL,
    NODE_LINE,
    SMALL,
    Label,
    Part,
    Stroke,
    arrowhead,
    box_at,
    extent,
    measure,
    rectangle,
    wrap,
)
from schemas.diagrams.messages import Event, Exchange

_TEXT_WIDTH, _NAME_WIDTH = 210, 120
_BAR = 4
_LOOP = 26
_NOTE_FILL, _NOTE_LINE = "#fff8dc", "#c9b458"
_UNNAMED = frozenset[str]()


class Sequence:
    def __init__(self) -> None:
        self.exchange = Exchange()
        self._x: dict[str, float] = {}
        self._heads: list[Part] = []
        self._rows: list[Part] = []
        self._done = 0
        self._y = 12.0
        self._numbers = count(1)
        self._bars: list[Bbox] = []
        self._active: dict[str, list[float]] = {}
        self._frames: list[tuple[int, list[tuple[Event, float]]]] = []

    def update(self) -> None:
        """Places whatever the exchange has gained since the last call."""
        is_new = bool(self._x)
        self._heads = [part._replace(is_new=False) for part in self._heads]
        self._rows = [part._replace(is_new=False) for part in self._rows]
        events, self._done = self.exchange.events[self._done :], len(self.exchange.events)
        for name, label in self.exchange.participants.items():
            if name not in self._x:
                self._add_column(name, wrap(label, _NAME_WIDTH), events, is_new)
        for event in events:
            self._rows += [part._replace(is_new=is_new) for part in self._place(event)]

    def parts(self) -> list[Part]:
        bottom = self._y + 14
        lines = [
            Stroke(Path([(x, 0), (x, bottom)]), MUTED, None, True, 0.8) for x in self._x.values()
        ]
        open_bars = [
            self._bar(name, depth, top, bottom)
            for name, tops in self._active.items()
            for depth, top in enumerate(tops)
        ]
        bars = sorted([*self._bars, *open_bars], key=lambda box: box.x0)
        lines += [Stroke(rectangle(box, 0), NODE_LINE, NODE_FILL, False, 0.8) for box in bars]
        parts = [*self._groups(bottom), Part(_UNNAMED, tuple(lines), ()), *self._heads, *self._rows]
        if title := self.exchange.title:
            page = extent(parts)
            spot = np.array([measure(title)[0] / 2, page.y0 - 10 - measure(title)[1] / 2])
            parts.append(Part(_UNNAMED, (), (Label(title, spot),)))
        return parts

    def _groups(self, bottom: float) -> Iterator[Part]:
        for text, members in self.exchange.groups:
            if heads := [part for part in self._heads if part.names & set(members)]:
                box, (width, height) = extent(heads).padded(6), measure(text, SMALL)
                spot = np.array([(box.x0 + box.x1) / 2, box.y0 - height / 2])
                box = Bbox.union([box_at(spot, (width + 8, height + 8)), box])
                frame = rectangle(Bbox.from_extents(box.x0, box.y0, box.x1, bottom), 6)
                labels = (Label(text, spot, SMALL, MUTED),) if text else ()
                yield Part(frozenset([text]), (Stroke(frame, FAINT, FAINT),), labels)

    def _add_column(self, name: str, label: str, events: list[Event], is_new: bool) -> None:
        size = np.maximum(np.add(measure(label), (22, 14)), (64, 0))
        wanted = [extent(self._heads).x1 + 22 + size[0] / 2 if self._heads else size[0] / 2]
        last = next(reversed(self._x), "")
        for event in events:
            width = measure(wrap(event.text, _TEXT_WIDTH, SMALL), SMALL)[0] + 30
            width += 18 * self.exchange.is_numbered
            ends = {event.source, event.target}
            if len(ends) == 2 and name in ends:
                wanted += [self._x[other] + width for other in ends if other in self._x]
            elif last and ends == {name} and event.style in ("over", "left of"):
                wanted.append(self._x[last] + (width / 2 if event.style == "over" else width))
            elif last and ends == {last} and event.style != "left of":
                room = width / 2 if event.style == "over" else width
                wanted.append(self._x[last] + room + _LOOP * (event.kind == "message"))
        self._x[name] = max(wanted)
        box = box_at(centre := np.array([self._x[name], -size[1] / 2]), size)
        stroke = Stroke(rectangle(box, 6), NODE_LINE, NODE_FILL)
        self._heads.append(
            Part(frozenset([name]), (stroke,), (Label(label, centre),), True, is_new)
        )

    def _bar(self, name: str, depth: int, top: float, bottom: float) -> Bbox:
        x = self._x[name] + depth * _BAR
        return Bbox.from_extents(x - _BAR, top, x + _BAR, max(bottom, top + 8))

    def _place(self, event: Event) -> Iterator[Part]:
        match event.kind:
            case "message":
                yield self._message(event)
            case "note":
                yield self._note(event)
            case "activate":
                self._active.setdefault(event.source, []).append(self._y)
            case "deactivate":
                if tops := self._active.get(event.source):
                    self._bars.append(self._bar(event.source, len(tops) - 1, tops.pop(), self._y))
            case "open" | "branch":
                self._frames += [(len(self._rows), [])] * (event.kind == "open")
                self._frames[-1][1].append((event, self._y + 14))
                self._y += 14 + max(measure(self._condition(event), SMALL)[1], 14)
            case "close":
                yield self._frame(*self._frames.pop())

    def _message(self, event: Event) -> Part:
        number = str(next(self._numbers))
        start, end = self._x[event.source], self._x[event.target]
        text = f"{number}. {event.text}" if self.exchange.is_numbered else event.text
        text = wrap(text, max(abs(end - start) - 24, 60) if start != end else _TEXT_WIDTH, SMALL)
        width, height = measure(text, SMALL)
        if start == end:
            top, self._y = self._y + 16, self._y + 16 + max(height, 16)
            near, far = start + _BAR, start + _LOOP
            points = np.array([(near, top), (far, top), (far, self._y), (near, self._y)])
            spot = np.array([far + 6 + width / 2, (top + self._y) / 2])
        else:
            self._y += height + 15
            inset = np.sign(end - start) * _BAR
            start += inset * bool(self._active.get(event.source))
            points = np.array([(start, self._y), (end - inset, self._y)])
            spot = np.array([(start + end) / 2, self._y - 3 - height / 2])
        strokes = [Stroke(Path(points), INK, None, "--" in event.style, 1.1)]
        if event.style.endswith("x"):
            for slant in np.array([(4, 4), (4, -4)]):
                strokes.append(Stroke(Path([points[-1] - slant, points[-1] + slant]), INK, None))
        else:
            fill = "white" if event.style.endswith(")") else INK
            tips = [(points[-1], points[-2]), (points[0], points[1])][: 1 + ("<" in event.style)]
            strokes += [Stroke(arrowhead(*tip), INK, fill) for tip in tips]
        names = frozenset([number, f"{event.source} -> {event.target}"])
        labels = (Label(text, spot, SMALL, is_loose=True),) if text else ()
        return Part(names, tuple(strokes), labels)

    def _note(self, event: Event) -> Part:
        left, right = sorted((self._x[event.source], self._x[event.target]))
        text = wrap(event.text, max(_TEXT_WIDTH, right - left), SMALL)
        size = np.maximum(np.add(measure(text, SMALL), (16, 10)), (right - left + 30, 0))
        side = {"left of": -1, "right of": 1}.get(event.style, 0) * (size[0] / 2 + 8)
        centre = np.array([(left + right) / 2 + side, self._y + 12 + size[1] / 2])
        self._y += 12 + size[1]
        stroke = Stroke(rectangle(box_at(centre, size), 2), _NOTE_LINE, _NOTE_FILL, False, 0.8)
        return Part(_UNNAMED, (stroke,), (Label(text, centre, SMALL),), True)

    def _condition(self, event: Event) -> str:
        return f"{event.style} {f'[{wrap(event.text, 320, SMALL)}]' * bool(event.text)}".strip()

    def _frame(self, first: int, branches: list[tuple[Event, float]]) -> Part:
        inside = extent(self._rows[first:] or self._heads).padded(14)
        self._y += 12
        labels = []
        for event, top in branches:
            size = np.array(measure(text := self._condition(event), SMALL))
            labels.append(Label(text, (inside.x0 + 6, top + 3) + size / 2, SMALL, MUTED, True))
        right = max(inside.x1, *(label.box.x1 + 6 for label in labels))
        box = Bbox.from_extents(inside.x0, branches[0][1], right, self._y)
        strokes = [Stroke(rectangle(box, 3), MUTED, None, False, 0.8)]
        strokes += [
            Stroke(Path([(box.x0, y), (right, y)]), MUTED, None, True, 0.8) for _, y in branches[1:]
        ]
        return Part(_UNNAMED, tuple(strokes), tuple(labels))
