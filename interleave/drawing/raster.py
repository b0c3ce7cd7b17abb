"""White pixels that paths are painted on. It drives matplotlib's Agg without a figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Transform
from matplotlib.typing import ColorType
from PIL import Image

MAX_SIDE = 2000


class Raster:
    def __init__(self, width: int, height: int) -> None:
        self.size = width, height
        self._agg: Any = RendererAgg(width, height, 72)  # type: ignore[no-untyped-call]
        self.pixels = np.asarray(self._agg.buffer_rgba())  # type: ignore[no-untyped-call]
        self.pixels.fill(255)

    def paint(
        self,
        path: Path,
        to_pixels: Transform,
        line: ColorType,
        width: float,
        fill: Sequence[float] | None = None,
        dashes: Sequence[float] = (),
        *,
        round_ends: bool = True,
        may_snap: bool = False,
    ) -> None:
        """Lengths are pixels. A line that snaps to them is sharper, and up to half a pixel off."""
        pen = self._agg.new_gc()
        pen.set_foreground(line)
        pen.set_linewidth(width)
        pen.set_snap(None if may_snap else False)
        pen.set_capstyle("round" if round_ends and not dashes else "butt")
        if dashes:
            pen.set_dashes(0, dashes)
        self._agg.draw_path(pen, path, to_pixels, fill)

    def image(self) -> Image.Image:
        """An RGB copy."""
        return Image.frombytes("RGB", self.size, self.pixels, "raw", "RGBX")
