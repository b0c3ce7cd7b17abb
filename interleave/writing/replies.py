"""Reads the writer's tagged reply into a chain."""

import re
from textwrap import dedent
from typing import Any

from interleave.writing.asking import UnreadableError, tagged_lines
from interleave.writing.sources import quotable
from schemas.chain import Chain, Role, Step
from schemas.document import Block, Document
from schemas.tagged import unescaped

MAX_STEPS = 200
_TAGS = (
    *("QUESTION", "GIVEN", "TEXT", "DECISION", "IMAGE", "CODE", "QUOTE"),
    *("ANSWER", "SOURCE ERROR", "SKIP"),
)
_ROLES: dict[str, Role] = {"answer": "answer", "working": "derivation"}
_BRACKETED_MATHS = re.compile(r"(?<!\\)\\\((.+?)\\\)|(?<!\\)\\\[(.+?)\\\]", re.DOTALL)
_FENCE = re.compile(r"\A\s*```\w*\n|\n```\s*\Z")


class SkippedError(Exception):
    """The writer's reason why the document gives no chain."""


def read_chain(reply: str, document: Document, figure_role: Role) -> Chain:
    steps: list[Step] = []
    notes: dict[str, str] = {}

    def add(**fields: Any) -> None:
        steps.append(Step.model_validate({"id": len(steps), "author": "model"} | fields))

    lines = tagged_lines(reply, _TAGS)
    if not 0 < len(lines) <= MAX_STEPS:
        raise UnreadableError(f"it needs 1 to {MAX_STEPS} lines that start with a tag")
    for tag, detail, raw in lines:
        text = tidy(raw)
        is_asking = all(step.part == "problem" for step in steps)
        if tag == "SKIP":
            raise SkippedError(text or detail)
        if tag in ("ANSWER", "SOURCE ERROR"):
            notes[tag] = text
        elif tag == "QUOTE":
            block = _quoted(detail, document)
            part = "problem" if is_asking else "solution"
            kind = "CODE" if block.kind == "code" else "TEXT"
            add(tag=kind, text=block.text, author="source", origin=block.origin, part=part)
            if text:
                add(tag="TEXT", text=text, part=part)
        elif not text:
            raise UnreadableError(f"a [{tag}] is empty")
        elif tag in ("QUESTION", "GIVEN") and not is_asking:
            raise UnreadableError(f"a [{tag}] comes after the reasoning has begun")
        elif tag == "QUESTION":
            add(tag="TEXT", text=text, part="problem")
        elif tag in ("GIVEN", "IMAGE"):
            image = _image(detail, steps, document, figure_role)
            given = {"role": "given", "part": "problem"} if tag == "GIVEN" else {}
            add(tag="IMAGE", text=re.sub(r"(?s)\A<(.*)>\Z", r"\1", text), **image | given)
        elif tag == "CODE":
            add(tag=tag, text=_FENCE.sub("", raw.removeprefix(" ")).strip("\n").rstrip())
        else:
            add(tag=tag, text=text)
    if not (document.game or any(step.part == "problem" and step.tag == "TEXT" for step in steps)):
        raise UnreadableError("it has no [QUESTION]")
    error = notes.get("SOURCE ERROR", "")
    return Chain(
        steps=tuple(steps),
        answer=notes.get("ANSWER") or None,
        source_error=None if error.lower().strip(".。") in ("", "none", "n/a", "无") else error,
    )


def tidy(text: str) -> str:
    pieces = re.split("(`[^`]*`)", unescaped(text).strip())
    pieces[::2] = (
        _BRACKETED_MATHS.sub(lambda m: f"${m[1].strip()}$" if m[1] else f"$${m[2]}$$", each)
        for each in pieces[::2]
    )
    return "".join(pieces)


def _image(detail: str, steps: list[Step], document: Document, figure_role: Role) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": "reasoning"}
    if named := re.search(r"(?i)fig(?:ure|\.)? ?(\d+)", detail):
        figures = {each.label: each.id for each in document.figures}
        if (label := f"Figure {named[1]}") not in figures:
            raise UnreadableError(f"the source has no {label}")
        fields = {"figure": figures[label], "role": figure_role}
    if on := re.search(r"\bon (?:(?:picture|image) )?(\d+)", detail):
        earlier = [step.id for step in steps if step.tag == "IMAGE"]
        if not 0 < int(on[1]) <= len(earlier):
            raise UnreadableError(f"[IMAGE {detail}] adds to a picture that is not there yet")
        fields["builds_on"] = earlier[int(on[1]) - 1]
    elif named and re.search(r"(?i)\bon fig", detail):
        base = [step.id for step in steps if step.figure == fields["figure"]]
        if not base:
            raise UnreadableError(f"[IMAGE {detail}] adds to a picture that is not there yet")
        fields = {"role": "reasoning", "builds_on": base[-1]}
    if fields["role"] != "evidence":
        fields["role"] = next((_ROLES[word] for word in _ROLES if word in detail), "reasoning")
    return fields


def _quoted(detail: str, document: Document) -> Block:
    number, *span = map(int, re.findall(r"\d+", detail) or ["0"])
    blocks = quotable(document)
    if not 0 < number <= len(blocks):
        raise UnreadableError(f"[QUOTE {detail}] names no block of the source")
    block, lines = blocks[number - 1], blocks[number - 1].text.split("\n")
    if not span:
        return block
    if len(span) > 2 or not 0 < span[0] <= span[-1] <= len(lines):
        raise UnreadableError(f"block {number} has lines 1-{len(lines)}")
    return block.model_copy(update={"text": dedent("\n".join(lines[span[0] - 1 : span[-1]]))})
