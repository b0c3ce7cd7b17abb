"""The stage that compares models, and the painting of one game's pictures."""

from collections import Counter
from pathlib import Path

from clot.data.choices import Chooser
from clot.data.contests import read_contests, spread
from clot.data.distractors import Distractors
from clot.games.divergence import divergence_quizzes
from clot.games.guessing import cloud_quizzes
from clot.games.painting import paint_clouds
from clot.judging.evaluation import Evaluation, answer_rows, compete, contest_quizzes
from clot.recipe import Recipe
from clot.stages.inputs import DEFAULTS, Models, Place, named, needed
from schemas.errors import InterleaveError
from schemas.files import user_path

EVALUATION_FILE = "evaluation.json"


def evaluate(
    contests: Place | None,
    models: Models,
    out: Place,
    *,
    recipe: Recipe = DEFAULTS,
    progress: bool = False,
) -> Evaluation:
    """Gains are over the first model. Without contests, only the recipe's games are played."""
    folder, left_out, settings, seed = user_path(out), Counter[str](), recipe.evaluate, recipe.seed
    entered = named(models)
    test = read_contests(user_path(contests), left_out, test_only=True).test if contests else []
    quizzes = cloud_quizzes(settings.clouds, seed) if settings.clouds else []
    context = recipe.context(folder, progress)
    if settings.divergence:
        quizzes += divergence_quizzes(settings.divergence, settings.vectors, seed, left_out)
    if test:
        best = recipe.instructions.answers
        first = next(iter(entered.values()))
        distractors = Distractors(first, recipe.distractors, context, left_out)
        asked, chooser = spread(test, settings.prompts, seed), Chooser(test, best, left_out)
        quizzes += contest_quizzes(asked, chooser, distractors, settings.questions, best, seed)
    needed(quizzes, "there is no question to ask: give test prompts, or a game", left_out)
    results, orders = compete(entered, quizzes, settings, context, seed, left_out)
    evaluation = Evaluation(scoring=settings.scoring, results=tuple(results), left_out=left_out)
    context.processes.write(folder / "answers.jsonl", answer_rows(quizzes, orders))
    context.processes.write(folder / EVALUATION_FILE, [evaluation.model_dump_json(indent=1)])
    return evaluation


def clouds(
    masks: Place, out: Place, *, recipe: Recipe = DEFAULTS, progress: bool = False
) -> list[Path]:
    """Paints the Cloud Guessing Game's pictures from masks named `SHAPE.png` or `SHAPE/ANY.png`."""
    if user_path(out).resolve().is_relative_to(user_path(masks).resolve()):
        raise InterleaveError(f"clouds in {out} would be taken for masks: choose another folder")
    context = recipe.context(None, progress)
    return paint_clouds(user_path(masks), user_path(out), recipe.clouds, context, recipe.seed)
