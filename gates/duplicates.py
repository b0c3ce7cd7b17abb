"""Exact and near duplicates. The first text offered survives, and later twins name it."""

import re
import struct
import weakref
from array import array
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from xxhash import xxh3_128_digest

from gates.shingles import Shingles, fold, jaccard, shingles, tokenise
from gates.verdicts import Fault, verdict
from schemas.chain import Part, Verdict
from schemas.databases import Database
from schemas.document import Document
from schemas.sentences import sentences

# In a text, what follows this mark is the question and its answer.
_ASKS = "\f"

_WORDS, _NUMBERS = 5, 3
# Many short bands find 99% of the pairs at Jaccard 0.7 and 99.99% at 0.8; each is then verified.
_BANDS, _ROWS = 25, 5
_BAND_WEIGHTS = np.cumprod(np.full(_BANDS * _ROWS, 0x5851F42D4C957F2D, np.uint64))
# A band that this many survivors share holds only their boilerplate. Later ones are found by
# their other bands, so the work for a text is bounded however many look like it.
_CROWD = 8
_SLOT_BITS = 22
# Far looser than for duplicates, since a twin is not dropped.
_TWIN_WORDS, _TWIN_JACCARD = 3, 0.5
_FEWEST_WORDS = 12
_NONE = np.empty(0, np.uint32)

_HEAD = struct.Struct(f"<16s{8 * _BANDS}sII")
"""Of a fingerprint: the text's digest, its band keys, and the sizes of its first two views."""
# A small page would hold only one fingerprint, and each page is a write.
_TABLE = """PRAGMA page_size = 32768; PRAGMA journal_mode = OFF;
CREATE TABLE texts (name, fingerprint); BEGIN"""
_OPENING = re.compile(
    r"^(?:in|for) the (?:following|next) (?:\w+ )?(?:exercise|problem)s?[,:]\s*([a-z](?=[a-z]))?",
    re.I,
)


class _Views(NamedTuple):
    """Twins are alike in each of these. The ones that rule out most for least come first."""

    maths: Shingles
    asks: Shingles
    """Empty where the text marks no question."""
    whole: Shingles


def document_text(document: Document) -> str:
    """The stem, then marked off from it the problem's last sentence and the solution."""
    if document.game:
        # Jokes are short, and their pictures have no words yet, so only the same one is a twin.
        whole = [document.section, document.game.language, *(each.text for each in document.blocks)]
        return xxh3_128_digest("\n".join(whole).encode()).hex()
    if pixels := document.given_pixels:
        return xxh3_128_digest("\n".join([*pixels, problem_words(document)]).encode()).hex()
    lines = whole_problem(document).split("\n")
    *given, question = [each for line in lines for each in sentences(line)] or [""]
    return " ".join([*given, _ASKS, question, _part(document, "solution")])


def whole_problem(document: Document) -> str:
    """With figures as their descriptions, and without the opening that books word as they like."""
    problem = _OPENING.sub(lambda match: (match[1] or "").upper(), _part(document, "problem"))
    return f"{_part(document, 'context')}\n{problem}".strip()


def problem_words(document: Document) -> str:
    """Without the figures, which each book describes in its own way."""
    asked = (each for each in document.blocks if each.part in ("context", "problem"))
    return "\n".join(each.text for each in asked if each.kind != "figure")


def _part(document: Document, part: Part) -> str:
    described = {figure.id: figure.description for figure in document.figures}
    # Prose goes last, since it holds the question wherever the book places the data.
    blocks = [block for block in document.blocks if block.part == part]
    blocks.sort(key=lambda block: block.kind not in ("figure", "table"))
    return "\n".join(described.get(block.figure or "") or block.text for block in blocks).strip()


class _Place(NamedTuple):
    """Where a text falls in the index."""

    keys: npt.NDArray[np.uint64]
    slots: npt.NDArray[np.uint64]
    neighbours: list[int]
    crowded: list[int]


class _Index:
    """MinHash bands in a chained hash table: 300 bytes a text, where sets would take thousands."""

    def __init__(self) -> None:
        self._heads = np.zeros(1 << _SLOT_BITS, np.uint32)
        # An entry for each band of each text. Texts count from 1, so that 0 can end a chain.
        self._keys = array("Q", [0] * _BANDS)
        self._links = array("I", [0] * _BANDS)

    def find(self, fingerprint: bytes) -> _Place:
        keys = np.frombuffer(fingerprint, np.uint64, _BANDS, offset=16)
        slots = keys >> np.uint64(64 - _SLOT_BITS)
        neighbours: set[int] = set()
        crowded = []
        for band, entry in enumerate(self._heads[slots].tolist()):
            if entry and (sharers := self._sharers(entry, int(keys[band]))):
                neighbours.update(sharers)
                if len(sharers) >= _CROWD:
                    crowded.append(band)
        return _Place(keys, slots, sorted(neighbours), crowded)

    def add(self, place: _Place) -> None:
        links = self._heads[place.slots]
        heads = np.arange(len(self._keys), len(self._keys) + _BANDS)
        for band in place.crowded:
            heads[band] = links[band]
        self._heads[place.slots] = heads
        self._keys.frombytes(place.keys.tobytes())
        self._links.frombytes(links.tobytes())

    def _sharers(self, entry: int, key: int) -> list[int]:
        found = []
        while entry:
            if self._keys[entry] == key:
                found.append(entry // _BANDS)
            entry = self._links[entry]
        return found


class Duplicates:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._exact: dict[bytes, str] = {}
        self._index = _Index()
        # Shingles are the bulk, and a nameless database spills them to a temporary file.
        self._store = Database("", check_same_thread=False)
        self._store.executescript(_TABLE)
        weakref.finalize(self, self._store.close)

    def offer(self, name: str, text: str) -> Verdict:
        """Judges the text against the survivors so far, and joins them if it is new."""
        return self.offer_fingerprint(name, fingerprint_of(text))

    def offer_fingerprint(self, name: str, fingerprint: bytes) -> Verdict:
        if first := self._exact.get(fingerprint[:16]):
            return verdict("duplicate", Fault("exact", f"the same as {first}"), jaccard=1.0)
        place = self._index.find(fingerprint)
        matches = filter(None, (self._compare(fingerprint, each) for each in place.neighbours))
        if best := max(matches, key=lambda match: match[0], default=None):
            fault = Fault("near", f"nearly the same as {best[1]}")
            return verdict("duplicate", fault, jaccard=best[0])
        self._add(name, fingerprint, place)
        return verdict("duplicate", None)

    def remember(self, name: str, text: str) -> None:
        """Adds a text of an earlier run to the survivors, without judging it."""
        if (fingerprint := fingerprint_of(text))[:16] not in self._exact:
            self._add(name, fingerprint, self._index.find(fingerprint))

    def _compare(self, fingerprint: bytes, survivor: int) -> tuple[float, str] | None:
        query = "SELECT * FROM texts WHERE rowid = ?"
        name, stored = self._store.execute(query, (survivor,)).fetchone()
        for own, other in zip(_views(fingerprint), _views(stored), strict=True):
            if len(own) and len(other):
                likeness = jaccard(own, other)
                if likeness < self._threshold:
                    return None
        return likeness, name

    def _add(self, name: str, fingerprint: bytes, place: _Place) -> None:
        self._store.execute("INSERT INTO texts VALUES (?, ?)", (name, fingerprint))
        self._exact[fingerprint[:16]] = name
        self._index.add(place)


class Twins:
    """Groups the texts that are much alike. A group has the name that its first text brought."""

    def __init__(self) -> None:
        self._index = _Index()
        self._texts: list[tuple[Shingles, str]] = []

    def join(
        self, fingerprint: bytes, name: str, can_meet: Callable[[list[str]], bool]
    ) -> str | None:
        """The group of its nearest twin, or `name`. None if its twins' groups must stay apart."""
        if not fingerprint:
            return name
        place, own = self._index.find(fingerprint), _views(fingerprint).whole.copy()
        nearby = (self._texts[each - 1] for each in place.neighbours)
        twins = [(jaccard(own, other), group) for other, group in nearby]
        twins = [each for each in twins if each[0] >= _TWIN_JACCARD]
        likeness, name = max(twins, default=(0, name))
        if likeness == 1:
            return name if can_meet([name]) else None
        if twins and not can_meet([group for _, group in twins]):
            return None
        self._texts.append((own, name))
        self._index.add(place)
        return name


def fingerprint_of(text: str) -> bytes:
    """All that `Duplicates` needs of a text. A rerun keeps it, and does not read the text again."""
    flat = fold(text)
    hashes, is_maths = tokenise(flat)
    _, marked, asked = flat.rpartition(_ASKS)
    asks = shingles(tokenise(asked).hashes, _WORDS) if marked else _NONE
    views = _Views(shingles(hashes[is_maths], _NUMBERS), asks, shingles(hashes, _WORDS))
    return _packed(xxh3_128_digest(hashes.tobytes()), views)


def twin_fingerprint_of(text: str) -> bytes:
    """All that `Twins` needs of a text. Empty if it has no word."""
    hashes, is_maths = tokenise(fold(text))
    # With other numbers or notation it is the same problem, unless it is little but those.
    if len(words := hashes[~is_maths]) >= _FEWEST_WORDS:
        hashes = words
    return _packed(b"", _Views(_NONE, _NONE, shingles(hashes, _TWIN_WORDS))) if len(hashes) else b""


def _packed(digest: bytes, views: _Views) -> bytes:
    slopes, shifts = _permutations()
    permuted = np.multiply.outer(slopes, views.whole)
    permuted += shifts[:, None]
    keys = (permuted.min(1) * _BAND_WEIGHTS).reshape(_BANDS, _ROWS).sum(1)
    head = _HEAD.pack(digest, keys.tobytes(), len(views.maths), len(views.asks))
    return b"".join([head, *(view.tobytes() for view in views)])


def _views(fingerprint: bytes) -> _Views:
    *_, maths, asks = _HEAD.unpack_from(fingerprint)
    found = np.frombuffer(fingerprint, np.uint32, offset=_HEAD.size)
    return _Views(found[:maths], found[maths : maths + asks], found[maths + asks :])


@cache
def _permutations() -> tuple[Shingles, Shingles]:
    """Stored fingerprints rest on these. numpy keeps the stream of `RandomState` fixed for ever."""
    chance, count = np.random.RandomState(1), _BANDS * _ROWS
    odd = 2 * chance.randint(1 << 31, size=count, dtype=np.uint32) + 1
    return odd, chance.randint(1 << 32, size=count, dtype=np.uint32)
