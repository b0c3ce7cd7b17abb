"""The plan for a joke: remote associations, and which of them to follow."""

import json
from hashlib import sha256
from typing import Any

from interleave.restructure.plan import InvalidPlanError, Words
from schemas.base import Frozen
from schemas.chain import Chain, Step
from schemas.document import Document
from schemas.game import LANGUAGE_NAMES, Language, Task
from schemas.humour import contest_of
from schemas.replies import TEXT, json_object

_FEWEST, _MOST = 3, 4
# What the game asks, where only a picture stands for the question.
_RULES: dict[Task, dict[Language, str]] = {
    "I2T": {
        "en": "Give this picture an unexpected, funny caption.",
        "zh": "给这张图配一句出人意料的妙语。",
        "ja": "この画像で、意外で面白いひとことをどうぞ。",
    },
    "T2T": {
        "en": "Give an unexpected, funny answer to the question in the picture.",
        "zh": "给图中的问题一个出人意料的妙答。",
        "ja": "画像のお題に、意外で面白い答えをどうぞ。",
    },
    "IT2T": {
        "en": "Fill the blank in the picture with something unexpected and funny.",
        "zh": "在图中的空白处填上出人意料的妙语。",
        "ja": "画像の空欄を、意外で面白い言葉で埋めてください。",
    },
}


class Leaps(Frozen):
    associations: tuple[Words, ...]
    choice: int
    """From 1. Zero says that the answer makes no sense, as after a bad translation."""
    why: Words


def leaps_prompt(document: Document) -> str:
    """Left to itself, a model lists the winning leap in one place, and a reader learns that."""
    contest = contest_of(document)
    given = {
        "PICTURE": contest.description,
        "QUESTION": contest.question,
        "ANSWER": document.answer,
    }
    quoted = [
        f"{name} {json.dumps(text, ensure_ascii=False)}" for name, text in given.items() if text
    ]
    place = sha256(f"{document.section} {document.answer}".encode()).digest()[0] % _FEWEST + 1
    return "\n".join([f"LANGUAGE {LANGUAGE_NAMES[contest.language]}", *quoted, f"LEAP {place}"])


def leaps_schema() -> dict[str, Any]:
    associations = {"type": "array", "items": TEXT, "minItems": _FEWEST, "maxItems": _MOST}
    choice = {"type": "integer", "minimum": 0, "maximum": _MOST}
    return json_object({"associations": associations, "choice": choice, "why": TEXT})


def assemble_leaps(leaps: Leaps, document: Document) -> Chain:
    if not _FEWEST <= len(leaps.associations) <= _MOST:
        raise InvalidPlanError(f"it needs {_FEWEST} or {_MOST} associations")
    if not 0 <= leaps.choice <= len(leaps.associations):
        raise InvalidPlanError(f"its choice is not from 0 to {len(leaps.associations)}")
    contest = contest_of(document)
    steps: list[Step] = []

    def add(**fields: Any) -> None:
        steps.append(Step(id=len(steps), **fields))

    for figure in document.figures:
        shown = {"part": "problem", "role": "given", "figure": figure.id}
        add(tag="IMAGE", text=figure.description, author="source", **shown)
    asked = contest.question or _RULES[contest.task][contest.language]
    add(tag="TEXT", text=asked, author="source", part="problem")
    chosen = len(steps) + leaps.choice - 1
    for association in leaps.associations:
        add(tag="TEXT", text=association, author="model")
    if leaps.choice:
        add(tag="DECISION", text=leaps.why, author="model", needs=chosen)
    add(tag="TEXT", text=document.answer, author="source")
    return Chain(steps=tuple(steps))
