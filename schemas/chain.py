"""A reasoning chain, and what the gates say about it."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from schemas.base import Frozen

Part = Literal["background", "context", "problem", "solution", "commentary"]
"""`context` is what the problem needs from elsewhere; `commentary` follows the finished work.

A paper's abstract or a design's summary is its `problem`, and the rest is its `solution`.
The model reads `background`, but it stays out of the chain.
"""
Tag = Literal["TEXT", "IMAGE", "CODE", "DECISION", "CONTEXT", "CONTINUE"]
Role = Literal["given", "reasoning", "derivation", "answer", "evidence"]

ANSWER_LEAD = "Answer: "
"""Opens the last step of a chain that the model solved itself."""


class Dependency(Frozen):
    """The figure labelled `later` builds on the one labelled `earlier`."""

    earlier: str
    later: str
    by: Literal["reference", "order", "model"]


class Step(Frozen):
    id: int
    """Verdicts name the step by it."""
    tag: Tag
    text: str
    author: Literal["source", "model"]
    part: Part = "solution"
    role: Role | None = None
    figure: str | None = None
    """The source figure that an image shows. None for a new drawing."""
    origin: str | None = None
    """Where in its repository a piece of code stands."""
    original: str | None = None
    """Only in a run of 0.1.0: the source's words that the model rewrote."""
    home: int | None = None
    """Only in a run of 0.1.0: where the source has a figure that was moved."""
    needs: int | None = None
    """Only in a run of 0.1.0: the image, or a joke's association, that this step goes with."""
    builds_on: int | None = None
    """The earlier image that this one adds to."""
    spec: dict[str, Any] | None = None
    """How to draw it, where the source knows. Other images get theirs from `render`."""

    @property
    def is_posed(self) -> bool:
        """It belongs to the question."""
        return self.role == "given" or self.part in ("context", "problem")


class Chain(Frozen):
    steps: tuple[Step, ...]
    solved: bool = False
    """The model worked the problem itself; the source gave only an answer to check against."""
    graph: tuple[Dependency, ...] = ()
    """Which figure builds on which, in the model's reading."""
    answer: str | None = None
    """The short answer to each part that was asked."""
    source_error: str | None = None
    """What the writer found wrong in the source, and corrected."""
    language: str | None = None
    """Its ISO 639-1 code."""
    family: str | None = None
    """Of a generated task."""
    difficulty: int | None = None
    text_only: str | None = None
    """A generated task's whole solution without pictures, as a control."""
    check: str | None = None
    """A generated task's rule for judging a reply, as JSON, for `sources.tasks.checking`."""

    @property
    def is_pruned(self) -> bool:
        """It was stored by 0.1.0, whose gates cut failed steps out and recorded no language."""
        return self.language is None

    def with_steps(self, steps: Iterable[Step]) -> "Chain":
        return self.model_copy(update={"steps": tuple(steps)})

    def around(self, step: Step) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
        """The steps before and the steps after."""
        place = [other.id for other in self.steps].index(step.id)
        return self.steps[:place], self.steps[place + 1 :]


class Verdict(Frozen):
    """Any failed verdict rejects the chain. In a run of 0.1.0, one that names a step pruned it."""

    gate: str
    passed: bool
    code: str = "ok"
    """The kind of fault, for counting."""
    reason: str = ""
    step: int | None = None
    text: str | None = None
    """The step's words as judged."""
    scores: dict[str, float] = Field(default_factory=dict)
