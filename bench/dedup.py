"""Near-duplicate search against rensa, on generated documents and on real exercises.

Both tools read the same file and compare sets of five-word shingles, so one exact Jaccard judges
them. rensa runs in three ways, and the ratio is to the fastest that finds 95% of the twins.
The real exercises are short and full of LaTeX, which we give one spelling and rensa takes as it is.
"""

import json
import random
import string
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from pathlib import Path

from rensa import RMinHash, RMinHashDeduplicator, RMinHashLSH

from bench.common import books, cpu_seconds, documents
from gates.duplicates import Duplicates, document_text

DOCUMENTS, WORDS, PAIRS = 20_000, 600, 2_000
THRESHOLD, SHINGLE = 0.8, 5
PERMUTATIONS, BANDS, BATCH = 128, 16, 500
LEAST_RECALL = 0.95
REPEATS = 3


def shingles(words: list[str]) -> list[str]:
    return list(map(" ".join, zip(*(words[at:] for at in range(SHINGLE)), strict=False)))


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
        jaccard, own = 0.0, set(shingles(original))
        while not low <= jaccard < high:
            copy = list(original)
            for at in rng.sample(range(WORDS), rng.randint(*edits)):
                copy[at] = rng.choice(vocabulary)
            other = set(shingles(copy))
            jaccard = len(own & other) / len(own | other)
        likeness[len(texts)] = jaccard
        texts.append(copy)
    write(path, map(" ".join, texts))
    return likeness


def write(path: Path, texts: Iterable[str]) -> None:
    path.write_text("".join(json.dumps(text) + "\n" for text in texts), encoding="utf-8")


def read(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8") as lines:
        yield from enumerate(map(json.loads, lines))


def ours(path: Path) -> set[int]:
    seen = Duplicates(THRESHOLD)
    return {line for line, text in read(path) if not seen.offer(str(line), text).passed}


def shingled(path: Path) -> Iterator[tuple[int, list[str]]]:
    return ((line, shingles(text.split())) for line, text in read(path))


def rensa_bands(path: Path) -> set[int]:
    """Drops whatever shares a band with an earlier text."""
    index, dropped = RMinHashLSH(THRESHOLD, PERMUTATIONS, BANDS), set()
    for line, tokens in shingled(path):
        signature = RMinHash(PERMUTATIONS, 0)
        signature.update(tokens)
        if index.query(signature):
            dropped.add(line)
        else:
            index.insert(line, signature)
    return dropped


def rensa_verified(path: Path) -> set[int]:
    """Checks each candidate by its signature."""
    seen = RMinHashDeduplicator(THRESHOLD, PERMUTATIONS, use_lsh=True, num_bands=BANDS)
    kept = seen.add_pairs((str(line), tokens) for line, tokens in shingled(path))
    return {line for line, is_kept in enumerate(kept) if not is_kept}


def rensa_rho(path: Path) -> set[int]:
    """Its bulk pipeline, which samples the shingles."""
    index, flags, texts = RMinHashLSH(THRESHOLD, PERMUTATIONS, BANDS), [], shingled(path)
    while batch := [tokens for _, tokens in islice(texts, BATCH)]:
        matrix = RMinHash.digest_matrix_from_token_sets_rho(batch, PERMUTATIONS, 0)
        flags += index.insert_matrix_and_query_duplicate_flags(matrix, len(flags))
    return {line for line, is_twin in enumerate(flags) if is_twin}


def on_books(folder: Path, path: Path) -> dict[str, float]:
    found = documents(folder, "example", "exercise")
    write(path, map(document_text, found.values()))
    rounds = [[cpu_seconds(tool, path) for tool in (ours, rensa_bands)] for _ in range(REPEATS)]
    own, peer = map(min, zip(*rounds, strict=True))
    times = {"ours": own, "rensa_bands": peer, "ratio": peer / own}
    return {"texts": len(found)} | {name: round(each, 2) for name, each in times.items()}


def main() -> None:
    results: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.jsonl")
        likeness = generate(path)
        twins = {line for line, jaccard in likeness.items() if jaccard >= THRESHOLD}
        for tool in [ours, rensa_bands, rensa_verified, rensa_rho] * REPEATS:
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
        real = {"books": on_books(shelf, path)} if (shelf := books()) else {}
    peer = min(
        result["cpu_seconds"]
        for name, result in results.items()
        if name != "ours" and result["recall"] >= LEAST_RECALL
    )
    ratio = round(peer / results["ours"]["cpu_seconds"], 2)
    print(json.dumps(results | real | {"ratio": ratio}))


if __name__ == "__main__":
    main()
