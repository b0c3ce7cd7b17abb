"""Times drawing from specs against running a matplotlib script for each image.

With `--gallery FILE` it draws the manual's gallery. With `--sheets DIR` it draws the 100
model-written specs for real examples onto contact sheets, for looking at.
"""

import argparse
import json
import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from interleave.drawing import Earlier, SpecError, draw, parse_spec  # noqa: E402

GALLERY = tomllib.loads((ROOT / "bench/data/drawing-gallery.toml").read_text("utf-8"))["drawings"]
_ROUNDS = 3
_SCRIPT = """
import matplotlib
matplotlib.use("agg")
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Arc
plt.rc("font", size=18)
fig, ax = plt.subplots(figsize=(8, 6.4), dpi=100)
{}
fig.savefig("theirs.png")
"""
_WORKER = """
import json, pathlib, sys
from interleave.drawing import draw
for each in json.load(sys.stdin):
    pathlib.Path("ours.png").write_bytes(draw(each["spec"], each["chain"]))
"""


def _cpu_seconds(program: str, given: str = "") -> float:
    with TemporaryDirectory() as folder:
        before = os.times()
        subprocess.run(
            [sys.executable, "-c", program], input=given, text=True, cwd=folder, check=True
        )
        after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def speed() -> dict[str, float]:
    """Each round starts our one worker afresh, so its start-up counts and no cache helps."""
    timed = [each for each in GALLERY if "script" in each]
    ours, theirs, start_up = [], [], []
    for _ in range(_ROUNDS):
        ours.append(_cpu_seconds(_WORKER, json.dumps(timed)))
        start_up.append(_cpu_seconds("import interleave.drawing.pictures"))
        theirs.append(sum(_cpu_seconds(_SCRIPT.format(each["script"])) for each in timed))
    return {
        "images": len(timed),
        "ours_ms": round(1000 * median(ours) / len(timed)),
        "ours_ms_once_started": round(1000 * (median(ours) - median(start_up)) / len(timed)),
        "matplotlib_ms": round(1000 * median(theirs) / len(timed)),
        "ratio": round(median(theirs) / median(ours), 2),
    }


def gallery() -> Iterator[bytes]:
    earlier: list[Earlier] = []
    for each in GALLERY:
        if "figure" in each:
            earlier = [Earlier(None, (ROOT / each["figure"]).read_bytes())]
        is_overlay = parse_spec(each["spec"]).kind == "overlay"
        png = draw(each["spec"], each["chain"], earlier if is_overlay else ())
        earlier = [Earlier(each["spec"], png)]
        yield png


def real_examples() -> Iterator[bytes]:
    from bench.common import books, documents, rows
    from gates.verdicts import source_text

    folder = books() or sys.exit("set INTERLEAVE_TEST_DATA to a folder that holds openstax/")
    found = documents(folder, "example", "exercise")
    for row in rows("drawings.jsonl"):
        source, earlier, text = row["id"], [], ""
        if source.endswith(".png"):
            earlier.append(Earlier(None, (folder.parent / source).read_bytes()))
        elif source in found:
            text = source_text(found[source])
        else:
            text = (folder.parent / source).read_text("utf-8")
        for spec in map(json.dumps, row["specs"]):
            try:
                earlier.append(Earlier(spec, draw(spec, f"{text}\n{row['description']}", earlier)))
            except SpecError as error:
                print(f"{source}: {error}")
                break
            yield earlier[-1].png


def contact_sheet(pngs: list[bytes], columns: int = 3) -> Image.Image:
    width, height = 420, 340
    sheet = Image.new("RGB", (columns * width, -(-len(pngs) // columns) * height), "white")
    for place, png in enumerate(pngs):
        image = Image.open(BytesIO(png))
        image.thumbnail((width - 16, height - 16), Image.Resampling.LANCZOS)
        row, column = divmod(place, columns)
        x, y = (width - image.width) // 2, (height - image.height) // 2
        sheet.paste(image, (column * width + x, row * height + y))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path)
    parser.add_argument("--sheets", type=Path)
    arguments = parser.parse_args()
    if arguments.gallery:
        contact_sheet(list(gallery())).quantize(128).save(arguments.gallery, optimize=True)
    elif arguments.sheets:
        pngs = list(real_examples())
        arguments.sheets.mkdir(parents=True, exist_ok=True)
        for start in range(0, len(pngs), 9):
            contact_sheet(pngs[start : start + 9]).save(arguments.sheets / f"{start + 1:03}.png")
        print(f"{len(pngs)} specs accepted")
    else:
        print(json.dumps(speed()))


if __name__ == "__main__":
    main()
