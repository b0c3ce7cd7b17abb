"""Working as if by hand: a handwriting font, with each glyph nudged by a seeded wobble."""

import re
from itertools import pairwise
from zlib import crc32

import numpy as np
from matplotlib.transforms import Affine2D

from interleave.drawing.errors import SpecError
from interleave.drawing.figures import blaming
from interleave.drawing.geometry import Frame, Rect
from interleave.drawing.lettering import Lettering, letter
from interleave.drawing.sheet import GREY, Colour, Layer, Shape, Sheet
from interleave.drawing.specs import Derivation, Working
from interleave.drawing.strokes import smoothed

_PEN: Colour = 0.07, 0.15, 0.42
_SIZE, _NOTE, _GAP, _PAD, _WIDEST = 40, 27, 32, 18, 1000
_RELATION = re.compile(r"[=<>≈≤≥]|\\(?:approx|[lg]eq?)(?![a-z])")


def derivation(spec: Derivation) -> Sheet:
    """A line's number, counted down from 1, is its y in an overlay; x runs from 0 to 100."""
    rows = []
    for count, line in enumerate(spec.lines):
        with blaming(f"lines[{count}]"):
            rows.append(_lettered(line))
    indent = max(lead for _, lead, _ in rows)
    width = max(indent - lead + whole.high.real for whole, lead, _ in rows)
    if width * _SIZE > _WIDEST:
        rows, indent = [(whole, 0, note) for whole, _, note in rows], 0
        width = max(whole.high.real for whole, _, _ in rows)
    size = min(_SIZE, _WIDEST / width)
    if size < 0.7 * _SIZE:
        raise SpecError("a line is too long: break it, and start the next with =")
    pitch = _GAP + max(
        max(
            (each.high - each.low).imag * scale
            for each, scale in ((whole, size), (note or whole, _NOTE))
        )
        for whole, _, note in rows
    )
    sheet = Sheet(
        Frame(Rect(0, 0, 100, len(rows) + 1), complex((width * size + 2 * _PAD) / 100, -pitch))
    )
    chance = np.random.RandomState(crc32(spec.model_dump_json().encode()))
    for count, (whole, lead, note) in enumerate(rows, start=1):
        middle = _PAD - 1j * pitch * count
        start = middle + size * (indent - lead - 0.5j * (whole.low + whole.high).imag)
        box = _write(sheet, whole, start, size, _PEN, chance)
        if note:
            start = middle + width * size + 56 - 0.5j * _NOTE * (note.low + note.high).imag
            _write(sheet, note, start, _NOTE, GREY, chance)
    if spec.boxed:
        corners = np.array(box.grown(14, 10).corners)[[0, 1, 2, 3, 0]]
        for a, b in pairwise(corners):
            wobble = chance.normal(0, 1.0, (4, 2)) @ (1, 1j)
            sheet.line(smoothed(np.linspace(a, b, 4) + wobble), _PEN, 2.2)
    sheet.claims.working = [f"${_bare(line.maths)}$" for line in spec.lines]
    sheet.claims.stated += [*sheet.claims.working, *(line.note for line in spec.lines)]
    return sheet


def _bare(maths: str) -> str:
    return re.sub(r"(?<!\\)[$&]", "", maths).strip()


def _lettered(line: Working) -> tuple[Lettering, float, Lettering | None]:
    """The line, the width before its first equals sign, and its note."""
    maths = _bare(line.maths)
    if not maths:
        raise SpecError("maths is empty")
    if not re.search(r"[_^]\{[^{}]*\\frac", maths):
        maths = maths.replace(r"\frac", r"\dfrac")
    before = next(
        (
            lead
            for sign in _RELATION.finditer(maths)
            for lead in [maths[: sign.start()].strip()]
            if lead.count("{") == lead.count("}") and lead.count(r"\left") == lead.count(r"\right")
        ),
        "",
    )
    lead = letter(f"${before}$", True).advance if before else 0
    note = letter(line.note, True, 12) if line.note else None
    return letter(f"${maths}$" if before else f"${{}}{maths}$", True), lead, note


def _write(
    sheet: Sheet,
    lettering: Lettering,
    start: complex,
    size: float,
    colour: Colour,
    chance: np.random.RandomState,
) -> Rect:
    slant, phase = chance.normal(0, 0.003), chance.uniform(0, 6)
    for glyph in lettering.glyphs:
        corners = np.asarray(glyph.vertices)
        x, y = corners.mean(0)
        turn, grow, lift = chance.normal(0, (0.025, 0.025, 0.012)) / max(np.ptp(corners[:, 0]), 1)
        move = Affine2D().translate(-x, -y).rotate(turn).scale(1 + grow)
        move.translate(x, y + lift + slant * x + 0.02 * np.sin(phase + 0.7 * x))
        path = glyph.transformed(move.scale(size).translate(start.real, start.imag))
        sheet.shapes.append(Shape(Layer.FRONT, path, colour, 0, fill=(*colour, 1)))
    sheet.taken.append(Rect.around(start + size * np.array([lettering.low, lettering.high])))
    return sheet.taken[-1]
