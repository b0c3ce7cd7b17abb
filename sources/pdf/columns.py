"""Reading order: a page as a list of columns, each read from top to bottom."""

from collections.abc import Sequence

from sources.pdf.drawings import Drawing
from sources.pdf.geometry import around
from sources.pdf.runs import Run

Item = Run | Drawing

_FEWEST_LINES = 3
_NARROWEST_SHARE = 0.2


def find_columns(items: Sequence[Item]) -> list[list[Item]]:
    """What spans the gutter, such as a title or a wide figure, parts the page into bands."""
    gutter = _gutter(items)
    if gutter is None:
        return [list(items)] if items else []
    spanning = [item.box for item in items if item.box.left < gutter < item.box.right]
    bands: list[tuple[bool, list[Item]]] = []
    for item in sorted(items, key=lambda item: item.box.middle):
        wide = any(box.top <= item.box.middle <= box.bottom for box in spanning)
        if not bands or bands[-1][0] != wide:
            bands.append((wide, []))
        bands[-1][1].append(item)
    columns: list[list[Item]] = []
    whole: list[Item] = []
    for wide, band in bands:
        left = [item for item in band if item.box.centre < gutter]
        right = [item for item in band if item.box.centre >= gutter]
        if wide or not (left and right) or not (_lines(right) or len(_lines(left)) > _FEWEST_LINES):
            whole += band
        else:
            columns += [whole, *find_columns(left), *find_columns(right)]
            whole = []
    return [column for column in [*columns, whole] if column]


def _lines(items: Sequence[Item]) -> list[Run]:
    return [item for item in items if isinstance(item, Run) and item.prose]


def _gutter(items: Sequence[Item]) -> float | None:
    """Just left of where lines start that have other lines beside them."""
    lines = _lines(items)
    if not lines:
        return None
    extent = around(line.box for line in lines)
    least = extent.width * _NARROWEST_SHARE
    lines = [line for line in lines if line.box.width > least]
    best, most = None, 0
    for place in sorted({round(line.box.left) - 3 for line in lines}):
        left = [line.box for line in lines if line.box.right < place]
        right = [line.box for line in lines if line.box.left > place]
        if len(left) < _FEWEST_LINES or not right:
            continue
        beside = around(right)
        crossing = sum(
            line.box.left < place < line.box.right and line.box.down(beside) < 0 for line in lines
        )
        paired = sum(any(box.down(other) < box.height for other in left) for box in right)
        # Lines of one column that a formula breaks in two do not start at one place.
        flush = sum(box.left < place + 5 for box in right)
        if (flush > 1 or len(left) > len(lines) * 0.8) and paired - crossing > most:
            best, most = place, paired - crossing
    return best
