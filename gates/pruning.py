"""Taking failed steps out of a chain without leaving a hole."""

import re
from collections.abc import Collection

from gates.text.pictures import ELSEWHERE
from schemas.chain import Chain, Step
from schemas.document import Document

_AS_ELSEWHERE = rf"[Aa]s (?:we (?:did|saw) |shown |discussed )?in (?i:{ELSEWHERE.pattern})"
_OPENS_AS_ELSEWHERE = re.compile(rf"(?:^|(?<=[.?] )){_AS_ELSEWHERE}, ([a-z])")


def prune(chain: Chain, failed: Collection[int | None]) -> Chain:
    """A rewrite gives way to the source's words, and a figure goes back to the source's place.

    Any other failed step goes.
    """
    gone = {step.id for step in chain.steps if step.id in failed and step.original is None}
    steps = []
    for step in chain.steps:
        if step.id not in failed and step.needs not in gone:
            steps.append(step)
        elif step.original is not None:
            restored = {"text": step.original, "author": "source", "original": None, "needs": None}
            steps.append(step.model_copy(update=restored))
    for figure in chain.steps:
        if figure.id in gone and figure.home is not None:
            later = (at for at, step in enumerate(steps) if step.id > figure.home)
            steps.insert(next(later, len(steps)), figure.model_copy(update={"home": None}))
    return chain.with_steps(steps)


def drop_asides(chain: Chain, document: Document) -> Chain:
    """Removes "see Figure 2" and its kin where that figure is not shown, and emptied steps.

    "As in the previous example" goes too, since a chain stands alone.
    """
    shown = {step.figure for step in chain.steps}
    asides = [rf", {_AS_ELSEWHERE}(?=[.:,])"]
    if labels := [re.escape(each.label) for each in document.figures if each.id not in shown]:
        label = rf"(?:{'|'.join(labels)})(?!\d)(?: ?\([a-z]\))?"
        asides += [
            rf" ?\((?:[Ss]ee |as (?:shown )?in )?{label}\.?\)",
            rf"(?:^|(?<=[.?]) )See {label}\.",
            rf",? as (?:shown |illustrated |seen )?in {label}(?=[.:,])",
        ]
    aside = re.compile("|".join(asides))
    steps = (step if step.tag == "CODE" else _without(aside, step) for step in chain.steps)
    return chain.with_steps(step for step in steps if step.text)


def _without(aside: re.Pattern[str], step: Step) -> Step:
    text = _OPENS_AS_ELSEWHERE.sub(lambda match: match[1].upper(), aside.sub("", step.text))
    return step if text == step.text else step.model_copy(update={"text": text.strip()})
