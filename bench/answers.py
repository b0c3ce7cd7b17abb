"""Judges models' answers beside math-verify, and plants slips in the books' working.

Both checkers get the same two strings, and not the problem. No answer is left out for being hard.
`python bench/answers.py [FOLDER]` also reads the published answers in FOLDER, or in `answers/` of
the real data:

- `example_model_solutions.jsonl` of github.com/openai/grade-school-math, with its labels
- `*_gpteval.jsonl` of github.com/KbsdJames/Omni-MATH, in `GPT_eval/examples` before commit 6961d74,
  with a model's labels
"""

import json
import logging
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import math_verify  # type: ignore[import-untyped]

from bench.common import books, documents, real_data, rows
from gates.equivalence import broken_latex, compare, false_equality
from schemas.document import Document

SLIPS = 1000
SEED = 202
# A side without variables that has something to work out, and the number that it equals.
CALCULATION = re.compile(
    r"[$=] ?(?=[^$=]*(?:\d ?[-+/(]|\)\(|\\(?:times|cdot|frac|div|sqrt)))"
    r"(?:[-+/()^{}\d. ]|\\(?:times|cdot|frac|div|sqrt|left|right|,)|\\text\{[A-Za-z/]{1,4}\})+"
    r"= -?(\d+(?:\.\d+)?)(?=\.?\$|\\,\\text| \\times 10)"
)
JUDGEMENT = re.compile(r"Final Answer\n(.*?)\s+## Equivalence Judgement\n(TRUE|FALSE)", re.S)


class Pair(NamedTuple):
    is_right: bool
    expected: str
    given: str


def written(exercises: dict[str, Document]) -> Iterator[Pair]:
    """A model's own answer and a slip that it might make, written without the book's answer."""
    for row in rows("answers-written.jsonl"):
        for key in ("right", "wrong"):
            yield Pair(key == "right", exercises[row["id"]].answer or "", row[key])


def published(files: Iterable[Path]) -> Iterator[dict]:
    return (json.loads(line) for file in sorted(files) for line in file.read_bytes().splitlines())


def gsm8k(folder: Path) -> Iterator[Pair]:
    """A solution that was cut off before its answer gives no pair."""
    for row in published(folder.glob("example_model_solutions.jsonl")):
        expected = row["ground_truth"].rpartition("A: ")[2]
        for attempt in (each for each in row.values() if isinstance(each, dict)):
            _, has_answer, given = attempt["solution"].rpartition("\nA: ")
            if has_answer:
                yield Pair(attempt["is_correct"], expected, given)


def omni_math(folder: Path) -> Iterator[Pair]:
    """The final answers that the judge copied out. Its "None" is a solution without one."""
    for row in published(folder.glob("*_gpteval.jsonl")):
        if (judged := JUDGEMENT.search(row["gen"])) and judged[1] != "None":
            expected = json.loads(row["original_json"])["answer"]
            yield Pair(judged[2] == "TRUE", as_maths(expected), as_maths(judged[1]))


def as_maths(text: str) -> str:
    return text if re.search(r"(?<!\\)\$|\\[(\[]", text) else f"${text}$"


def peer(expected: str, given: str) -> str:
    """It looks for maths between delimiters, so an answer that has none is given them."""
    gold, answer = (
        math_verify.parse(as_maths(text)) or math_verify.parse(text) for text in (expected, given)
    )
    return "equal" if math_verify.verify(gold, answer) else "different"


def measure(checker: Callable[[str, str], str], pairs: list[Pair]) -> dict[str, float]:
    checker("$1$ m", "$100$ cm")  # Loads its libraries.
    start = time.process_time()
    verdicts = [(pair, checker(pair.expected, pair.given)) for pair in pairs]
    seconds = round(time.process_time() - start, 2)
    for pair, verdict in verdicts:
        if verdict == ("different" if pair.is_right else "equal"):
            print(f"{checker.__name__} says {verdict}: {pair.expected!r} and {pair.given!r}")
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


def working(steps: list[str]) -> dict[str, float]:
    """The books' solutions are almost all right, so an alarm is worth reading."""
    stating = [step for step in steps if "=" in step]
    passed = [step for step in stating if not false_equality(step)]
    found = [match for step in passed for match in CALCULATION.finditer(step) if Decimal(match[1])]
    rng = random.Random(SEED)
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
    library = books() or sys.exit("set INTERLEAVE_TEST_DATA to a folder that holds openstax/")
    everything = documents(library, "example", "exercise")
    sets = {"written": list(written(everything))}
    if folder := Path(sys.argv[1]) if sys.argv[1:] else real_data("answers"):
        sets |= {"gsm8k": list(gsm8k(folder)), "omni_math": list(omni_math(folder))}
    ours, theirs = (
        {name: measure(checker, pairs) for name, pairs in sets.items() if pairs}
        for checker in (compare, peer)
    )
    own, other = (sum(each["cpu_s"] for each in side.values()) for side in (ours, theirs))
    blocks = (block for each in everything.values() for block in each.blocks)
    steps = dict.fromkeys(block.text for block in blocks if block.part == "solution")
    result = {"ours": ours, "math_verify": theirs, "working": working(list(steps))}
    print(json.dumps(result | {"ratio": round(other / own, 2)}))


if __name__ == "__main__":
    main()
