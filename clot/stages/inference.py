"""Inference: the leap on one prompt, or on many."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from clot.candidates import Candidate, Shortlist, best_answers, condition_nouns, explore
from clot.data.conditions import Pool, read_pool
from clot.data.distractors import Distractors
from clot.execution.context import StageContext
from clot.execution.recorded import RecordedModel
from clot.recipe import Recipe
from clot.stages.inputs import DEFAULTS, Place
from schemas.base import Frozen
from schemas.document import Provenance
from schemas.errors import InterleaveError
from schemas.files import user_path
from schemas.game import LANGUAGE_NAMES
from schemas.humour import Contest, Language


class Leap(Frozen):
    answer: str
    candidates: tuple[Candidate, ...]
    """As the model ranked them. The answer is one of the first two."""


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
    if language not in LANGUAGE_NAMES:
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
    pool = read_pool(user_path(folder)) if folder else {}
    if folder and not pool.get(language):
        raise InterleaveError(f"{folder} holds no nouns in {language}.txt")
    left_out = Counter[str]()
    context = recipe.context(None, progress)
    ranked, best = leap_on(str(model), [contest], pool, recipe, context, left_out)
    if not best:
        raise InterleaveError(f"{picture or 'the question'} got no answer ({', '.join(left_out)})")
    return Leap(answer=best[""].text, candidates=tuple(ranked[0].candidates))


def leap_on(
    model: str,
    contests: Sequence[Contest],
    pool: Pool,
    recipe: Recipe,
    context: StageContext,
    left_out: Counter[str],
) -> tuple[list[Shortlist], dict[str, Candidate]]:
    describer = Distractors(model, recipe.distractors, context, left_out)
    nouns = condition_nouns(contests, pool, recipe.leap, describer)
    recorded = RecordedModel(model, context, left_out)
    ranked = explore(recorded, contests, nouns, recipe.leap, recipe.seed, left_out)
    return ranked, best_answers(recorded, ranked)
