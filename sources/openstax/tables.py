"""Tables: data becomes Markdown, and working laid out in columns becomes lines."""

import re
from dataclasses import dataclass, replace

from sources.openstax.cnxml import CNXML, Element, classes
from sources.textbook.piece import CLOSE, MATHS, OPEN, Piece

_SENTENCE = re.compile(r"(\(\w\) )?[A-Z][a-z].*[.:]")
_BAR = re.compile(r"\\begin\{array\}\{[^}]*\}|\\\||\|")


@dataclass
class Cell:
    entry: Element
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return " ".join("(picture)" if x.kind == "figure" else x.text for x in self.pieces)


Row = list[Cell]


def row_elements(table: Element) -> list[Element]:
    """In reading order: the markup puts the foot before the body."""
    return [
        row
        for group in list(table.iterchildren(CNXML + "tgroup")) or [table]
        for kind in ("thead", "tbody", "tfoot")
        for section in group.iterchildren(CNXML + kind)
        for row in section.iterchildren(CNXML + "row")
    ]


def is_layout(table: Element, rows: list[Row]) -> bool:
    """Whether the table only places explanations beside their working."""
    filled = [[cell.text for cell in row if cell.pieces] for row in rows]
    pieces = [piece for row in rows for cell in row for piece in cell.pieces]
    is_pictured = any(piece.is_inline for piece in pieces)
    if "unstyled" in classes(table):
        return is_pictured or sum(len(row) > 2 for row in filled) * 2 <= len(rows)
    if table.find(f".//{CNXML}thead") is not None:
        return False
    if is_pictured or any(len(row) > 2 for row in filled):
        return is_pictured
    instructions = sum(bool(_SENTENCE.fullmatch(row[0])) for row in filled if row)
    return instructions * 2 >= len(rows) or any(piece.kind == "formula" for piece in pieces)


def working_lines(row: Row) -> list[Piece]:
    """One row as a line such as `Divide by 7. $x = 12$`; what cannot run on stays a block."""
    lines: list[Piece] = []
    for cell in row:
        for index, piece in enumerate(cell.pieces):
            last = lines[-1] if lines else None
            if (
                last
                and last.kind == piece.kind == "text"
                and (index == 0 or OPEN not in piece.text)
            ):
                last.text += _separator(last, piece) + piece.text
            else:
                lines.append(replace(piece))
    return lines


def _separator(left: Piece, right: Piece) -> str:
    if left.text.endswith((".", ":", "?", "!", ",", ";")) or re.fullmatch(r"\(\w\)", left.text):
        return " "
    if left.text.endswith(CLOSE):
        is_reason = left.text.startswith(("Since ", "Because ")) and "," not in left.text
        return ", we get " if is_reason and not right.text[0].isalpha() else "; "
    return ": " if right.text.startswith(OPEN) or right.text[0].isdigit() else ". "


def markdown(table: Element, rows: list[Row]) -> str:
    grid = _grid(table, rows)
    width = max(map(len, grid), default=0)
    columns = [at for at in range(width) if any(at < len(row) and row[at] for row in grid)]
    lines = [[row[at] if at < len(row) else "" for at in columns] for row in grid if any(row)]
    if not lines:
        return ""
    lines.insert(1, ["---"] * len(columns))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _grid(table: Element, rows: list[Row]) -> list[list[str]]:
    """Puts each cell under its own heading, which spans of rows and columns would shift."""
    specs = list(table.iter(CNXML + "colspec"))
    column = {spec.get("colname"): at for at, spec in enumerate(specs) if spec.get("colname")}
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        at = 0
        for cell in row:
            while at in grid[top]:
                at += 1
            start, end = (column.get(cell.entry.get(key)) for key in ("namest", "nameend"))
            width = max(end - start, 0) + 1 if start is not None and end is not None else 1
            more = cell.entry.get("morerows", "")
            for line in grid[top : top + 1 + (int(more) if more.isdecimal() else 0)]:
                line.update(dict.fromkeys(range(at, at + width), ""))
                line[at] = _without_bars(" ".join(cell.text.split()))
    return [[line.get(at, "") for at in range(max(line, default=-1) + 1)] for line in grid]


def _without_bars(text: str) -> str:
    if "|" not in text:
        return text
    names = {"|": r"\vert ", r"\|": r"\Vert "}
    fragments = MATHS.split(text)
    fragments[::2] = [each.replace("|", r"\|") for each in fragments[::2]]
    fragments[1::2] = [
        OPEN
        + _BAR.sub(lambda bar: names.get(bar[0], bar[0].replace("|", "")), each).strip()
        + CLOSE
        for each in fragments[1::2]
    ]
    return "".join(fragments)
