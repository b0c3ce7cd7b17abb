"""Parsed documents, so that a rerun reads only the files that changed. It can always be deleted."""

import json
import pickle
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from uuid import UUID

from xxhash import xxh3_128_hexdigest

from interleave.storage.database import connect
from interleave.storage.stamps import (
    code_stamp,
    file_state,
    layout_stamp,
    path_stamp,
    picture_state,
    stamp_of,
)
from schemas.document import Unreadable
from sources.pieces import Packed, Parsed, Piece

FORMAT = 1
FILE = "parsed.sqlite"
END = ""
"""Stands in a source's list after its last piece."""
_TABLES = """
    CREATE TABLE IF NOT EXISTS pieces (name TEXT PRIMARY KEY, stamp, opened, heads, bodies);
    CREATE TABLE IF NOT EXISTS lists (source, number, piece, inputs, PRIMARY KEY (source, number))
"""

Stamps = Mapping[str, str]
"""By path."""


class Key(NamedTuple):
    name: str
    stamp: str = ""


class _Fingerprinter(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """A token only tells a worker's copies apart, and is new in each run."""
        return (str, ()) if isinstance(value, UUID) else NotImplemented


class ParseCache:
    """For any thread. It holds each piece's documents, and each source's list of pieces."""

    def __init__(self, folder: Path) -> None:
        self._database = connect(folder / FILE, FORMAT, _TABLES)
        self._database.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_TABLES}"
        )
        self._lock, self._is_open = Lock(), True
        self._folder, self._stamp = folder.resolve(), cache(self._root_stamp)

    def key(self, piece: Piece, split: object) -> Key | None:
        """Take it before the piece is parsed, so that a change meanwhile shows next time."""
        if piece.root is None:
            return None
        _Fingerprinter(file := BytesIO()).dump((piece, split))
        with self._lock:
            files = self._stamp(piece.root, piece.opens_afresh)
        return Key(xxh3_128_hexdigest(file.getvalue()), stamp_of(code_stamp(), files))

    def get(self, name: str, stamp: str | None = None) -> list[Parsed] | None:
        """Without a `stamp`, the caller knows that no file has changed."""
        rows = self._run("SELECT stamp, opened, heads, bodies FROM pieces WHERE name = ?", name)
        for stored, opened, heads, bodies in rows:
            states = json.loads(opened).items() if stamp else ()
            if stamp in (None, stored) and all(file_state(file) == was for file, was in states):
                body = BytesIO(bodies)
                items = [_item(head, body) for head in json.loads(heads)]
                return items if all(map(_has_its_files, items)) else None
        return None

    def put(self, key: Key, items: list[Parsed], opened: Stamps) -> None:
        heads = [[*x[:-1], len(x.data)] if isinstance(x, Packed) else dict(x) for x in items]
        bodies = b"".join(each.data for each in items if isinstance(each, Packed))
        row = *key, json.dumps(opened), json.dumps(heads), bodies
        self._run("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?, ?, ?)", *row)

    def inputs_of(self, source: str) -> list[Stamps]:
        """What the source's list rests on."""
        rows = self._run("SELECT DISTINCT inputs FROM lists WHERE source = ?", source)
        return [json.loads(inputs) for (inputs,) in rows]

    def listed(self, source: str) -> dict[int, str]:
        return dict(self._run("SELECT number, piece FROM lists WHERE source = ?", source))

    def enlist(self, source: str, number: int, piece: str, inputs: Stamps) -> None:
        row = source, number, piece, json.dumps(inputs)
        self._run("INSERT OR REPLACE INTO lists VALUES (?, ?, ?, ?)", *row)

    def unlist(self, source: str, first: int = 0) -> None:
        self._run("DELETE FROM lists WHERE source = ? AND number >= ?", source, first)

    def close(self) -> None:
        """A reading thread may outlive the run."""
        with self._lock:
            self._is_open = False
            self._database.close()

    def _root_stamp(self, root: Path, opens_afresh: tuple[str, ...]) -> str:
        if opens_afresh:
            return layout_stamp(root, self._folder, opens_afresh)
        return path_stamp(root, self._folder)

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall() if self._is_open else []


def _item(head: Any, body: BytesIO) -> Parsed:
    if isinstance(head, dict):
        return Unreadable(**head)
    return Packed._make([*head[:-1], body.read(head[-1])])


def _has_its_files(item: Parsed) -> bool:
    """What a reader cut out of a PDF lies in the user's cache, which may be cleared."""
    return not isinstance(item, Packed) or all(map(picture_state, item.files))
