"""Reads the recipe's sources as one stream."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from xxhash import xxh3_64_intdigest

import sources
from interleave.recipes.recipe import Recipe
from interleave.running.freshness import Freshness
from interleave.running.parsing import Split
from interleave.running.reading import CachingReader, Reader, Step
from interleave.running.spread import Placed, spread
from interleave.storage.parse_cache import ParseCache
from interleave.workers import Workers, open_workers
from schemas.document import Item, Unreadable
from sources.pieces import Packed, Parsed

Opened = list[tuple[sources.SourceSettings, Iterator[Step]]]


def select(settings: Iterable[sources.SourceSettings], limit: int | None) -> Iterator[Item]:
    """Whole documents, parsed by this machine's workers."""
    return map(_unpacked, _stream(Reader(Split(), Workers()), settings, limit))


def run_documents(
    recipe: Recipe, is_full: Callable[[str], bool] = lambda source: False
) -> Iterator[Item]:
    """What a run works on, in its order: long documents as passages, parsed by the workers.

    A wrong source raises before the first document. One whose kind `is_full` is read no further.
    """
    reader = Reader(Split(recipe.writer.passage_characters), open_workers(recipe.workers))
    yield from map(_unpacked, _stream(reader, _examples_first(recipe), recipe.limit, is_full))


def cached_documents(
    recipe: Recipe, is_full: Callable[[str], bool], cache: ParseCache, freshness: Freshness
) -> Iterator[Parsed]:
    """Those of `run_documents`, still packed."""
    split, workers = Split(recipe.writer.passage_characters), open_workers(recipe.workers)
    reader = CachingReader(split, workers, cache, freshness)
    yield from _stream(reader, _examples_first(recipe), recipe.limit, is_full)


def _unpacked(item: Parsed) -> Item:
    return item.unpacked() if isinstance(item, Packed) else item


def _stream(
    reader: Reader,
    settings: Iterable[sources.SourceSettings],
    limit: int | None,
    is_full: Callable[[str], bool] = lambda source: False,
) -> Iterator[Parsed]:
    def steps(some: Opened) -> Iterator[Step]:
        for source, left in some:
            while not is_full(source.kind) and (step := next(left, None)) is not None:
                yield step

    opened = [(each, reader.steps(each)) for each in settings]
    return _limited(opened, lambda some: reader.parsed(steps(some)), limit)


def _limited(
    opened: Opened, parsed: Callable[[Opened], Iterator[Parsed]], limit: int | None
) -> Iterator[Parsed]:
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


class _OnceEach:
    """Two sources can give the same id. The later one is renamed, and left to the gates."""

    def __init__(self) -> None:
        self._seen = Counter[int]()  # By hash, in half the memory.
        self._faults: set[Unreadable] = set()

    def __call__(self, items: Iterable[Parsed]) -> Iterator[Parsed]:
        for item in items:
            if isinstance(item, Unreadable):
                if item in self._faults:  # A book under a quota is read twice.
                    continue
                self._faults.add(item)
            self._seen[key := xxh3_64_intdigest(item.id.encode(errors="replace"))] += 1
            if (count := self._seen[key]) == 1:
                yield item
            elif isinstance(item, Packed):
                yield item._replace(id=f"{item.id}~{count}")
            else:
                yield item.model_copy(update={"id": f"{item.id}~{count}"})
