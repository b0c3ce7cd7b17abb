"""Metadata from `arxiv-metadata-oai-snapshot.json`. It is gigabytes long, so it is indexed once."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from schemas.databases import Database
from schemas.errors import InterleaveError
from sources.arxiv.cache import cached
from sources.arxiv.identifiers import ArxivId
from sources.arxiv.records import Record
from sources.texts import encoding_of


class Snapshot:
    def __init__(self, file: Path) -> None:
        if not file.is_file():
            raise InterleaveError(f"the metadata snapshot {file} is not a file")
        state = f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"
        self._index = cached("snapshots", state, lambda to: _write_index(file, to))

    def record(self, paper: ArxivId) -> Record | None:
        return next(self._select("id = ?", paper.base), None)

    def category(self, name: str) -> Iterator[Record]:
        return (each for each in self._select("categories LIKE ?", f"%{name}%") if each.is_in(name))

    def _select(self, condition: str, value: str) -> Iterator[Record]:
        with closing(Database(self._index)) as database:
            rows = database.execute(f"SELECT * FROM papers WHERE {condition}", (value,))
            yield from map(Record._make, rows)


def _write_index(file: Path, to: Path) -> None:
    columns, places = ", ".join(Record._fields), ", ".join("?" * len(Record._fields))
    with closing(Database(to)) as database, database:
        database.execute(f"CREATE TABLE papers ({columns}, PRIMARY KEY (id))")
        database.executemany(f"REPLACE INTO papers VALUES ({places})", _records(file))


def _records(file: Path) -> Iterator[Record]:
    with file.open(encoding=encoding_of(file), errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                row = json.loads(line)
                fields = (
                    row.get(key) or "" for key in ("title", "authors", "categories", "license")
                )
                title, authors, categories, licence = (" ".join(each.split()) for each in fields)
                versions = len(row.get("versions") or ())
                yield Record(row["id"].strip(), title, authors, categories, licence, versions)
            except (ValueError, KeyError, AttributeError, TypeError):
                raise InterleaveError(
                    f"{file.name}, line {number}: not a JSON object in the form of arXiv's snapshot"
                ) from None
