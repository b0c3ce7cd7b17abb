"""Whether a reply is right, for an evaluation and as a reward."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gates.equivalence import Comparison, compare, is_checkable
from sources.tasks.checking import final_line, is_right

INSTRUCTION = 'End with a line that holds only "Answer:" and the answer.'
_TAG = re.compile(r"^\[(?:TEXT|DECISION|CODE)\] ?", re.MULTILINE)
# In characters. A name or a choice can be compared as it is written, but a sentence cannot.
_LONGEST_NAME = 40


def answer_in(reply: str) -> str:
    return final_line(_TAG.sub("", reply)).strip(" *")


def can_judge(answer: str, check: str | None) -> bool:
    return bool(check) or 0 < len(answer) <= _LONGEST_NAME or is_checkable(answer)


def plain(answer: str) -> str:
    return "".join(answer.casefold().split()).strip("{}$.。")


def judged(given: str, answer: str, check: str | None) -> Comparison:
    """`check` is a generated task's rule. Only "equal" counts as right."""
    if not given:
        return "different"
    if check:
        return "equal" if is_right(given, answer, check) else "different"
    # Case matters in a value, as in mW and MW.
    is_same = given == answer or (not is_checkable(answer) and plain(given) == plain(answer))
    return "equal" if is_same else compare(answer, given)


def reward(
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    answer: Sequence[str],
    check: Sequence[str | None],
    **_: Any,
) -> list[float]:
    """1 for a right answer, and else 0. TRL passes the columns of a `grpo` export by name."""
    replies = (each if isinstance(each, str) else each[-1]["content"] for each in completions)
    return [_score(*each) for each in zip(replies, answer, check, strict=True)]


def compute_score(data_source: str, solution_str: str, ground_truth: str, **_: Any) -> float:
    """The same for verl, on the rows of a `verl` export."""
    return _score(solution_str, **json.loads(ground_truth))


def _score(reply: str, answer: str, check: str | None) -> float:
    return float(judged(answer_in(reply), answer, check) == "equal")
