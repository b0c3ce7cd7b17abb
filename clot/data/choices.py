"""Choice and ranking questions about a contest, with the paper's distractors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from clot.data.distractors import Distractors
from clot.data.quiz import Choice, Quiz, about
from schemas.humour import Answer, Contest, plain

RANKED = 5
REWRITING = "4T1", "5T2"
_DRAWS = 20


class Wanted(NamedTuple):
    """A choice question to be made around one true answer."""

    contest: Contest
    kind: Choice
    answer: str


class Chooser:
    """Unrelated answers come from `contests` alone, so give it one split."""

    def __init__(self, contests: Iterable[Contest], best: int, left_out: Counter[str]) -> None:
        self._best = best
        self._left_out = left_out
        self._answers = defaultdict[tuple[str, str], list[str]](list)
        for contest in contests:
            texts = (answer.text for answer in contest.answers[:best])
            self._answers[contest.task, contest.language].extend(texts)

    def choices(
        self, wanted: Sequence[Wanted], distractors: Distractors, seed: int
    ) -> Iterator[Quiz]:
        literal = distractors.literal(each.contest for each in wanted)
        rewritten = distractors.rewritten(
            (each.contest, each.answer) for each in wanted if each.kind in REWRITING
        )
        repeats = Counter[tuple[str, str]]()
        for contest, kind, answer in wanted:
            repeats[contest.id, kind] += 1
            random = Random(f"{seed} {contest.id} {kind} {repeats[contest.id, kind]}")
            others = [each.text for each in contest.answers[: self._best] if each.text != answer]
            # Each kind takes one more of these than the kind before it.
            options = [
                ("true answer", answer, 1.0),
                ("literal answer", literal.get(contest.id), 0.0),
                ("answer to another prompt", self._unrelated(contest, random), 0.0),
                ("rewritten answer", rewritten.get((contest.language, answer)), 0.0),
                ("second true answer", random.choice(others) if others else None, 1.0),
            ][: int(kind[0])]
            if lacking := [name for name, text, _ in options if not text]:
                self._left_out[f"{kind} questions with no {lacking[0]}"] += 1
            elif len({plain(text or "") for _, text, _ in options}) < len(options):
                self._left_out[f"{kind} questions with two equal options"] += 1
            else:
                yield about(contest, kind, ((text or "", g) for _, text, g in options), random)

    def rankings(self, contest: Contest, count: int, random: Random) -> Iterator[Quiz]:
        rated = [answer for answer in contest.answers if answer.likes is not None]
        if count and len(rated) < RANKED:
            self._left_out[f"rankings of a prompt with fewer than {RANKED} rated answers"] += count
        elif count and rated[0].likes == rated[-1].likes:
            self._left_out["rankings of a prompt whose answers all tie"] += count
        else:
            for _ in range(count):
                yield about(contest, "ranking", _graded(_spread(rated, random)), random)

    def _unrelated(self, contest: Contest, random: Random) -> str | None:
        pool = self._answers[contest.task, contest.language]
        own = {answer.text for answer in contest.answers}
        drawn = (random.choice(pool) for _ in range(_DRAWS))
        return next((text for text in drawn if text not in own), None)


def _spread(rated: Sequence[Answer], random: Random) -> list[Answer]:
    """Five answers from the most liked to the least, with as few ties as the likes allow."""
    tied = defaultdict[float | None, list[Answer]](list)
    for answer in rated:
        tied[answer.likes].append(answer)
    levels = list(tied.values())
    if len(levels) >= RANKED:
        edges = [len(levels) * band // RANKED for band in range(RANKED + 1)]
        levels = [random.choice(levels[edges[band] : edges[band + 1]]) for band in range(RANKED)]
    taken = [random.choice(level) for level in levels]
    if short := RANKED - len(taken):
        taken += random.sample([answer for answer in rated if answer not in taken], short)
    return taken


def _graded(answers: Sequence[Answer]) -> list[tuple[str, float]]:
    """A grade is how many of the others have fewer likes, since counts vary a thousandfold."""
    likes = [answer.likes or 0 for answer in answers]
    return [
        (answer.text, sum(other < own for other in likes))
        for answer, own in zip(answers, likes, strict=True)
    ]
