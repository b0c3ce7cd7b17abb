"""Tells figures from the frames, rules and fraction bars that belong to the text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sources.pdf.geometry import Box, around
from sources.pdf.ink import Mark
from sources.pdf.runs import Run
from sources.pdf.signposts import CAPTION, is_signpost

# In points.
_TOGETHER = 7
_LABEL_REACH = 9
_CAPTION_REACH = 45
_LEAST_SIDE = 40
_LONG = 110


@dataclass(eq=False)
class Drawing:
    box: Box
    labels: list[Run] = field(default_factory=list)


def find_drawings(
    marks: Sequence[Mark], runs: Sequence[Run]
) -> tuple[list[Drawing], list[Run], list[Mark]]:
    """The figures, then the runs and marks that are no part of one."""
    prose = [run for run in runs if run.prose or is_signpost(run.text)]
    marks = [mark for mark in marks if not _is_backdrop(mark, prose)]
    free = [mark for mark in marks if mark.kind != "rule" or not _touches(mark, prose)]
    captions = [run.box for run in runs if CAPTION.match(run.text)]
    drawings = [
        Drawing(box) for box, members in _clusters(free) if _is_figure(box, members, runs, captions)
    ]
    loose = [run for run in runs if not CAPTION.match(run.text)]
    for drawing in drawings:
        _take_labels(drawing, loose, prose)
    taken = {label for drawing in drawings for label in drawing.labels}
    return (
        drawings,
        [run for run in runs if run not in taken],
        [mark for mark in marks if not any(each.box.grown(1).holds(mark.box) for each in drawings)],
    )


def _is_backdrop(mark: Mark, prose: Sequence[Run]) -> bool:
    """A tint or frame that the text fills from side to side, or that holds a signpost."""
    return mark.kind != "rule" and any(
        mark.box.holds(run.box)
        and mark.box.height > run.box.height
        and (run.box.width > 0.7 * mark.box.width or is_signpost(run.text))
        for run in prose
    )


def _touches(mark: Mark, prose: Sequence[Run]) -> bool:
    return any(mark.box.near(run.box, 4) for run in prose)


def _clusters(marks: Sequence[Mark]) -> list[tuple[Box, list[Mark]]]:
    clusters: list[tuple[Box, list[Mark]]] = []
    for mark in marks:
        box, members = mark.box, [mark]
        while close := [each for each in clusters if each[0].near(box, _TOGETHER)]:
            clusters = [each for each in clusters if not each[0].near(box, _TOGETHER)]
            box = around([box, *(other for other, _ in close)])
            members += [member for _, others in close for member in others]
        clusters.append((box, members))
    return clusters


def _is_figure(box: Box, marks: Sequence[Mark], runs: Sequence[Run], captions: list[Box]) -> bool:
    """Rules and cells alone are a table, and a small or wordless strip is part of a formula."""
    inside = [run for run in runs if box.holds(run.box)]
    if any(is_signpost(run.text) and not CAPTION.match(run.text) for run in inside):
        return False
    if min(box.width, box.height) > _LEAST_SIDE / 2 and any(
        box.across(caption) < 0 and box.down(caption) < _CAPTION_REACH for caption in captions
    ):
        return True
    drawn = [
        mark
        for mark in marks
        if mark.kind in ("shape", "image")
        or (mark.kind == "rectangle" and not any(mark.box.holds(run.box) for run in inside))
    ]
    if not drawn:
        return False
    if min(box.width, box.height) >= _LEAST_SIDE:
        return True
    # A number line. A radical over a long bar is as flat, but has text within it.
    axis = any(mark.kind == "rule" and mark.box.width > _LONG for mark in marks)
    return axis and any(mark.kind != "image" for mark in drawn) and not _holds_sums(box, runs)


def _holds_sums(box: Box, runs: Sequence[Run]) -> bool:
    return any("=" in run.text and run.box.down(box) < 0 and box.near(run.box, 9) for run in runs)


def _take_labels(drawing: Drawing, runs: list[Run], prose: Sequence[Run]) -> None:
    drawn = drawing.box
    body = [run for run in prose if not drawn.holds(run.box)]
    # The second round finds an axis's title beyond its numbers.
    for _ in range(2):
        reach = drawing.box
        for run in [run for run in runs if reach.near(run.box, _label_reach(run))]:
            if drawn.holds(run.box) or not any(_goes_with(run, line) for line in body):
                runs.remove(run)
                drawing.labels.append(run)
                drawing.box = around([drawing.box, run.box])


def _label_reach(run: Run) -> float:
    """A short run that stands alone can hardly be anything else, so it may be further off."""
    return _LABEL_REACH * (2 if len(run.text) < 9 and "=" not in run.text else 1)


def _goes_with(run: Run, line: Run) -> bool:
    """It is on that line of text, or is the short last line below it."""
    beside = run.box.down(line.box) < 0 and run.box.across(line.box) < 3 * line.size
    flush = abs(run.box.left - line.box.left) < 1 and abs(run.size - line.size) < 0.2
    return beside or flush
