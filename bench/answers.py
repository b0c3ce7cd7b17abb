"""Judges rewritten equals and near misses of real answers, beside plain math-verify.

`python bench/answers.py [SEED]` prints every wrong verdict of ours before the totals.
"""

import json
import logging
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import math_verify  # type: ignore[import-untyped]

from bench.common import SAMPLES, books, documents
from bench.rewrites.equals import EQUALS
from bench.rewrites.misses import MISSES
from gates.equivalence import compare, false_equality, is_checkable
from gates.verdicts import problem_text
from schemas.document import Document

ANSWERS = 500
SEED = 101


class Pair(NamedTuple):
    kind: str
    is_equal: bool
    expected: str
    given: str
    problem: str


def spread(exercises: list[Document], seed: int) -> list[Document]:
    """The same number from each book, as far as the books allow."""
    by_book = defaultdict(list)
    for exercise in random.Random(seed).sample(exercises, len(exercises)):
        by_book[exercise.id.split(":")[1]].append(exercise)
    return list(islice(filter(None, chain(*zip_longest(*by_book.values()))), ANSWERS))


def pairs(exercise: Document) -> Iterator[Pair]:
    answer = exercise.answer or ""
    problem = problem_text(exercise)
    rewrites = [(each.__name__, True, each) for each in EQUALS]
    for kind, is_equal, rewrite in rewrites + [(k, False, each) for k, each in MISSES.items()]:
        if (given := rewrite(answer, problem)) != answer:
            yield Pair(kind, is_equal, answer, given, problem)


def ours(pair: Pair) -> bool:
    return compare(pair.expected, pair.given, pair.problem) == "equal"


def peer(pair: Pair) -> bool:
    return bool(math_verify.verify(math_verify.parse(pair.expected), math_verify.parse(pair.given)))


def measure(accepts: Callable[[Pair], bool], cases: list[Pair]) -> tuple[list[Pair], float]:
    """The pairs judged wrongly, and the CPU seconds spent."""
    start = time.process_time()
    return [pair for pair in cases if accepts(pair) != pair.is_equal], time.process_time() - start


def score(wrong: list[Pair], seconds: float, cases: list[Pair]) -> dict[str, float]:
    refused = sum(pair.is_equal for pair in wrong)
    return {
        "equals_accepted": round(1 - refused / sum(pair.is_equal for pair in cases), 4),
        "wrong_accepted": len(wrong) - refused,
        "cpu_s": round(seconds, 2),
    }


def alarms(everything: list[Document]) -> dict[str, int]:
    """The books' worked solutions are almost all right, so nearly every alarm is a false one."""
    blocks = (block for document in everything for block in document.blocks)
    steps = [block.text for block in blocks if block.part == "solution" and "=" in block.text]
    return {"steps": len(steps), "flagged": sum(bool(false_equality(step)) for step in steps)}


def main() -> None:
    logging.disable(logging.WARNING)
    everything = list(documents(books() or SAMPLES, "example", "exercise").values())
    exercises = [document for document in everything if document.form == "exercise"]
    start = time.process_time()
    checkable = [each for each in exercises if each.answer and is_checkable(each.answer)]
    screening = time.process_time() - start
    chosen = spread(checkable, int(sys.argv[1]) if sys.argv[1:] else SEED)
    cases = [pair for exercise in chosen for pair in pairs(exercise)]
    our_errors, our_seconds = measure(ours, cases)
    peer_errors, peer_seconds = measure(peer, cases)
    for pair in our_errors:
        print(
            "refused" if pair.is_equal else "ACCEPTED",
            pair.kind,
            pair.expected,
            pair.given,
            sep=" | ",
        )
    print(dict(Counter(pair.kind for pair in cases)))
    result = {
        "exercises": len(exercises),
        "with_answer": sum(bool(each.answer) for each in exercises),
        "checkable": len(checkable),
        "screening_cpu_s": round(screening, 1),
        "answers": len(chosen),
        "equals": sum(pair.is_equal for pair in cases),
        "near_misses": sum(not pair.is_equal for pair in cases),
        "ours": score(our_errors, our_seconds, cases),
        "math_verify": score(peer_errors, peer_seconds, cases),
        "working": alarms(everything),
        "ratio": round(peer_seconds / our_seconds, 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
