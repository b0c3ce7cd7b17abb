"""What `limit` keeps: a repeatable spread, in which a larger limit includes a smaller one."""

import pickle
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import groupby

from schemas.document import Item, Unreadable
from sources.lots import lot


def spread(items: Iterable[Item], limit: int | None) -> Iterator[Item]:
    """Exercises come last. Every paper or design gives one passage before any gives a second."""
    if limit is None:
        yield from items
        return
    unreadable: list[Unreadable] = []

    def ranked() -> Iterator[tuple[tuple[bool, int, bytes], int, bytes]]:
        for work, parts in groupby(enumerate(items), lambda pair: pair[1].id.partition("#")[0]):
            shuffled = sorted(parts, key=lambda pair: lot(pair[1].id))
            for turn, (place, item) in enumerate(shuffled):
                if isinstance(item, Unreadable):
                    unreadable.append(item)
                else:  # Pickled, it takes a fifth of the memory.
                    yield (item.form == "exercise", turn, lot(work)), place, pickle.dumps(item)

    chosen = sorted(each[1:] for each in nsmallest(limit, ranked()))
    yield from unreadable
    yield from (pickle.loads(document) for _, document in chosen)
