"""What the pipeline asks of a language model."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from schemas.base import Frozen


class Message(Frozen):
    role: Literal["system", "user", "assistant"]
    content: str


class ChatRequest(Frozen):
    messages: tuple[Message, ...]
    json_schema: dict[str, Any]
    """The reply's shape, in the subset that OpenAI's strict mode accepts."""
    max_tokens: int
    temperature: float | None = None
    """None leaves it to the server; the embedded model then decodes greedily."""


class Reply(Frozen):
    text: str
    finish: Literal["stop", "length", "refusal"]
    prompt_tokens: int
    completion_tokens: int


class Chat(Protocol):
    @property
    def identity(self) -> str:
        """Names whatever, besides the request, decides the reply. Holds no secret."""

    @property
    def concurrency(self) -> int:
        """How many requests it can work on at once."""

    async def complete(self, request: ChatRequest) -> Reply:
        """Raises `RequestError` for this request alone, `InterleaveError` to stop the run."""

    async def aclose(self) -> None: ...


class Continuation(Frozen):
    context: str
    target: str


class Likelihood(Frozen):
    log_probability: float
    """Of the whole target given its context, in nats."""
    tokens: int


class Scorer(Protocol):
    @property
    def identity(self) -> str:
        """The model's name. Thresholds belong to it."""

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        """Raises `PromptTooLongError` if one does not fit the model's context."""
