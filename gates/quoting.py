"""What a chain takes from its source is really there, and what it points to is really shown."""

import re
from collections.abc import Iterator
from textwrap import dedent

from gates.verdicts import Fault, step_gate, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document


@step_gate("code")
def verbatim_code(step: Step, chain: Chain, document: Document) -> Fault | None:
    if step.tag != "CODE" or not document.blocks:
        return None
    shown = dedent(step.text).strip()
    for block in document.blocks:
        lines, count = block.text.split("\n"), shown.count("\n") + 1
        runs = ("\n".join(lines[start : start + count]) for start in range(len(lines)))
        if step.text == block.text or (
            block.kind == "code" and any(dedent(run).strip() == shown for run in runs)
        ):
            return None
    return Fault("altered", "this code is not in the source, line for line")


@step_gate("text")
def undamaged(step: Step, chain: Chain, document: Document) -> Fault | None:
    """Readers put U+FFFD where a file's bytes are no text."""
    if "\ufffd" in step.text + (chain.answer or "") * (step is chain.steps[-1]):
        return Fault(
            "damaged", "it holds \ufffd, which stands for a character that the source lost"
        )
    return None


@step_gate("references")
def figure_labels(step: Step, chain: Chain, document: Document) -> Fault | None:
    """The reader has a figure's number only if a description opens with it."""
    images = [each.text for each in chain.steps if each.tag == "IMAGE"]
    for figure in document.figures if step.tag != "CODE" else ():
        label = re.compile(rf"{re.escape(figure.label)}(?!\d)")
        if label.search(step.text) and not any(map(label.match, images)):
            return Fault("missing-figure", f"the reader has no picture called {figure.label}")
    return None


@step_gate("figure")
def given_figures(step: Step, chain: Chain, document: Document) -> Fault | None:
    """The pixels go into a trainer's prompt, so no description can make such a figure safe."""
    parts = {block.part for block in document.blocks if step.figure and block.figure == step.figure}
    if step.role == "given" and parts and parts <= {"solution", "commentary"}:
        return Fault("given-solution", "a figure of the solution cannot be given with the question")
    return None


def real_figures(chain: Chain, document: Document) -> Iterator[Verdict]:
    """Evidence is a picture that exists."""
    real = {each.id for each in document.figures if each.sha256 or (each.markup and not each.files)}
    for step in chain.steps:
        if step.role == "evidence" and step.figure not in real:
            yield verdict("figure", Fault("bad-file", "this figure has no picture to show"), step)


@step_gate("figure")
def no_drawings(step: Step, chain: Chain, document: Document) -> Fault | None:
    if step.tag == "IMAGE" and not step.figure:
        return Fault("invented", "every picture must be one of the source's figures")
    return None
