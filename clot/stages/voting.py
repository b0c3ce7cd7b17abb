"""Ballots for a blind vote between models' answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from clot.data.contests import read_contests, spread
from clot.execution.recorded import picture_digest
from clot.prompts import WORDING, shown_picture
from clot.recipe import Recipe
from clot.stages.inference import leap_on
from clot.stages.inputs import DEFAULTS, Models, Place, named, needed, pool_of
from schemas.ballot import Ballot, Option, ballots_file
from schemas.base import Frozen
from schemas.errors import InterleaveError
from schemas.files import user_path
from schemas.humour import Contest, plain

BALLOT = "vote"


class Poll(Frozen):
    file: Path
    ballots: int
    left_out: dict[str, int]


def vote(
    contests: Place,
    models: Models,
    out: Place,
    *,
    prompts: int = 18,
    recipe: Recipe = DEFAULTS,
    progress: bool = False,
) -> Poll:
    """Writes blind ballots of the models' answers to test prompts, taking the tasks in turn."""
    folder, left_out, entered = user_path(out), Counter[str](), named(models)
    if len(entered) < 2 or prompts < 1:
        raise InterleaveError("a vote needs at least two models and one prompt")
    train, test, _ = read_contests(user_path(contests), left_out)
    needed(test, f"{contests} holds no usable test prompt", left_out)
    chosen = _tasks_in_turn(spread(test, None, recipe.seed))[:prompts]
    context, pool = recipe.context(folder, progress), pool_of(train, recipe)
    best = {
        name: leap_on(model, chosen, pool, recipe, context, left_out)[1]
        for name, model in entered.items()
    }
    ballots = []
    for contest in chosen:
        texts = {name: each[contest.id].text for name, each in best.items() if contest.id in each}
        if len(texts) < len(entered):
            left_out["prompts that a model did not answer"] += 1
        elif len(set(map(plain, texts.values()))) < len(texts):
            left_out["prompts to which two models gave the same answer"] += 1
        else:
            ballots.append(_ballot(contest, texts))
    needed(ballots, "there is nothing to vote on", left_out)
    file = ballots_file(folder, BALLOT)
    context.write_rows(file, ballots)
    return Poll(file=file, ballots=len(ballots), left_out=left_out)


def _tasks_in_turn(contests: Sequence[Contest]) -> list[Contest]:
    seen, turns = defaultdict[str, int](int), {}
    for contest in contests:
        seen[contest.task] += 1
        turns[contest.id] = seen[contest.task]
    return sorted(contests, key=lambda contest: turns[contest.id])


def _ballot(contest: Contest, texts: dict[str, str]) -> Ballot:
    picture = shown_picture(contest)
    shown = ascii([contest.question, picture and picture_digest(picture), sorted(texts.items())])
    return Ballot(
        id=sha256(shown.encode()).hexdigest()[:16],
        question=WORDING["games"]["vote"],
        text=contest.question,
        picture=picture,
        options=tuple(Option(key=name, text=text) for name, text in texts.items()),
        blind=True,
    )
