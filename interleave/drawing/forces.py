"""Free-body diagrams. The body is at `O`, and the tips of the forces are `F1`, `F2` and so on."""

import numpy as np

from interleave.drawing import annotations, checks
from interleave.drawing.errors import SpecError
from interleave.drawing.figures import UNSET, add_marks, blaming, define, fit, say_not_to_scale
from interleave.drawing.geometry import arc
from interleave.drawing.marks import Angle
from interleave.drawing.places import polar
from interleave.drawing.sheet import BLACK, BLUE, GREY, THICK, Length, Sheet
from interleave.drawing.specs import Forces, Incline
from interleave.drawing.strokes import beside, past, stroke

_LONGEST = 270
_HALF_BODY = 38
_SHORTEST = 0.3
"""Of the longest force. Anything shorter would not leave the body, so the scale is then bent."""


def forces(spec: Forces) -> Sheet:
    tilt = spec.surface.degrees if spec.surface else 0
    uphill = tilt if tilt >= 0 else tilt + 180
    named = {"right": 0, "up": 90, "left": 180, "down": 270}
    named_on_surface = {"normal": tilt + 90, "uphill": uphill, "downhill": uphill + 180}
    longest = max(force.size for force in spec.forces)
    sheet = Sheet(UNSET)
    sheet.claims.lengths = [Length(force.label, force.size, True) for force in spec.forces]
    floor = _SHORTEST * (min(force.size for force in spec.forces) < _SHORTEST * longest)
    if floor:
        checks.lengths(sheet)
        sheet.claims.lengths = []
    sheet.scope.points["O"] = 0j
    for count, force in enumerate(spec.forces, start=1):
        if force.direction in named_on_surface and not spec.surface:
            raise SpecError(f'the direction "{force.direction}" needs a surface')
        direction = force.direction
        degrees = (named | named_on_surface)[direction] if isinstance(direction, str) else direction
        sheet.scope.points[f"F{count}"] = polar(floor * longest + (1 - floor) * force.size, degrees)
    tips = list(sheet.scope.points.values())[1:]
    # Room all round, for the axes and components that a later image may add.
    room = [
        polar(step * longest / 20, tilt + turn) for turn in range(0, 360, 90) for step in range(20)
    ]
    define(sheet, (), spec.marks)
    fit(sheet, spec.marks, *room, most=_LONGEST / longest)
    sheet.reserved = [complex(sheet.frame(point)) for point in room]
    centre = sheet.at("O")
    sheet.body = centre
    _body(sheet, spec, centre, polar(1, tilt))
    for count, (force, tip) in enumerate(zip(spec.forces, tips, strict=True)):
        way = tip / abs(tip)
        twins = [at for at, other in enumerate(tips) if abs(other / abs(other) - way) < 0.03]
        shift = 18j * way * (twins.index(count) - (len(twins) - 1) / 2)
        z = np.array([centre, sheet.frame(tip)]) + shift
        stroke(sheet, z, ["arrow"], BLUE, THICK + 0.4)
        # Beside the tip, the label leaves the force's own line free for an axis.
        sheet.label(force.label, beside(sheet, z, 0.92, 5, 14) + past(z[1], way, 1.2), BLUE)
    sheet.dot(centre, BLACK, radius=8 if spec.body == "dot" else 4)
    add_marks(sheet, spec.marks)
    if floor:
        say_not_to_scale(sheet)
    return sheet


def _body(sheet: Sheet, spec: Forces, centre: complex, way: complex) -> None:
    half = 0 if spec.body == "dot" else _HALF_BODY
    if half:
        block = centre + way * half * np.array(
            [-1.2 - 1j, 1.2 - 1j, 1.2 + 1j, -1.2 + 1j, -1.2 - 1j]
        )
        outline = block if spec.body == "block" else arc(centre, half, 0, 360)
        sheet.fill(outline, GREY, 0.2)
        sheet.line(outline)
    if spec.surface:
        with blaming("surface"):
            _surface(sheet, spec.surface, centre - 1j * way * half + way * np.array([-300, 300]))


def _surface(sheet: Sheet, surface: Incline, ends: np.ndarray) -> None:
    if abs(surface.degrees) < 1:
        stroke(sheet, ends, ["ground"], BLACK)
        return
    foot, top = sorted(ends, key=lambda end: end.imag)
    wedge = [foot, top, complex(top.real, foot.imag), foot]
    sheet.fill(wedge, GREY, 0.08)
    sheet.line(wedge, GREY)
    corners = (np.array(wedge[:3]) - sheet.at("O")) / sheet.frame.scale.real
    sheet.scope.points |= dict(zip(("FOOT", "TOP", "CORNER"), corners, strict=True))
    if surface.label:
        annotations.angle(sheet, Angle(angle=("CORNER", "FOOT", "TOP"), label=surface.label))
