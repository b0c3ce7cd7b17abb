"""Parsed documents, so that a rerun reads only the works that changed. It can always be deleted."""

import pickle
import zlib
from functools import cache
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from uuid import UUID

from pydantic import TypeAdapter
from xxhash import xxh3_128_hexdigest

from interleave.storage.database import connect
from interleave.storage.stamps import code_stamp, path_stamp, stamp_of
from schemas.document import Document, Item
from sources.pieces import Piece

FORMAT = 1
FILE = "parsed.sqlite"
_TABLE = "CREATE TABLE parsed (piece TEXT PRIMARY KEY, files TEXT NOT NULL, items BLOB NOT NULL)"
_ITEMS = TypeAdapter(list[Item])


class Key(NamedTuple):
    piece: str
    files: str


class _Fingerprinter(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        """A token only tells a worker's copies apart, and is new in each run."""
        return "token" if isinstance(value, UUID) else None


class ParseCache:
    """For any thread. A piece is read again if a file of its book, paper or repository changed."""

    def __init__(self, folder: Path) -> None:
        self._database = connect(folder / FILE, FORMAT, _TABLE)
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        self._lock, self._is_open = Lock(), True
        self._stamp = cache(lambda root: path_stamp(root, ignoring=folder.resolve()))

    def key(self, piece: Piece, split: object) -> Key | None:
        """Take it before the piece is parsed, so that a change meanwhile shows next time."""
        if piece.root is None:
            return None
        pickler = _Fingerprinter(file := BytesIO())
        pickler.dump((piece, split))
        with self._lock:
            files = self._stamp(piece.root)
        return Key(xxh3_128_hexdigest(file.getvalue()), stamp_of(code_stamp(), files))

    def get(self, key: Key) -> list[Item] | None:
        query = "SELECT items FROM parsed WHERE piece = ? AND files = ?"
        with self._lock:
            row = self._is_open and self._database.execute(query, key).fetchone()
        items = _ITEMS.validate_json(zlib.decompress(row[0])) if row else None
        return items if items is not None and all(map(_has_its_files, items)) else None

    def put(self, key: Key, items: list[Item]) -> None:
        if all(isinstance(each, Document) for each in items):  # A fault may pass.
            row = *key, zlib.compress(_ITEMS.dump_json(items, exclude_defaults=True), 1)
            with self._lock:
                if self._is_open:
                    self._database.execute("INSERT OR REPLACE INTO parsed VALUES (?, ?, ?)", row)

    def close(self) -> None:
        """A reading thread may outlive the run."""
        with self._lock:
            self._is_open = False
            self._database.close()


def _has_its_files(item: Item) -> bool:
    """What a reader cut out of a PDF lies in the user's cache, which may be cleared."""
    assert isinstance(item, Document), "only documents are stored"
    files = [file for figure in item.figures for file in figure.files]
    files += [block.crop for block in item.blocks if block.crop]
    return all(Path(file).exists() for file in files)
