"""What a drawing is made of before it is painted. Lengths are pixels, with y upward."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Array
from interleave.drawing.geometry import Frame, Rect, pairs, resampled
from interleave.drawing.places import Scope, polar

Colour = tuple[float, float, float]
COLOURS: dict[str, Colour] = {
    "blue": (0.08, 0.36, 0.70),
    "red": (0.80, 0.15, 0.15),
    "green": (0.08, 0.50, 0.27),
    "purple": (0.48, 0.23, 0.65),
    "orange": (0.85, 0.42, 0.02),
    "black": (0.10, 0.10, 0.10),
    "grey": (0.42, 0.42, 0.44),
}
BLACK, GREY, BLUE, RED = (COLOURS[name] for name in ("black", "grey", "blue", "red"))
WHITE: Colour = (1, 1, 1)
PALETTE = list(COLOURS.values())[:5]
THIN, NORMAL, THICK, BOLD = 1.6, 2.6, 3.6, 6.0
SMALL, MEDIUM = 25, 31
_WIDEST = 300
_MAX_INKED = 80_000


class Layer(IntEnum):
    BACK = 0
    """Shading, grids and axes, which pass behind an earlier image's ink."""
    LINES = 1
    """These pass behind an earlier image's labels."""
    FRONT = 2


class Shape(NamedTuple):
    layer: Layer
    path: Path
    colour: Colour
    width: float
    dashed: bool = False
    fill: tuple[float, float, float, float] | None = None


class Spot(NamedTuple):
    """A label may stand beside this point in this direction or, given none, on it."""

    point: complex
    direction: complex = 0
    cost: float = 0
    gap: float = 9
    adjoins: bool = False
    """No other line may pass between, or the label would seem to be that line's."""


class Label(NamedTuple):
    text: str
    spots: Sequence[Spot]
    colour: Colour = BLACK
    size: float = MEDIUM
    widest: float = _WIDEST
    scale_mark: bool = False
    """A number that we put on an axis. It gives way to the model's labels, and is not checked."""
    movable: bool = True
    """If no spot is free, it may stand further off, with a leader line."""


class Length(NamedTuple):
    label: str
    drawn: float
    is_arrow: bool = False


@dataclass
class Claims:
    """What a drawing asserts besides its labels. Each is checked before it is accepted."""

    lengths: list[Length] = field(default_factory=list)
    angles: dict[str, float] = field(default_factory=dict)
    """The drawn size in degrees of each named angle."""
    parts: list[tuple[str, float]] = field(default_factory=list)
    """Each component's label, and its length as a share of its vector."""
    equations: list[str] = field(default_factory=list)
    working: list[str] = field(default_factory=list)
    stated: list[str] = field(default_factory=list)
    data: list[float] = field(default_factory=list)
    ends: list[float] = field(default_factory=list)
    """Of the intervals on a number line."""


@dataclass
class Sheet:
    frame: Frame
    scope: Scope = field(default_factory=Scope)
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    claims: Claims = field(default_factory=Claims)
    has_axes: bool = False
    numbered: bool = False
    """The reader can read coordinates off it."""
    to_scale: bool = True

    # What later marks and labels need to know of the earlier ones.
    traces: list[Array] = field(default_factory=list)
    """Points along every line."""
    rulers: list[Array] = field(default_factory=list)
    """Points along the axes."""
    wanted: list[Array] = field(default_factory=list)
    """Points where a label will want to stand."""
    arcs: list[Array] = field(default_factory=list)
    equal_lengths: list[float] = field(default_factory=list)
    curves: int = 0
    inked: float = 0
    """The length of all lines so far."""
    body: complex | None = None
    """The middle of a free body, whose outline an angle's arc must clear."""
    reserved: list[complex] = field(default_factory=list)
    """Points that are kept in the picture, and clear of labels, for a later image."""

    # What an overlay finds.
    limit: Rect | None = None
    """The edge of the picture, once it is painted."""
    taken: list[Rect] = field(default_factory=list)
    """Where the painted labels stand."""
    accent: Colour | None = None
    """The colour of marks that name none."""
    figure: Array | None = None
    """Where a source figure has ink."""

    def at(self, place: str) -> complex:
        return complex(self.frame(self.scope.place(place)))

    def line(
        self,
        points: Array,
        colour: Colour = BLACK,
        width: float = NORMAL,
        dashed: bool = False,
        layer: Layer = Layer.LINES,
    ) -> None:
        z = np.asarray(points, dtype=complex)
        self.shapes.append(Shape(layer, Path(pairs(z)), colour, width, dashed))
        self.inked += float(np.abs(np.diff(z)).sum())
        if self.inked > _MAX_INKED:
            raise SpecError("the drawing is too dense to read: draw fewer or calmer lines")
        if layer != Layer.BACK:
            self.traces.append(resampled(z, 6))

    def fill(
        self, points: Array, colour: Colour, opacity: float = 0.17, layer: Layer = Layer.BACK
    ) -> None:
        self.shapes.append(Shape(layer, Path(pairs(points)), colour, 0, fill=(*colour, opacity)))

    def dot(self, centre: complex, colour: Colour, hollow: bool = False, radius: float = 6) -> None:
        path = Path.circle((centre.real, centre.imag), radius + hollow)
        inside = (*(WHITE if hollow else colour), 1.0)
        self.shapes.append(Shape(Layer.FRONT, path, colour, NORMAL, fill=inside))
        self.traces.append(np.array([centre]))

    def label(self, text: str, spots: Iterable[Spot], colour: Colour = BLACK) -> None:
        if text:
            self.labels.append(Label(text, list(spots), colour))

    def pin(
        self,
        text: str,
        spot: Spot,
        colour: Colour = BLACK,
        size: float = MEDIUM,
        widest: float = _WIDEST,
    ) -> None:
        """A label that means nothing anywhere else."""
        if text:
            self.labels.append(Label(text, [spot], colour, size, widest, movable=False))

    def scale_mark(
        self, text: str, spots: Sequence[Spot], size: float = SMALL, colour: Colour = BLACK
    ) -> None:
        self.labels.append(Label(text, spots, colour, size, scale_mark=True, movable=False))

    def outward(self, point: complex, direction: complex) -> float:
        """From 0, if the direction leads away from the middle of the drawing, to 1."""
        away = point - self.frame.view.centre
        return 0.5 - 0.5 * (direction * away.conjugate()).real / (abs(away) + 20)

    def ring(self, point: complex, gap: float = 12, cost: float = 0) -> list[Spot]:
        directions = (polar(1, 22.5 * step) for step in range(16))
        return [
            Spot(
                point, way, cost + extra / 12 + self.outward(point, way) + step % 2 / 3, gap + extra
            )
            for step, way in enumerate(directions)
            for extra in (0, 14)
        ]
