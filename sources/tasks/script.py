"""What a family writes its chain with.

Each piece of wording is given in English and in Chinese. In it, `«a|b»` is one of the choices at
random, and `‹a|b›` is `a` in the chain and `b` in the text-only solution.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from schemas.chain import ANSWER_LEAD, Step
from sources.tasks.photos import Photo

Pair = tuple[str, str]
"""The same in English and in Chinese."""

_CHOICE = re.compile("«([^«»]*)»")
_FORK = re.compile(r"‹([^|]*)\|([^›]*)›")
_SCRIPTS_MEET = re.compile(
    r"(?<=[一-鿿])(?=[A-Za-z0-9$`(\[∠△−θμ])|(?<=[A-Za-z0-9$`)\]°Ω²θ])(?=[一-鿿])"
)
_COLOURS = {
    "red": "红色", "blue": "蓝色", "green": "绿色", "orange": "橙色", "purple": "紫色",
    "yellow": "黄色", "brown": "棕色", "pink": "粉色", "teal": "青色", "black": "黑色",
    "white": "白色",
}  # fmt: skip
_SHAPES = {
    "circle": "圆", "square": "正方形", "diamond": "菱形", "triangle": "三角形", "star": "五角星",
}  # fmt: skip


class Solved(NamedTuple):
    state: Mapping[str, Any]
    """All that the answer depends on. Two items with one state are the same instance."""
    answer: str
    check: Mapping[str, Any] = {"rule": "numbers"}
    """How `sources.tasks.checking` compares a reply with the answer."""


@dataclass
class Script:
    rng: Random
    """For the state and the look. The wording has its own, so that it cannot change them."""
    wording: Random
    level: int
    is_chinese: bool
    photo: Photo | None = None
    _steps: list[dict[str, Any]] = field(default_factory=list)
    _told: list[str] = field(default_factory=list)
    _last: dict[str, int] = field(default_factory=dict)
    _images: list[int] = field(default_factory=list)

    def t(self, english: str, chinese: str) -> str:
        text, changes = chinese if self.is_chinese else english, 1
        while changes and "«" in text:
            text, changes = _CHOICE.subn(self._chosen, text)
        return text

    def by_level(self, *values: Any) -> Any:
        return values[self.level - 1]

    def listed(self, items: Iterable[object]) -> str:
        *rest, last = map(str, items)
        if not rest:
            return last
        return f"{'、'.join(rest)}和{last}" if self.is_chinese else f"{', '.join(rest)} and {last}"

    def series(self, items: Iterable[object]) -> str:
        return ("，" if self.is_chinese else ", ").join(map(str, items))

    def clauses(self, items: Iterable[object]) -> str:
        return ("；" if self.is_chinese else "; ").join(map(str, items))

    def colour(self, name: str) -> str:
        return self.t(name, _COLOURS[name])

    def shape(self, colour: str, kind: str) -> str:
        return self.t(f"{colour} {kind}", _COLOURS[colour] + _SHAPES[kind])

    def ask(self, english: str, chinese: str) -> None:
        self._add("TEXT", self.t(english, chinese), part="problem")

    def code(self, listing: str) -> None:
        self._steps.append({"tag": "CODE", "text": listing, "part": "problem"})

    def show(self, marks: Sequence[str], english: str, chinese: str) -> int:
        """The problem's own picture. With a photo, the marks are made on it."""
        spec, figure = _spec(marks, 1 if self.photo else None), "photo" if self.photo else None
        text = self.t(english, chinese)
        return self._image(text, spec=spec, figure=figure, part="problem", role="given")

    def say(self, english: str, chinese: str) -> None:
        self._add("TEXT", self._fork(english, chinese))

    def decide(self, english: str, chinese: str) -> None:
        """Why to draw, if `draw` comes next, or else why words are enough."""
        self._add("DECISION", self.t(english, chinese))

    def draw(self, marks: Sequence[str], english: str, chinese: str, on: int | None = None) -> int:
        """Gives the picture's number, which a later one names as `on` to build on it."""
        text, below = self._fork(english, chinese), self._images[on - 1] if on else None
        return self._image(text, spec=_spec(marks, on), builds_on=below, role="reasoning")

    def finish(self, answer: str) -> tuple[tuple[Step, ...], str]:
        """The steps, and the text-only solution."""
        last = self.t(ANSWER_LEAD, "答案：") + answer
        steps = [*self._steps, {"tag": "TEXT", "text": last}]
        told = self._spaced(self.t(" ", "").join(filter(None, self._told)))
        made = (Step(id=id, author="source", **step) for id, step in enumerate(steps))
        return tuple(made), f"{told}\n{last}"

    def _chosen(self, match: re.Match[str]) -> str:
        """A sentence that comes again in a loop is worded otherwise than the last time."""
        choices, key = match[1].split("|"), match[1][:6]
        at = self._last.get(key, self.wording.randrange(len(choices)))
        self._last[key] = at = (at + self.wording.randrange(1, len(choices))) % len(choices)
        return choices[at]

    def _fork(self, english: str, chinese: str) -> str:
        text = self.t(english, chinese)
        self._told.append(_FORK.sub(_second, text).strip())
        return _FORK.sub(_first, text)

    def _spaced(self, text: str) -> str:
        return _SCRIPTS_MEET.sub(" ", text).replace("。 ", "。") if self.is_chinese else text

    def _image(self, text: str, **fields: Any) -> int:
        self._images.append(len(self._steps))
        self._add("IMAGE", text.strip(), **fields)
        return len(self._images)

    def _add(self, tag: str, text: str, part: str = "solution", **fields: Any) -> None:
        text, last = self._spaced(text), self._steps[-1] if self._steps else {}
        if tag == "TEXT" == last.get("tag") and last["part"] == part:
            last["text"] += text if self.is_chinese or last["text"][-1] == "\n" else f" {text}"
        else:
            self._steps.append({"tag": tag, "text": text, "part": part, **fields})


def _first(match: re.Match[str]) -> str:
    return match[1]


def _second(match: re.Match[str]) -> str:
    return match[2]


def _spec(marks: Sequence[str], on: int | None) -> dict[str, Any]:
    return {"kind": "sketch", **({"on": on} if on else {}), "marks": list(marks)}


def mark(*parts: complex | str, text: object = "", digits: int = 2) -> str:
    """A line of a sketch. A complex number is a place."""
    head = " ".join(
        f"{round(part.real, digits) + 0:g},{round(part.imag, digits) + 0:g}"
        if isinstance(part, complex)
        else part
        if isinstance(part, str)
        else f"{round(part, 2):g}"
        for part in parts
        if part != ""
    )
    return head if text == "" else f"{head}: {text}"


def view(points: Iterable[complex], margin: float, scale: float, *words: str) -> str:
    """Opens a picture round the points, with y upwards and `scale` pixels to the unit."""
    xs, ys = zip(*((each.real, each.imag) for each in points), strict=True)
    corner = complex(min(xs) - margin, max(ys) + margin)
    opposite = complex(max(xs) + margin, min(ys) - margin)
    return mark("view", corner, opposite, round((opposite - corner).real * scale), *words)


def num(value: float) -> str:
    return f"{round(value, 4) + 0:g}".replace("-", "−")


def point(place: complex) -> str:
    return f"({num(place.real)}, {num(place.imag)})"


def total(values: Sequence[float]) -> str:
    """`3 + 4 = 7`, or a single value alone."""
    terms = " + ".join(map(num, values)).replace("+ −", "− ")
    return f"{terms} = {num(sum(values))}" if values[1:] else terms


def count(number: float, noun: str) -> str:
    return f"{num(number)} {noun}{'s' * (number != 1)}"


def an(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def cap(text: str) -> str:
    return text[:1].upper() + text[1:]
