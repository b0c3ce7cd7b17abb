"""Inference, for one prompt or for a blind vote between models."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from clot.data.conditions import Pool, read_pool
from clot.data.contests import plain, read_contests, spread
from clot.data.distractors import Distractors
from clot.leaping import Candidate, Heat, best_answers, condition_nouns, explore
from clot.player import Player, picture_digest
from clot.prompts import WORDING, shown_picture
from clot.recipe import Recipe
from clot.stages import DEFAULTS, Models, Place, named, needed, pool_of
from clot.workshop import Workshop
from schemas.ballot import Ballot, Option, ballots_file
from schemas.base import Frozen
from schemas.document import Provenance
from schemas.errors import InterleaveError
from schemas.humour import Contest, Language

BALLOT = "vote"


class Leap(Frozen):
    answer: str
    candidates: tuple[Candidate, ...]
    """As the model ranked them. The answer is one of the first two."""


class Poll(Frozen):
    file: Path
    ballots: int
    left_out: dict[str, int]


def infer(
    model: Place,
    *,
    picture: Place | None = None,
    question: str = "",
    blank: bool = False,
    language: Language = "en",
    nouns: Place | None = None,
    recipe: Recipe = DEFAULTS,
    progress: bool = False,
) -> Leap:
    """`blank`: the picture has one to fill. Without `nouns`, no candidate has a weak condition."""
    if not picture and (blank or not question.strip()):
        raise InterleaveError("give a picture" if blank else "give a picture, a question or both")
    if language not in WORDING["languages"]:
        raise InterleaveError(f"the language is en, zh or ja, not {language}")
    nameless: dict[str, Any] = dict.fromkeys(Provenance.model_fields, "")
    contest = Contest(
        **nameless,
        task="IT2T" if blank else "I2T" if picture else "T2T",
        language=language,
        split="test",
        question=question,
        picture=str(picture) if picture else None,
        answers=(),
    )
    folder = nouns or recipe.leap.nouns
    pool = read_pool(Path(folder)) if folder else {}
    if folder and not pool.get(language):
        raise InterleaveError(f"{folder} holds no nouns in {language}.txt")
    left_out = Counter[str]()
    workshop = recipe.workshop(None, progress)
    ranked, best = _leap(str(model), [contest], pool, recipe, workshop, left_out)
    if not best:
        raise InterleaveError(f"{picture or 'the question'} got no answer ({', '.join(left_out)})")
    return Leap(answer=best[""].text, candidates=tuple(ranked[0].candidates))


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
    folder, left_out, entered = Path(out), Counter[str](), named(models)
    if len(entered) < 2 or prompts < 1:
        raise InterleaveError("a vote needs at least two models and one prompt")
    train, test, _ = read_contests(Path(contests), left_out)
    needed(test, f"{contests} holds no usable test prompt", left_out)
    chosen = _tasks_in_turn(spread(test, None, recipe.seed))[:prompts]
    workshop, pool = recipe.workshop(folder, progress), pool_of(train, recipe)
    best = {
        name: _leap(model, chosen, pool, recipe, workshop, left_out)[1]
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
    workshop.processes.write(file, (ballot.model_dump_json() for ballot in ballots))
    return Poll(file=file, ballots=len(ballots), left_out=left_out)


def _leap(
    model: str,
    contests: Sequence[Contest],
    pool: Pool,
    recipe: Recipe,
    workshop: Workshop,
    left_out: Counter[str],
) -> tuple[list[Heat], dict[str, Candidate]]:
    describer = Distractors(model, recipe.distractors, workshop, left_out)
    nouns = condition_nouns(contests, pool, recipe.leap, describer)
    player = Player(model, workshop, left_out)
    ranked = explore(player, contests, nouns, recipe.leap, recipe.seed, left_out)
    return ranked, best_answers(player, ranked)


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
