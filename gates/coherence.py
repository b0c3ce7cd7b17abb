"""After pruning, the chain still reads well and is still interleaved."""

import re
from itertools import zip_longest

from gates.text.arithmetic import UNITS
from gates.text.numbers import numbers, points, spelled_numbers
from gates.text.pictures import ELSEWHERE, LABEL, PART, POINTER
from gates.text.relations import relations
from gates.text.spoken import in_symbols
from gates.text.words import MATHS, words
from gates.verdicts import Fault, chain_gate, text_of
from schemas.chain import Chain
from schemas.document import Document

_MIN_GIVEN_WORDS = 12
_ACCOMPANYING = re.compile(r"\baccompanying (?:figure|graph|diagram|picture)s?")


@chain_gate("interleaved")
def interleaved(chain: Chain, document: Document) -> Fault | None:
    earned = any(step.tag == "IMAGE" and step.role != "given" for step in chain.steps)
    return None if earned else Fault("no-image", "no image earned its place")


@chain_gate("references")
def references(chain: Chain, document: Document) -> Fault | None:
    return _missing_figure(chain, document) or _missing_part(chain, document)


@chain_gate("givens")
def givens(chain: Chain, document: Document) -> Fault | None:
    return _undescribed(chain) or _lost_given(chain, document)


def _undescribed(chain: Chain) -> Fault | None:
    """ "Graph of a polynomial" gives a reader of the text nothing to solve the problem from."""
    problem = [step for step in chain.steps if step.part == "problem"]
    pictures = [step.text for step in problem if step.tag == "IMAGE"]
    stated = text_of(problem)
    vague = [text for text in pictures if len(words(text)) < _MIN_GIVEN_WORDS]
    read_off = numbers(text_of(chain.steps, "TEXT")) - {0, 1, 2}
    has_no_data = pictures and not (numbers(stated) | spelled_numbers(stated))
    if (has_no_data and (vague or read_off)) or any(map(_is_unplotted, vague)):
        reason = "the solution reads from the given figure what its description omits"
        return Fault("undescribed", reason)
    return None


def _is_unplotted(description: str) -> bool:
    """A graph of which neither the equation nor two points are told."""
    is_graph = bool(re.search(r"\b(?:graph|plot)\b", description, re.IGNORECASE))
    return is_graph and len(points(description)) < 2 and not relations(in_symbols(description))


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


def _missing_part(chain: Chain, document: Document) -> Fault | None:
    """A problem that builds on another example comes with that example, which it names."""
    if document.is_narrative:
        part = re.search(PART, text_of(chain.steps, "TEXT"))
    elif any(block.part == "context" and ELSEWHERE.search(block.text) for block in document.blocks):
        return None
    else:
        part = ELSEWHERE.search(text_of((s for s in chain.steps if s.part != "problem"), "TEXT"))
    if not part:
        return None
    return Fault("missing-section", f"the text points to {part[0]}, which is not in the chain")


def _missing_figure(chain: Chain, document: Document) -> Fault | None:
    shown = {step.figure for step in chain.steps}
    absent = {figure.label for figure in document.figures if figure.id not in shown}
    if missing := set(LABEL.findall(text_of(chain.steps, "TEXT", "DECISION"))) & absent:
        return Fault("missing-figure", f"the text points to {min(missing)}, which is not shown")
    text = text_of(chain.steps, "TEXT")
    if not any(shown) and (lost := _ACCOMPANYING.search(text)):
        return Fault("missing-figure", f'"{lost[0]}" points to nothing that is shown')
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
