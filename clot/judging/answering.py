"""How a model is led to its answer, and how the answer is taken from it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from pydantic import Field, PositiveInt

from clot.data.quiz import Quiz
from clot.execution.recorded import Job, RecordedModel
from clot.judging.replies import read_order
from clot.judging.statistics import Order
from clot.prompts import WORDING, one_line
from schemas.base import Frozen

Method = Literal["plain", "cot", "cot-sc", "plot"]

_TOKENS_AN_OPTION = 48
_TEMPERATURE = 0.7


class AnswerSettings(Frozen):
    scoring: Literal["likelihood", "replies"] = Field(
        default="likelihood",
        description='"likelihood" orders the options by the probability of their letters. '
        '"replies" reads what the model writes, and counts what is unreadable.',
    )
    reasoning_tokens: PositiveInt = Field(default=256, description="The longest chain of thought.")
    chains: PositiveInt = Field(default=5, description="Chains that vote, in self-consistency.")


def by_likelihood(model: RecordedModel, quizzes: Sequence[Quiz], label: str) -> dict[int, Order]:
    return answers(model, quizzes, label, "plain", AnswerSettings(), 0)


def answers(
    model: RecordedModel,
    quizzes: Sequence[Quiz],
    label: str,
    method: Method,
    settings: AnswerSettings,
    seed: int,
) -> dict[int, Order]:
    """By the quiz's index. One that the model cannot take is absent."""
    reason = partial(
        model.write, label=f"{label} (reasoning)", max_tokens=settings.reasoning_tokens, seed=seed
    )
    leads = _leads(quizzes, method, settings.chains, reason)
    asked = [(at, quizzes[at], lead) for at, each in leads.items() for lead in each]
    prompts = [(quiz, quiz.prompt(*lead, quiz.request)) for _, quiz, lead in asked]
    found: dict[int, list[Order]] = {}
    if settings.scoring == "likelihood":
        jobs = [Job(quiz.picture, (prompt, *quiz.letters)) for quiz, prompt in prompts]
        for (at, *_), weights in zip(asked, model.weigh(jobs, label), strict=True):
            if weights:
                order = sorted(range(len(weights)), key=weights.__getitem__, reverse=True)
                found.setdefault(at, []).append(tuple(order))
    else:
        jobs = [Job(quiz.picture, (prompt,)) for quiz, prompt in prompts]
        # Room for a model that copies each option after its letter.
        room = _TOKENS_AN_OPTION * max((quiz.picks for quiz in quizzes), default=1)
        for (at, quiz, _), reply in zip(asked, model.write(jobs, label, room, 0, 0), strict=True):
            if reply:
                found.setdefault(at, []).append(read_order(reply[0], quiz))
    return {at: majority(orders, quizzes[at].picks) for at, orders in found.items()}


def majority(orders: Sequence[Order], picks: int) -> Order:
    """Options by how often they were picked, then by their mean place."""
    readable = [order for order in orders if order]

    def standing(option: int) -> tuple[int, int]:
        places = [order.index(option) for order in readable]
        return sum(place >= picks for place in places), sum(places)

    return tuple(sorted(readable[0], key=standing)) if readable else None


def _leads(
    quizzes: Sequence[Quiz],
    method: Method,
    voters: int,
    reason: Callable[..., list[list[str] | None]],
) -> dict[int, list[tuple[str, ...]]]:
    """For each quiz and each time that it is asked, what stands between options and request."""
    wording = WORDING["baselines"]
    if method in ("plain", "plot"):
        lead = (wording["leap"],) if method == "plot" else ()
        return {at: [lead] for at in range(len(quizzes))}
    chains, temperature = (voters, _TEMPERATURE) if method == "cot-sc" else (1, 0)
    jobs = [Job(quiz.picture, (quiz.prompt(wording["cot"]),) * chains) for quiz in quizzes]
    written = reason(jobs, temperature=temperature)
    return {
        at: [(wording["reasoning"].format(reasoning=one_line(chain)),) for chain in each]
        for at, each in enumerate(written)
        if each
    }
