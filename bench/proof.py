"""Do the pictures help? Real weights, trained by `interleave.compare` and scored on fresh tasks.

Pixels: SmolVLM-256M learns to zoom, against the text-only solutions of the same problems.
Descriptions: SmolLM2-135M is mid-trained on chains, against equal tokens without their images.
The default is pixels alone, with one seed. `--medium` runs all, and `--full` takes many hours.
"""

import argparse
import json
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import process_time
from typing import NamedTuple

import interleave
from interleave.evaluating.comparison import Comparison
from interleave.evaluating.scores import table
from interleave.recipes.recipe import Recipe

SEES = "HuggingFaceTB/SmolVLM-256M-Instruct"
READS = "HuggingFaceTB/SmolLM2-135M"
HARD = 2
"""The level of `search` whose print is too small to read in the whole picture."""


class Size(NamedTuple):
    pictured_chains: int
    pictured_problems: int
    families: str
    tokens: int
    problems: int
    """For each family, over the levels that were trained on and the one above them."""
    split_problems: int
    seeds: tuple[int, ...]


_MANY = "die,mirrors,sliding,signs,folding,recursion"
SIZES = {
    "short": Size(120, 32, "", 0, 0, 0, (0,)),
    "medium": Size(120, 64, "die", 20_000, 24, 6, (0, 1)),
    "full": Size(2000, 400, _MANY, 3_000_000, 300, 100, (0, 1)),
}


def tasks(families: str, levels: tuple[int, ...], limit: int | None = None) -> Recipe:
    source = {"kind": "tasks", "location": families, "levels": levels, "languages": ["en"]}
    return Recipe.model_validate({"sources": [source], "limit": limit})


def pixels(size: Size, folder: Path) -> Comparison:
    run, seeing = folder / "run", {"features_folder": folder / "features"}
    interleave.run(tasks("search", (1, HARD), size.pictured_chains), run)
    interleave.render(run)
    training = {"image_splitting": False, "learning_rate": 1e-3, "batch_size": 2, "epochs": 3}
    return interleave.compare(
        run,
        SEES,
        folder,
        problems=tasks("search", (1, HARD), size.pictured_problems),
        controls=["text-only"],
        same_problems=True,
        seeds=size.seeds,
        settings=training | seeing,
        solving={"max_tokens": 120, "rounds": 2} | seeing,
    )


def splitting(size: Size, folder: Path) -> None:
    """The other way to read small print: all 17 tiles, with no training and no zoom."""
    done = interleave.evaluate(
        tasks("search", (HARD,), size.split_problems),
        SEES,
        ablations=(),
        settings={"image_splitting": True, "max_tokens": 24, "instruction": ""},
        out=folder / "splitting",
    )
    print(f"Untuned, with image splitting: {done.tokens:.0f} tokens a problem")
    show(table(done.scores[:1]))


def descriptions(size: Size, folder: Path) -> Comparison:
    run, count = folder / "run", len(size.families.split(","))
    # More than enough, so that the shorter control reads new problems and repeats none.
    interleave.run(tasks(size.families, (1, 2), size.tokens // 120), run)
    return interleave.compare(
        run,
        READS,
        folder,
        problems=tasks(size.families, (1, 2, 3), size.problems * count),
        controls=["no-images"],
        ablations=["blanked", "swapped"],
        seeds=size.seeds,
        midtrain=True,
        max_tokens=size.tokens,
        settings={"learning_rate": 2e-3, "batch_tokens": 700},
        solving={"max_tokens": 250, "rounds": 3, "pass_tokens": 2048},
    )


def show(rows: list[list[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def report(name: str, done: Comparison) -> None:
    print(f"{name}, after {process_time() / 60:.1f} CPU minutes")
    show(done.table())
    for arm in done.arms[::2]:
        print(f"Interleaved, seed {arm.seed}: {arm.evaluation.tokens:.0f} tokens a problem")
        show(table(arm.evaluation.scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "medium", "full":
        parser.add_argument(f"--{name}", dest="size", action="store_const", const=name)
    parser.add_argument("--out", type=Path, help="Keeps the work, and resumes it.")
    options = parser.parse_args()
    size = SIZES[options.size or "short"]
    with TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        report("Pixels", seen := pixels(size, folder / "pixels"))
        if options.size:
            splitting(size, folder)
            report("Descriptions", descriptions(size, folder / "descriptions"))
    hard = [it for arm in seen.arms for it in arm.against_interleaved if it.difficulty == HARD]
    ours, control = (mean(it.accuracy.value for it in hard[first::2]) for first in (0, 1))
    # A control that gets none right counts as having got one, so that the ratio is finite.
    ratio = ours / max(control, 1 / hard[0].problems)
    print(json.dumps({"ratio": round(ratio, 2), "points": round(100 * (ours - control), 1)}))


if __name__ == "__main__":
    main()
