"""What `limit` keeps: a repeatable spread, in which a larger limit includes a smaller one."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import chain, groupby
from typing import NamedTuple

from schemas.document import Unreadable, work_of
from sources.lots import limit_lot, lot
from sources.pieces import Packed, Parsed

Placed = tuple[tuple[int, int], Parsed]
"""An item after its place in the run."""


class Spread(NamedTuple):
    items: Iterator[Parsed]
    generated: list[int]
    """How many each generated source is to give."""


def spread(read: Iterable[Iterable[Placed]], generated: Sequence[int], limit: int) -> Spread:
    """The sources take turns. `generated` is the most that each of those sources can give."""
    unreadable: list[Unreadable] = []

    def ranked(source: Iterable[Placed]) -> Iterator[tuple[object, tuple[int, int], Packed]]:
        """Exercises come last. Every paper or design gives one passage before a second."""
        for work, parts in groupby(source, lambda pair: work_of(pair[1].id)):
            for turn, (place, item) in enumerate(sorted(parts, key=lambda pair: lot(pair[1].id))):
                if isinstance(item, Unreadable):
                    unreadable.append(item)
                else:
                    yield (item.form == "exercise", turn, limit_lot(work)), place, item

    def turns() -> Iterator[tuple[int, bool, int, tuple[int, int], Packed | None]]:
        for number, source in enumerate(read):
            for turn, (_, place, item) in enumerate(nsmallest(limit, ranked(source))):
                yield turn, False, number, place, item
        for number, most in enumerate(generated):
            yield from ((turn, True, number, (0, 0), None) for turn in range(most))

    chosen, counts = [], [0] * len(generated)
    for *_, number, place, item in nsmallest(limit, turns()):
        if item:
            chosen.append((place, item))
        else:
            counts[number] += 1
    return Spread(chain(unreadable, (each for _, each in sorted(chosen))), counts)
