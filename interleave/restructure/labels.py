"""Makes the text's "Figure 2" name something that a reader of the chain can see."""

import re

from gates.text.pictures import LABEL
from gates.verdicts import text_of
from schemas.chain import Chain
from schemas.document import Document

# Code stays as it is, but for the title that the paper reader gives to a listing in a figure.
_TITLE_OF_CODE = re.compile(rf"(?<=\AContent of ){LABEL.pattern}")


def label_figures(chain: Chain, document: Document) -> Chain:
    """Cited figures are numbered in the order shown, and their descriptions carry the number."""
    cited = set(LABEL.findall(text_of(chain.steps)))
    labels = {figure.id: figure.label for figure in document.figures if figure.label in cited}
    shown = [labels[step.figure] for step in chain.steps if step.figure in labels]
    renumbered = {label: f"Figure {number}" for number, label in enumerate(shown, start=1)}
    steps = []
    for step in chain.steps:
        text = f"{labels[step.figure]}. {step.text}" if step.figure in labels else step.text
        label = _TITLE_OF_CODE if step.tag == "CODE" else LABEL
        text = label.sub(lambda match: renumbered.get(match[0], match[0]), text)
        steps.append(step.model_copy(update={"text": text}))
    return chain.with_steps(steps)
