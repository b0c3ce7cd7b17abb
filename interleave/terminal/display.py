"""Printing. Source and model text is never read as markup."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console

from schemas.errors import printable

STATUS_STYLES = {"accepted": "green", "rejected": "yellow", "failed": "red", "skipped": "dim"}


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    Console(stderr=stderr).out(printable(text), style=style, highlight=False)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """After an empty line. One without rows is left out."""
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells if rows else ()):
        line = "  ".join(map(set_cell_size, row, widths))
        say(("" if number else "\n") + line.rstrip(), None if number else "bold")
