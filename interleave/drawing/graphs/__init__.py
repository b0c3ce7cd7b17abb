"""Trees, architecture graphs, state machines and sequence diagrams, from DOT or Mermaid."""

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
    """All the text that the picture shows."""
    from interleave.drawing.graphs.stages import sketched

    return [label.text for part in sketched(spec, earlier)[0] for label in part.labels]
