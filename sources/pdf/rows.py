"""The printed lines of one column, each with its scripts and the marks that touch it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mode

from sources.pdf.geometry import Box, around
from sources.pdf.ink import UNMAPPED, Font, Glyph, Mark
from sources.pdf.runs import SAME_BASELINE, WIDE, Run, gap, plain

# In em. Scripts and the halves of a fraction are nearer to their line than the next line is.
_REACH = 0.8
_LIMIT_REACH = 1.7
_MARK_REACH = 0.45
_JOINT_POINTS = 1.5
_NO_FONT = Font(False, False, False, False, "", None)


@dataclass(eq=False)
class Row:
    baseline: float
    size: float
    glyphs: list[Glyph]
    marks: list[Box] = field(default_factory=list)
    """Ink that no glyph explains, such as a fraction's bar."""
    ruled: bool = False
    """A table's upright rule parts it."""

    @property
    def box(self) -> Box:
        return around([*(glyph.box for glyph in self.glyphs), *self.marks])


def find_rows(runs: Sequence[Run], marks: Sequence[Mark] = (), width: float = 0) -> list[Row]:
    """`width` is the column's."""
    rows: list[Row] = []
    for line in sorted(_baselines(runs), key=_weight, reverse=True):
        baseline = line[0].baseline
        if row := _home(line, rows):
            row.glyphs += line
        else:
            rows.append(Row(baseline, mode(round(glyph.size, 1) for glyph in line), line))
    boxes = {row: row.box for row in rows}
    uprights = []
    for mark in marks:
        if not _is_ornament(mark, marks, width):
            _place(mark, rows, boxes)
        elif mark.kind == "rule" and mark.box.height > mark.box.width:
            uprights.append(mark.box)
    for row in rows:
        row.glyphs.sort(key=lambda glyph: glyph.box.left)
        row.ruled = any(
            one.box.right < rule.left < other.box.left and rule.top < row.baseline < rule.bottom
            for one, other in pairwise(row.glyphs)
            if gap(one, other) > WIDE
            for rule in uprights
        )
    return sorted(rows, key=lambda row: row.baseline)


def _home(line: Sequence[Glyph], rows: Sequence[Row]) -> Row | None:
    """The row that these glyphs are a part of, if they are no row of their own."""
    height = line[0].baseline
    unread = all(glyph.text == UNMAPPED for glyph in line)
    if unread:
        # A large operator hangs from its baseline, with its middle at the height of a minus sign.
        height = around(glyph.box for glyph in line).middle + line[0].size / 4
    row = min(rows, key=lambda row: abs(row.baseline - height), default=None)
    if row is None:
        return None
    small = all(glyph.size < 0.85 * row.size or glyph.text == UNMAPPED for glyph in line)
    limit = small and not (re.search(r"[a-z]{5}", plain(line)) or line[0].font.mono)
    return (
        row if abs(row.baseline - height) < (_LIMIT_REACH if limit else _REACH) * row.size else None
    )


def _baselines(runs: Sequence[Run]) -> list[list[Glyph]]:
    lines: list[list[Glyph]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if not lines or run.baseline - lines[-1][-1].baseline > SAME_BASELINE * run.size:
            lines.append([])
        lines[-1] += run.glyphs
    return lines


def _weight(line: Sequence[Glyph]) -> tuple[int, int]:
    """Large type before small, so that a long exponent does not pass for the line."""
    known = [glyph.size for glyph in line if glyph.text != UNMAPPED]
    return round(max(known, default=0) / 1.5), len(known)


def _is_ornament(mark: Mark, marks: Sequence[Mark], width: float) -> bool:
    """A frame, a table's grid, or a rule across the column."""
    box = mark.box
    if mark.kind == "rectangle":
        return min(box.width, box.height) > 8
    if mark.kind != "rule":
        return False
    flat = box.width > box.height
    return (flat and box.width > 0.9 * width) or any(
        other.kind == "rule"
        and (other.box.width > other.box.height) != flat
        and max(other.box.width, other.box.height) > 6
        and other.box.near(box, _JOINT_POINTS)
        for other in marks
    )


def _place(mark: Mark, rows: list[Row], boxes: dict[Row, Box]) -> None:
    box = mark.box
    touched = [row for row, own in boxes.items() if own.down(box) < _MARK_REACH * row.size]
    if mark.kind == "rule" and any(_underlines(box, row) for row in touched):
        return
    if touched:
        min(touched, key=lambda row: boxes[row].down(box)).marks.append(box)
    elif mark.kind in ("shape", "image"):
        # A formula that was printed as outlines or as a picture.
        rows.append(Row(box.bottom, 10, [Glyph(UNMAPPED, box, box.bottom, 10, _NO_FONT)]))
        boxes[rows[-1]] = box


def _underlines(rule: Box, row: Row) -> bool:
    above = [glyph for glyph in row.glyphs if rule.left <= glyph.box.centre <= rule.right]
    letters = sum(glyph.text.isalpha() and not glyph.font.maths for glyph in above)
    return 0 < rule.middle - row.baseline < 0.33 * row.size and letters >= max(len(above) / 2, 3)
