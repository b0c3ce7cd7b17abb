"""Reads the recipe's sources as one stream."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain

import sources
from interleave.recipes.recipe import Recipe
from interleave.running.spread import Placed, spread
from interleave.storage.parse_cache import ParseCache
from interleave.workers import WorkError, Workers, open_workers
from interleave.writing.passages import passages
from schemas.document import Document, Item, Unreadable
from sources.pieces import Interrupted, Piece

Found = Piece | Item
Opened = list[tuple[sources.SourceSettings, Iterator[Found]]]
Split = Callable[[Document], Iterable[Document]]

_PIECES_PER_WORKER = 4


def select(settings: Iterable[sources.SourceSettings], limit: int | None) -> Iterator[Item]:
    """Whole documents, parsed by this machine's workers."""
    opened = [(each, sources.find(each)) for each in settings]

    def parsed(some: Opened) -> Iterator[Item]:
        found = chain.from_iterable(pieces for _, pieces in some)
        return _parsed(found, _whole, Workers(), lambda lost: None)

    return _limited(opened, parsed, limit)


def run_documents(
    recipe: Recipe,
    is_full: Callable[[str], bool] = lambda source: False,
    note: Callable[[Found], None] = lambda found: None,
    cache: ParseCache | None = None,
) -> Iterator[Item]:
    """What a run works on, in its order: long documents as passages, parsed by the workers.

    A wrong source raises before the first document. One whose kind `is_full`
    is read no further. `note` sees each piece before it is parsed, and each that is lost.
    """
    opened = [(each, sources.find(each)) for each in _examples_first(recipe)]

    def found(some: Opened) -> Iterator[Found]:
        for source, pieces in some:
            while not is_full(source.kind) and (piece := next(pieces, None)):
                note(piece)
                yield piece

    split = partial(passages, size=recipe.writer.passage_characters)
    workers = open_workers(recipe.workers)
    yield from _limited(
        opened, lambda some: _parsed(found(some), split, workers, note, cache), recipe.limit
    )


def _limited(
    opened: Opened, parsed: Callable[[Opened], Iterator[Item]], limit: int | None
) -> Iterator[Item]:
    """Generated tasks come last. They are an even mix already, and need no spreading."""
    read = [each for each in opened if not each[0].is_generated]
    generated = [each for each in opened if each[0].is_generated]
    once_each = _OnceEach()

    def placed(numbers: list[int]) -> Iterator[Placed]:
        for number in numbers:
            items = enumerate(once_each(parsed([read[number]])))
            yield from (((number, place), item) for place, item in items)

    if limit is None:
        yield from once_each(parsed(read))
    else:
        # A book under a quota is opened twice, and still takes one turn.
        halves = defaultdict(list)
        for number, (source, _) in enumerate(read):
            halves[source.model_dump_json(exclude={"forms"})].append(number)
        most = [source.recipe_limit or limit for source, _ in generated]
        items, counts = spread(map(placed, halves.values()), most, limit)
        yield from items
        generated = [
            (source.model_copy(update={"recipe_limit": count}), pieces)
            for (source, pieces), count in zip(generated, counts, strict=True)
            if count
        ]
    for each in generated:
        yield from once_each(sources.ended(parsed([each]), each[0]))


def _examples_first(recipe: Recipe) -> list[sources.SourceSettings]:
    """Under a quota, one book's exercises must not crowd out the next book's worked examples."""
    first: list[sources.SourceSettings] = []
    last: list[sources.SourceSettings] = []
    for source in recipe.admitting():
        if recipe.quotas.caps(source.kind) and source.kind in ("openstax", "pretext"):
            for form in dict.fromkeys(source.forms):
                only = source.model_copy(update={"forms": (form,)})
                (first if form == "example" else last).append(only)
        else:
            first.append(source)
    return first + last


def _parsed(
    found: Iterator[Found],
    split: Split,
    workers: Workers,
    note: Callable[[Found], None],
    cache: ParseCache | None = None,
) -> Iterator[Item]:
    def parse(each: Found) -> list[Item]:
        if not isinstance(each, Piece):
            return _split([each], split)
        key = cache.key(each, split) if cache else None
        if cache and key and (known := cache.get(key)) is not None:
            return known
        try:
            items = workers.run(each.seconds, _parse, each, split)
        except WorkError as error:
            source = each.id.partition(":")[0]
            note(lost := Interrupted(id=each.id, source=source, reason=f"{each.shown}: {error}"))
            return [lost]
        if cache and key:
            cache.put(key, items)
        return items

    threads = ThreadPoolExecutor(workers.size)
    waiting = deque[Future[list[Item]]]()
    try:
        for each in found:
            waiting.append(threads.submit(parse, each))
            while waiting and (
                waiting[0].done() or len(waiting) >= _PIECES_PER_WORKER * workers.size
            ):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _whole(document: Document) -> list[Document]:
    return [document]


def _parse(piece: Piece, split: Split) -> list[Item]:
    return _split(piece.parse(), split)


def _split(items: Iterable[Item], split: Split) -> list[Item]:
    return [
        part for item in items for part in (split(item) if isinstance(item, Document) else [item])
    ]


class _OnceEach:
    """Two sources can give the same id. The later one is renamed, and left to the gates."""

    def __init__(self) -> None:
        self._seen = Counter[str]()
        self._faults: set[Unreadable] = set()

    def __call__(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Unreadable):
                if item in self._faults:  # A book under a quota is read twice.
                    continue
                self._faults.add(item)
            self._seen[item.id] += 1
            count = self._seen[item.id]
            yield item if count == 1 else item.model_copy(update={"id": f"{item.id}~{count}"})
