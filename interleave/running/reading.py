"""Has the workers parse a source's pieces, unless a run's folder has them already."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import sources
from interleave.running.freshness import Freshness
from interleave.running.parsing import Split, packed, parse
from interleave.storage.parse_cache import END, Key, ParseCache, Stamps
from interleave.storage.stamps import code_stamp, stamp_of
from interleave.workers import WorkError, Workers
from schemas.document import Item
from sources.pieces import Interrupted, Packed, Parsed, Piece

Step = list[Parsed] | Callable[[], list[Parsed]]
"""Some documents, or the work that gives them."""
Found = Piece | list[Item]

_PIECES_PER_WORKER = 4
_ITEMS_A_STEP = 100


@dataclass(frozen=True)
class Reader:
    split: Split
    workers: Workers

    def steps(self, source: sources.SourceSettings) -> Iterator[Step]:
        """A wrong source raises at the call."""
        return (partial(self._items, each) for each in _grouped(sources.find(source)))

    def parsed(self, steps: Iterable[Step]) -> Iterator[Parsed]:
        threads = ThreadPoolExecutor(self.workers.size)
        most = _PIECES_PER_WORKER * self.workers.size
        waiting = deque[Future[list[Parsed]] | list[Parsed]]()
        try:
            for step in steps:
                waiting.append(step if isinstance(step, list) else threads.submit(step))
                while waiting and (len(waiting) >= most or _is_ready(waiting[0])):
                    yield from _result(waiting.popleft())
            while waiting:
                yield from _result(waiting.popleft())
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _items(self, found: Found) -> list[Parsed]:
        return self._read(found)[0]

    def _read(self, found: Found) -> tuple[list[Parsed], Stamps]:
        """With the files that it opened, if it is a piece that opens them afresh."""
        return self._parse(found) if isinstance(found, Piece) else (packed(found, self.split), {})

    def _parse(self, piece: Piece) -> tuple[list[Parsed], Stamps]:
        try:
            return self.workers.run(piece.seconds, parse, piece, self.split)
        except WorkError as error:
            source = piece.id.partition(":")[0]
            return [Interrupted(id=piece.id, source=source, reason=f"{piece.shown}: {error}")], {}


@dataclass(frozen=True)
class CachingReader(Reader):
    """Opens no source whose files are as they were, and parses only a changed one's changes."""

    cache: ParseCache
    freshness: Freshness

    def steps(self, source: sources.SourceSettings) -> Iterator[Step]:
        if source.reader:  # It may read anything.
            return super().steps(source)
        named = self.freshness.named_by(source)
        name = stamp_of(code_stamp(), Path.cwd(), source, sorted(named), self.split)
        if not all(map(self.freshness.still, self.cache.inputs_of(name))):
            self.cache.unlist(name)
        listed = self.cache.listed(name)
        found = None if listed else sources.find(source)

        def steps() -> Iterator[Step]:
            done = 0
            while listed.get(done) and (items := self.cache.get(listed[done])) is not None:
                yield items
                done += 1
            if listed.get(done) != END:
                self.cache.unlist(name, done)  # What follows a gap may now have other numbers.
                for each in islice(_grouped(found or sources.find(source)), done, None):
                    yield self._step(each, (name, done), named)
                    done += 1
                self.cache.enlist(name, done, END, named)

        return steps()

    def _step(self, found: Found, place: tuple[str, int], named: Stamps) -> Step:
        """`place` is its source's list, and its number there."""
        notes = [*map(self.freshness.note, [found] if isinstance(found, Piece) else found)]
        inputs = {name: stamp for each in (named, *notes) if each for name, stamp in each.items()}
        if isinstance(found, Piece):
            key = self.cache.key(found, self.split)
            if key and (known := self.cache.get(*key)) is not None:
                self.cache.enlist(*place, key.name, inputs)
                return known
        else:
            key = None if None in notes else Key(stamp_of(place))

        def read() -> list[Parsed]:
            items, opened = self._read(found)
            faults = [each for each in items if not isinstance(each, Packed)]
            for each in faults:
                self.freshness.note(each)
            if key and not (faults and isinstance(found, Piece)):  # A parser's fault may pass.
                self.cache.put(key, items, opened)
                self.cache.enlist(*place, key.name, inputs)
            return items

        return read


def _grouped(found: Iterator[Piece | Item]) -> Iterator[Found]:
    items: list[Item] = []
    for each in found:
        if not isinstance(each, Piece):
            items.append(each)
        if items and (isinstance(each, Piece) or len(items) == _ITEMS_A_STEP):
            yield items
            items = []
        if isinstance(each, Piece):
            yield each
    if items:
        yield items


def _is_ready(step: Future[list[Parsed]] | list[Parsed]) -> bool:
    return isinstance(step, list) or step.done()


def _result(step: Future[list[Parsed]] | list[Parsed]) -> list[Parsed]:
    return step if isinstance(step, list) else step.result()
