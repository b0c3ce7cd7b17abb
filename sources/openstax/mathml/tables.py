"""The cells, alignment and rules of an `mtable`."""

from collections.abc import Callable, Sequence

from sources.openstax.cnxml import Element, name_of
from sources.openstax.mathml.layout import trimmed
from sources.openstax.mathml.tree import children
from sources.textbook.atoms import TABLE, Atom, Table

AtomsOf = Callable[[Element], list[Atom]]

_ALIGNS = {"left": "l", "right": "r"}
_WIDEST_SPAN = 50
_RULES = {"solid": "|", "dashed": ":"}


def table_atoms(element: Element, atoms_of: AtomsOf) -> Sequence[Atom]:
    """Without empty rows and columns. A table of one cell is that cell."""
    rows: list[list[list[Atom]]] = []
    aligns: dict[int, str] = {}  # Of the columns that hold anything.
    ruled_rows = set()
    row_lines = element.get("rowlines", "").split()
    for number, row in enumerate(children(element)):
        line = _table_row(row, element.get("columnalign", ""), atoms_of, aligns)
        if any(line):
            if rows and _nth(row_lines, number - 1) in _RULES:
                ruled_rows.add(len(rows))
            rows.append(line)
    kept = sorted(aligns)
    rows = [[line[column] if column < len(line) else [] for column in kept] for line in rows]
    if not kept:
        return []
    if len(rows) == len(kept) == 1:
        return rows[0][0]
    column_lines = element.get("columnlines", "").split()
    rules = [_RULES.get(_nth(column_lines, column), "") for column in kept[:-1]]
    table = Table(rows, [aligns[column] for column in kept], [*rules, ""], ruled_rows)
    return [Atom(TABLE, "", True, table=table)]


def _table_row(
    row: Element, align: str, atoms_of: AtomsOf, aligns: dict[int, str]
) -> list[list[Atom]]:
    """The cells of a row. The first filled cell of each column records its alignment."""
    name = name_of(row)
    cells = children(row) if name in ("mtr", "mlabeledtr") else [row]
    if name == "mlabeledtr":
        cells = cells[1:] + cells[:1]
    line: list[list[Atom]] = []
    for cell in cells:
        atoms = trimmed(atoms_of(cell))
        if atoms and len(line) not in aligns:
            setting = cell.get("columnalign") or row.get("columnalign") or align
            aligns[len(line)] = _ALIGNS.get(_nth(setting.split(), len(line)), "c")
        line.append(atoms)
        if (span := cell.get("columnspan", "")).isdecimal():
            line += [[] for _ in range(min(int(span[:3]), _WIDEST_SPAN) - 1)]
    return line


def _nth(values: list[str], index: int) -> str:
    """In MathML's lists of settings, the last value repeats."""
    return values[min(index, len(values) - 1)] if values else ""
