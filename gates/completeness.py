"""A document needs a problem and a solution, without holes, before a model is paid to read it."""

from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document

NO_FIGURE = "no figure can make a chain"
"""Opens the hole of a paper that gives no passage."""


def completeness(document: Document) -> Verdict:
    parts = {block.part for block in document.blocks}
    fault = None
    if document.holes:
        code = "no-figure" if document.holes[0].startswith(NO_FIGURE) else "hole"
        fault = Fault(code, "; ".join(document.holes))
    elif missing := [part for part in ("problem", "solution") if part not in parts]:
        fault = Fault(f"no-{missing[0]}", f"the document has no {missing[0]}")
    return verdict("completeness", fault)


def legibility(document: Document, sees: bool) -> Verdict:
    """Comes after the picture files are opened, and after the vision model if there is one."""
    known = {
        each.id
        for each in document.figures
        if (sees and each.sha256) or each.description or each.caption or each.markup
    }
    given = (each for each in document.blocks if each.figure and each.part == "problem")
    fault = None
    if garbled := next((block for block in document.blocks if block.crop), None):
        reason = f"its maths is garbled, and no model that sees has read it: {garbled.text[:60]}"
        fault = Fault("garbled", reason)
    elif unknown := next((block for block in given if block.figure not in known), None):
        reason = f"{unknown.text} has no description, and no model has seen it"
        fault = Fault("undescribed", "; ".join(document.warnings) or reason)
    return verdict("completeness", fault)
