"""Asks the model for a plan, and sends an invalid one back with its error."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from pydantic import Field, NonNegativeFloat, PositiveInt

from interleave.restructure.assemble import assemble
from interleave.restructure.plan import InvalidPlanError, parse_plan, plan_schema
from interleave.restructure.units import outline
from interleave.toml_files import load_toml
from schemas.base import Frozen
from schemas.chain import Chain
from schemas.document import Document
from schemas.models import Chat, ChatRequest, Message, Reply

_RETRY_TEMPERATURE = 0.7


class PlanSettings(Frozen):
    max_tokens: PositiveInt | None = Field(
        default=None,
        description="The longest reply. Unset allows 500 tokens more than the document has.",
    )
    attempts: PositiveInt = Field(
        default=3, description="Requests per document, until a plan is valid."
    )
    temperature: NonNegativeFloat | None = Field(
        default=None, description="For the first attempt. Unset leaves it to the model."
    )
    prompt: Path | None = Field(
        default=None,
        description="A TOML file that replaces the built-in prompt, in the same format.",
    )


class _Prompt(Frozen):
    messages: tuple[Message, ...]


@dataclass
class Attempts:
    """What a document's requests gave. It outlives an error, so their tokens are still counted."""

    replies: list[Reply]
    draft: Chain | None = None
    code: str = ""
    reason: str = ""


class Planner:
    def __init__(self, chat: Chat, settings: PlanSettings) -> None:
        self._chat = chat
        self._settings = settings
        built_in = Path(str(files(__package__) / "prompts" / "textbook.toml"))
        self._preamble = load_toml(settings.prompt or built_in, _Prompt).messages
        self.examples = "\n".join(
            each.content.replace("\\\\", "\\")
            for each in self._preamble
            if each.role == "assistant"
        )

    async def plan(self, document: Document, attempts: Attempts) -> None:
        numbered = outline(document)
        asked = (*self._preamble, Message(role="user", content=numbered.prompt()))
        request = ChatRequest(
            messages=asked,
            json_schema=plan_schema(numbered),
            max_tokens=self._settings.max_tokens or 500 + len(asked[-1].content) // 3,
            temperature=self._settings.temperature,
        )
        for attempt in range(self._settings.attempts):
            reply = await self._chat.complete(request)
            attempts.replies.append(reply)
            if reply.finish == "refusal":
                attempts.code, attempts.reason = "refusal", f"the model refused: {reply.text[:200]}"
                return
            if reply.finish == "length":
                attempts.code = "truncated"
                attempts.reason = (
                    f"the reply was cut off at {request.max_tokens} tokens (plan.max_tokens)"
                )
                again = f"{numbered.prompt()}\n\nYour last plan was too long. Write a shorter one."
                messages = (*self._preamble, Message(role="user", content=again))
            else:
                try:
                    attempts.draft = assemble(parse_plan(reply.text), numbered)
                    return
                except InvalidPlanError as error:
                    attempts.code, attempts.reason = "invalid-plan", f"invalid plan: {error}"
                    again = f"That plan is invalid: {error}. Write the whole plan again."
                    messages = (
                        *asked,
                        Message(role="assistant", content=reply.text),
                        Message(role="user", content=again),
                    )
            # A rising temperature also makes each attempt its own request in the ledger.
            temperature = round(min(_RETRY_TEMPERATURE + attempt / 10, 1 + attempt / 1000), 3)
            request = request.model_copy(update={"messages": messages, "temperature": temperature})
