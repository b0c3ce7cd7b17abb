"""Carries out a plan. What the plan does not touch is kept, so silence never loses a step."""

import re
from itertools import combinations

from gates.text.pictures import POINTER
from interleave.restructure.draft import Draft
from interleave.restructure.plan import (
    InvalidPlanError,
    Keep,
    Move,
    Plan,
    Say,
    Show,
    Solution,
)
from interleave.restructure.units import Outline
from schemas.chain import ANSWER_LEAD, Chain, Dependency


def assemble(plan: Plan, outline: Outline) -> Chain:
    draft = Draft(outline, plan)
    for number, move in enumerate(plan.steps, start=1):
        try:
            draft.make(move)
        except InvalidPlanError as error:
            raise InvalidPlanError(f"step {number} {error}") from error
    chain = draft.finish()
    labels = {unit.figure.id: unit.figure.label for unit in outline.units if unit.figure}
    order = [labels[step.figure] for step in chain.steps if step.figure in labels]
    graph = (
        Dependency(earlier=earlier, later=later, by="model")
        for earlier, later in combinations(order, 2)
        if (earlier, later) in plan.builds_on
    )
    return Chain(steps=chain.steps, graph=tuple(graph))


def book_chain(outline: Outline) -> Chain:
    """The whole document as a chain, with each figure where the book prints it."""
    moves: list[Move] = []
    for place, unit in enumerate(outline.units):
        if unit.figure and unit.is_movable_figure:
            shown = Show.model_validate({"show": unit.figure.label, "why": "", "as": None})
            moves += [Keep(keep_through=place), shown]
    draft = assemble(Plan(steps=(*moves, Keep(keep_through=len(outline.units)))), outline)
    return draft.with_steps(step for step in draft.steps if step.text)


def assemble_solution(solution: Solution, outline: Outline) -> Chain:
    """The chain ends on the very answer that is checked against the book's."""
    if not solution.answer or not any(isinstance(move, Say) for move in solution.steps):
        raise InvalidPlanError("it needs working and an answer")
    answer = solution.answer
    if "$" not in answer and re.search(r"[\\^_{]", answer):
        answer = f"${answer}$"
    draft = assemble(Plan(steps=(*solution.steps, Say(say=f"{ANSWER_LEAD}{answer}"))), outline)
    # Working is never pruned with an image, unless it cannot be read without that image.
    steps = [
        step.model_copy(update={"needs": None})
        if step.tag == "TEXT" and not POINTER.search(step.text)
        else step
        for step in draft.steps
    ]
    return Chain(steps=tuple(steps), solved=True)
