"""A sketch, and the one-line marks that it is made of: `arrow A 3,4 red dashed: label`."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from interleave.drawing.errors import SpecError
from schemas.base import Frozen

COLOURS = {
    "black": "#1c1c1c", "grey": "#8a8f98", "white": "#ffffff", "red": "#dc2626",
    "blue": "#2563eb", "green": "#16a34a", "orange": "#f57c00", "purple": "#8e35d1",
    "yellow": "#f2cb05", "brown": "#8b5a2b", "pink": "#f472b6", "teal": "#0d9488",
    "sky": "#5bb8f0",
}  # fmt: skip
SIDES = {"left": -1 + 0j, "right": 1 + 0j, "above": -1j, "below": 1j}
STYLES = {"dashed", "bold", "thin", "tint", "solid", "tiny", "small", "big", "both", "serif", "tip"}
_NUMBER = r"-?\d{1,6}(?:\.\d+)?"
_PLAIN = re.compile(_NUMBER)
_PAIR = re.compile(f"({_NUMBER}),({_NUMBER})")


class Sketch(Frozen):
    """Marks in the order in which they are made, on a new picture or on the one numbered `on`."""

    kind: Literal["sketch"]
    on: int | None = Field(default=None, ge=1)
    marks: tuple[Annotated[str, Field(max_length=600)], ...] = Field(min_length=1, max_length=300)


class Mark(NamedTuple):
    name: str
    places: list[complex]
    numbers: list[float]
    words: set[str]
    colour: str | None
    label: str

    @property
    def labels(self) -> list[str]:
        return [each.strip() for each in self.label.split(";")]

    def number(self, index: int, default: float) -> float:
        return self.numbers[index] if index < len(self.numbers) else default


def read_mark(line: str, named: Mapping[str, complex]) -> Mark:
    head, _, label = line.partition(":")
    name, *tokens = head.split() or [""]
    places, numbers, words, colour = [], [], set(), None
    for token in tokens:
        if pair := _PAIR.fullmatch(token):
            places.append(complex(float(pair[1]), float(pair[2])))
        elif token in COLOURS:
            colour = token
        elif token in STYLES or token in SIDES:
            words.add(token)
        elif _PLAIN.fullmatch(token):
            numbers.append(float(token))
        elif token in named:
            places.append(named[token])
        else:
            raise SpecError(f'"{token}" is no place, number, colour or style')
    return Mark(name, places, numbers, words, colour, " ".join(label.split()))
