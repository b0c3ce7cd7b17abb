"""The plan that the model writes: its moves, its JSON schema, and reading a reply."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from interleave.restructure.units import Outline
from schemas.base import Frozen

# In JSON, an undoubled `\frac` or `\theta` silently becomes a control character.
_SWALLOWED = {"\b": r"\b", "\f": r"\f", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_SWALLOWED_COMMAND = re.compile(r"[\b\f\t\r](?=[a-z])|\n(?=(?:eq?|u|abla|ot)\b[^$]*\$)")


class InvalidPlanError(Exception):
    """The message goes back to the model."""


def _tidy(text: str) -> str:
    text = _SWALLOWED_COMMAND.sub(lambda match: _SWALLOWED[match[0]], text)
    text = re.sub(r"\\\((.+?)\\\)", r"$\1$", text)
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


Words = Annotated[str, AfterValidator(_tidy)]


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


def parse_plan(reply: str) -> Plan:
    try:
        return Plan.model_validate_json(reply)
    except ValidationError as error:
        first = error.errors()[0]
        if len(first["loc"]) > 1:
            problem = f"step {int(first['loc'][1]) + 1} has none of the allowed forms"
        else:
            problem = f'the reply is not a JSON object with "steps" ({first["msg"]})'
        raise InvalidPlanError(problem) from error


def plan_schema(outline: Outline) -> dict[str, Any]:
    """Bounded by this document, so that a constrained model cannot name what is not there."""
    text = {"type": "string"}
    unit = {"type": "integer", "minimum": 1, "maximum": len(outline.units)}
    span = {"type": "array", "items": unit, "minItems": 2, "maxItems": 2}
    labels = [unit.figure.label for unit in outline.units if unit.figure and unit.is_movable_figure]
    moves = [
        _object({"keep_through": unit}),
        _object({"replace": span, "with": text}),
        _object({"say": text}),
        _object({"draw": _choice(["diagram", "derivation"]), "why": text, "as": text}),
        _object({"no_picture": text}),
    ]
    if labels:
        described = {"type": ["string", "null"]}
        moves.append(_object({"show": _choice(labels), "why": text, "as": described}))
    steps = {"type": "array", "items": {"anyOf": moves}, "maxItems": len(outline.units) + 8}
    return _object({"steps": steps})


def _choice(values: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": values}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
