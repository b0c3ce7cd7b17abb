"""Do the pictures help? Real weights, trained by `interleave.compare` and scored on fresh tasks.

Pixels: SmolVLM-256M learns to zoom, against the text-only solutions of the same problems.
Splitting: that text-only model reads the small print in tiles.
Descriptions: SmolLM2-135M is mid-trained on chains, against equal tokens without their images.
The default is a short version of pixels. All of it fits a CPU.
"""

import argparse
import json
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

import interleave
from interleave.audit.intervals import binomial
from interleave.evaluating.comparison import INTERLEAVED, Comparison
from interleave.evaluating.scores import OWN, paired, percent, table
from interleave.recipes.recipe import Recipe

SEES = "HuggingFaceTB/SmolVLM-256M-Instruct"
READS = "HuggingFaceTB/SmolLM2-135M"
TINY_PRINT = 2
"""The level of `search` whose numbers are too small to read in the whole picture."""
DESCRIBED = "robot,swaps"
TOKENS = 400_000


class Pixels(NamedTuple):
    chains: int
    problems: int


SHORT, FULL = Pixels(80, 24), Pixels(120, 32)


def tasks(families: str, levels: tuple[int, ...], limit: int) -> Recipe:
    source = {"kind": "tasks", "location": families, "levels": levels, "languages": ["en"]}
    return Recipe.model_validate({"sources": [source], "limit": limit})


def pixels(size: Pixels, seeds: list[int], folder: Path) -> Comparison:
    run, seeing = folder / "run", {"features_folder": folder / "features"}
    interleave.run(tasks("search", (1, 2), size.chains), run)
    interleave.render(run)
    training = {"epochs": 3, "batch_size": 2, "learning_rate": 1e-3, "image_splitting": False}
    return interleave.compare(
        run,
        SEES,
        folder,
        problems=tasks("search", (1, 2), size.problems),
        controls=["text-only"],
        same_problems=True,
        seeds=seeds,
        settings=training | seeing,
        solving={"max_tokens": 120, "rounds": 3} | seeing,
    )


def splitting(model: Path, folder: Path) -> None:
    problems = tasks("search", (TINY_PRINT,), FULL.problems // 2)
    solving = {"max_tokens": 120, "image_splitting": True}
    done = interleave.evaluate(problems, model, ablations=(), settings=solving, out=folder)
    print(f"In tiles, with no zoom: {done.tokens:.0f} tokens a problem")
    show(table(done.scores[:1]))


def descriptions(seeds: list[int], folder: Path) -> Comparison:
    run = folder / "run"
    # Enough that the shorter control reads new problems, and repeats none.
    interleave.run(tasks(DESCRIBED, (1, 2, 3), TOKENS // 120), run)
    training = {"learning_rate": 1e-3, "schedule": "linear", "betas": (0.9, 0.99)}
    return interleave.compare(
        run,
        READS,
        folder,
        problems=tasks(DESCRIBED, (1, 2, 3, 4), 240),
        controls=["no-images"],
        ablations=["blanked", "swapped"],
        seeds=seeds,
        midtrain=True,
        max_tokens=TOKENS,
        settings=training | {"batch_tokens": 512},
        solving={"max_tokens": 300, "rounds": 4},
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


def by_family(done: Comparison) -> list[list[str]]:
    """Apart: the level that needs no picture, those that draw, and the one never trained on."""
    rows = [["Family", "Levels", "Seed", "Problems", "With descriptions", "Without", "Gain"]]
    pairs = list(zip(done.arms[::2], done.arms[1::2], strict=True))
    for family, levels, arms in product(DESCRIBED.split(","), ([1], [2, 3], [4]), pairs):
        ours, control = (
            [
                mark.right[OWN]
                for mark in arm.evaluation.marks
                if mark.family == family and mark.difficulty in levels
            ]
            for arm in arms
        )
        found, own = paired(ours, control), binomial(sum(ours), len(ours))
        about = family, " and ".join(map(str, levels)), str(arms[0].seed), str(len(ours))
        rows.append([*about, percent(own), percent(found.accuracy), percent(found.loss, "+")])
    return rows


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="All three parts, with two seeds.")
    parser.add_argument("--only", choices=("pixels", "descriptions"), help="One part of --full.")
    parser.add_argument("--seed", type=int, action="append")
    parser.add_argument("--out", type=Path, help="Keeps the work, and resumes it.")
    options, start, found = parser.parse_args(), monotonic(), {}
    is_full = options.full or options.only is not None
    seeds = options.seed or ([0, 1] if is_full else [0])
    with TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        if options.only != "descriptions":
            size = FULL if is_full else SHORT
            found = zoom_gain(report("Pixels", pixels(size, seeds, folder / "pixels")))
            if is_full:
                splitting(folder / f"pixels/text-only-{seeds[0]}/training", folder / "splitting")
        if is_full and options.only != "pixels":
            show(by_family(report("Descriptions", descriptions(seeds, folder / "descriptions"))))
    print(json.dumps(found | {"minutes": round((monotonic() - start) / 60, 1)}))


if __name__ == "__main__":
    main()
