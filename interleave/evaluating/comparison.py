"""Trains one model on a run and on its controls, and scores each on the same problems."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clot import training
from clot.training.record import read_record
from interleave.evaluating.evaluation import Evaluation
from interleave.evaluating.scores import ALL, OWN, Paired, groups, paired, percent
from interleave.exports.job import run_export
from interleave.exports.options import Options
from interleave.solving.solver import sees
from interleave.terminal.progress import run_progress
from schemas.base import Frozen
from schemas.files import write_lines

INTERLEAVED = "interleaved"


class Difference(Paired):
    family: str
    difficulty: int | None
    problems: int


class Arm(Frozen):
    name: str
    seed: int
    rows: int
    tokens: int
    """Of the tagged text that it read, over all epochs."""
    epochs: float
    trained_tokens: int
    """Those with loss."""
    evaluation: Evaluation
    against_interleaved: tuple[Difference, ...]


class Comparison(Frozen):
    arms: tuple[Arm, ...]

    def table(self) -> list[list[str]]:
        """In percent, with a header."""
        rows = [
            [
                *(it.family, str(it.difficulty or ALL), str(arm.seed), arm.name, f"{arm.tokens:,}"),
                percent(it.accuracy),
                "" if arm.name == INTERLEAVED else percent(it.loss, "+"),
            ]
            for group in zip(*(arm.against_interleaved for arm in self.arms), strict=True)
            for arm, it in zip(self.arms, group, strict=True)
            if it.family == self.arms[0].against_interleaved[0].family or not it.difficulty
        ]
        return [["Family", "Level", "Seed", "Arm", "Tokens", "Right", "Interleaved gains"], *rows]


@dataclass(frozen=True)
class Trial:
    run: Path
    model: str
    settings: training.SftSettings | training.MidtrainSettings
    controls: Sequence[str]
    seeds: Sequence[int]
    max_tokens: int | None
    same_problems: bool
    out: Path
    progress: bool


Evaluate = Callable[[Path, Path, bool], Evaluation]
"""Takes a training's folder, a folder for the results, and whether to run the ablations."""


def compare(trial: Trial, evaluate: Evaluate) -> Comparison:
    done = Comparison(arms=tuple(it for seed in trial.seeds for it in _arms(trial, seed, evaluate)))
    pages = {"arms": {"__all__": {"evaluation": {"page"}}}}
    write_lines(trial.out / "comparison.json", [done.model_dump_json(indent=2, exclude=pages)])
    return done


def _arms(trial: Trial, seed: int, evaluate: Evaluate) -> Iterator[Arm]:
    budget, reference = trial.max_tokens, None
    for name in (INTERLEAVED, *trial.controls):
        folder = trial.out / f"{name}-{seed}"
        with run_progress(trial.progress) as display:
            display.say(f"{name}, seed {seed}")
            options = _options(trial, name, None if trial.same_problems else budget, seed)
            data = run_export(trial.run, str(folder / "data"), options, display)
        budget = data.tokens if name == INTERLEAVED else budget
        # A shorter arm takes more of the run's problems, and is repeated if those run out.
        repeats = 1 if trial.same_problems or not budget else round(budget / data.tokens, 2)
        epochs = trial.settings.epochs * repeats
        settings = trial.settings.model_copy(update={"seed": seed, "epochs": epochs})
        tuned = folder / "training"
        if isinstance(settings, training.MidtrainSettings):
            training.midtrain(
                [folder / "data"], trial.model, settings, tuned, progress=trial.progress
            )
        else:
            training.sft(folder / "data", trial.model, settings, tuned, progress=trial.progress)
        scored, record = (
            evaluate(tuned, folder / "evaluation", name == INTERLEAVED),
            read_record(tuned),
        )
        assert record, "the training has ended"
        reference = reference or scored
        yield Arm(
            name=name,
            seed=seed,
            rows=data.rows,
            tokens=round(data.tokens * epochs),
            epochs=epochs,
            trained_tokens=record.tokens,
            evaluation=scored,
            against_interleaved=tuple(_differences(reference, scored)),
        )


def _options(trial: Trial, name: str, budget: int | None, seed: int) -> Options:
    is_sft = isinstance(trial.settings, training.SftSettings)
    return Options(
        format="trl" if is_sft else "jsonl",
        descriptions_only=is_sft and not sees(trial.model),
        control=None if name == INTERLEAVED else name,
        max_tokens=budget,
        seed=seed,
        licences=trial.settings.licences,
        chains_to_train_on=True,
    )


def _differences(reference: Evaluation, other: Evaluation) -> Iterator[Difference]:
    right = {mark.id: mark.right[OWN] for mark in reference.marks}
    for family, level, marks in groups(other.marks):
        found = paired([right[it.id] for it in marks], [it.right[OWN] for it in marks])
        yield Difference(family=family, difficulty=level, problems=len(marks), **dict(found))
