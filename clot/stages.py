"""Each stage of the method alone. Called again, a stage redoes only what its inputs changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from clot import training
from clot.data import instructions as lessons
from clot.data.choices import Chooser
from clot.data.conditions import NOUNS_FOLDER, Pool, noun_pool, pool_file, read_pool
from clot.data.contests import read_contests, spread
from clot.data.distractors import Distractors
from clot.data.instructions import Instruction
from clot.games.divergence import divergence_quizzes
from clot.games.guessing import cloud_quizzes
from clot.games.painting import paint_clouds
from clot.judging.evaluation import Evaluation, answer_rows, compete, contest_quizzes
from clot.leaping import condition_nouns, explore
from clot.player import Player
from clot.recipe import Recipe, running_as
from clot.refining import winners
from clot.reports import Data, Refinement, Round, Tuning
from clot.rows import read_rows
from clot.workshop import Workshop
from schemas.errors import InterleaveError
from schemas.humour import Contest

INSTRUCTIONS_FILE = "instructions.jsonl"
DIRECT_FILE = "direct.jsonl"
EVALUATION_FILE = "evaluation.json"

Place = str | Path
Models = Mapping[str, Place] | Sequence[Place] | Place
"""By name, or each under its own."""

DEFAULTS = Recipe()


def instructions(
    contests: Place, model: Place, out: Place, *, recipe: Recipe = DEFAULTS, progress: bool = False
) -> Data:
    """Writes the instruction data, the direct baseline's data and the noun pool."""
    folder, left_out = Path(out), Counter[str]()
    train, _, held_out = read_contests(Path(contests), left_out)
    needed(train, f"{contests} holds no usable training prompt", left_out)
    workshop = recipe.workshop(folder, progress)
    distractors = Distractors(str(model), recipe.distractors, workshop, left_out, held_out)
    made = lessons.instructions(train, recipe.instructions, distractors, recipe.seed, left_out)
    needed(made, "no example could be made", left_out)
    _write(workshop, folder / INSTRUCTIONS_FILE, made)
    _write(workshop, folder / DIRECT_FILE, lessons.direct(train, recipe.instructions))
    pool = noun_pool(train, recipe.instructions.answers)
    for language, nouns in pool.items():
        workshop.processes.write(pool_file(folder / NOUNS_FOLDER, language), nouns)
    return Data(
        file=folder / INSTRUCTIONS_FILE,
        prompts=len(train),
        examples=Counter(each.kind for each in made),
        nouns={language: len(nouns) for language, nouns in pool.items() if nouns},
        left_out=left_out,
    )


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
    rows = [row for file in files for row in _read(Path(file), left_out)]
    return _train(rows, model, Path(out), recipe, recipe.workshop(Path(out), progress), left_out)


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
    folder, left_out, settings = Path(out), Counter[str](), recipe.refine
    train, test, held_out = read_contests(Path(contests), left_out)
    needed(train, f"{contests} holds no usable training prompt", left_out)
    taught = _read(Path(examples), left_out)
    if leaked := {each.contest for each in taught} & {each.id for each in test}:
        raise InterleaveError(
            f"{examples} was made from another split: it holds the test prompt {min(leaked)}"
        )
    workshop = recipe.workshop(folder, progress)
    pool = pool_of(train, recipe)
    describer = Distractors(str(model), recipe.distractors, workshop, left_out)
    current, found, rounds = str(model), dict[Instruction, None](), []
    for number in range(1, settings.rounds + 1):
        place, lost = folder / f"round-{number}", Counter[str]()
        chosen = spread(train, settings.prompts, recipe.seed + number)
        nouns = condition_nouns(chosen, pool, recipe.leap, describer)
        player, kept = Player(current, workshop, lost), []
        for attempt in range(settings.attempts):
            seed = Random(f"{recipe.seed} {number} {attempt}").getrandbits(32)
            ranked = explore(player, chosen, nouns, recipe.leap, seed, lost)
            kept += winners(player, ranked, recipe.instructions.answers, held_out, seed, lost)
        del player  # Its weights make room for the training's.
        _write(workshop, place / "examples.jsonl", kept)
        found |= dict.fromkeys(kept)
        tuning = None
        if kept:
            replayed = Random(recipe.seed).sample(taught, round(settings.replay * len(taught)))
            tuning = _train([*replayed, *found], current, place, recipe, workshop, Counter())
            current = str(tuning.adapter)
        leaps = len(chosen) * settings.attempts
        rounds.append(Round(leaps=leaps, kept=len(kept), left_out=lost, tuning=tuning))
    return Refinement(model=current, rounds=tuple(rounds), left_out=left_out)


def evaluate(
    contests: Place | None,
    models: Models,
    out: Place,
    *,
    recipe: Recipe = DEFAULTS,
    progress: bool = False,
) -> Evaluation:
    """Gains are over the first model. Without contests, only the recipe's games are played."""
    folder, left_out, settings, seed = Path(out), Counter[str](), recipe.evaluate, recipe.seed
    entered = named(models)
    test = read_contests(Path(contests), left_out, test_only=True).test if contests else []
    quizzes = cloud_quizzes(settings.clouds, seed) if settings.clouds else []
    workshop = recipe.workshop(folder, progress)
    if settings.divergence:
        quizzes += divergence_quizzes(settings.divergence, settings.vectors, seed, left_out)
    if test:
        best = recipe.instructions.answers
        first = next(iter(entered.values()))
        distractors = Distractors(first, recipe.distractors, workshop, left_out)
        asked, chooser = spread(test, settings.prompts, seed), Chooser(test, best, left_out)
        quizzes += contest_quizzes(asked, chooser, distractors, settings.questions, best, seed)
    needed(quizzes, "there is no question to ask: give test prompts, or a game", left_out)
    results, orders = compete(entered, quizzes, settings, workshop, seed, left_out)
    evaluation = Evaluation(scoring=settings.scoring, results=tuple(results), left_out=left_out)
    workshop.processes.write(folder / "answers.jsonl", answer_rows(quizzes, orders))
    workshop.processes.write(folder / EVALUATION_FILE, [evaluation.model_dump_json(indent=1)])
    return evaluation


def clouds(
    masks: Place, out: Place, *, recipe: Recipe = DEFAULTS, progress: bool = False
) -> list[Path]:
    """Paints the Cloud Guessing Game's pictures from masks named `SHAPE.png` or `SHAPE/ANY.png`."""
    if Path(out).resolve().is_relative_to(Path(masks).resolve()):
        raise InterleaveError(f"clouds in {out} would be taken for masks: choose another folder")
    workshop = recipe.workshop(None, progress)
    return paint_clouds(Path(masks), Path(out), recipe.clouds, workshop, recipe.seed)


def pool_of(train: Sequence[Contest], recipe: Recipe) -> Pool:
    own = recipe.leap.nouns
    return read_pool(own) if own else noun_pool(train, recipe.instructions.answers)


def named(models: Models) -> dict[str, str]:
    given = [models] if isinstance(models, str | Path) else models
    pairs = given.items() if isinstance(given, Mapping) else zip(given, given, strict=True)
    if not (entered := {str(name): str(model) for name, model in pairs}):
        raise InterleaveError("give at least one model")
    return entered


def needed(items: Sequence[object], problem: str, left_out: Counter[str]) -> None:
    if not items:
        causes = "; ".join(f"{count:,} {cause}" for cause, count in left_out.items())
        raise InterleaveError(f"{problem} (left out: {causes})" if causes else problem)


def _read(file: Path, left_out: Counter[str]) -> list[Instruction]:
    """A relative picture's path starts at the file's folder."""
    return [
        row.model_copy(update={"picture": str(file.parent / row.picture)}) if row.picture else row
        for row in read_rows(file, Instruction, left_out)
    ]


def _write(workshop: Workshop, file: Path, rows: Sequence[Instruction]) -> None:
    workshop.processes.write(file, (row.model_dump_json() for row in rows))


def _train(
    rows: Sequence[Instruction],
    start: Place,
    out: Path,
    recipe: Recipe,
    workshop: Workshop,
    left_out: Counter[str],
) -> Tuning:
    settings = running_as(recipe.tune, workshop)
    adapter = training.tune(rows, str(start), settings, out, progress=workshop.progress)
    return Tuning.of(adapter, left_out)
