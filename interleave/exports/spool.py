"""Holds an export's rows on disk, so that they can be mixed, shuffled and cut into even parts."""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import ceil
from sys import intern
from typing import BinaryIO, NamedTuple, get_args

from xxhash import xxh3_64_intdigest

from interleave.exports.format import Part, Row
from interleave.storage.shards import Split, split_of
from schemas.licence import LicenceClass, licence_class

PART_BYTES = 256 * 2**20
class_of = cache(licence_class)


class Entry(NamedTuple):
    """All that stays in memory of a row."""

    id: str
    source: str
    tokens: int
    images: int
    licence: str
    attribution: str
    judged_by: str
    split: Split
    offset: int
    size: int


class Spool:
    def __init__(self, file: BinaryIO, validation_share: float) -> None:
        self._file = file
        self._share = validation_share

    def add(self, row: Row) -> Entry:
        about, offset = row.about, self._file.tell()
        size = self._file.write(pickle.dumps(row))
        return Entry(
            about["id"],
            intern(about["source"]),
            about["tokens"],
            len(row.pictures),
            intern(about["licence"]),
            intern(about["attribution"]),
            intern(about["judged_by"]),
            split_of(about["section"], self._share),
            offset,
            size + sum(map(os.path.getsize, row.pictures)),
        )

    def read(self, entry: Entry) -> Row:
        self._file.seek(entry.offset)
        row: Row = pickle.load(self._file)
        return row


def shuffled(entries: Iterable[Entry], seed: int) -> list[Entry]:
    """Some trainers read in order, and would otherwise see one source after another."""
    return sorted(entries, key=lambda each: xxh3_64_intdigest(f"{seed}:{each.id}".encode()))


def by_class(entries: Iterable[Entry]) -> dict[LicenceClass, list[Entry]]:
    """From the freest class to the least free."""
    classes: dict[LicenceClass, list[Entry]] = {name: [] for name in get_args(LicenceClass)}
    for entry in entries:
        classes[class_of(entry.licence)].append(entry)
    return {name: found for name, found in classes.items() if found}


def cut(licence: LicenceClass, entries: Sequence[Entry]) -> Iterator[tuple[Part, list[Entry]]]:
    """Each split of one class, in parts with equally many rows."""
    for split in get_args(Split):
        rows = [each for each in entries if each.split == split]
        count = min(len(rows), ceil(sum(each.size for each in rows) / PART_BYTES))
        for number in range(count):
            own = rows[number * len(rows) // count : (number + 1) * len(rows) // count]
            part = Part(
                licence_class=licence,
                split=split,
                number=number,
                rows=len(own),
                tokens=sum(each.tokens for each in own),
                images=sum(each.images for each in own),
            )
            yield part, own
