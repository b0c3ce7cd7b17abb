"""Asks the model for a plan, and sends an invalid one back with its error."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, NonNegativeFloat, PositiveInt

from gates.completeness import has_working
from interleave.models.server.endpoint import Endpoint
from interleave.prompts import load_prompt
from interleave.restructure.assemble import assemble, assemble_solution
from interleave.restructure.leaps import Leaps, assemble_leaps, leaps_prompt, leaps_schema
from interleave.restructure.plan import (
    InvalidPlanError,
    Plan,
    Solution,
    parse_reply,
    plan_schema,
    shared_plan_schema,
    solution_schema,
)
from interleave.restructure.units import outline
from schemas.base import Frozen
from schemas.chain import Chain
from schemas.document import Document
from schemas.errors import InterleaveError
from schemas.models import Ask, ChatRequest, Message

_RETRY_TEMPERATURE = 0.7
_PROMPTS = "textbook", "exercise", "paper", "design", "humour"


class PlanSettings(Frozen):
    max_tokens: PositiveInt | None = Field(
        default=None,
        description="The longest reply. Unset: 500 tokens more than the example has, "
        "1,000 for an exercise and 600 for a joke.",
    )
    attempts: PositiveInt = Field(
        default=3, description="Requests per document, until a plan is valid."
    )
    temperature: NonNegativeFloat | None = Field(
        default=None, description="For the first attempt. Unset leaves it to the model."
    )
    shared_schema: bool | None = Field(
        default=None,
        description="One reply schema for all documents, for a server whose cache starts with it. "
        "Unset: only at OpenAI, since a schema fitted to each document guides a small model.",
    )
    passage_characters: PositiveInt = Field(
        default=5000, description="The most text of a paper or a design that goes into one chain."
    )
    prompts: Path | None = Field(
        default=None,
        description="A folder whose textbook.toml, exercise.toml, paper.toml, design.toml or "
        "humour.toml replaces the built-in prompt.",
    )


class _Task(NamedTuple):
    preamble: tuple[Message, ...]
    text: str
    schema: dict[str, Any]
    max_tokens: int
    read: Callable[[str], Chain]


class NoPlanError(Exception):
    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


def _own_prompts(folder: Path) -> dict[str, Path]:
    files = {name: folder / f"{name}.toml" for name in _PROMPTS}
    if not (found := {name: file for name, file in files.items() if file.is_file()}):
        names = ", ".join(file.name for file in files.values())
        raise InterleaveError(f"plan.prompts: {folder} is not a folder with one of {names}")
    return found


class Planner:
    def __init__(self, settings: PlanSettings, base_url: str | None = None) -> None:
        self._settings = settings
        self.shares_schema = settings.shared_schema
        if self.shares_schema is None:
            self.shares_schema = bool(base_url and Endpoint(base_url, None).is_openai)
        own = _own_prompts(settings.prompts) if settings.prompts else {}
        self._prompts = {name: load_prompt(name, own.get(name)) for name in _PROMPTS}
        messages = (message for prompt in self._prompts.values() for message in prompt)
        shown = (each for each in messages if each.role == "assistant")
        self.examples = "\n".join(each.content.replace("\\\\", "\\") for each in shown)

    def _task(self, document: Document) -> _Task:
        if document.game:
            return _Task(
                self._prompts["humour"],
                leaps_prompt(document),
                leaps_schema(),
                600,
                lambda reply: assemble_leaps(parse_reply(reply, Leaps), document),
            )
        numbered = outline(document)
        if has_working(document):
            text, may_draw = numbered.prompt(), document.form != "paper"
            return _Task(
                self._prompts[document.form if document.is_narrative else "textbook"],
                text,
                shared_plan_schema(numbered.narrative, may_draw)
                if self.shares_schema
                else plan_schema(numbered, may_draw),
                500 + len(text) // 3,
                lambda reply: assemble(parse_reply(reply, Plan), numbered),
            )
        unsolved = numbered.unsolved()
        return _Task(
            self._prompts["exercise"],
            unsolved.prompt(),
            solution_schema(),
            1000,
            lambda reply: assemble_solution(parse_reply(reply, Solution), unsolved),
        )

    async def plan(self, document: Document, ask: Ask) -> Chain:
        task = self._task(document)
        asked = (*task.preamble, Message(role="user", content=task.text))
        request = ChatRequest(
            messages=asked,
            json_schema=task.schema,
            max_tokens=self._settings.max_tokens or task.max_tokens,
            temperature=self._settings.temperature,
        )
        for attempt in range(self._settings.attempts):
            reply = await ask(request)
            if reply.finish == "refusal":
                raise NoPlanError("refusal", f"the model refused: {reply.text[:200]}")
            if reply.finish == "length":
                limit = f"{request.max_tokens} tokens (plan.max_tokens)"
                failure = NoPlanError("truncated", f"the reply was cut off at {limit}")
                again = f"{task.text}\n\nYour last plan was too long. Write a shorter one."
                messages = (*task.preamble, Message(role="user", content=again))
            else:
                try:
                    return task.read(reply.text)
                except InvalidPlanError as error:
                    failure = NoPlanError("invalid-plan", f"invalid plan: {error}")
                    again = f"That plan is invalid: {error}. Write the whole plan again."
                    messages = (
                        *asked,
                        Message(role="assistant", content=reply.text),
                        Message(role="user", content=again),
                    )
            # A rising temperature also makes each attempt its own request in the ledger.
            temperature = round(min(_RETRY_TEMPERATURE + attempt / 10, 1 + attempt / 1000), 3)
            request = request.model_copy(update={"messages": messages, "temperature": temperature})
        raise failure
