"""The plan that the model writes: its moves, its JSON schema, and reading a reply."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, ValidationError

from interleave.restructure.units import Outline
from schemas.base import Frozen
from schemas.replies import TEXT, json_object, tidy

_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")
_TEXT_OR_NULL = {"type": ["string", "null"]}


class InvalidPlanError(Exception):
    """The message goes back to the model."""


Words = Annotated[str, AfterValidator(tidy)]


class Keep(Frozen):
    keep_through: int


class Replace(Frozen):
    replace: tuple[int, int]
    text: Words = Field(alias="with")


class Say(Frozen):
    say: Words


class Show(Frozen):
    show: str
    why: Words
    description: Words | None = Field(alias="as")


class Draw(Frozen):
    draw: Literal["diagram", "derivation"]
    why: Words
    description: Words = Field(alias="as")


class NoPicture(Frozen):
    no_picture: Words


Move = Keep | Replace | Say | Show | Draw | NoPicture


class Plan(Frozen):
    steps: tuple[Move, ...]
    builds_on: tuple[tuple[str, str], ...] = ()


class Solution(Frozen):
    """The plan for an exercise that has no working to keep."""

    steps: tuple[Say | Draw | NoPicture, ...]
    answer: Words


Reply = TypeVar("Reply", bound=Frozen)


def parse_reply(reply: str, shape: type[Reply]) -> Reply:
    try:
        # A server that ignores the schema often fences the JSON, which is not worth a retry.
        return shape.model_validate_json(_FENCE.sub("", reply))
    except ValidationError as error:
        first = error.errors()[0]
        if len(first["loc"]) > 1 and first["loc"][0] == "steps":
            problem = f"step {int(first['loc'][1]) + 1} has none of the allowed forms"
        else:
            wanted = (name for name, field in shape.model_fields.items() if field.is_required())
            problem = f"the reply is not JSON with {' and '.join(wanted)} ({first['msg']})"
        raise InvalidPlanError(problem) from error


def plan_schema(outline: Outline, may_draw: bool) -> dict[str, Any]:
    """Bounded by this document, so that a constrained model cannot name what is not there."""
    last = {"type": "integer", "minimum": 1, "maximum": len(outline.units)}
    moves = [json_object({"keep_through": last}), *_free_moves(may_draw)]
    if replaceable := outline.replaceable():
        span = _pair({"type": "integer", "enum": replaceable})
        moves.append(json_object({"replace": span, "with": TEXT}))
    labels = [unit.figure.label for unit in outline.units if unit.figure and unit.is_movable_figure]
    if labels:
        moves.append(json_object({"show": _choice(labels), "why": TEXT, "as": _TEXT_OR_NULL}))
    fields = {"steps": _array(moves, len(outline.units) + 8)}
    if outline.narrative and len(labels) > 1:
        pairs = {"type": "array", "items": _pair(_choice(labels)), "maxItems": len(labels)}
        fields["builds_on"] = pairs
    return json_object(fields)


def shared_plan_schema(narrative: bool, may_draw: bool) -> dict[str, Any]:
    """The same for every document. What it lets through, the assembler sends back."""
    unit = {"type": "integer", "minimum": 1}
    moves = [json_object({"keep_through": unit}), *_free_moves(may_draw)]
    moves.append(json_object({"replace": _pair(unit), "with": TEXT}))
    moves.append(json_object({"show": TEXT, "why": TEXT, "as": _TEXT_OR_NULL}))
    graph = {"builds_on": {"type": "array", "items": _pair(TEXT)}} if narrative else {}
    return json_object({"steps": {"type": "array", "items": {"anyOf": moves}}} | graph)


def solution_schema() -> dict[str, Any]:
    return json_object({"steps": _array(_free_moves(), 20), "answer": TEXT})


def _free_moves(may_draw: bool = True) -> list[dict[str, Any]]:
    draw = json_object({"draw": _choice(["diagram", "derivation"]), "why": TEXT, "as": TEXT})
    return [json_object({"say": TEXT}), *[draw] * may_draw, json_object({"no_picture": TEXT})]


def _pair(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": 2, "maxItems": 2}


def _array(moves: list[dict[str, Any]], longest: int) -> dict[str, Any]:
    return {"type": "array", "items": {"anyOf": moves}, "maxItems": longest}


def _choice(values: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": values}
