"""Times generated tasks from command to shard. `ratio` is the 5 ms allowed over the CPU a chain.

`--verify N` solves N of each family again with the tests' solvers. `--shortcuts N` trains a
classifier on the questions' words. `--gallery FILE` draws the manual's gallery, and `--sheets DIR`
one contact sheet for each family, with a row for each level.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

sys.path.insert(0, str(Path(__file__).parents[1]))

from sources.tasks.checking import is_right
from sources.tasks.families import FAMILIES
from tests.tasks.made import LEVELS, chain_of, pictures

_ALLOWED_MS = 5
_IN_THE_PICTURE = (
    *("navigation", "jigsaw", "search", "chart", "die", "folding", "mirrors", "sliding"),
    *("circuits", "lenses", "paths", "robot", "swaps"),
)


def speed(count: int) -> dict:
    """The command's CPU time holds its start-up, its workers and its decision samples."""
    with TemporaryDirectory() as folder:
        run = "interleave", "run", "tasks:all", "--out", folder, "--limit", str(count)
        before, start = os.times(), time.monotonic()
        subprocess.run([sys.executable, "-m", *run], check=True, stdout=sys.stderr)
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        report = json.loads(Path(folder, "report.json").read_text("utf-8"))
    tokens = sum(each["tokens"] for each in report["shards"] if each["path"].startswith("shards"))
    return {
        "chains": report["accepted"],
        "tokens": tokens,
        "decision_pairs": report["decisions"]["pairs"],
        "length_auc": report["decisions"]["length_auc"],
        "wall_seconds": round(time.monotonic() - start),
        "cpu_ms_a_chain": round(1000 * seconds / count, 2),
        "largest_process_mb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024,
        "ratio": round(_ALLOWED_MS * count / 1000 / seconds, 2),
    }


def verify(count: int) -> dict:
    from tests.tasks.solvers import solve

    wrong = Counter()
    for family in FAMILIES:
        for number in range(count):
            chain = chain_of(family, LEVELS[number % len(LEVELS)], number, seed=1)
            try:
                reply = solve(chain)
            except AssertionError:
                reply = "(the picture and the question disagree)"
            if not is_right(reply, chain.answer, chain.check):
                wrong[family] += 1
                print(f"{family} {number}: {chain.answer}, but the solver has {reply}")
    return {"instances": count * len(FAMILIES), "wrong": dict(wrong)}


def shortcuts(count: int) -> dict:
    """Points of accuracy over always giving the level's commonest answer, on a held-out third."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier

    gains = {}
    for family in _IN_THE_PICTURE:
        hits = chance = tested = 0
        for level in LEVELS:
            chains = [chain_of(family, level, number) for number in range(count // len(LEVELS))]
            asked = [
                [e for e in c.steps if e.part == "problem" and e.tag == "TEXT"] for c in chains
            ]
            words = TfidfVectorizer(
                ngram_range=(1, 3), token_pattern=r"\w+|[\n/.]", lowercase=False
            )
            rows = words.fit_transform(" ".join(e.text for e in steps) for steps in asked)
            # A whole route is never guessed, so its first move stands for it.
            labels = [c.answer[0] if family == "navigation" else c.answer for c in chains]
            cut = 2 * len(chains) // 3
            guesses = RidgeClassifier().fit(rows[:cut], labels[:cut]).predict(rows[cut:])
            hits += sum(guesses == labels[cut:])
            chance += labels[cut:].count(Counter(labels[:cut]).most_common(1)[0][0])
            tested += len(guesses)
        gains[family] = round(float(100 * (hits - chance) / tested), 1)
        print(f"{family}: {hits / tested:.1%}, against {chance / tested:.1%}", file=sys.stderr)
    return {"points_over_chance": gains, "most": max(gains.values())}


def contact_sheet(rows: list[list[tuple[str, bytes]]], side: int = 300) -> Image.Image:
    sheet = Image.new("RGB", (side * max(map(len, rows)), side * len(rows)), "white")
    for y, row in enumerate(rows):
        for x, (title, png) in enumerate(row):
            image = Image.open(BytesIO(png))
            image.thumbnail((side - 16, side - 36), Image.Resampling.LANCZOS)
            at = x * side + (side - image.width) // 2, y * side + (side + 20 - image.height) // 2
            sheet.paste(image, at)
            ImageDraw.Draw(sheet).text((x * side + 8, y * side + 6), title, "black", font_size=17)
    return sheet


def gallery() -> Image.Image:
    shown = [(e, pictures(chain_of(e, 3, 1))[1 if e == "search" else -1]) for e in FAMILIES]
    return contact_sheet([shown[start : start + 4] for start in range(0, len(shown), 4)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=int, default=20_000)
    parser.add_argument("--verify", type=int)
    parser.add_argument("--shortcuts", type=int)
    parser.add_argument("--gallery", type=Path)
    parser.add_argument("--sheets", type=Path)
    arguments = parser.parse_args()
    if arguments.gallery:
        gallery().quantize(256, Image.Quantize.FASTOCTREE).save(arguments.gallery, optimize=True)
    elif arguments.sheets:
        arguments.sheets.mkdir(parents=True, exist_ok=True)
        for family in FAMILIES:
            drawn = [(f"level {each}", pictures(chain_of(family, each, 0))) for each in LEVELS]
            rows = [[(title, png) for png in pngs] for title, pngs in drawn]
            contact_sheet(rows).save(arguments.sheets / f"{family}.png")
    elif arguments.verify:
        print(json.dumps(verify(arguments.verify)))
    elif arguments.shortcuts:
        print(json.dumps(shortcuts(arguments.shortcuts)))
    else:
        print(json.dumps(speed(arguments.chains)))


if __name__ == "__main__":
    main()
