"""Does CLoT teach SmolVLM-256M to judge captions of cartoons that it has never seen?

Base, tuned and refined models answer the same questions, each also with the pictures shuffled.
`ratio` is the base model's share of wrong choices over the refined model's. Without `--full` it
trains on 20 contests and tests on 10; without the caption contest it takes the samples.
"""

import argparse
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from platformdirs import user_cache_path

import clot
import interleave
from clot.judging.evaluation import SHUFFLED
from clot.stages import summaries
from interleave.recipes.recipe import Recipe
from schemas.humour import CONTESTS_FILE

# Chosen on training contests alone. A choice's loss is one letter's, and a caption's is fifteen
# tokens', so a few captions weigh as much as all the choices.
RECIPE = {
    "model": "HuggingFaceTB/SmolVLM-256M-Instruct",
    "keep_features": True,
    "distractors": {"rewriter": "HuggingFaceTB/SmolLM2-360M-Instruct", "max_tokens": 32},
    "tune": {"batch_size": 8, "learning_rate": 5e-4, "warmup": 0.1, "schedule": "linear"},
    "leap": {"max_tokens": 28},
    "refine": {"replay": 0.2},
}
MIX = {"generation": 2, "mask": 0.5, "2T1": 2, "3T1": 5, "4T1": 3, "5T2": 3, "ranking": 3}
"""Examples for each contest."""
SMALL_MIX = {"generation": 0.5, "2T1": 6, "3T1": 4, "4T1": 1, "5T2": 1, "ranking": 0.5}


def contests(out: Path, full: bool) -> tuple[Path, int]:
    """The file, and how many of a contest's answers count as true."""
    data = Path(os.environ.get("INTERLEAVE_TEST_DATA", user_cache_path("interleave-test-data")))
    real = (folder := data / "humour" / "caption-contest").is_dir()
    location = folder if real else Path(__file__).parents[1] / "samples" / "humour"
    source = {"kind": "oogiri", "location": str(location), "languages": ["en"], "test_share": 0.27}
    # No answer leaves this folder, and screening would take longer than the training.
    interleave.prepare(Recipe(sources=[source], safety={"enabled": False}), out / "contests")
    lines = (out / "contests" / CONTESTS_FILE).read_bytes().splitlines()
    rows = [row for row in map(json.loads, lines) if row["task"] == "I2T"]
    if not full:
        sizes = {"train": 20, "test": 10}
        rows = [r for s, n in sizes.items() for r in [r for r in rows if r["split"] == s][:n]]
    (file := out / "chosen.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return file, 20 if real else 3


def measure(out: Path, full: bool) -> None:
    file, answers = contests(out, full)
    mix = {kind: count / answers for kind, count in (MIX if full else SMALL_MIX).items()}
    recipe = clot.Recipe(
        **RECIPE,
        contests=file,
        instructions={"answers": answers, "mix": mix},
        evaluate={"questions": 3 if full else 1, "shuffled_pictures": True},
    )
    report = clot.run(recipe, out, progress=True)
    print(*summaries.whole(report), sep="\n")
    results = {result.name: result for result in report.evaluation.results}
    last = "refined" if "refined" in results else "tuned"
    figures = {}
    for metric in "choice", "ndcg":
        scores = {name: result.score(metric) for name, result in results.items()}
        for name in ("base", "tuned", last):
            figures[f"{name}_{metric}"] = scores[name].value.mean
            figures[f"{name}_{metric}_from_seeing"] = -scores[SHUFFLED.format(name)].gain.mean
    if last == "refined":
        stages = {name: results[name].model for name in ("tuned", "refined")}
        fixed = recipe.distractors.model_copy(update={"describer": recipe.model})
        same = recipe.model_copy(update={"distractors": fixed})
        refined = clot.evaluate(file, stages, out, recipe=same).results[1]
        for metric in "choice", "ndcg":
            print(f"{metric}, refined over tuned:", summaries.interval(refined.score(metric).gain))
    figures["cpu_seconds"] = process_time()
    figures["ratio"] = (1 - figures["base_choice"]) / (1 - figures[f"{last}_choice"])
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="every contest")
    parser.add_argument("--out", type=Path, help="keep the run here, and resume it")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        measure(arguments.out or Path(scratch), arguments.full)
