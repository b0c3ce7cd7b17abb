"""Several entrants answer the same questions, and each is compared with the first."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from pydantic import Field, PositiveInt

from clot.data.choices import Chooser, Wanted
from clot.data.distractors import Distractors
from clot.data.quiz import CHOICES, Quiz
from clot.data.rows import nothing_left
from clot.execution.context import StageContext
from clot.execution.recorded import RecordedModel
from clot.judging import ALL
from clot.judging.answering import AnswerSettings, Method, answers
from clot.judging.statistics import Order, Score, scores
from schemas.base import Frozen
from schemas.humour import Contest

SHUFFLED = "{}, pictures shuffled"


class EvaluateSettings(AnswerSettings):
    prompts: PositiveInt | None = Field(
        default=None, description="Ask about only this many test prompts."
    )
    questions: PositiveInt = Field(
        default=3, description="Questions of each kind for each prompt, on its most liked answers."
    )
    baselines: tuple[Literal["cot", "cot-sc", "plot", "direct"], ...] = Field(
        default=(),
        description="The first model with chain of thought, with self-consistency, with a prompt "
        'to leap, and, in a whole run, tuned on the answers alone ("direct").',
    )
    shuffled_pictures: bool = Field(
        default=False, description="Also ask each model with another prompt's picture."
    )
    clouds: Path | None = Field(
        default=None, description="The Cloud Guessing Game: a folder of SHAPE/PICTURE files."
    )
    divergence: int = Field(
        default=0, ge=0, description="Questions of the Divergent Association Task."
    )
    vectors: str = Field(
        default="sentence-transformers/all-MiniLM-L6-v2",
        description="For distances between words: an encoder, or a GloVe or word2vec text file.",
    )


class Result(Frozen):
    name: str
    model: str
    against: str | None
    """The entrant over which its gains are taken."""
    scores: tuple[Score, ...]

    def score(self, metric: str, task: str = ALL, language: str = ALL) -> Score:
        return {(s.metric, s.task, s.language): s for s in self.scores}[metric, task, language]


class Evaluation(Frozen):
    format: Literal[1] = 1
    scoring: str
    results: tuple[Result, ...]
    left_out: dict[str, int]


class Entrant(NamedTuple):
    name: str
    model: str
    against: str | None
    method: Method = "plain"
    shuffled: bool = False


def contest_quizzes(
    asked: Sequence[Contest],
    chooser: Chooser,
    distractors: Distractors,
    count: int,
    best: int,
    seed: int,
) -> list[Quiz]:
    wanted = [
        Wanted(contest, kind, answer.text)
        for contest in asked
        for kind in CHOICES
        for answer in contest.answers[: min(count, best)]
    ]
    quizzes = list(chooser.choices(wanted, distractors, seed))
    for contest in asked:
        quizzes += chooser.rankings(contest, count, Random(f"{seed} {contest.id}"))
    return quizzes


def compete(
    models: Mapping[str, str],
    quizzes: Sequence[Quiz],
    settings: EvaluateSettings,
    context: StageContext,
    seed: int,
    left_out: Counter[str],
) -> tuple[list[Result], dict[str, dict[int, Order]]]:
    """Scores only the quizzes that every entrant can take. Also returns each one's answers."""
    swapped = swap_pictures(quizzes, seed) if settings.shuffled_pictures else None
    if settings.shuffled_pictures and not swapped:
        left_out["entrants with shuffled pictures, for want of two pictures"] += len(models)
    entrants = list(_entrants(models, settings, bool(swapped)))
    orders = {}
    for model in dict.fromkeys(models.values()):
        recorded = RecordedModel(model, context, left_out)
        for each in (each for each in entrants if each.model == model):
            shown = swapped if swapped and each.shuffled else quizzes
            label = f"Asking {each.name}"
            orders[each.name] = answers(recorded, shown, label, each.method, settings, seed)
    shared = [at for at in range(len(quizzes)) if all(at in each for each in orders.values())]
    if not shared:
        raise nothing_left("no question can be put to every model", left_out)
    taken = {name: [each[at] for at in shared] for name, each in orders.items()}
    asked = [quizzes[at] for at in shared]
    results = [
        Result(
            name=name,
            model=model,
            against=against,
            scores=tuple(scores(asked, taken[name], taken[against] if against else None)),
        )
        for name, model, against, *_ in entrants
    ]
    return results, orders


def answer_rows(quizzes: Sequence[Quiz], orders: Mapping[str, dict[int, Order]]) -> Iterator[str]:
    """Each quiz, with each entrant's letters from the preferred one down."""
    for at, quiz in enumerate(quizzes):
        given = {
            name: each[at] and "".join(quiz.letters[option] for option in each[at] or ())
            for name, each in orders.items()
            if at in each
        }
        yield json.dumps({"format": 1, **quiz.model_dump(), "answers": given}, ensure_ascii=False)


def swap_pictures(quizzes: Sequence[Quiz], seed: int) -> list[Quiz] | None:
    """Each picture gives way to another of the same task. None if no picture can."""
    by_task: dict[str, dict[str, None]] = {}
    for quiz in quizzes:
        if quiz.picture:
            by_task.setdefault(quiz.task, {})[quiz.picture] = None
    swaps: dict[str | None, str] = {}
    for pictures in by_task.values():
        ring = Random(seed).sample(list(pictures), len(pictures))
        swaps |= {
            old: new for old, new in zip(ring, ring[1:] + ring[:1], strict=True) if old != new
        }
    swapped = [q.model_copy(update={"picture": swaps.get(q.picture, q.picture)}) for q in quizzes]
    return swapped if swaps else None


def _entrants(
    models: Mapping[str, str], settings: EvaluateSettings, shuffled: bool
) -> Iterator[Entrant]:
    first = next(iter(models))
    for name, model in models.items():
        yield Entrant(name, model, None if name == first else first)
        for method in dict.fromkeys(settings.baselines) if name == first else ():
            if method != "direct":
                yield Entrant(f"{name}, {method}", model, first, method)
    for name, model in models.items() if shuffled else ():
        yield Entrant(SHUFFLED.format(name), model, name, shuffled=True)
