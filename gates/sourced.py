"""Figures and code are the source's own: a real picture, and the very same lines."""

import re
from collections.abc import Iterator

from gates.text.numbers import numbers
from gates.text.pictures import POINTER
from gates.text.words import words
from gates.verdicts import Fault, text_of, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document, Figure

_FEWEST_WORDS = 12
_PHOTO = re.compile(r"\bphoto", re.IGNORECASE)


def real_figures(chain: Chain, document: Document) -> Iterator[Verdict]:
    figures = {figure.id: figure for figure in document.figures}
    for step in chain.steps:
        figure = figures.get(step.figure or "")
        if figure:
            fault = _unproven(figure) if document.is_narrative else _idle(step, figure, chain)
            yield verdict("figure", fault or _misplaced(step, chain), step)
        elif step.tag == "IMAGE" and document.form == "paper":
            yield verdict("figure", Fault("invented", "it is not one of the paper's figures"), step)


def _unproven(figure: Figure) -> Fault | None:
    if not figure.sha256 and (figure.files or not figure.markup):
        return Fault("bad-file", f"{figure.label} does not decode, or is blank")
    if not (figure.caption or figure.description):
        return Fault("undescribed", f"nothing describes {figure.label}")
    return None


def _idle(step: Step, figure: Figure, chain: Chain) -> Fault | None:
    """A shard holds the description alone, and "Graph of f and its inverse" shows nothing."""
    described = figure.description or figure.caption
    if numbers(f"{described} {figure.caption}") - {1} or len(words(described)) >= _FEWEST_WORDS:
        return None
    if step.role != "given":
        return Fault("undescribed", "its description is only a title")
    text = text_of(chain.steps, "TEXT")
    if _PHOTO.search(described) and figure.label not in text and not POINTER.search(text):
        return Fault("decoration", "it is a photograph that the problem does not use")
    return None


def _misplaced(step: Step, chain: Chain) -> Fault | None:
    if step.home and not any(s.tag == "DECISION" and s.needs == step.id for s in chain.steps):
        return Fault("moved", "it was moved for a reason that did not pass")
    return None


def verbatim_code(chain: Chain, document: Document) -> Iterator[Verdict]:
    written = {block.text for block in document.blocks if block.kind == "code"}
    shown = {step.text for step in chain.steps if step.tag == "CODE"}
    if shown and document.blocks:
        fault = Fault("altered", "a piece of code is not as the source has it")
        yield verdict("code", None if shown <= written else fault)
