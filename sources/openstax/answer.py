"""Picks the final answer out of a solution, word for word."""

from collections.abc import Sequence

from sources.openstax.draft import Piece, finish


def final_answer(pieces: Sequence[Piece], form: str) -> str | None:
    work = [each for each in pieces if each.part == "solution" and each.kind != "figure"]
    return finish(work[-1]) if work else None
