"""Asking a model for JSON, and reading the text in it."""

import re
from typing import Any

# In JSON, an undoubled `\frac` or `\theta` silently becomes a control character.
_SWALLOWED = {"\b": r"\b", "\f": r"\f", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_SWALLOWED_COMMAND = re.compile(r"[\b\f\t\r](?=[a-z])|\n(?=(?:eq?|u|abla|ot)\b[^$]*\$)")
TEXT = {"type": "string"}


def tidy(text: str) -> str:
    text = _SWALLOWED_COMMAND.sub(lambda match: _SWALLOWED[match[0]], text)
    text = re.sub(r"\\\((.+?)\\\)", r"$\1$", text)
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def json_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
