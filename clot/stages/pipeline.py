"""The whole method from one recipe."""

from collections import Counter
from pathlib import Path

from clot import training
from clot.data.conditions import read_pool
from clot.data.contests import read_contests
from clot.games.guessing import pictures_by_shape
from clot.recipe import Recipe, running_as
from clot.stages.evaluating import EVALUATION_FILE, evaluate
from clot.stages.inputs import Place, needed
from clot.stages.instructing import DIRECT_FILE, instructions
from clot.stages.reports import REPORT_FILE, Report, Tuning
from clot.stages.tuning import refine, tune
from schemas.errors import InterleaveError
from schemas.files import user_path


def run(recipe: Recipe, out: Place, *, progress: bool = False) -> Report:
    """Call it again to resume. A stage whose inputs changed is done again, and so are its heirs."""
    base, contests, folder = recipe.model, recipe.contests, user_path(out)
    if not base or not contests:
        raise InterleaveError(f"the recipe names no {'contests' if base else 'model'}")
    _check_inputs(contests, recipe)
    context = recipe.context(folder, progress)
    for stale in (REPORT_FILE, EVALUATION_FILE) if context.processes.first else ():
        (folder / stale).unlink(missing_ok=True)
    # One model writes the distractors of every stage, so later stages change none of them.
    describer = {"describer": recipe.distractors.describer or base}
    distractors = recipe.distractors.model_copy(update=describer)
    recipe = recipe.model_copy(update={"distractors": distractors, "runtime": context.runtime})
    models, start, midtraining, direct = {"base": base}, base, None, None

    if recipe.runs:
        context.say("Mid-training")
        settings = running_as(recipe.midtrain, context)
        result = training.midtrain(recipe.runs, base, settings, folder / "mid", progress=progress)
        midtraining = Tuning.of(result, {})
        start = models["mid-trained"] = str(result)

    context.say("Making instruction data")
    data = instructions(contests, start, folder, recipe=recipe, progress=progress)

    if "direct" in recipe.evaluate.baselines:
        context.say("Tuning the direct baseline")
        examples = folder / DIRECT_FILE
        direct = tune(examples, start, folder / "direct", recipe=recipe, progress=progress)
        models["direct"] = str(direct.adapter)

    context.say("Tuning on the instruction data")
    tuning = tune(data.file, start, folder / "tuned", recipe=recipe, progress=progress)
    tuned = models["tuned"] = str(tuning.adapter)

    context.say("Refining")
    refinement = refine(contests, data.file, tuned, folder, recipe=recipe, progress=progress)
    if refinement.model != tuned:
        models["refined"] = refinement.model

    context.say("Evaluating")
    report = Report(
        midtraining=midtraining,
        data=data,
        tuning=tuning,
        direct=direct,
        refinement=refinement,
        evaluation=evaluate(contests, models, folder, recipe=recipe, progress=progress),
    )
    context.processes.write(folder / REPORT_FILE, [report.model_dump_json(indent=1)])
    return report


def _check_inputs(contests: Path, recipe: Recipe) -> None:
    """What the last stages need is looked for before the first ones are paid for."""
    left_out = Counter[str]()
    train, test, _ = read_contests(contests, left_out)
    needed(train, f"{contests} holds no usable training prompt", left_out)
    needed(test, f"{contests} holds no usable test prompt", left_out)
    if recipe.evaluate.clouds:
        pictures_by_shape(recipe.evaluate.clouds)
    if recipe.leap.nouns:
        read_pool(recipe.leap.nouns)
