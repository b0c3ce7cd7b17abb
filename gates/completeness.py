"""A document needs a problem and a solution, without holes, before a model is paid to read it."""

import re

from gates.text.relations import relations
from gates.text.words import MATHS, words
from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document

NO_FIGURE = "no figure can make a chain"
"""Opens the hole of a paper or a design that gives no passage."""

_MIN_WORDS_OF_WORKING = 25
_NARRATION = re.compile(
    r"\bTh(?:e|is) image (?:displays|presents|illustrates the step)|\bfont\b|\bwritten in red\b"
    r"|\b(?:white|plain) background\b|\b(?:equation|expression)s? (?:is|are) displayed\b"
)


def _solution(document: Document) -> str:
    return " ".join(block.text for block in document.blocks if block.part == "solution")


def has_working(document: Document) -> bool:
    """Most exercises print only their answer, which leaves nothing to restructure."""
    solution = _solution(document)
    return document.form != "exercise" or (
        len(words(solution)) >= _MIN_WORDS_OF_WORKING
        and len(words(MATHS.sub("", solution))) >= _MIN_WORDS_OF_WORKING / 2
        and bool(relations(solution))
    )


def completeness(document: Document) -> Verdict:
    if document.game:  # One with no answer left is skipped by `admission`, which says why.
        return verdict("completeness", None)
    parts = {block.part for block in document.blocks}
    fault = None
    if document.holes:
        code = "no-figure" if document.holes[0].startswith(NO_FIGURE) else "hole"
        fault = Fault(code, "; ".join(document.holes))
    elif not document.is_narrative and (narration := _NARRATION.search(_solution(document))):
        reason = f'its working describes how a picture looks: "{narration[0]}"'
        fault = Fault("narration", reason)
    elif missing := [part for part in ("problem", "solution") if part not in parts]:
        fault = Fault(f"no-{missing[0]}", f"the document has no {missing[0]}")
    return verdict("completeness", fault)


def legibility(document: Document) -> Verdict:
    """Comes after the picture files are opened, and after the vision model if there is one."""
    fault = None
    shown = (each for each in document.figures if each.sha256 or (each.markup and not each.files))
    if garbled := next((block for block in document.blocks if block.crop), None):
        reason = f"its maths is garbled, and no [vision] model has read it: {garbled.text[:60]}"
        fault = Fault("garbled", reason)
    elif document.is_narrative and not any(each.caption or each.description for each in shown):
        fault = Fault("no-figure", "none of its figures both decodes and is described")
    elif document.game and not all(each.description for each in document.figures):
        fault = Fault(
            "undescribed", "; ".join(document.warnings) or "its picture has no description"
        )
    return verdict("completeness", fault)
