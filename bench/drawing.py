"""Times drawing from specs against a matplotlib script for each picture, in one warm process.

The scripts place their labels by hand and check nothing. They share one figure, which takes the
size of our picture, and write PNGs at our compression. Neither side keeps typeset labels.

With `--gallery FILE` it draws the manual's gallery. With `--sheets DIR` it draws the 100
model-written specs for real examples onto contact sheets, for looking at.
"""

import argparse
import json
import sys
import tomllib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Arc
from PIL import Image

from bench.common import DATA, books, cpu_seconds, documents, rows
from gates.verdicts import source_text
from interleave.drawing import Earlier, SpecError, draw, parse_spec
from interleave.drawing.lettering import letter

ROOT = Path(__file__).parents[1]
GALLERY = tomllib.loads((DATA / "drawing-gallery.toml").read_text("utf-8"))["drawings"]
_ROUNDS = 7


def _with_matplotlib(script: str, figure: Figure, size: tuple[int, int]) -> None:
    with matplotlib.rc_context({"font.size": 18}):
        figure.clear()
        figure.set_size_inches(np.divide(size, figure.dpi))
        exec(script, {"ax": figure.add_subplot(), "np": np, "Arc": Arc})
        figure.savefig(BytesIO(), format="png", pil_kwargs={"compress_level": 3})


def _forget_labels() -> None:
    letter.cache_clear()
    MathTextParser._parse_cached.cache_clear()


def speed() -> dict[str, float]:
    """Each picture's best round counts, so the round that loads the fonts does not."""
    figure, ours, theirs = Figure(), [], []
    FigureCanvasAgg(figure)
    for each in (each for each in GALLERY if "script" in each):
        size = Image.open(BytesIO(draw(each["spec"], each["chain"]))).size
        rounds = []
        for _ in range(_ROUNDS):
            _forget_labels()
            own = cpu_seconds(draw, each["spec"], each["chain"])
            _forget_labels()
            rounds.append((own, cpu_seconds(_with_matplotlib, each["script"], figure, size)))
        own, other = 1000 * np.min(rounds, axis=0)
        print(f"{each['name']}: {own:.1f} ms against {other:.1f} ms")
        ours.append(own)
        theirs.append(other)
    times = {"ours_ms": np.mean(ours), "matplotlib_ms": np.mean(theirs)}
    times["ratio"] = sum(theirs) / sum(ours)
    return {"pictures": len(ours)} | {name: round(value, 2) for name, value in times.items()}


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
