"""One page as lines and figures, in reading order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

from sources.pdf import ink
from sources.pdf.columns import Item, find_columns
from sources.pdf.drawings import Drawing, find_drawings
from sources.pdf.geometry import Box, around
from sources.pdf.lines import Line, read_line
from sources.pdf.margins import without_notes
from sources.pdf.maths import inline
from sources.pdf.rows import Row, find_rows
from sources.pdf.runs import Run, find_runs, plain
from sources.pdf.tokens import tokenise

_FOOTNOTE_SIZE = 0.93
_SAMPLED_PAGES = 12


@dataclass(eq=False)
class Illustration:
    page: int
    box: Box
    labels: list[str]
    number: str = ""
    caption: str = ""


def body_size(pdf: Any) -> float:
    pages = range(0, pdf.page_count, max(pdf.page_count // _SAMPLED_PAGES, 1))
    return mode([round(glyph.size, 1) for page in pages for glyph in ink.glyphs(pdf[page])] or [10])


def lay_out(page: Any, body: tuple[float, float], size: float) -> Iterator[Line | Illustration]:
    top, bottom = body
    runs = find_runs(glyph for glyph in ink.glyphs(page) if top < glyph.box.middle < bottom)
    marks = [mark for mark in ink.marks(page) if top < mark.box.middle < bottom]
    drawings, runs, marks = find_drawings(marks, runs)
    runs = without_notes(runs, page.rect.width, size)
    # Turned text outside a figure is a stamp in the margin.
    items: list[Item] = [*(run for run in runs if run.glyphs[0].level), *drawings]
    columns = find_columns(items)
    boxes = [around(item.box for item in column) for column in columns]
    for column, box in zip(columns, boxes, strict=True):
        own = [
            mark
            for mark in marks
            if box
            is min(boxes, key=lambda b: max(b.across(mark.box), 0) + max(b.down(mark.box), 0))
        ]
        rows = find_rows([item for item in column if isinstance(item, Run)], own, box.width)
        pictures = _panels([item for item in column if isinstance(item, Drawing)])
        found: list[Line | Illustration] = [
            *_lines(_without_footnotes(rows, size), page.number, box, size),
            *(Illustration(page.number, each.box, _labels(each)) for each in pictures),
        ]
        yield from sorted(
            found, key=lambda it: it.baseline if isinstance(it, Line) else it.box.middle
        )


def _lines(rows: Sequence[Row], page: int, column: Box, size: float) -> Iterator[Line]:
    before: Line | None = None
    for row in rows:
        fresh = (
            before is None
            or before.words.endswith((".", "?", "!", ":", ")"))
            or before.box.right < column.right - 4 * size
            or row.baseline - before.baseline > 1.5 * size
        )
        yield (before := read_line(row, page, column, size, fresh))


def _without_footnotes(rows: Sequence[Row], size: float) -> Sequence[Row]:
    """They are small, come last, and start with a raised mark."""
    end = len(rows)
    for place in reversed(range(len(rows))):
        row = rows[place]
        if row.size > _FOOTNOTE_SIZE * size:
            break
        raised = row.baseline - row.glyphs[0].baseline > 0.2 * row.size
        if raised and re.match(r"[\d*∗†‡]+ ?[A-Za-z]{1,20}\b.* [a-z]{2}", plain(row.glyphs)):
            end = place
    return rows[:end]


def _panels(drawings: Sequence[Drawing]) -> list[Drawing]:
    """Drawings that stand side by side in a column are one figure."""
    merged: list[Drawing] = []
    for drawing in sorted(drawings, key=lambda drawing: drawing.box.top):
        if merged and merged[-1].box.down(drawing.box) < 0:
            last = merged.pop()
            drawing = Drawing(around([last.box, drawing.box]), last.labels + drawing.labels)
        merged.append(drawing)
    return merged


def _labels(drawing: Drawing) -> list[str]:
    """Those that can be read for certain."""
    groups: list[list[Run]] = []
    for run in sorted(drawing.labels, key=lambda run: run.box.left):
        touching = (
            g for g in groups if any(run.box.near(other.box, 0.35 * run.size) for other in g)
        )
        if (group := next(touching, None)) is None:
            groups.append([run])
        else:
            group.append(run)
    labels = []
    for group in sorted(groups, key=lambda group: round(group[0].baseline)):
        if not group[0].glyphs[0].level:
            continue
        rows = [tokenise(row) for row in find_rows(group)]
        worded = len(rows) == 1 or all(any(len(t.text) > 2 for t in row) for row, _ in rows)
        if worded and all(clean for _, clean in rows):
            labels.append(" ".join(inline(tokens) for tokens, _ in rows))
    return list(dict.fromkeys(labels))
