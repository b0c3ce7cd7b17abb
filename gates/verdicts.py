"""What every gate shares: its signature, how a fault becomes a verdict, and the texts it reads."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from schemas.chain import Chain, Step, Verdict
from schemas.document import Document

Gate = Callable[[Chain, Document], Iterable[Verdict]]


class Fault(NamedTuple):
    code: str
    reason: str


def verdict(gate: str, fault: Fault | None, step: Step | None = None, **scores: float) -> Verdict:
    return Verdict(
        gate=gate,
        passed=fault is None,
        code=fault.code if fault else "ok",
        reason=fault.reason if fault else "",
        step=step.id if step else None,
        text=step.text if step else None,
        scores={name: round(score, 3) for name, score in scores.items()},
    )


def chain_gate(name: str) -> Callable[[Callable[[Chain, Document], Fault | None]], Gate]:
    """Makes a gate of a function that finds fault with a whole chain."""
    return lambda check: lambda chain, document: [verdict(name, check(chain, document))]


def step_gate(name: str) -> Callable[[Callable[[Step, Chain, Document], Fault | None]], Gate]:
    """Makes a gate of a function that finds fault with one step."""

    def gate_of(check: Callable[[Step, Chain, Document], Fault | None]) -> Gate:
        def gate(chain: Chain, document: Document) -> Iterator[Verdict]:
            for step in chain.steps:
                if fault := check(step, chain, document):
                    yield verdict(name, fault, step)

        return gate

    return gate_of


def text_of(steps: Iterable[Step], *tags: str) -> str:
    """The words of the steps with one of these tags, or of all steps."""
    return "\n".join(step.text for step in steps if not tags or step.tag in tags)


def source_text(document: Document) -> str:
    figures = (f"{figure.description} {figure.caption}" for figure in document.figures)
    return "\n".join([*(block.text for block in document.blocks), *figures])


def working(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if step.tag == "TEXT"]


def problem_text(document: Document) -> str:
    return "\n".join(block.text for block in document.blocks if block.part == "problem")
