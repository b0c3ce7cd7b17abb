"""Times the pictures of generated tasks against matplotlib, each in one warm process.

matplotlib is handed the finished paths and the placed labels, so it reads no spec and lays nothing
out. It reuses one figure, with no axes, and writes a PNG of the same size and compression. Pictures
that cut pixels are left out, since it would have nothing to draw.
"""

import json
import sys
import time
from io import BytesIO
from pathlib import Path
from statistics import median
from unittest.mock import patch

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline
from matplotlib.transforms import IdentityTransform

sys.path.insert(0, str(Path(__file__).parents[1]))

from interleave.drawing.sketches import canvas, painting
from sources.tasks.families import FAMILIES
from tests.tasks.made import LEVELS, chain_of, pictures

_ROUNDS = 3
_CLEAR = 0, 0, 0, 0


def _recorded(chains: list) -> list[tuple]:
    """Each picture's size, paths and labels."""
    scenes, texts = [], {}
    lettering = canvas._lettering

    class Recording(canvas.Canvas):
        paths = ()

        def paint(self, points, line, width=2, fill=None, closed=False, dashed=False):
            points = list(points)
            corners = [(each.real, self.size.imag - each.imag) for each in points]
            outline = Outline(corners + corners[:1] * closed, closed=closed)
            look = line or _CLEAR, width, fill or _CLEAR, "--" if dashed else "-"
            self.paths += ((outline, *look),)
            super().paint(points, line, width, fill, closed, dashed)

        def copy(self):
            twin = super().copy()
            twin.paths = self.paths
            return twin

        def image(self):
            labels = [(*texts[id(each.lettering)][1:], each.box) for each in self._labels]
            scenes.append((self.size, self.paths, labels))
            return super().image()

    def noted(text, size, face):
        made = lettering(text, size, face)
        texts[id(made)] = made, text, size
        return made

    with (
        patch.object(canvas, "Canvas", Recording),
        patch.object(painting, "Canvas", Recording),
        patch.object(canvas, "_lettering", noted),
    ):
        painting._canvas.cache_clear()
        for chain in chains:
            pictures(chain)
    painting._canvas.cache_clear()
    return scenes


def _with_matplotlib(scenes: list[tuple]) -> None:
    figure, pixels = Figure(dpi=72), IdentityTransform()
    FigureCanvasAgg(figure)
    for size, paths, labels in scenes:
        figure.clear()
        figure.set_size_inches(size.real / 72, size.imag / 72)
        outlines, lines, widths, fills, styles = zip(*paths, strict=True)
        looks = {"edgecolors": lines, "linewidths": widths, "facecolors": fills}
        figure.add_artist(PathCollection(outlines, **looks, linestyles=styles, transform=pixels))
        for text, points, (left, _, _, bottom) in labels:
            figure.text(left, size.imag - bottom, text, size=points, transform=pixels)
        figure.savefig(BytesIO(), format="png", pil_kwargs={"compress_level": 3})


def _seconds(job) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main() -> None:
    families = [each for each in FAMILIES if each not in ("jigsaw", "search")]
    ours, theirs = [], []
    # New instances each round, so that no picture comes from a cache. The first round warms both.
    for number in range(_ROUNDS + 1):
        chains = [chain_of(family, level, number) for family in families for level in LEVELS]
        own = _seconds(lambda chains=chains: list(map(pictures, chains)))
        scenes = _recorded(chains)
        ours.append(1000 * own / len(scenes))
        theirs.append(1000 * _seconds(lambda scenes=scenes: _with_matplotlib(scenes)) / len(scenes))
    own, other = median(ours[1:]), median(theirs[1:])
    times = {"ours_ms": round(own, 1), "matplotlib_ms": round(other, 1)}
    print(json.dumps({"pictures": len(scenes), **times, "ratio": round(other / own, 2)}))


if __name__ == "__main__":
    main()
