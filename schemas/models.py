"""What the pipeline asks of a language model."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import repeat
from typing import Any, Literal, Protocol

from pydantic import Field

from schemas.base import Frozen


class Picture(Frozen):
    sha256: str
    """Of the files it was made from. It stands for the pixels in a request's JSON and its key."""
    png: bytes = Field(exclude=True, repr=False)


class ToolCall(Frozen):
    name: str
    arguments: str
    """JSON, if the model wrote it well."""


class Message(Frozen):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    pictures: tuple[Picture, ...] = Field(default=(), exclude_if=lambda pictures: not pictures)
    """Shown in order, before the text unless they have `places`."""
    places: tuple[int, ...] = Field(default=(), exclude_if=lambda places: not places)
    """Where in the text each picture stands."""
    call: ToolCall | None = Field(default=None, exclude_if=lambda call: call is None)
    """What an assistant's turn ends with. The next turn is the tool's result."""

    def parts(self) -> list[str | Picture]:
        found: list[str | Picture] = []
        start = 0
        for place, picture in zip(self.places or repeat(0), self.pictures, strict=False):
            found += [self.content[start:place], picture]
            start = place
        return [part for part in (*found, self.content[start:]) if part]


class ChatRequest(Frozen):
    messages: tuple[Message, ...]
    json_schema: dict[str, Any]
    """The reply's shape, in the subset that OpenAI's strict mode accepts.

    Empty asks a server or a vision model for plain text.
    """
    max_tokens: int
    temperature: float | None = None
    """None leaves it to the server; the embedded model then decodes greedily."""
    tools: tuple[dict[str, Any], ...] = Field(default=(), exclude_if=lambda tools: not tools)
    """For a server, in OpenAI's form."""
    sample: int = Field(default=0, exclude_if=lambda sample: not sample)
    """Tells apart the askings of one prompt, so that each gets a reply of its own."""


class Reply(Frozen):
    text: str
    finish: Literal["stop", "length", "refusal"]
    prompt_tokens: int
    completion_tokens: int
    call: ToolCall | None = Field(default=None, exclude_if=lambda call: call is None)
    """The first, if there are several."""
    cached_tokens: int = 0
    """Of the prompt's, read from the server's cache."""
    cache_write_tokens: int = 0
    """Of the prompt's, written to the server's cache at a price of their own."""
    estimated: bool = False
    """The server gave no counts, so these are low guesses."""
    batched: bool = False
    from_ledger: bool = Field(default=False, exclude=True)
    cost: float = 0
    """In the currency of the recipe's prices."""


Ask = Callable[[ChatRequest], Awaitable[Reply]]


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

    def check(self) -> None:
        """Raises `InterleaveError` if it could not score, before any plan is paid for."""

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        """Raises `PromptTooLongError` if one does not fit the model's context."""
