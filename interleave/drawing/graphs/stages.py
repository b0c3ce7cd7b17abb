"""Replays a graph and each addition to it, so that every picture finds the last one's places."""

import re
from collections.abc import Sequence
from functools import lru_cache

from matplotlib.transforms import Bbox

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.diagram import Diagram
from interleave.drawing.graphs.primitives import Part, extent
from interleave.drawing.graphs.sequence import Sequence as SequenceDiagram
from interleave.drawing.graphs.spec import MAX_CHARACTERS, GraphSpec
from schemas.diagrams.dot import read_dot
from schemas.diagrams.mermaid import read_mermaid
from schemas.diagrams.mermaid_text import statements
from schemas.diagrams.messages import read_exchange
from schemas.diagrams.reading import DiagramError, Reading

_NETWORK = re.compile(r"(flowchart|graph)( +(T[BD]|BT|LR|RL))? *(;.*)?|stateDiagram(-v2)?")
_FENCE = re.compile(r"\A\s*```\w*\n|\n```\s*\Z")


def sketched(spec: GraphSpec, earlier: Sequence[GraphSpec]) -> tuple[list[Part], Bbox]:
    """The parts to paint, and the extent of the first picture, which sets the scale."""
    sources, history = [spec.source], list(earlier)
    while spec.extends:
        if not history:
            raise SpecError("extends is true, but the chain has no earlier graph")
        sources.insert(0, (spec := history.pop()).source)
    try:
        return _sketched(tuple(sources))
    except DiagramError as error:
        raise SpecError(str(error)) from None


@lru_cache(maxsize=1)
def _sketched(sources: tuple[str, ...]) -> tuple[list[Part], Bbox]:
    if max(map(len, sources)) > MAX_CHARACTERS:
        raise SpecError(f"the source has over {MAX_CHARACTERS:,} characters")
    sources = tuple(_FENCE.sub("", source) for source in sources)
    is_sequence = _header(sources[0]) == "sequenceDiagram"
    drawing = SequenceDiagram() if is_sequence else Diagram()
    extents = []
    for place, source in enumerate(sources):
        if source.strip() or not place:
            _read(source, drawing)
        drawing.update()
        extents.append(extent(drawing.parts()))
    return drawing.parts(), extents[0]


def _header(source: str) -> str:
    is_dot = re.match(r"\s*(/[*/]|#|strict\b|digraph\b|graph\s*(\w+|\"[^\"]*\")?\s*\{)", source)
    return "" if is_dot else next(iter(statements(source, Reading())), "")


def _read(source: str, drawing: Diagram | SequenceDiagram) -> None:
    header = _header(source)
    if isinstance(drawing, SequenceDiagram):
        if header != "sequenceDiagram":
            raise SpecError("what extends a sequence diagram must begin with `sequenceDiagram`")
        read_exchange(source, drawing.exchange)
    elif _NETWORK.fullmatch(header):
        read_mermaid(source, drawing.network)
    elif header:
        raise SpecError(
            "the source must begin with `digraph {`, `graph {`, `flowchart`, `stateDiagram-v2` or, "
            "unless it extends one of those, `sequenceDiagram`"
        )
    else:
        read_dot(source, drawing.network)
