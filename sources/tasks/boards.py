"""Boards of cells. A cell is `column + row * 1j`, counted from 1 at the top left."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise

from sources.tasks.script import Pair, Script

WAYS: dict[complex, Pair] = {
    -1j: ("up", "上"),
    1: ("right", "右"),
    1j: ("down", "下"),
    -1: ("left", "左"),
}
COMPASS: dict[complex, Pair] = {
    -1j: ("north", "北"),
    1: ("east", "东"),
    1j: ("south", "南"),
    -1: ("west", "西"),
}


def cells(columns: int, rows: int) -> list[complex]:
    return [complex(x, y) for y in range(1, rows + 1) for x in range(1, columns + 1)]


def column(x: float) -> str:
    return chr(64 + int(x))


def name(cell: complex) -> str:
    return f"{column(cell.real)}{int(cell.imag)}"


def names(some: Iterable[complex]) -> list[str]:
    """In reading order."""
    return [name(each) for each in sorted(some, key=lambda cell: (cell.imag, cell.real))]


def rows_of(signs: Mapping[complex, str], side: int, rest: str = ".") -> list[str]:
    span = range(1, side + 1)
    return ["".join([signs.get(complex(x, y), rest) for x in span]) for y in span]


def runs(path: Sequence[complex]) -> list[tuple[complex, int]]:
    """Each straight stretch's way and length."""
    return [(way, len(list(same))) for way, same in groupby(b - a for a, b in pairwise(path))]


def turns(path: Sequence[complex]) -> list[str]:
    """The names of the path's ends and corners."""
    inner = (b for a, b, c in zip(path, path[1:], path[2:], strict=False) if b - a != c - b)
    return [name(each) for each in (path[0], *inner, path[-1])]


def way(s: Script, step: complex) -> str:
    return s.t(*WAYS[step])


def extent(s: Script, side: int) -> str:
    return s.t(
        f"columns A to {column(side)} from the left and rows 1 to {side} from the top",
        f"列从左到右为A至{column(side)}，行从上到下为1至{side}",
    )
