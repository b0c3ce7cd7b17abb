"""The leap: write answers under several conditions, rank them, and choose among the best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, PositiveInt

from clot.data import words
from clot.data.conditions import Pool
from clot.data.distractors import Distractors, first_line
from clot.data.quiz import Kind, about
from clot.execution.recorded import Job, RecordedModel
from clot.judging.answering import by_likelihood
from clot.prompts import generation_prompt, shown_picture
from schemas.base import Frozen
from schemas.humour import Contest, plain

FINALISTS = 2


class LeapSettings(Frozen):
    candidates: int = Field(default=5, ge=1, le=26, description="Answers written for one prompt.")
    empty_condition: float = Field(
        default=0.5, ge=0, le=1, description="The chance that a candidate is given no noun."
    )
    conditions: Literal["weak", "strong"] = Field(
        default="weak",
        description='"weak" draws any noun of the training answers. '
        '"strong" draws a noun of the question or of the picture\'s description.',
    )
    nouns: Path | None = Field(
        default=None,
        description="A folder of en.txt, zh.txt or ja.txt, one noun a line, for weak conditions.",
    )
    temperature: NonNegativeFloat = Field(
        default=0.8, description="The temperature at which candidates are written."
    )
    max_tokens: PositiveInt = Field(default=96, description="A longer candidate is left out.")


class Candidate(Frozen):
    text: str
    condition: str | None = None


class Shortlist(NamedTuple):
    """A contest, and answers to it that compete."""

    contest: Contest
    candidates: list[Candidate]


def condition_nouns(
    contests: Sequence[Contest], pool: Pool, settings: LeapSettings, describer: Distractors
) -> dict[str, Sequence[str]]:
    """What each contest's conditions are drawn from, by its id."""
    if settings.conditions == "weak":
        return {each.id: pool.get(each.language, ()) for each in contests}
    described = describer.literal(filter(shown_picture, contests))
    return {
        each.id: words.nouns(f"{each.question} {described.get(each.id, '')}", each.language)
        for each in contests
    }


def explore(
    model: RecordedModel,
    contests: Sequence[Contest],
    nouns: Mapping[str, Sequence[str]],
    settings: LeapSettings,
    seed: int,
    left_out: Counter[str],
) -> list[Shortlist]:
    """Each contest's distinct candidates, the best first. `nouns` goes by the contest's id."""
    conditions = [_conditions(each.id, nouns[each.id], settings, seed) for each in contests]
    jobs = [
        Job(shown_picture(contest), tuple(generation_prompt(contest, noun) for noun in drawn))
        for contest, drawn in zip(contests, conditions, strict=True)
    ]
    replies = model.write(jobs, "Exploring", settings.max_tokens, settings.temperature, seed)
    shortlists = []
    for contest, drawn, written in zip(contests, conditions, replies, strict=True):
        distinct = {}
        for text, noun in zip(map(first_line, written or ()), drawn, strict=False):
            if model.fills(text, settings.max_tokens):
                left_out["candidates cut off by leap.max_tokens"] += 1
            elif text:
                distinct[plain(text)] = Candidate(text=text, condition=noun)
        if distinct:
            shortlists.append(Shortlist(contest, list(distinct.values())))
        elif written:
            left_out["leaps with no whole candidate"] += 1
    return judge(model, shortlists, "ranking", "Ranking")


def judge(
    model: RecordedModel, shortlists: Sequence[Shortlist], kind: Kind, label: str
) -> list[Shortlist]:
    """Each shortlist in the model's order. It sees them shuffled, and never whose they are."""
    contested = [shortlist for shortlist in shortlists if len(shortlist.candidates) > 1]
    quizzes = []
    for contest, candidates in contested:
        # Through the shuffle, an option's gain remembers which candidate it is.
        options = [(candidate.text, at) for at, candidate in enumerate(candidates)]
        quizzes.append(about(contest, kind, options, Random(f"{contest.id} {options}")))
    judged = [shortlist for shortlist in shortlists if len(shortlist.candidates) == 1]
    for at, order in by_likelihood(model, quizzes, label).items():
        contest, candidates = contested[at]
        places = (int(quizzes[at].gains[option]) for option in order or ())
        judged.append(Shortlist(contest, [candidates[place] for place in places]))
    return judged


def best_answers(model: RecordedModel, ranked: Sequence[Shortlist]) -> dict[str, Candidate]:
    """The choice between each contest's two finalists, by the contest's id."""
    finals = [Shortlist(contest, candidates[:FINALISTS]) for contest, candidates in ranked]
    return {h.contest.id: h.candidates[0] for h in judge(model, finals, "2T1", "Choosing")}


def _conditions(
    name: str, nouns: Sequence[str], settings: LeapSettings, seed: int
) -> list[str | None]:
    random = Random(f"{seed} {name}")
    return [
        random.choice(nouns) if nouns and random.random() >= settings.empty_condition else None
        for _ in range(settings.candidates)
    ]
