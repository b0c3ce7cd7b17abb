"""Do the pictures help? Real weights, trained by `interleave.compare` and scored on fresh tasks.

Pixels: SmolVLM-256M learns to zoom and mark, against the text-only solutions of the same problems.
Splitting: the same model reads the small print of `search` in tiles, with no zoom.
Descriptions: SmolLM2-135M is mid-trained on chains, against equal tokens without their images.
The default is pixels alone, on one family and with one seed. `--only` gives another part at a size
for a CPU, where splitting leaves the model untuned. `--full` wants a GPU.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

import interleave
from interleave.evaluating.comparison import INTERLEAVED, Comparison
from interleave.evaluating.scores import table
from interleave.recipes.recipe import Recipe

SEES = "HuggingFaceTB/SmolVLM-256M-Instruct"
READS = "HuggingFaceTB/SmolLM2-135M"
TINY_PRINT = 2
"""The level of `search` whose numbers are too small to read in the whole picture."""


class Pixels(NamedTuple):
    families: str
    chains: int
    problems: int
    epochs: int
    batch_size: int
    longest_reply: int


SHORT = Pixels("search", 120, 32, 3, 2, 120)
FULL = Pixels("search,jigsaw,chart", 3000, 480, 2, 8, 400)


class Described(NamedTuple):
    families: str
    levels: tuple[int, ...]
    """To train on. The next is scored too."""
    tokens: int
    problems: int
    """For each family at each level."""
    controls: tuple[str, ...]
    training: dict


FEW = Described(
    "die,schedules",
    (1, 2),
    400_000,
    32,
    ("no-images",),
    {"learning_rate": 2e-3, "batch_tokens": 800},
)
MANY = Described(
    "die,folding,mirrors,recursion,schedules,sliding",
    (1, 2, 3),
    8_000_000,
    40,
    ("no-images", "text-only"),
    {"full": True, "learning_rate": 6e-4, "batch_tokens": 4096},
)


def tasks(families: str, levels: tuple[int, ...], limit: int) -> Recipe:
    source = {"kind": "tasks", "location": families, "levels": levels, "languages": ["en"]}
    return Recipe.model_validate({"sources": [source], "limit": limit})


def pixels(size: Pixels, seeds: list[int], folder: Path) -> Comparison:
    run, seeing = folder / "run", {"features_folder": folder / "features"}
    interleave.run(tasks(size.families, (1, 2), size.chains), run)
    interleave.render(run)
    training = {"epochs": size.epochs, "batch_size": size.batch_size, "learning_rate": 1e-3}
    return interleave.compare(
        run,
        SEES,
        folder,
        problems=tasks(size.families, (1, 2), size.problems),
        controls=["text-only"],
        same_problems=True,
        seeds=seeds,
        settings=training | seeing | {"image_splitting": False},
        solving={"max_tokens": size.longest_reply, "rounds": 3} | seeing,
    )


def splitting(is_tuned: bool, folder: Path) -> None:
    model, count = SEES, SHORT.problems // 2
    solving = {"max_tokens": 120, "image_splitting": True}
    if is_tuned:  # On text-only solutions, as the control of `pixels` is.
        run, data, model = folder / "run", folder / "data", folder / "training"
        interleave.run(tasks("search", (TINY_PRINT,), FULL.chains // 6), run)
        interleave.render(run)
        interleave.export(run, "trl", data, control="text-only")
        training = {"epochs": FULL.epochs, "batch_size": FULL.batch_size, "learning_rate": 1e-3}
        interleave.sft(data, SEES, model, settings=training | {"image_splitting": True})
        count = FULL.problems // 6
    else:
        solving |= {"instruction": ""}
    problems = tasks("search", (TINY_PRINT,), count)
    done = interleave.evaluate(problems, model, ablations=(), settings=solving, out=folder)
    print(f"In tiles, with no zoom: {done.tokens:.0f} tokens a problem")
    show(table(done.scores[:1]))


def descriptions(size: Described, seeds: list[int], folder: Path) -> Comparison:
    run, scored = folder / "run", (*size.levels, size.levels[-1] + 1)
    # Enough that the shorter controls read new problems, and repeat none.
    interleave.run(tasks(size.families, size.levels, size.tokens // 180), run)
    problems = size.problems * len(scored) * len(size.families.split(","))
    return interleave.compare(
        run,
        READS,
        folder,
        problems=tasks(size.families, scored, problems),
        controls=size.controls,
        ablations=["blanked", "swapped"],
        seeds=seeds,
        midtrain=True,
        max_tokens=size.tokens,
        settings=size.training | {"validation_tokens": size.tokens // 400},
        solving={"max_tokens": 500, "rounds": 6},
    )


def show(rows: list[list[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def report(name: str, done: Comparison) -> Comparison:
    print(name)
    show(done.table())
    for arm in (each for each in done.arms if each.name == INTERLEAVED):
        print(f"Interleaved, seed {arm.seed}: {arm.evaluation.tokens:.0f} tokens a problem")
        show(table(arm.evaluation.scores))
    return done


def zoom_gain(done: Comparison) -> dict[str, float]:
    ours, control = (
        next(
            each
            for each in arm.against_interleaved
            if (each.family, each.difficulty) == ("search", TINY_PRINT)
        )
        for arm in done.arms[:2]
    )
    # A control that gets none right counts as having got one, so that the ratio is finite.
    ratio = ours.accuracy.value / max(control.accuracy.value, 1 / control.problems)
    return {"ratio": round(ratio, 2), "points": round(100 * control.loss.value, 1)}


def main() -> None:
    parts = "pixels", "splitting", "descriptions"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="All three parts, with two seeds.")
    parser.add_argument("--only", choices=parts, help="One part.")
    parser.add_argument("--seed", type=int, action="append")
    parser.add_argument("--out", type=Path, help="Keeps the work, and resumes it.")
    options, start, found = parser.parse_args(), monotonic(), {}
    wanted = [options.only] if options.only else parts if options.full else parts[:1]
    seeds = options.seed or ([0, 1] if options.full else [0])
    with TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        if "pixels" in wanted:
            size = FULL if options.full else SHORT
            found = zoom_gain(report("Pixels", pixels(size, seeds, folder / "pixels")))
        if "splitting" in wanted:
            splitting(options.full, folder / "splitting")
        if "descriptions" in wanted:
            described = MANY if options.full else FEW
            report("Descriptions", descriptions(described, seeds, folder / "descriptions"))
    print(json.dumps(found | {"minutes": round((monotonic() - start) / 60, 1)}))


if __name__ == "__main__":
    main()
