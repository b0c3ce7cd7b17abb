"""One attempt at one problem."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple

from interleave.drawing import Earlier, SpecError
from interleave.solving.answers import answer_in
from interleave.solving.pencil import Drawn, Pencil
from interleave.solving.settings import IN_WORDS
from interleave.solving.solver import Solver
from interleave.solving.tool import (
    DRAW_TOOL,
    NAME,
    PICTURE_FOLLOWS,
    Said,
    first_call,
    with_inline_call,
)
from schemas.errors import RequestError
from schemas.models import ChatRequest, Message, Picture, Reply, ToolCall

Question = Sequence[str | Earlier]
Drawing = Picture | str
"""Pixels, or a description."""
Tamper = Callable[[Drawing], Drawing]
"""Gives what the model is shown in place of its drawing."""

_MOST_ERRORS_IN_A_ROW = 3
_FORBIDDEN = "drawing is off: go on in words"
_DESCRIPTION = re.compile(r"\[IMAGE\] <(.*?)>(?:\n|\Z)", re.DOTALL)


class Event(NamedTuple):
    kind: Literal["question", "text", "call", "drawing", "error"]
    content: Drawing


@dataclass
class Attempt:
    events: list[Event] = field(default_factory=list)
    answer: str = ""
    ending: Literal["answer", "length", "rounds", "errors", "refusal", "failed"] = "rounds"
    tokens: int = 0
    """Of the last prompt and its reply, pictures included."""

    def of(self, kind: str) -> list[Drawing]:
        return [event.content for event in self.events if event.kind == kind]

    def add(self, kind: Literal["text", "call", "drawing", "error"], content: Drawing) -> None:
        self.events += [Event(kind, content)] if content else []

    def end(self, reply: Reply) -> None:
        self.ending = "answer" if reply.finish == "stop" else reply.finish
        if self.ending == "answer":
            self.answer = answer_in("\n".join(map(str, self.of("text"))))


def picture_of(png: bytes) -> Picture:
    return Picture(sha256=sha256(png).hexdigest(), png=png)


async def attempt(
    solver: Solver,
    question: Question,
    sample: int = 0,
    tamper: Tamper = lambda drawing: drawing,
    may_draw: bool = True,
    drawn: Drawn | None = None,
) -> Attempt:
    settings = solver.settings
    parts = [part if isinstance(part, str) else picture_of(part.png) for part in question]
    parts += [f"\n{settings.instruction}"] if settings.instruction else []
    made = Attempt([Event("question", part) for part in parts])
    has_tool = may_draw and settings.style in ("tool", "openai")

    async def ask(messages: Sequence[Message]) -> Reply:
        request = ChatRequest(
            messages=tuple(messages),
            json_schema={},
            max_tokens=settings.max_tokens,
            temperature=settings.heat,
            tools=(DRAW_TOOL,) * has_tool,
            sample=sample,
        )
        reply = await solver.ask(request)
        made.tokens = reply.prompt_tokens + reply.completion_tokens
        return reply

    async def in_pixels() -> None:
        messages, errors = [_posed(parts)], 0
        pencil = Pencil((part for part in question if isinstance(part, Earlier)), drawn)
        for left in range(settings.rounds, -1, -1):
            reply = await ask(messages)
            text, call = Said(reply.text, reply.call) if reply.call else first_call(reply.text)
            made.add("text", text)
            if not call:
                return made.end(reply)
            made.add("call", call.arguments)
            if not left:
                break
            try:
                if not may_draw or call.name != NAME:
                    raise SpecError(f"the only tool is {NAME}" if may_draw else _FORBIDDEN)
                result, errors = tamper(picture_of(pencil.draw(call.arguments))), 0
            except SpecError as error:
                result, errors = f"Error: {error}", errors + 1
            made.add("error" if errors else "drawing", result)
            if errors == _MOST_ERRORS_IN_A_ROW:
                made.ending = "errors"
                break
            messages += _exchange(text, call, result, settings.style if reply.call else "inline")
        return None

    async def in_words() -> None:
        posed, is_document = _posed(parts), settings.style == "document"
        begun = f"{posed.content}\n" if is_document else ""
        for _ in range(settings.rounds + 1):
            own = [Message(role="assistant", content=begun)] if begun else []
            reply = await ask(own if is_document else [posed, *own])
            text = reply.text.lstrip("\n") if begun.endswith("\n") else reply.text
            *pairs, rest = _DESCRIPTION.split(text)
            for before, drawing in zip(pairs[::2], pairs[1::2], strict=True):
                made.add("text", before.strip())
                made.add("call", f"<{drawing}>")
                shown = tamper(drawing)
                made.add("drawing", shown if may_draw else "")
                begun += before + (f"[IMAGE] <{shown}>\n" if may_draw else "[TEXT]")
            made.add("text", rest.strip())
            if rest.strip() or not (pairs and solver.can_be_interrupted):
                return made.end(reply)
        return None

    try:
        await (in_words() if settings.style in IN_WORDS else in_pixels())
    except RequestError as error:
        made.add("error", str(error))
        made.ending = "failed"
    return made


def _posed(parts: Sequence[Drawing]) -> Message:
    text, pictures, places = "", [], []
    for part in parts:
        if isinstance(part, str):
            text += part
        else:
            pictures.append(part)
            places.append(len(text))
    return Message(role="user", content=text, pictures=tuple(pictures), places=tuple(places))


def _exchange(text: str, call: ToolCall, result: Drawing, style: str | None) -> list[Message]:
    """A call and its result, as the exports have them."""
    shown = _posed([result])
    if style == "inline":
        return [Message(role="assistant", content=with_inline_call(text, call.arguments)), shown]
    said = Message(role="assistant", content=text, call=call)
    if style == "tool" or not shown.pictures:
        return [said, shown.model_copy(update={"role": "tool"})]
    return [said, Message(role="tool", content=PICTURE_FOLLOWS), shown]
