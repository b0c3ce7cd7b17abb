"""The kinds of drawing, as the model writes them. `prompts/drawing.toml` gives their meaning."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, Field

from interleave.drawing.graphs import GraphSpec
from interleave.drawing.marks import AnyMark, Mark, Number, Pair, Places, Several, Text
from interleave.drawing.sketches.marks import Sketch
from schemas.base import Frozen
from schemas.replies import tidy

if TYPE_CHECKING:
    Marks = tuple[AnyMark, ...]
else:
    Marks = Annotated[tuple[Mark, ...], Field(max_length=60)]


class Diagram(Frozen):
    kind: Literal["diagram"]
    points: Several[Text] = ()
    marks: Marks
    to_scale: bool = True


class Force(Frozen):
    label: Text
    direction: Number | Literal["up", "down", "left", "right", "normal", "uphill", "downhill"]
    size: Number = Field(gt=0)


class Incline(Frozen):
    degrees: Number = Field(ge=-80, le=80)
    label: Text = ""


class Forces(Frozen):
    kind: Literal["forces"]
    body: Literal["dot", "block", "ball"]
    surface: Incline | None = None
    forces: tuple[Force, ...] = Field(min_length=1, max_length=8)
    marks: Marks = ()


class Plot(Frozen):
    kind: Literal["plot"]
    x: Pair[Number]
    y: Pair[Number]
    labels: Pair[Text] = ("x", "y")
    ticks: Literal["numbers", "pi", "none"] = "numbers"
    points: Several[Text] = ()
    marks: Marks = Field(min_length=1)


class Intervals(Frozen):
    set: Text
    label: Text = ""


class Signs(Frozen):
    of: Text
    label: Text


class NumberLine(Frozen):
    kind: Literal["number_line"]
    range: Pair[Number] | None = None
    values: tuple[Text, ...] = Field((), max_length=12)
    sets: tuple[Intervals, ...] = Field((), max_length=4)
    signs: tuple[Signs, ...] = Field((), max_length=6)
    marks: Marks = ()


class Series(Frozen):
    label: Text = ""
    values: Several[Number] = Field(min_length=1)


class Chart(Frozen):
    kind: Literal["chart"]
    type: Literal["bar", "histogram", "line", "scatter", "pie", "box"]
    labels: Pair[Text] = ("", "")
    x: Several[Text] = ()
    series: tuple[Series, ...] = Field(min_length=1, max_length=5)


Symbol = Literal[
    "wire", "resistor", "battery", "capacitor", "inductor", "switch", "closed_switch",
    "lamp", "diode", "ac", "ammeter", "voltmeter", "terminals",
]  # fmt: skip


class Part(Frozen):
    part: Symbol
    path: Places
    label: Text = ""
    current: Text = ""


class Circuit(Frozen):
    kind: Literal["circuit"]
    parts: Several[Part] = Field(min_length=2)
    marks: Marks = ()


class Working(Frozen):
    maths: Text
    note: Text = ""


class Derivation(Frozen):
    kind: Literal["derivation"]
    lines: tuple[Working, ...] = Field(min_length=1, max_length=10)
    boxed: bool = False


class Overlay(Frozen):
    kind: Literal["overlay"]
    on: int = Field(ge=1)
    points: Several[Text] = ()
    marks: Marks = Field(min_length=1)


class Scene(Frozen):
    kind: Literal["scene"]
    prompt: Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(tidy)]


Spec = (
    Diagram | Forces | Plot | NumberLine | Chart | Circuit | Derivation
    | Overlay | GraphSpec | Scene | Sketch
)  # fmt: skip
