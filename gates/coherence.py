"""After pruning, the chain still reads well and is still interleaved."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from gates.text.arithmetic import UNITS
from gates.text.numbers import numbers, spelled_numbers
from gates.text.pictures import LABEL, PART, POINTER
from gates.text.relations import relations
from gates.text.words import MATHS, words
from gates.verdicts import Fault, text_of, verdict
from schemas.chain import Chain, Verdict
from schemas.document import Document

_MIN_GIVEN_WORDS = 12
_ACCOMPANYING = re.compile(r"\baccompanying (?:figure|graph|diagram|picture)s?")


def interleaved(chain: Chain, document: Document) -> Iterator[Verdict]:
    earned = any(step.tag == "IMAGE" and step.role != "given" for step in chain.steps)
    yield verdict("interleaved", None if earned else Fault("no-image", "no image earned its place"))


def references(chain: Chain, document: Document) -> Iterator[Verdict]:
    yield verdict("references", _dangling(chain, document))


def givens(chain: Chain, document: Document) -> Iterator[Verdict]:
    """ "Graph of a polynomial" gives a reader of the text nothing to solve the problem from."""
    problem = [step for step in chain.steps if step.part == "problem"]
    pictures = [step for step in problem if step.tag == "IMAGE"]
    stated = text_of(problem)
    vague = any(len(words(step.text)) < _MIN_GIVEN_WORDS for step in pictures)
    read_off = numbers(text_of(chain.steps, "TEXT")) - {0, 1, 2}
    fault = None
    if pictures and not (numbers(stated) | spelled_numbers(stated)) and (vague or read_off):
        fault = Fault(
            "undescribed", "the solution reads from the given figure what its description omits"
        )
    yield verdict("givens", fault or _lost_given(chain, document))


def _lost_given(chain: Chain, document: Document) -> Fault | None:
    """Books sometimes give the slope's 25° only in a figure of the solution."""
    shown = {step.figure for step in chain.steps}
    text = text_of(chain.steps, "TEXT")
    results = (each.sides[-1] for each in relations(text) if len(numbers(each.sides[-1])) == 1)
    problem = text_of(step for step in chain.steps if step.part == "problem")
    introduced = [problem, text_of(chain.steps, "IMAGE"), MATHS.sub("", text)]
    introduced += [side for side in results if not re.search("[a-z]", UNITS.sub("", side))]
    unexplained = numbers(text) - numbers("\n".join(introduced))
    for figure in document.figures:
        lost = [each for each in numbers(figure.description) & unexplained if each % 1 or each > 12]
        if lost and figure.id not in shown and not document.is_narrative:
            return Fault(
                "lost-given", f"only {figure.label}, which is not shown, gives {min(lost)}"
            )
    return None


def _ends_a_step(lead: str, chain: Chain) -> bool:
    """And no other picture takes the place of the one that it announced."""
    pairs = zip_longest(chain.steps, chain.steps[1:])
    return any(a.text.endswith(lead) and (not b or b.tag == "TEXT") for a, b in pairs)


def _dangling(chain: Chain, document: Document) -> Fault | None:
    shown = {step.figure for step in chain.steps}
    absent = {figure.label for figure in document.figures if figure.id not in shown}
    if missing := set(LABEL.findall(text_of(chain.steps, "TEXT", "DECISION"))) & absent:
        return Fault("missing-figure", f"the text points to {min(missing)}, which is not shown")
    text = text_of(chain.steps, "TEXT")
    if not any(shown) and (lost := _ACCOMPANYING.search(text)):
        return Fault("missing-figure", f'"{lost[0]}" points to nothing that is shown')
    if document.is_narrative and (part := re.search(PART, text)):
        return Fault("missing-section", f"the text points to {part[0]}, which is not in the chain")
    for place, block in enumerate(document.blocks):
        if block.figure and block.figure not in shown:
            lead = document.blocks[place - 1].text[-40:] if place else ""
            if lead.endswith((":", "：")) and _ends_a_step(lead, chain):
                return Fault(
                    "missing-figure", f'"{lead}" leads to {block.text}, which is not shown'
                )
            for neighbour in document.blocks[max(0, place - 1) : place + 2]:
                for pointer in POINTER.finditer(neighbour.text):
                    phrase = neighbour.text[max(0, pointer.start() - 15) : pointer.end() + 15]
                    if phrase in text:
                        reason = f'"{pointer[0]}" points to {block.text}, which is not shown'
                        return Fault("missing-figure", reason)
    return None
