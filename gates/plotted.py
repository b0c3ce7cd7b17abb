"""The points that an image's description names agree with the working. Alt text often slips."""

import re

from gates.text.facts import Facts
from gates.text.numbers import Point, points
from gates.text.words import flatten
from gates.verdicts import Fault, step_gate, text_of
from schemas.chain import Chain, Step
from schemas.document import Document

_PASSES = re.compile(r"\b(?:pass|go|run)\w* through(.*?)(?:\. |$)")
_LANDMARK = re.compile(
    r"\b(focus|vertex|cent(?:er|re)|[xy]-intercept)\b"
    r"(?:\W+(?:is|at|the|point|drawn|labell?ed|located|marked))*\W*?(\([^()]*\))"
)


@step_gate("plot")
def plotted_points(step: Step, chain: Chain, document: Document) -> Fault | None:
    if step.role not in ("reasoning", "answer") or not points(step.text):
        return None
    working = text_of(chain.steps, "TEXT")
    return _moved_landmark(step.text, working) or _off_its_curve(step.text, working)


def _moved_landmark(description: str, working: str) -> Fault | None:
    derived = _landmarks(working)
    for name, drawn in _landmarks(description).items():
        # Two of a kind belong to two curves, of which the working may treat only one.
        if name in derived and len(drawn) == 1 and not drawn & points(working):
            reason = "it puts the {} at ({}, {}), and the working does not"
            return Fault("landmark", reason.format(name, *min(drawn)))
    return None


def _landmarks(text: str) -> dict[str, set[Point]]:
    found: dict[str, set[Point]] = {}
    for name, place in _LANDMARK.findall(flatten(text).replace("$", "")):
        if stated := points(place):
            found.setdefault(name, set()).update(stated)
    return found


def _off_its_curve(description: str, working: str) -> Fault | None:
    """Only a lost or stray minus is certain: any other point may be on a curve with no equation."""
    for listed in map(points, _PASSES.findall(description)):
        if len({x for x, _ in listed}) < 2:
            continue  # A vertical line is no function of x.
        is_on = Facts(f"{working}\n{description}").is_on_a_curve
        on = {point for point in listed if is_on(*point)}
        for x, y in sorted(listed - on - points(working)):
            if on and (is_on(-x, y) or is_on(x, -y)):
                return Fault("off-curve", f"its point ({x}, {y}) is not on its curve")
    return None
