"""Figures and code are the source's own: a real picture, and the very same lines."""

from collections.abc import Iterator

from gates.verdicts import Fault, verdict
from schemas.chain import Chain, Verdict
from schemas.document import Document


def real_figures(chain: Chain, document: Document) -> Iterator[Verdict]:
    figures = {figure.id: figure for figure in document.figures}
    for step in chain.steps:
        figure = figures.get(step.figure or "")
        if step.tag == "IMAGE" and (document.form == "paper" or (figure and document.is_narrative)):
            fault = None
            if not figure:
                fault = Fault("invented", "it is not one of the paper's figures")
            elif not figure.sha256 and (figure.files or not figure.markup):
                fault = Fault("bad-file", f"{figure.label} does not decode, or is blank")
            elif not (figure.caption or figure.description):
                fault = Fault("undescribed", f"nothing describes {figure.label}")
            yield verdict("figure", fault, step)


def verbatim_code(chain: Chain, document: Document) -> Iterator[Verdict]:
    written = {block.text for block in document.blocks if block.kind == "code"}
    shown = {step.text for step in chain.steps if step.tag == "CODE"}
    if shown and document.blocks:
        fault = Fault("altered", "a piece of code is not as the source has it")
        yield verdict("code", None if shown <= written else fault)
