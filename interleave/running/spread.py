"""What `limit` keeps: a repeatable spread, in which a larger limit includes a smaller one."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import chain, groupby
from typing import NamedTuple

from schemas.document import Item, Unreadable, work_of
from sources.lots import lot

Placed = tuple[tuple[int, int], Item]
"""An item after its place in the run."""


class Spread(NamedTuple):
    items: Iterator[Item]
    generated: list[int]
    """How many each generated source is to give."""


def spread(read: Iterable[Iterable[Placed]], generated: Sequence[int], limit: int) -> Spread:
    """The sources take turns. `generated` is the most that each of those sources can give."""
    unreadable: list[Unreadable] = []

    def ranked(source: Iterable[Placed]) -> Iterator[tuple[object, tuple[int, int], bytes]]:
        """Exercises come last. Every paper or design gives one passage before a second."""
        for work, parts in groupby(source, lambda pair: work_of(pair[1].id)):
            for turn, (place, item) in enumerate(sorted(parts, key=lambda pair: lot(pair[1].id))):
                if isinstance(item, Unreadable):
                    unreadable.append(item)
                else:  # Pickled, it takes a fifth of the memory.
                    yield (item.form == "exercise", turn, lot(work)), place, pickle.dumps(item)

    def turns() -> Iterator[tuple[int, bool, int, tuple[int, int], bytes]]:
        for number, source in enumerate(read):
            for turn, (_, place, pickled) in enumerate(nsmallest(limit, ranked(source))):
                yield turn, False, number, place, pickled
        for number, most in enumerate(generated):
            yield from ((turn, True, number, (0, 0), b"") for turn in range(most))

    chosen, counts = [], [0] * len(generated)
    for _, is_generated, number, place, pickled in nsmallest(limit, turns()):
        if is_generated:
            counts[number] += 1
        else:
            chosen.append((place, pickled))
    return Spread(chain(unreadable, (pickle.loads(each) for _, each in sorted(chosen))), counts)
