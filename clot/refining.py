"""Explorative self-refinement: keep the model's answer where it beats a true one."""

from collections import Counter
from collections.abc import Collection, Sequence
from random import Random

from pydantic import Field, NonNegativeInt, PositiveInt

from clot.candidates import FINALISTS, Candidate, Shortlist, judge
from clot.data.instructions import Instruction, about_contest
from clot.execution.recorded import RecordedModel
from clot.prompts import generation_prompt
from schemas.base import Frozen
from schemas.humour import plain


class RefineSettings(Frozen):
    rounds: NonNegativeInt = Field(
        default=1, description="Rounds. The paper found one enough, and 0 skips refining."
    )
    prompts: PositiveInt | None = Field(
        default=None, description="Explore only this many training prompts in a round."
    )
    attempts: PositiveInt = Field(default=1, description="Leaps for each prompt in a round.")
    replay: float = Field(
        default=1,
        ge=0,
        le=1,
        description="The share of the instruction data that is trained on again.",
    )


def winners(
    model: RecordedModel,
    ranked: Sequence[Shortlist],
    answers: int,
    held_out: Collection[str],
    seed: int,
    left_out: Counter[str],
) -> list[Instruction]:
    """Each contest's two finalists meet one of its `answers` most liked answers."""
    finals = []
    for contest, candidates in ranked:
        known = {plain(answer.text) for answer in contest.answers}
        new = [c for c in candidates if not ((key := plain(c.text)) in known or key in held_out)]
        true = Random(f"{seed} {contest.id}").choice(contest.answers[:answers])
        if new:
            finals.append(Shortlist(contest, [*new[:FINALISTS], Candidate(text=true.text)]))
        else:
            left_out["leaps that only repeated people's answers"] += 1
    kept = []
    for contest, (best, *_) in judge(model, finals, "3T1", "Choosing"):
        if any(best.text == answer.text for answer in contest.answers[:answers]):
            left_out["leaps that lost to the true answer"] += 1
        else:
            prompt = generation_prompt(contest, best.condition)
            kept.append(about_contest(contest, "refined", prompt, best.text))
    return kept
