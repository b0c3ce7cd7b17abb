"""Tells ASCII art from code, and reads its boxes, labels and arrows."""

import re
import unicodedata
from dataclasses import dataclass

from sources.design.diagrams.drawing import Drawing

_SIMPLIFIED = str.maketrans(
    {
        **dict.fromkeys("─━═╌┄┈", "-"),
        **dict.fromkeys("│┃║╎┆┊", "|"),
        **dict.fromkeys("┌┐└┘├┤┬┴┼╭╮╰╯╔╗╚╝╠╣╦╩╬┏┓┗┛┣┫┳┻╋╞╡╟╢╤╧╥╨╪╫", "+"),
        **dict.fromkeys("►▶▸→", ">"),
        **dict.fromkeys("◄◀◂←", "<"),
        **dict.fromkeys("▲↑", "^"),
        **dict.fromkeys("▼↓", "v"),
    }
)
_STROKE = re.compile(r"[-+|<>^]*(?:--|\|)[-+|<>^]*|[=_~]{3,}|(?<!\S)[-+/\\^vV<>]+(?!\S)|\+-\S*")
_ARROW = re.compile(r"--+>|<--+|(?<!\S)[v^](?!\S)|-[v^]-")
_FILE_TREE = re.compile(r"[\s|]*[+|`\\]--? ?[\w.<{$].*")
_TABLE_ROW = re.compile(r"\s*([-+=|: ]+|\|.*\|)\s*")
_HEADS = {">": (0, 1), "<": (0, -1), "v": (1, 0), "V": (1, 0), "^": (-1, 0)}
_MAX_CELLS = 40_000

Cell = tuple[int, int]
Grid = dict[Cell, str]


@dataclass(frozen=True)
class _Box:
    top: int
    left: int
    bottom: int
    right: int

    def covers(self, cell: Cell) -> bool:
        return self.top <= cell[0] <= self.bottom and self.left <= cell[1] <= self.right

    def cells(self) -> list[list[Cell]]:
        columns = range(self.left + 1, self.right)
        return [[(y, x) for x in columns] for y in range(self.top + 1, self.bottom)]


def is_art(text: str, is_plain: bool) -> bool:
    """A block that is labelled as code needs far more strokes to count as a drawing."""
    lines = [line[:400] for line in text.translate(_SIMPLIFIED).split("\n") if line.strip()]
    if len(lines) < 3 or sum(bool(re.match(r"\s*(//|#|\*|/\*|\$ )", s)) for s in lines) > 2:
        return False
    arrows = sum(len(_ARROW.findall(line)) for line in lines if "<!--" not in line)
    if not arrows and (_is_table(lines) or _is_file_tree(lines)):
        return False
    drawn = sum(_STROKE.search(line) is not None for line in lines) / len(lines)
    has_box = sum(re.search(r"\+-{2,}", line) is not None for line in lines) >= 2
    is_code = sum(line.rstrip().endswith((";", "{", "}")) for line in lines) > len(lines) / 5
    if is_code or not (has_box or (arrows >= 2 and is_plain)):
        return False
    return drawn >= (0.4 if is_plain else 0.8)


def read(markup: str) -> Drawing:
    drawing = Drawing("Text diagram")
    lines = markup.expandtabs().translate(_SIMPLIFIED).split("\n")
    grid = _grid(lines) if len(markup) < _MAX_CELLS else {}
    labels = {box: label for box in _boxes(grid) if (label := _label(box, grid))}
    drawing.names = dict.fromkeys(labels.values(), "")
    edges = {edge: None for cell in grid if (edge := _arrow(cell, grid, labels))}
    for source, target in edges:
        drawing.kind = "Text diagram whose arrows include"
        drawing.connect(source, target, "", back=False, forth=True)
    boxed = {cell for box in labels for row in box.cells() for cell in row}
    outside: dict[int, list[str]] = {}
    for cell, character in grid.items():
        outside.setdefault(cell[0], []).append(" " if cell in boxed else character)
    for line in ["".join(row) for row in outside.values()] or lines:
        for label in re.split(r"\s{2,}", _STROKE.sub("  ", line[:400])):
            if re.search(r"[^\WXv]", label):  # Those two letters also draw.
                drawing.names[label.strip()] = ""
    return drawing


def _is_table(lines: list[str]) -> bool:
    """Every row is ruled, and no gap opens between boxes."""
    rules = [line.strip() for line in lines if "--" in line or "==" in line]
    is_grid = all(_TABLE_ROW.fullmatch(line) for line in lines) and len(set(map(len, rules))) == 1
    return is_grid and all(re.fullmatch(r"[+|]([-=:]+[+|]){2,}", rule) for rule in rules)


def _is_file_tree(lines: list[str]) -> bool:
    return sum(bool(_FILE_TREE.fullmatch(line)) for line in lines) * 2 >= len(lines)


def _grid(lines: list[str]) -> Grid:
    """A Chinese character is two columns wide."""
    grid = {}
    for y, line in enumerate(lines):
        cells = [
            c for s in line for c in ([s, ""] if unicodedata.east_asian_width(s) in "WF" else s)
        ]
        grid.update({(y, x): character for x, character in enumerate(cells)})
    return grid


def _boxes(grid: Grid) -> list[_Box]:
    """The smallest closed box at each corner."""
    boxes = []
    for (top, left), character in grid.items():
        if character != "+":
            continue
        rights = _corners(grid, (top, left), (0, 1), "-+v^|")
        bottoms = _corners(grid, (top, left), (1, 0), "|+<>")
        closed = (
            _Box(top, left, bottom, right)
            for bottom, _ in bottoms
            for _, right in rights
            if (bottom, right) in _corners(grid, (bottom, left), (0, 1), "-+v^|")
            and (bottom, right) in _corners(grid, (top, right), (1, 0), "|+<>")
        )
        if box := next(closed, None):
            boxes.append(box)
    return boxes


def _corners(grid: Grid, cell: Cell, step: Cell, strokes: str) -> list[Cell]:
    found: list[Cell] = []
    while len(found) < 8:
        cell = _moved(cell, step)
        if (grid.get(cell) or " ") not in strokes:
            break
        if grid[cell] == "+":
            found.append(cell)
    return found


def _label(box: _Box, grid: Grid) -> str:
    """Empty for a box that holds other boxes or lines."""
    text = " ".join("".join(grid.get(cell, " ") for cell in row) for row in box.cells())
    return "" if "--" in text or "|" in text else " ".join(text.split())


def _arrow(head: Cell, grid: Grid, labels: dict[_Box, str]) -> tuple[str, str] | None:
    """Follows a head back to its box. A line that forks or breaks is not read."""
    ahead = _HEADS.get(grid[head])
    if ahead is None:
        return None
    step = (-ahead[0], -ahead[1])
    if not _runs(grid, _moved(head, step), step):
        return None
    target = _box_at(head, ahead, labels)
    cell = head
    for _ in range(400 if target else 0):
        cell = _moved(cell, step)
        touched = [box for box in labels if box.covers(cell)]
        if len(touched) > 1:
            return None
        source = touched[0] if touched else None
        if source is None and not _runs(grid, cell, step):
            if grid.get(cell, " ") != " " and _HEADS.get(grid[cell]) != step:
                return None
            source = _box_at(cell, step, labels)
            if source is None:
                return None
        if source:
            return (labels[source], labels[target]) if target and source != target else None
        if grid[cell] == "+":
            ways = (step, (step[1], step[0]), (-step[1], -step[0]))
            onward = [way for way in ways if _runs(grid, _moved(cell, way), way)]
            if len(onward) != 1:
                return None
            step = onward[0]
    return None


def _box_at(cell: Cell, step: Cell, labels: dict[_Box, str]) -> _Box | None:
    """Authors leave up to one blank between a line and its box."""
    near = (cell, _moved(cell, step), _moved(_moved(cell, step), step))
    touched = next((found for c in near if (found := [b for b in labels if b.covers(c)])), [])
    # A line that ends on the wall between two boxes belongs to neither.
    return touched[0] if len(touched) == 1 else None


def _runs(grid: Grid, cell: Cell, step: Cell) -> bool:
    return grid.get(cell) in ("+", "|" if step[0] else "-")


def _moved(cell: Cell, step: Cell) -> Cell:
    return cell[0] + step[0], cell[1] + step[1]
