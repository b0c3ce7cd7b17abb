"""The tagged text format of the shards: each step starts a line with its tag."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import cast, get_args

from schemas.chain import Step, Tag

_TAG = rf"\[(?:{'|'.join(get_args(Tag))})\]"
_STEP_START = re.compile(rf"\n(?={_TAG})")
_STEP = re.compile(rf"({_TAG}) ?(.*)", re.DOTALL)
_LITERAL_TAG = re.compile(_TAG)
_ESCAPED_TAG = re.compile(rf"\\(?={_TAG})")


def to_tagged(steps: Iterable[Step]) -> str:
    """A tag inside a step's text gets a backslash, so that it cannot start a step."""
    lines = []
    for step in steps:
        text = _LITERAL_TAG.sub(r"\\\g<0>", step.text)
        lines.append(f"[IMAGE] <{text}>" if step.tag == "IMAGE" else f"[{step.tag}] {text}")
    return "\n".join(lines)


def text_hash(steps: Iterable[Step]) -> str:
    """Pictures and reviewers' verdicts belong to this, so a changed chain has none."""
    return sha256(to_tagged(steps).encode()).hexdigest()[:32]


def parse_tagged(tagged: str) -> list[tuple[Tag, str]]:
    """The inverse of `to_tagged`: each step's tag and text."""
    steps = []
    for piece in _STEP_START.split(tagged):
        match = _STEP.fullmatch(piece)
        if not match:
            raise ValueError(f"tagged text must start with a tag, not {piece[:30]!r}")
        tag, text = cast(Tag, match[1][1:-1]), _ESCAPED_TAG.sub("", match[2])
        bracketed = tag == "IMAGE" and text.startswith("<") and text.endswith(">")
        steps.append((tag, text[1:-1] if bracketed else text))
    return steps
