"""The `draw` tool: what the exports teach a model to write, and how that is read back."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from schemas.models import ToolCall

NAME = "draw"
CallStyle = Literal["inline", "tool", "openai"]
"""`inline` is plain text, for any template. In `tool`, the tool's result holds the picture.

In `openai`, the result only says `PICTURE_FOLLOWS`: OpenAI and TRL take no picture there.
"""
PICTURE_FOLLOWS = "The picture follows."

_MARKS = """\
Each is a name; then places, numbers, a colour and styles; then a colon and a label. \
A new picture opens with one of: view TOP_LEFT BOTTOM_RIGHT [WIDTH HEIGHT]; axes LOW HIGH: x; y; \
board: ROW ROW (. free, # wall); tree: a[b c]. Cuts: zoom P Q; crop P Q; \
rearrange COLUMNS ROWS: 3 1 4 2. Others: line P Q ...; arrow P Q ...; box P Q; polygon P Q R ...; \
circle, square, triangle or star P RADIUS; angle P VERTEX Q; dot, cross, node or text P; \
curve: x^2. A place is 3,4, a board's cell such as C4, or a dot's or node's label. \
On a picture without coordinates, places are percent from the top left. \
Styles: dashed, bold, thin, tint, solid, small, big. Example: arrow 10,20 60,20 red dashed: F"""
DRAW_TOOL: dict[str, Any] = {
    "type": "function",
    "function": {
        "name": NAME,
        "description": "Draws a new picture, or marks, zooms or rearranges an earlier one, "
        "and shows you the result. Use it when a picture makes the next step easier.",
        "parameters": {
            "type": "object",
            "properties": {
                "on": {
                    "type": "integer",
                    "description": "The picture to draw on, counting all so far from 1. "
                    "Leave it out for a new picture.",
                },
                "marks": {"type": "array", "items": {"type": "string"}, "description": _MARKS},
            },
            "required": ["marks"],
        },
    },
}

# The second is what a server passes on when it does not parse a Qwen's calls.
_CALL = re.compile(rf"\[IMAGE\] *{NAME}\(|<tool_call>|\[IMAGE\]")


class Said(NamedTuple):
    text: str
    call: ToolCall | None


def arguments_of(spec: str | None, numbers: Mapping[int, int]) -> dict[str, Any] | None:
    """A stored spec as a call. None if the tool could not draw it.

    `numbers` gives the place in the conversation of each of the chain's images.
    """
    stored = json.loads(spec) if spec else {}
    found: dict[str, Any] = stored.get("spec", stored)
    if found.get("kind", "scene") == "scene":
        return None
    if found["kind"] == "sketch":
        del found["kind"]
    return found | ({"on": numbers[found["on"]]} if found.get("on") else {})


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def with_inline_call(text: str, arguments: str) -> str:
    return f"{text}\n[IMAGE] {NAME}({arguments})".lstrip()


def first_call(reply: str) -> Said:
    """The text up to a call. What follows one was written without its picture, and is dropped."""
    if not (found := _CALL.search(reply)):
        return Said(reply.strip(), None)
    name, written = NAME, reply[found.end() :].strip()
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(written)
    except (ValueError, RecursionError):
        written = written.partition("\n")[0].removesuffix(")")
    else:
        written = written[:end]
        if found[0] == "<tool_call>" and isinstance(value, dict):
            name, written = str(value.get("name")), compact(value.get("arguments"))
    return Said(reply[: found.start()].strip(), ToolCall(name=name, arguments=written))
