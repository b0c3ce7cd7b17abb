"""Exact and near duplicates. The first text offered survives, and later twins name it."""

import re
import sqlite3
import weakref
from collections import Counter
from typing import NamedTuple

import numpy as np
from datasketch import MinHash
from xxhash import xxh3_128_digest

from gates.text.shingles import Shingles, fold, jaccard, shingles, tokenise
from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document, Part

# In a text, what follows this mark is the question and its answer.
_ASKS = "\f"
_OPENING = re.compile(r"^(in|for) the (following|next) (\w+ )?(exercise|problem)s?[,:]\s*", re.I)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=\S)|(?<=[。？！])(?=\S)|\n")

_WORDS, _NUMBERS = 5, 3
# Many short bands find 99% of the pairs at Jaccard 0.7 and 99.99% at 0.8; each is then verified.
_BANDS, _ROWS = 25, 5
_BAND_WEIGHTS = np.cumprod(np.full(_BANDS * _ROWS, 0x5851F42D4C957F2D, np.int64))
# A band that this many survivors share holds only their boilerplate. Later ones are found by
# their other bands, so the work for a text is bounded however many look like it.
_CROWD = 8

_TABLES = """
PRAGMA cache_size = -65536;
PRAGMA journal_mode = OFF;
CREATE TABLE texts (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, name TEXT, maths, asks, whole);
CREATE TABLE bands (key INTEGER, id INTEGER, PRIMARY KEY (key, id)) WITHOUT ROWID;
"""
_IN_BANDS = f"SELECT key, id FROM bands WHERE key IN ({', '.join('?' * _BANDS)})"


class _Views(NamedTuple):
    """Twins are alike in each of these. The ones that rule out most for least come first."""

    maths: Shingles
    asks: Shingles
    """Empty where the text marks no question."""
    whole: Shingles


def document_text(document: Document) -> str:
    """The stem, then marked off from it the problem's last sentence and the solution."""
    *given, question = _SENTENCE_END.split(problem_text(document))
    return " ".join([*given, _ASKS, question, _part(document, "solution")])


def problem_text(document: Document) -> str:
    """With figures as their descriptions, and without the opening that books word as they like."""
    problem = _OPENING.sub("", _part(document, "problem"))
    return f"{_part(document, 'context')}\n{problem}".strip()


def _part(document: Document, part: Part) -> str:
    described = {figure.id: figure.description for figure in document.figures}
    # Prose goes last, since it holds the question wherever the book places the data.
    blocks = [block for block in document.blocks if block.part == part]
    blocks.sort(key=lambda block: block.kind not in ("figure", "table"))
    return "\n".join(described.get(block.figure or "") or block.text for block in blocks).strip()


class Duplicates:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._slopes, self._shifts = MinHash(_BANDS * _ROWS, scheme="affine32").permutations
        # A nameless database spills to a temporary file, so memory does not grow with the corpus.
        self._store = sqlite3.connect("", check_same_thread=False)
        self._store.executescript(_TABLES)
        weakref.finalize(self, self._store.close)

    def offer(self, name: str, text: str) -> Verdict:
        """Judges the text against the survivors so far, and joins them if it is new."""
        digest, views = _read(text)
        for (twin,) in self._store.execute("SELECT name FROM texts WHERE digest = ?", (digest,)):
            return verdict("duplicate", Fault("exact", f"the same as {twin}"), jaccard=1.0)
        neighbours, keys = self._look_up(views)
        matches = (match for each in neighbours if (match := self._compare(views, each)))
        if best := max(matches, key=lambda match: match[0], default=None):
            fault = Fault("near", f"nearly the same as {best[1]}")
            return verdict("duplicate", fault, jaccard=best[0])
        self._add(name, digest, views, keys)
        return verdict("duplicate", None)

    def remember(self, name: str, text: str) -> None:
        """Adds a text of an earlier run to the survivors, without judging it."""
        digest, views = _read(text)
        self._add(name, digest, views, self._look_up(views)[1])

    def _look_up(self, views: _Views) -> tuple[list[int], list[int]]:
        """The survivors that share a band with the text, and its bands that have room."""
        # `MinHash.update_batch` would hash each shingle again in Python, at three times the cost.
        permuted = np.multiply.outer(self._slopes, views.whole)
        permuted += self._shifts[:, None]
        bands = (permuted.min(1) * _BAND_WEIGHTS).reshape(_BANDS, _ROWS).sum(1).tolist()
        rows = self._store.execute(_IN_BANDS, bands).fetchall()
        crowds = Counter(key for key, _ in rows)
        return sorted({text for _, text in rows}), [k for k in bands if crowds.get(k, 0) < _CROWD]

    def _compare(self, views: _Views, survivor: int) -> tuple[float, str] | None:
        query = "SELECT name, maths, asks, whole FROM texts WHERE id = ?"
        name, *stored = self._store.execute(query, (survivor,)).fetchone()
        for own, other in zip(views, stored, strict=True):
            if len(own) and other:
                likeness = jaccard(own, np.frombuffer(other, np.uint32))
                if likeness < self._threshold:
                    return None
        return likeness, name

    def _add(self, name: str, digest: bytes, views: _Views, keys: list[int]) -> None:
        row = (digest, name, *(view.tobytes() for view in views))
        added = self._store.execute("INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?, ?, ?, ?)", row)
        if added.rowcount:
            bands = [(key, added.lastrowid) for key in keys]
            self._store.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", bands)


def _read(text: str) -> tuple[bytes, _Views]:
    flat = fold(text)
    hashes, is_maths = tokenise(flat)
    _, marked, asked = flat.rpartition(_ASKS)
    asks = shingles(tokenise(asked).hashes, _WORDS) if marked else np.empty(0, np.uint32)
    views = _Views(shingles(hashes[is_maths], _NUMBERS), asks, shingles(hashes, _WORDS))
    return xxh3_128_digest(hashes.tobytes()), views
