"""What a model writes to draw a tree, an architecture, a state machine or a sequence."""

from typing import Literal

from pydantic import Field

from schemas.base import Frozen

MAX_CHARACTERS = 10_000


class GraphSpec(Frozen):
    kind: Literal["graph"]
    extends: bool = Field(
        default=False, description="Adds to the chain's latest graph, which stays in place."
    )
    source: str = Field(
        description="DOT, or a Mermaid flowchart, stateDiagram or sequenceDiagram. "
        "When it extends a graph: only what is new, or nothing."
    )
    highlight: tuple[str, ...] = Field(
        default=(), description="Ids of nodes, clusters or participants, and edges as `a -> b`."
    )
