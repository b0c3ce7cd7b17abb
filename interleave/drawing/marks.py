"""The marks that diagrams, plots and overlays are made of. Each is named by its first key."""

from typing import Annotated, Any, Literal, TypeVar, Union, get_args

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from schemas.base import Frozen
from schemas.replies import tidy

MAX_TEXT = 200
_Item = TypeVar("_Item")


def _as_text(value: object) -> object:
    """Without a grammar, models write `2` as readily as `"2"`, and null for no label."""
    return "" if value is None else str(value) if type(value) in (int, float) else value


Text = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_as_text), AfterValidator(tidy)]
Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e40, le=1e40)]
Pair = Annotated[tuple[_Item, ...], Field(min_length=2, max_length=2)]
Several = Annotated[tuple[_Item, ...], Field(max_length=40)]
Places = Annotated[tuple[Text, ...], Field(min_length=2, max_length=40)]
Style = Literal[
    "black", "blue", "red", "green", "orange", "purple", "grey",
    "dashed", "bold", "shaded", "arrow", "both", "directed",
    "smooth", "curved", "wavy", "spring", "ground", "extended", "equal",
    "open", "guides", "into", "out", "right", "sweep",
]  # fmt: skip
Styles = Annotated[tuple[Style, ...], Field(max_length=5)]


class Dot(Frozen):
    dot: Text
    label: Text = ""
    style: Styles = ()


class Note(Frozen):
    text: Text
    at: Text


class Line(Frozen):
    line: Places
    label: Text = ""
    style: Styles = ()


class Arrow(Frozen):
    arrow: Places
    label: Text = ""
    style: Styles = ()


class Polygon(Frozen):
    polygon: Annotated[tuple[Text, ...], Field(min_length=3, max_length=40)]
    sides: Several[Text] = ()
    style: Styles = ()


class Box(Frozen):
    box: Pair[Text]
    label: Text = ""
    style: Styles = ()


class Circle(Frozen):
    circle: Text
    r: Text
    label: Text = ""
    style: Styles = ()


class Arc(Frozen):
    arc: Text
    r: Text
    degrees: Pair[Number]
    label: Text = ""
    style: Styles = ()


class Angle(Frozen):
    angle: Annotated[tuple[Text, ...], Field(min_length=3, max_length=3)]
    label: Text = ""
    style: Styles = ()


class Measure(Frozen):
    measure: Pair[Text]
    label: Text


class Axes(Frozen):
    axes: Text
    tilt: Number = 0
    labels: Pair[Text] = ("x", "y")


class Components(Frozen):
    components: Pair[Text]
    tilt: Number = 0
    labels: Pair[Text] = ("", "")


class Curve(Frozen):
    curve: Text
    over: Pair[Text] | None = None
    label: Text = ""
    style: Styles = ()


class Tangent(Frozen):
    tangent: Text
    at: Text
    label: Text = ""
    style: Styles = ()


class Area(Frozen):
    area: Pair[Text]
    over: Pair[Text]
    label: Text = ""
    style: Styles = ()


class Region(Frozen):
    region: Annotated[tuple[Text, ...], Field(min_length=1, max_length=8)]
    label: Text = ""
    style: Styles = ()


class Rectangles(Frozen):
    rectangles: Text
    over: Pair[Text]
    n: int = Field(ge=1, le=64)
    rule: Literal["left", "right", "middle", "trapezoid"]
    style: Styles = ()


class Tick(Frozen):
    tick: Text
    label: Text


AnyMark = (
    Dot | Note | Line | Arrow | Polygon | Box | Circle | Arc | Angle | Measure | Axes | Components
    | Curve | Tangent | Area | Region | Rectangles | Tick
)  # fmt: skip
NAMES: dict[type, str] = {mark: next(iter(mark.model_fields)) for mark in get_args(AnyMark)}


def _name_of(mark: Any) -> str | None:
    if isinstance(mark, dict):
        return next((key for key in mark if key in NAMES.values()), None)
    return NAMES.get(type(mark))


# Told apart by key, a faulty mark gets one error instead of one for each type that it is not.
Mark = Annotated[  # type: ignore[valid-type]
    Union[tuple(Annotated[mark, Tag(name)] for mark, name in NAMES.items())],  # noqa: UP007
    Discriminator(
        _name_of,
        custom_error_type="mark",
        custom_error_message=f"a mark needs one of the keys {', '.join(NAMES.values())}",
    ),
]
