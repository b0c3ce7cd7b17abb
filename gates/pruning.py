"""Taking failed steps out of a chain without leaving a hole."""

import re
from collections.abc import Collection

from schemas.chain import Chain, Step
from schemas.document import Document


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
    """Removes "see Figure 2" and its kin where that figure is not shown, and emptied steps."""
    shown = {step.figure for step in chain.steps}
    labels = [re.escape(figure.label) for figure in document.figures if figure.id not in shown]
    steps: list[Step] = list(chain.steps)
    if labels:
        label = rf"(?:{'|'.join(labels)})(?!\d)(?: ?\([a-z]\))?"
        aside = re.compile(
            rf" ?\((?:[Ss]ee |as (?:shown )?in )?{label}\.?\)"
            rf"|(?:^|(?<=[.?]) )See {label}\."
            rf"|,? as (?:shown |illustrated |seen )?in {label}(?=[.:,])"
        )
        steps = [
            step
            if step.tag == "CODE"
            else step.model_copy(update={"text": aside.sub("", step.text).strip()})
            for step in steps
        ]
    return chain.with_steps(step for step in steps if step.text)
