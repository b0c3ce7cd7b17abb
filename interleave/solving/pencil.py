"""The function behind the `draw` tool."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from interleave.drawing import Earlier, SpecError
from interleave.rendering.faults import Fault
from interleave.rendering.jobs import from_files, from_spec
from interleave.solving.tool import DRAW_TOOL
from schemas.document import Figure
from schemas.errors import InterleaveError
from schemas.files import user_path

Drawn = dict[tuple[str | None, ...], bytes]
"""Each picture, by the specs that led up to it."""


class Pencil:
    """Draws for one conversation. It numbers the pictures from 1, the problem's own first."""

    tool = DRAW_TOOL

    def __init__(
        self, pictures: Iterable[str | Path | Earlier] = (), cache: Drawn | None = None
    ) -> None:
        """Conversations about the same pictures may share a `cache`."""
        self._cache = {} if cache is None else cache
        self._earlier = [it if isinstance(it, Earlier) else read_picture(it) for it in pictures]

    def draw(self, arguments: str | Mapping[str, Any]) -> bytes:
        """A PNG. A bad call raises `SpecError`, whose message is meant for the model."""
        try:
            given = json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
            spec = json.dumps({"kind": "sketch", **given}, ensure_ascii=False)
        except (ValueError, TypeError, RecursionError):
            raise SpecError('give a JSON object, such as {"marks":["view 0,0 9,9"]}') from None
        key = (*(each.spec for each in self._earlier), spec)
        # The model's own labels need no chain to agree with.
        if isinstance(png := self._cache.get(key) or from_spec(spec, spec, self._earlier), Fault):
            raise SpecError(png.reason)
        self._cache[key] = png
        self._earlier.append(Earlier(spec, png))
        return png


def read_picture(path: str | Path) -> Earlier:
    figure = Figure(id="given", label="", files=(str(user_path(path)),))
    if isinstance(png := from_files(figure), Fault):
        raise InterleaveError(png.reason)
    return Earlier(None, png)
