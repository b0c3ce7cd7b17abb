"""Near-duplicate search against datatrove's MinHash and rensa, on generated documents.

Every tool reads the same file and compares sets of five-word shingles, so one exact Jaccard judges
them all.
"""

import json
import random
import string
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from gates.duplicates import Duplicates

try:
    from datatrove.data import Document
    from datatrove.pipeline.dedup import minhash
    from datatrove.utils.hashing import HashConfig
    from datatrove.utils.logging import logger
    from datatrove.utils.word_tokenizers import WordTokenizer
    from rensa import RMinHash, RMinHashLSH
except ModuleNotFoundError:
    sys.exit("the peers are missing: pip install datatrove rensa orjson regex 'xxhash<4'")

DOCUMENTS, WORDS, PAIRS = 20_000, 600, 2_000
THRESHOLD, SHINGLE = 0.8, 5
BANDS, ROWS = 16, 8
REPEATS = 3


def shingles(words: list[str]) -> set[str]:
    return {" ".join(words[at : at + SHINGLE]) for at in range(len(words) - SHINGLE + 1)}


def generate(path: Path) -> dict[int, float]:
    """Writes the corpus. Returns each edited copy's line and its Jaccard with its original."""
    rng = random.Random(0)
    vocabulary = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(30_000)
    ]
    zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    texts = [
        rng.choices(vocabulary, cum_weights=zipf, k=WORDS) for _ in range(DOCUMENTS - 2 * PAIRS)
    ]
    likeness = {}
    for number, original in enumerate(rng.sample(texts, 2 * PAIRS)):
        # Half are twins, and half are near misses just under the threshold.
        low, high, edits = (THRESHOLD, 1, (1, 15)) if number % 2 else (0.75, THRESHOLD, (14, 18))
        jaccard, own = 0.0, shingles(original)
        while not low <= jaccard < high:
            copy = list(original)
            for at in rng.sample(range(WORDS), rng.randint(*edits)):
                copy[at] = rng.choice(vocabulary)
            other = shingles(copy)
            jaccard = len(own & other) / len(own | other)
        likeness[len(texts)] = jaccard
        texts.append(copy)
    path.write_text("".join(json.dumps(" ".join(text)) + "\n" for text in texts), encoding="utf-8")
    return likeness


def read(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8") as lines:
        yield from enumerate(map(json.loads, lines))


def ours(path: Path) -> set[int]:
    seen = Duplicates(THRESHOLD)
    return {line for line, text in read(path) if not seen.offer(str(line), text).passed}


class Whitespace(WordTokenizer):
    def word_tokenize(self, text: str) -> list[str]:
        return text.split()

    sent_tokenize = span_tokenize = word_tokenize


def datatrove(path: Path) -> set[int]:
    """Its signature and bucket stages. Clustering and filtering, which come later, are left out."""
    config = minhash.MinhashConfig(
        n_grams=SHINGLE, num_buckets=BANDS, hashes_per_bucket=ROWS, hash_config=HashConfig()
    )
    with tempfile.TemporaryDirectory() as folder:
        signatures, buckets = f"{folder}/signatures", f"{folder}/buckets"
        documents = (Document(text=text, id=str(line)) for line, text in read(path))
        minhash.MinhashDedupSignature(signatures, config, language=Whitespace()).run(documents)
        for band in range(BANDS):
            minhash.MinhashDedupBuckets(signatures, buckets, config=config).run(None, band, BANDS)
        records = b"".join(file.read_bytes() for file in Path(buckets).glob("*.dups"))
    # Each record is two pairs of file and line.
    numbers = memoryview(records).cast("I")
    return set(map(max, numbers[1::4], numbers[3::4]))


def rensa(path: Path) -> set[int]:
    index, dropped = RMinHashLSH(THRESHOLD, BANDS * ROWS, BANDS), set()
    for line, text in read(path):
        signature = RMinHash(BANDS * ROWS, 0)
        signature.update(list(shingles(text.split())))
        if index.query(signature):
            dropped.add(line)
        else:
            index.insert(line, signature)
    return dropped


def main() -> None:
    logger.remove()
    results: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.jsonl")
        likeness = generate(path)
        twins = {line for line, jaccard in likeness.items() if jaccard >= THRESHOLD}
        for tool in [ours, datatrove, rensa] * REPEATS:
            start = time.process_time()
            dropped = tool(path)
            result = {
                "cpu_seconds": round(time.process_time() - start, 2),
                "recall": len(dropped & twins) / len(twins),
                "near_misses_dropped": len(dropped & likeness.keys() - twins),
                "others_dropped": len(dropped - likeness.keys()),
            }
            print(tool.__name__, result, flush=True)
            best = results.get(tool.__name__, result)
            results[tool.__name__] = min(best, result, key=lambda each: each["cpu_seconds"])
    cost = {name: result["cpu_seconds"] for name, result in results.items()}
    ratios = {
        "ratio": round(cost["datatrove"] / cost["ours"], 2),
        "rensa_ratio": round(cost["rensa"] / cost["ours"], 2),
    }
    print(json.dumps(ratios | {"recall": results["ours"]["recall"]} | results))


if __name__ == "__main__":
    main()
