"""Tabular material as rows of cells between bars."""

import re
from collections.abc import Callable

from sources.arxiv.latex.pieces import MARK, Display, Heading, Picture, Pieces, Verbatim, one_line
from sources.arxiv.latex.tree import Cursor, Node, leaves, split

TABULARS = {
    **dict.fromkeys(("tabular", "longtable", "supertabular", "deluxetable", "deluxetable*"), 1),
    **dict.fromkeys(("tblr", "NiceTabular", "tabu", "longtable*"), 1),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "xltabular"), 2),
}
"""How many arguments come before the first row."""
_FORMULA = re.compile(r"((?<!\\)\$.*?(?<!\\)\$)")


def tabular(
    name: str, nodes: list[Node], pieces: Pieces, render: Callable[[list[Node]], str]
) -> str:
    """The table's mark, with those of the caption and pictures that its cells held."""
    cursor = Cursor(nodes)
    for _ in range(TABULARS[name]):
        cursor.optional()
        cursor.argument()
    nodes = cursor.rest()
    # Where cells break their own lines, rows have to end with \tabularnewline.
    rows = split(nodes, "\\tabularnewline")
    rows = [each for row in rows for each in _rows(row, len(rows) > 1)]
    lifted: list[str] = []

    def lift(mark: re.Match[str]) -> str:
        piece = pieces.items[int(mark[1])]
        if isinstance(piece, Verbatim) and piece.kind == "table":
            return piece.text.replace("|", " ")
        if isinstance(piece, Verbatim | Display | Heading):
            return pieces.flatten(mark[0])
        lifted.append(mark[0])
        return " (picture) " if isinstance(piece, Picture) else ""

    lines = []
    for row in rows:
        cells = []
        for cell in split(row, "&"):
            cells += [_escape(one_line(MARK.sub(lift, render(cell))))] + [""] * (_span(cell) - 1)
        if any(cell.replace("(picture)", "").strip() for cell in cells):
            lines.append(f"| {' | '.join(cells)} |")
    return "".join(lifted) + (pieces.mark(Verbatim("table", "\n".join(lines))) if lines else "")


def _rows(nodes: list[Node], ended: bool) -> list[list[Node]]:
    """In a row that `\\tabularnewline` ends, `\\\\` starts another only if both have cells."""
    rows = split(nodes, "\\\\")
    widths = {row.count("&") for row in rows}
    return [nodes] if ended and (len(widths) > 1 or len(rows) > 2 or widths == {0}) else rows


def _span(cell: list[Node]) -> int:
    cursor = Cursor(cell)
    if cursor.peek() != "\\multicolumn":
        return 1
    cursor.argument()
    count = "".join(leaves(cursor.argument())).strip()
    return int(count) if count.isdecimal() and len(count) < 3 else 1


def _escape(cell: str) -> str:
    if "|" not in cell:
        return cell
    parts = _FORMULA.split(cell)
    parts[::2] = [each.replace("|", r"\|") for each in parts[::2]]
    parts[1::2] = [each.replace(r"\|", r"\Vert ").replace("|", r"\vert ") for each in parts[1::2]]
    return "".join(parts)
