"""After pruning, the chain still reads well and is still interleaved."""

from collections.abc import Iterator

from gates.text.pictures import LABEL, POINTER
from gates.verdicts import Fault, text_of, verdict
from schemas.chain import Chain, Verdict
from schemas.document import Document


def interleaved(chain: Chain, document: Document) -> Iterator[Verdict]:
    earned = any(step.tag == "IMAGE" and step.role != "given" for step in chain.steps)
    yield verdict("interleaved", None if earned else Fault("no-image", "no image earned its place"))


def references(chain: Chain, document: Document) -> Iterator[Verdict]:
    yield verdict("references", _dangling(chain, document))


def _dangling(chain: Chain, document: Document) -> Fault | None:
    shown = {step.figure for step in chain.steps}
    labels = {figure.label for figure in document.figures if figure.id in shown}
    if missing := set(LABEL.findall(text_of(chain.steps, "TEXT", "DECISION"))) - labels:
        return Fault("missing-figure", f"the text points to {min(missing)}, which is not shown")
    text = text_of(chain.steps, "TEXT")
    for place, block in enumerate(document.blocks):
        if block.figure and block.figure not in shown:
            for neighbour in document.blocks[max(0, place - 1) : place + 2]:
                for pointer in POINTER.finditer(neighbour.text):
                    phrase = neighbour.text[max(0, pointer.start() - 15) : pointer.end() + 15]
                    if phrase in text:
                        reason = f'"{pointer[0]}" points to {block.text}, which is not shown'
                        return Fault("missing-figure", reason)
    return None
