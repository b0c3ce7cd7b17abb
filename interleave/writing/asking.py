"""Asks a model until its reply can be read. The writer, the critic and the solver all ask so."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from interleave.prompts import built_in, load_prompt
from schemas.errors import InterleaveError
from schemas.models import Ask, ChatRequest, Message, Picture, Reply

T = TypeVar("T")

_RETRY_TEMPERATURE = 0.7
PROMPTS = (
    *("write", "write_example", "write_exercise", "write_paper", "write_design", "write_joke"),
    *("critic", "critic_joke", "critic_variant", "pose", "solve", "triage", "reword", "terms"),
)


class UnreadableError(Exception):
    """Says what is wrong with a reply. The message goes back to the model."""


class NoReplyError(Exception):
    """The model refused, or no attempt could be read."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Prompts:
    def __init__(self, folder: Path | None = None) -> None:
        own = _own_prompts(folder) if folder else {}
        self._messages = {name: load_prompt(name, own.get(name)) for name in PROMPTS}

    def opening(self, *names: str) -> tuple[Message, ...]:
        """With one system message, since many chat templates take no second."""
        messages = [message for name in names for message in self._messages[name]]
        system = "\n\n".join(each.content for each in messages if each.role == "system")
        turns = (each for each in messages if each.role != "system")
        return *[Message(role="system", content=system)] * bool(system), *turns


def _own_prompts(folder: Path) -> dict[str, Path]:
    """By name, whatever its case and hyphens, and the `.txt` that Notepad adds."""
    own: dict[str, Path] = {}
    for file in sorted(folder.glob("*")):
        name, _, ending = file.name.lower().replace("-", "_").partition(".")
        if ending not in ("toml", "toml.txt") or not built_in(name).is_file():
            continue
        if name in own:
            raise InterleaveError(f"writer.prompts: {own[name]} and {file} are one prompt")
        if name in PROMPTS:
            own[name] = file
        elif file.read_bytes().split() != built_in(name).read_bytes().split():
            raise InterleaveError(
                f"writer.prompts: {file} differs from the built-in prompt, which no file replaces"
            )
    if not own:
        raise InterleaveError(
            f"writer.prompts: {folder} is not a folder with one of {'.toml, '.join(PROMPTS)}"
            ".toml. Prompts for the plans of 0.1.0 no longer apply: see the changelog"
        )
    return own


@dataclass(frozen=True)
class Model:
    """One document's way to a model."""

    ask: Ask
    sees: bool = False
    attempts: int = 3
    useless: Callable[[ChatRequest, str, bool], None] = lambda request, why, is_quoted: None
    """Hears of each reply that cannot be read, and whether a later request quotes it."""

    async def read(self, request: ChatRequest, parse: Callable[[str], T]) -> T:
        asked = request.messages
        for attempt in range(1, self.attempts + 1):
            reply = await self.ask(request)
            if reply.finish == "refusal":
                raise NoReplyError("refusal", f"the model refused: {reply.text[:200]}")
            if reply.finish == "length":
                failure = NoReplyError("truncated", f"cut off at {request.max_tokens} tokens")
                again = "Your last reply was too long. Write a shorter one."
            else:
                try:
                    return parse(reply.text)
                except UnreadableError as error:
                    self.useless(request, str(error), attempt < self.attempts)
                    failure = NoReplyError("unreadable", f"the reply cannot be read: {error}")
                    again = f"Your last reply could not be read: {error}. Keep to the form."
            last = asked[-1].model_copy(update={"content": f"{asked[-1].content}\n\n{again}"})
            request = retried(request, (*asked[:-1], last), attempt)
        raise failure


def retried(request: ChatRequest, messages: tuple[Message, ...], attempt: int) -> ChatRequest:
    """A rising temperature also makes each attempt its own request in the ledger."""
    temperature = round(_RETRY_TEMPERATURE + attempt / 1000, 3)
    return request.model_copy(update={"messages": messages, "temperature": temperature})


def noted(ask: Ask, replies: list[Reply]) -> Ask:
    """Adds each reply to `replies`, so that a document can be charged for them."""
    asked: list[ChatRequest] = []

    async def noting(request: ChatRequest) -> Reply:
        reply = await ask(request)
        if request not in asked:  # A repair that changes nothing is judged for free.
            asked.append(request)
            replies.append(reply)
        return reply

    return noting


def plain_request(
    opening: Sequence[Message],
    text: str,
    max_tokens: int,
    pictures: Sequence[Picture] = (),
    temperature: float | None = None,
) -> ChatRequest:
    messages = *opening, Message(role="user", content=text, pictures=tuple(pictures))
    return ChatRequest(
        messages=messages, json_schema={}, max_tokens=max_tokens, temperature=temperature
    )


def tagged_lines(reply: str, tags: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each tag, what else is in its brackets, and its text. Prose before the first is dropped.

    Models also put a tag in bold or in a list, follow it with a colon, and fence the whole.
    """
    bracketed = rf"[\[【]({'|'.join(tags)})\b([^\]】\n]{{0,40}})[\]】]"
    tag = rf"^[ \t]*(?:[-*] |\d+\. )?\**{bracketed}\**[:：]?"
    reply = reply.replace("\r\n", "\n").strip()
    if reply.endswith("\n```") and re.search(rf"(?m)^```\w*\n(?={tag})", reply):
        reply = reply[: -len("```")]
    pieces = re.split(tag, reply, flags=re.MULTILINE)[1:]
    triples = zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    return [(name, detail.strip(" :"), text) for name, detail, text in triples]
