"""Printing. Source and model text is never read as markup."""

from rich.console import Console

from schemas.errors import printable


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    Console(stderr=stderr).out(printable(text), style=style, highlight=False)
