"""Trees, architecture graphs, state machines and sequence diagrams, from DOT or Mermaid."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from interleave.drawing.graphs.spec import GraphSpec

if TYPE_CHECKING:
    from PIL import Image

__all__ = ["GraphSpec", "draw_graph", "graph_labels"]


def draw_graph(spec: GraphSpec, earlier: Sequence[GraphSpec]) -> "Image.Image":
    """`earlier` is the chain's graphs so far, in order. Raises `SpecError`."""
    from interleave.drawing.graphs.painting import paint
    from interleave.drawing.graphs.stages import sketched

    return paint(*sketched(spec, earlier), spec.highlight)


def graph_labels(spec: GraphSpec, earlier: Sequence[GraphSpec]) -> list[str]:
    """The text that this spec adds to the picture, without the numbers that we give messages."""
    from interleave.drawing.graphs.stages import sketched

    def texts(spec: GraphSpec, earlier: Sequence[GraphSpec]) -> list[str]:
        parts = sketched(spec, earlier)[0]
        return [re.sub(r"^\d+\.\s", "", label.text) for part in parts for label in part.labels]

    old = set(texts(earlier[-1], earlier[:-1])) if spec.extends and earlier else set()
    return [text for text in texts(spec, earlier) if text not in old]
