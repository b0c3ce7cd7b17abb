"""A document needs a problem and a solution, without holes, before a model is paid to read it."""

from gates.text.relations import relations
from gates.text.words import MATHS, words
from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document

_MIN_WORDS_OF_WORKING = 25


def has_working(document: Document) -> bool:
    """Most exercises print only their answer, which leaves nothing to restructure."""
    solution = " ".join(block.text for block in document.blocks if block.part == "solution")
    return document.form == "example" or (
        len(words(solution)) >= _MIN_WORDS_OF_WORKING
        and len(words(MATHS.sub("", solution))) >= _MIN_WORDS_OF_WORKING / 2
        and bool(relations(solution))
    )


def completeness(document: Document) -> Verdict:
    parts = {block.part for block in document.blocks}
    fault = None
    if document.holes:
        fault = Fault("hole", "; ".join(document.holes))
    elif missing := [part for part in ("problem", "solution") if part not in parts]:
        fault = Fault(f"no-{missing[0]}", f"the document has no {missing[0]}")
    return verdict("completeness", fault)
