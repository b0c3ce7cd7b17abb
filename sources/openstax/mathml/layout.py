"""Chooses the brackets and environments for tall content: fractions, tables and matrices."""

from dataclasses import replace

from sources.openstax.mathml.row import write_row
from sources.openstax.mathml.tokens import WIDE_SPACE
from sources.textbook.atoms import (
    BAR,
    BINARY,
    CLOSE,
    OPEN,
    RELATION,
    SIGN,
    SPACE,
    SYMBOL,
    TABLE,
    TEXT,
    Atom,
    Table,
)

_MATRICES = {
    ("[", "]"): "bmatrix",
    ("(", ")"): "pmatrix",
    ("|", "|"): "vmatrix",
    (r"\|", r"\|"): "Vmatrix",
}


def write(atoms: list[Atom], pad: str = " ") -> str:
    if len(atoms) == 1 and atoms[0].tex:
        return atoms[0].tex + atoms[0].scripts
    for atom in atoms:
        if atom.tall:
            return write_row(_lay_out(atoms), pad)
    return write_row(atoms, pad)


def trimmed(atoms: list[Atom]) -> list[Atom]:
    start, end = 0, len(atoms)
    while start < end and atoms[start].kind == SPACE:
        start += 1
    while start < end and atoms[end - 1].kind == SPACE:
        end -= 1
    return atoms[start:end]


def _lay_out(atoms: list[Atom]) -> list[Atom]:
    """Pairs brackets by their order, since the markup's own grouping is unreliable."""
    out: list[Atom] = []
    opened: list[int] = []
    tables = False
    for atom in atoms:
        kind = atom.kind
        if kind == CLOSE:
            while opened and out[opened[-1]].kind == BAR:
                opened.pop()
        if opened and (kind == CLOSE or (kind == BAR and _closes(atom, out, opened[-1]))):
            start = opened.pop()
            out[start:] = _bracketed(out[start], out[start + 1 :], atom)
            continue
        if kind == OPEN or (kind == BAR and not atom.scripts):
            opened.append(len(out))
        elif kind == BAR:
            atom = replace(atom, kind=CLOSE, tex="\\Big" + atom.tex)
        elif kind == TABLE:
            tables = True
        out.append(atom)
    return _with_tables(out) if tables else out


def _closes(bar: Atom, out: list[Atom], start: int) -> bool:
    inside = trimmed(out[start + 1 :])
    if out[start].tex != bar.tex or not inside:
        return False
    return inside[-1].kind not in (BAR, OPEN, SIGN, BINARY, RELATION)


def _bracketed(left: Atom, inside: list[Atom], right: Atom) -> list[Atom]:
    if left.scripts or not any(atom.tall for atom in inside):
        return [left, *inside, replace(right, kind=CLOSE) if right.kind == BAR else right]
    table = _sole_table(inside)
    if table and table.binomial and (left.tex, right.tex) == ("(", ")"):
        tex = "\\binom{{{}}}{{{}}}".format(*_cells(table))
    elif table and not any(table.rules) and (name := _MATRICES.get((left.tex, right.tex))):
        tex = _environment(name, table, _cells(table))
    else:
        body = _array(table) if table else write_row(_with_tables(inside))
        tex = f"\\left{left.tex}{body}\\right{right.tex}"
    return [Atom(SYMBOL, tex, True, right.scripts, right.raised, right.lowered)]


def _sole_table(atoms: list[Atom]) -> Table | None:
    """The table that is all there is, counting two with a bar between as an augmented matrix."""
    match [atom for atom in atoms if atom.kind != SPACE]:
        case [only]:
            return only.table
        case [Atom(table=Table() as left), Atom(tex="|", scripts=""), Atom(table=Table() as right)]:
            if len(left.rows) == len(right.rows):
                rows = [one + other for one, other in zip(left.rows, right.rows, strict=True)]
                rules = [*left.rules[:-1], "|", *right.rules]
                return Table(rows, left.aligns + right.aligns, rules, left.ruled_rows)
    return None


def _with_tables(atoms: list[Atom]) -> list[Atom]:
    """Writes out each table, together with a lone bracket on either side of it."""
    out: list[Atom] = []
    stacked = False  # The last thing written is a table.
    for atom in atoms:
        table = atom.table
        if table is None:
            if stacked and atom.kind == CLOSE:
                out = trimmed(out)
                bracket = atom.tex.removeprefix("\\Big")
                tex = f"\\left.{out.pop().tex}\\right{bracket}"
                atom = replace(atom, kind=SYMBOL, tex=tex, tall=True)
            stacked = stacked and atom.kind == SPACE
            out.append(atom)
            continue
        before = trimmed(out)
        stacked = len(table.rows) > 1
        if not stacked:
            out += _lay_out(_one_line(table.rows[0]))
        elif before and before[-1].kind in (OPEN, BAR) and not before[-1].scripts:
            out = [*before[:-1], Atom(SYMBOL, _braced(before[-1].tex, table), True)]
        else:
            out.append(Atom(SYMBOL, _stack(table), True))
    return out


def _one_line(row: list[list[Atom]]) -> list[Atom]:
    line: list[Atom] = []
    for cell in filter(None, row):
        if line and not (len(cell) == 1 and cell[0].kind == SIGN):
            line.append(WIDE_SPACE)
        line += cell
    return line


def _braced(bracket: str, table: Table) -> str:
    if bracket == r"\{" and not any(table.rules):
        joined = _join_relations(table)
        if len(joined.aligns) <= 2 and not _relation_columns(joined):
            return _environment("cases", joined, _cells(joined))
    return f"\\left{bracket}{_stack(table)}\\right."


def _stack(table: Table) -> str:
    """Lines of working are aligned at their relation; any other table is an array."""
    if any(table.rules):
        return _array(table)
    table = _join_relations(table)
    if len(table.aligns) == 1:
        table = _split_at_relation(table)
    relations = _relation_columns(table)
    if not relations:
        return _array(table)
    # The columns of `aligned` are set right and left by turns, so some have to be skipped.
    tabs: list[str] = []
    position = -1
    for column in range(len(table.aligns)):
        wants_right = column + 1 in relations and column not in relations
        step = 1 if (position % 2 == 1) == wants_right else 2
        tabs.append("&" * (step - (column == 0)))
        position += step
    lines = [
        " ".join(tab + write(cell) for tab, cell in zip(tabs, row, strict=True)).strip()
        for row in table.rows
    ]
    return _environment("aligned", table, lines)


def _relation_columns(table: Table) -> set[int]:
    """The columns, after the first, where at least half the filled cells open with a relation."""
    found = set()
    for column in range(1, len(table.aligns)):
        opens = [row[column][0].kind == RELATION for row in table.rows if row[column]]
        if 2 * sum(opens) >= len(opens):
            found.add(column)
    return found


def _join_relations(table: Table) -> Table:
    """Joins a column that holds only relations to the column after it."""
    for column in range(len(table.aligns) - 2, -1, -1):
        cells = [row[column] for row in table.rows if row[column]]
        if all(len(cell) == 1 and cell[0].kind == RELATION for cell in cells):
            rows = [
                [*row[:column], row[column] + row[column + 1], *row[column + 2 :]]
                for row in table.rows
            ]
            aligns = [*table.aligns[:column], "l", *table.aligns[column + 2 :]]
            table = Table(rows, aligns, [""] * len(aligns), table.ruled_rows)
    return table


def _split_at_relation(table: Table) -> Table:
    """Parts one column of equations in two, at each line's first relation outside brackets."""
    rows = []
    for (cell,) in table.rows:
        depth = 0
        for index, atom in enumerate(cell):
            depth += (atom.kind == OPEN) - (atom.kind == CLOSE)
            if atom.kind == RELATION and depth == 0 and atom.tex != ":":
                rows.append([cell[:index], cell[index:]])
                break
        else:
            return table
    if any(left and left[0].kind == TEXT and len(left) > 1 for left, _ in rows):
        return table
    return Table(rows, ["r", "l"], ["", ""], table.ruled_rows)


def _cells(table: Table) -> list[str]:
    return [" & ".join(map(write, row)).replace("  ", " ").strip() for row in table.rows]


def _array(table: Table) -> str:
    columns = "".join(align + rule for align, rule in zip(table.aligns, table.rules, strict=True))
    return _environment("array", table, _cells(table), f"{{{columns}}}")


def _environment(name: str, table: Table, lines: list[str], argument: str = "") -> str:
    body = r" \\ ".join(
        ("\\hline " if index in table.ruled_rows else "") + _without_last_tabs(line)
        for index, line in enumerate(lines)
    )
    return f"\\begin{{{name}}}{argument} {body} \\end{{{name}}}"


def _without_last_tabs(line: str) -> str:
    while line.endswith((" &", "&&")):
        line = line[:-1].rstrip()
    return line
