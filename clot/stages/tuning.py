"""The stages that train: tuning on instruction data, and refining."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

from clot import training
from clot.candidates import condition_nouns, explore
from clot.data.contests import read_contests, spread
from clot.data.distractors import Distractors
from clot.data.instructions import Instruction, read_instructions
from clot.execution.context import StageContext
from clot.execution.recorded import RecordedModel
from clot.recipe import Recipe, running_as
from clot.refining import winners
from clot.stages.inputs import DEFAULTS, Place, needed, pool_of
from clot.stages.reports import Refinement, Round, Tuning
from schemas.errors import InterleaveError
from schemas.files import user_path


def tune(
    examples: Place | Sequence[Place],
    model: Place,
    out: Place,
    *,
    recipe: Recipe = DEFAULTS,
    progress: bool = False,
) -> Tuning:
    """LoRA on files of `prompt`, `response` and `picture`. `out` is the training's own folder."""
    left_out = Counter[str]()
    files = [examples] if isinstance(examples, str | Path) else examples
    rows = [row for file in files for row in read_instructions(user_path(file), left_out)]
    folder = user_path(out)
    return _train(rows, model, folder, recipe, recipe.context(folder, progress), left_out)


def refine(
    contests: Place,
    examples: Place,
    model: Place,
    out: Place,
    *,
    recipe: Recipe = DEFAULTS,
    progress: bool = False,
) -> Refinement:
    """`model` is the one tuned on `examples`. Each round goes on from the round before."""
    folder, left_out, settings = user_path(out), Counter[str](), recipe.refine
    train, test, held_out = read_contests(user_path(contests), left_out)
    needed(train, f"{contests} holds no usable training prompt", left_out)
    taught = read_instructions(user_path(examples), left_out)
    if leaked := {each.contest for each in taught} & {each.id for each in test}:
        raise InterleaveError(
            f"{examples} was made from another split: it holds the test prompt {min(leaked)}"
        )
    context = recipe.context(folder, progress)
    pool = pool_of(train, recipe)
    describer = Distractors(str(model), recipe.distractors, context, left_out)
    current, found, rounds = str(model), dict[Instruction, None](), []
    for number in range(1, settings.rounds + 1):
        place, lost = folder / f"round-{number}", Counter[str]()
        chosen = spread(train, settings.prompts, recipe.seed + number)
        nouns = condition_nouns(chosen, pool, recipe.leap, describer)
        recorded, kept = RecordedModel(current, context, lost), []
        for attempt in range(settings.attempts):
            seed = Random(f"{recipe.seed} {number} {attempt}").getrandbits(32)
            ranked = explore(recorded, chosen, nouns, recipe.leap, seed, lost)
            kept += winners(recorded, ranked, recipe.instructions.answers, held_out, seed, lost)
        del recorded  # Its weights make room for the training's.
        context.write_rows(place / "examples.jsonl", kept)
        found |= dict.fromkeys(kept)
        tuning = None
        if kept:
            replayed = Random(recipe.seed).sample(taught, round(settings.replay * len(taught)))
            tuning = _train([*replayed, *found], current, place, recipe, context, Counter())
            current = str(tuning.adapter)
        leaps = len(chosen) * settings.attempts
        rounds.append(Round(leaps=leaps, kept=len(kept), left_out=lost, tuning=tuning))
    return Refinement(model=current, rounds=tuple(rounds), left_out=left_out)


def _train(
    rows: Sequence[Instruction],
    start: Place,
    out: Path,
    recipe: Recipe,
    context: StageContext,
    left_out: Counter[str],
) -> Tuning:
    settings = running_as(recipe.tune, context)
    adapter = training.tune(rows, str(start), settings, out, progress=context.progress)
    return Tuning.of(adapter, left_out)
