"""The model's numbers, equations and claims come from the source or follow from it."""

from collections.abc import Iterator

from gates.text.facts import Facts
from gates.text.numbers import EVERYDAY, numbers, points, rounds_to, spelled_numbers
from gates.text.relations import relations
from gates.text.words import shared_share, stem, terms
from gates.verdicts import Fault, source_text, text_of, verdict
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document

_MIN_SUPPORT = 0.4
# The model never sees the pixels, so it may only shorten what the book says of them.
_MIN_FIGURE_SUPPORT = 0.7
_OPPOSITES = [
    tuple(map(stem, pair.split("/")))
    for pair in """left/right up/down upward/downward positive/negative increase/decrease
    greater/less larger/smaller maximum/minimum above/below horizontal/vertical open/closed
    clockwise/counterclockwise north/south east/west parallel/perpendicular add/subtract
    multiply/divide numerator/denominator solid/dashed true/false even/odd sin/cos
    converge/diverge inside/outside""".split()  # noqa: SIM905
]


def grounding(chain: Chain, document: Document) -> Iterator[Verdict]:
    written = [step for step in chain.steps if step.author == "model" and step.text]
    if not written or chain.solved or not document.blocks:
        return
    source = source_text(document)
    facts = Facts(source)
    for step in written:
        fault = (
            _unsupported_equation(step, facts)
            or _unsupported_number(step, source, facts)
            or _reversal(step)
            or _unsupported_words(step, chain, source)
        )
        yield verdict("grounding", fault, step)


def _unsupported_equation(step: Step, facts: Facts) -> Fault | None:
    for relation in relations(step.text):
        if not facts.supports(relation):
            return Fault("equation", f"{relation} is not in the source and does not follow from it")
    return None


def _unsupported_number(step: Step, source: str, facts: Facts) -> Fault | None:
    known = set(numbers(source) | spelled_numbers(source) | EVERYDAY)
    for x, y in sorted(points(step.text) - points(source)):
        if facts.is_on_a_curve(x, y):
            known |= {abs(x), abs(y)}
        elif x or y:
            return Fault("point", f"({x}, {y}) is not in the source, nor on one of its curves")
    for relation in relations(step.text):
        for left, sign, right in relation.links():
            if sign in "=≈" and numbers(left) <= known and facts.proves(left, sign, right):
                known |= numbers(right)
    for number in sorted(numbers(step.text) - known):
        rounded = number % 1 and any(rounds_to(float(exact), number) for exact in known)
        if not rounded:
            return Fault("number", f"{number} is not in the source, and no working gives it")
    return None


def _reversal(step: Step) -> Fault | None:
    if step.original is None:
        return None
    new, old = _stems(step.text), _stems(step.original)
    for pair in _OPPOSITES:
        for said, meant in pair, pair[::-1]:
            if said in new - old and meant in old - new:
                return Fault("reversed", f'it says "{said}" where the source says "{meant}"')
    return None


def _stems(text: str) -> frozenset[str]:
    return terms(text) | {stem(word) for word in ("above", "below") if word in text}


def _unsupported_words(step: Step, chain: Chain, source: str) -> Fault | None:
    if step.figure:
        supported = shared_share(step.text, step.original or "") >= _MIN_FIGURE_SUPPORT
    elif step.tag == "TEXT":
        pictures = text_of(chain.around(step)[0], "IMAGE")
        supported = shared_share(step.text, f"{source}\n{pictures}") >= _MIN_SUPPORT
    else:
        return None
    return None if supported else Fault("words", "too few of its terms come from the source")
