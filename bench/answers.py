"""Judges right and wrong answers to real exercises beside math-verify, and plants slips in working.

Both checkers get the same two strings and no problem, on exercises drawn from all that have an
answer. `python bench/answers.py [SEED]` prints every wrong verdict of ours before the totals.
"""

import json
import logging
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import math_verify  # type: ignore[import-untyped]

from bench.common import books, documents, rows
from bench.rewrites.equals import EQUALS
from bench.rewrites.misses import MISSES
from gates.equivalence import broken_latex, compare, false_equality
from schemas.document import Document

ANSWERS = 200
SLIPS = 1000
SEED = 202
# A side without variables that has something to work out, and the number that it equals.
CALCULATION = re.compile(
    r"[$=] ?(?=[^$=]*(?:\d ?[-+/(]|\)\(|\\(?:times|cdot|frac|div|sqrt)))"
    r"(?:[-+/()^{}\d. ]|\\(?:times|cdot|frac|div|sqrt|left|right|,)|\\text\{[A-Za-z/]{1,4}\})+"
    r"= -?(\d+(?:\.\d+)?)(?=\.?\$|\\,\\text| \\times 10)"
)


class Pair(NamedTuple):
    is_right: bool
    expected: str
    given: str
    problem: str


def spread(exercises: list[Document], seed: int) -> list[Document]:
    """The same number from each book, as far as the books allow."""
    by_book = defaultdict(list)
    for exercise in random.Random(seed).sample(exercises, len(exercises)):
        by_book[exercise.id.split(":")[1]].append(exercise)
    return list(islice(filter(None, chain(*zip_longest(*by_book.values()))), ANSWERS))


def texts(document: Document, part: str) -> list[str]:
    return [block.text for block in document.blocks if block.part == part]


def rewritten(exercise: Document) -> Iterator[Pair]:
    answer, problem = exercise.answer or "", "\n".join(texts(exercise, "problem"))
    for is_right, rewrites in ((True, EQUALS), (False, MISSES)):
        for rewrite in rewrites:
            if (given := rewrite(answer, problem)) != answer:
                yield Pair(is_right, answer, given, problem)


def written(everything: dict[str, Document]) -> Iterator[Pair]:
    """A model's own answer and a slip that it might make, written without the book's answer."""
    for row in rows("answers-written.jsonl"):
        exercise = everything[row["id"]]
        problem = "\n".join(texts(exercise, "problem"))
        for key in ("right", "wrong"):
            yield Pair(key == "right", exercise.answer or "", row[key], problem)


def peer(pair: Pair) -> str:
    """It looks for maths between delimiters, so an answer that has none is given them."""
    gold, answer = (
        math_verify.parse(text if re.search(r"(?<!\\)\$|\\\(", text) else f"${text}$")
        or math_verify.parse(text)
        for text in (pair.expected, pair.given)
    )
    return "equal" if math_verify.verify(gold, answer) else "different"


CHECKERS: dict[str, Callable[[Pair], str]] = {
    "ours": lambda pair: compare(pair.expected, pair.given),
    "math_verify": peer,
    "ours_with_problem": lambda pair: compare(pair.expected, pair.given, pair.problem),
}


def measure(name: str, pairs: list[Pair]) -> dict[str, float]:
    start = time.process_time()
    verdicts = [(pair, CHECKERS[name](pair)) for pair in pairs]
    seconds = round(time.process_time() - start, 1)
    for pair, verdict in verdicts if name == "ours_with_problem" else ():
        if verdict == ("different" if pair.is_right else "equal"):
            print(verdict, pair.expected, pair.given, sep=" | ")
    counts = Counter(f"{'right' if p.is_right else 'wrong'}_{verdict}" for p, verdict in verdicts)
    return dict(sorted(counts.items())) | {"cpu_s": seconds}


def slips(written: str, rng: random.Random) -> dict[str, str]:
    places = [place for place, digit in enumerate(written) if digit.isdigit()]
    place = rng.choice([each for each in places if written[: each + 1].strip("0.")] or places)
    digit = rng.choice([each for each in "123456789" if each != written[place]])
    return {
        "a_digit": written[:place] + digit + written[place + 1 :],
        "times_ten": f"{Decimal(written) * 10:f}",
        "doubled": f"{Decimal(written) * 2:f}",
    }


def working(steps: list[str], seed: int) -> dict[str, float]:
    """The books' solutions are almost all right, so an alarm is worth reading."""
    stating = [step for step in steps if "=" in step]
    passed = [step for step in stating if not false_equality(step)]
    found = [match for step in passed for match in CALCULATION.finditer(step) if Decimal(match[1])]
    rng = random.Random(seed)
    chosen = rng.sample(found, min(SLIPS, len(found)))
    caught: Counter[str] = Counter()
    for match in chosen:
        before, after = match.string[: match.start(1)], match.string[match.end(1) :]
        for kind, slip in slips(match[1], rng).items():
            caught[kind] += bool(false_equality(before + slip + after))
    return {
        "steps": len(steps),
        "broken_latex": sum(bool(broken_latex(step)) for step in steps),
        "with_equality": len(stating),
        "flagged": len(stating) - len(passed),
        "planted_of_each_kind": len(chosen),
        **caught,
    }


def main() -> None:
    logging.disable(logging.WARNING)
    seed = int(sys.argv[1]) if sys.argv[1:] else SEED
    folder = books() or sys.exit("set INTERLEAVE_TEST_DATA to a folder that holds openstax/")
    everything = documents(folder, "example", "exercise")
    answered = [each for each in everything.values() if each.form == "exercise" and each.answer]
    sets = {
        "written": list(written(everything)),
        "rewritten": [pair for each in spread(answered, seed) for pair in rewritten(each)],
    }
    steps = dict.fromkeys(step for each in everything.values() for step in texts(each, "solution"))
    compare("1 m", "100 cm")  # Loads the libraries, as importing did for the peer.
    result = {key: {name: measure(name, pairs) for name in CHECKERS} for key, pairs in sets.items()}
    print(json.dumps(result | {"working": working(list(steps), seed)}))


if __name__ == "__main__":
    main()
