"""Exact and near duplicates. The first text offered survives, and later twins name it."""

import numpy as np
import numpy.typing as npt
from datasketch import MinHash, MinHashLSH
from xxhash import xxh3_128_digest, xxh32_intdigest

from gates.text.words import flatten
from gates.verdicts import Fault, verdict
from schemas.chain import Verdict

_SHINGLE_CHARACTERS = 12
# Many short bands find 99.8% of the pairs at Jaccard 0.8; each candidate is then verified.
_BANDS, _ROWS = 21, 6


class Duplicates:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._exact: dict[bytes, str] = {}
        self._shingles: dict[str, npt.NDArray[np.uint32]] = {}
        self._index = MinHashLSH(num_perm=_BANDS * _ROWS, params=(_BANDS, _ROWS))
        self._blank = MinHash(num_perm=_BANDS * _ROWS, hashfunc=int)

    def offer(self, name: str, text: str) -> Verdict:
        """Judges the text against the survivors so far, and joins them if it is new."""
        # Characters, not words: signs matter in maths, and Chinese has no spaces.
        compact = "".join(flatten(text).lower().split())
        digest = xxh3_128_digest(compact.encode())
        if twin := self._exact.get(digest):
            return verdict("duplicate", Fault("exact", f"the same as {twin}"), jaccard=1.0)
        starts = range(max(1, len(compact) - _SHINGLE_CHARACTERS + 1))
        hashes = {xxh32_intdigest(compact[at : at + _SHINGLE_CHARACTERS].encode()) for at in starts}
        shingles = np.fromiter(hashes, np.uint32)
        signature = self._blank.copy()
        signature.update_batch(hashes)
        candidates = [
            (self._jaccard(shingles, other), other) for other in self._index.query(signature)
        ]
        jaccard, twin = max(candidates, default=(0.0, ""))
        if jaccard >= self._threshold:
            fault = Fault("near", f"nearly the same as {twin}")
            return verdict("duplicate", fault, jaccard=jaccard)
        self._exact[digest] = name
        self._shingles[name] = shingles
        self._index.insert(name, signature)
        return verdict("duplicate", None)

    def _jaccard(self, shingles: npt.NDArray[np.uint32], name: str) -> float:
        other = self._shingles[name]
        shared = len(np.intersect1d(shingles, other, assume_unique=True))
        return shared / (len(shingles) + len(other) - shared)
