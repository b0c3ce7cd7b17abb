"""Tiny requests that prove a server before a run spends, and what the ledger remembers of them."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from io import BytesIO

from interleave.calls.journal import Journal
from interleave.models.reading import is_json, json_in
from interleave.models.server.endpoint import Endpoint, one_line
from interleave.models.server.wire import Dialect, Wire
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError, RequestError
from schemas.models import Ask, ChatRequest, Message, Picture, Reply

GREETING = "This is a test of the connection. Reply briefly, in JSON."
COLOUR_QUESTION = "What colour is this picture? Answer in one English word."
COLOUR = "yellow"
# The greeting does not name the key, so only a model that gets the schema can give it.
SCHEMA: dict[str, object] = {
    "type": "object",
    "properties": {"lamps": {"type": "integer", "minimum": 1, "maximum": 9}},
    "required": ["lamps"],
    "additionalProperties": False,
}
_REPLY_TOKENS = 400
_PICTURE_SIDE = 128

_log = logging.getLogger(__name__)


class Facts:
    """What is known of one model."""

    def __init__(self, journal: Journal, identity: str) -> None:
        self._journal, self._identity = journal, identity
        table = "CREATE TABLE IF NOT EXISTS facts (key BLOB PRIMARY KEY, value TEXT)"
        journal.ledger.write([(table, ())])

    def get(self, topic: str) -> str | None:
        found = self._journal.ledger.rows("SELECT value FROM facts WHERE key = ?", self._key(topic))
        return found[0][0] if found else None

    def put(self, topic: str, value: str) -> None:
        self._journal.add(("INSERT OR REPLACE INTO facts VALUES (?, ?)", (self._key(topic), value)))

    def _key(self, topic: str) -> bytes:
        return sha256(f"{self._identity}\0{topic}".encode()).digest()


def remember_dialect(wire: Wire, settings: ModelSettings, facts: Facts) -> None:
    """For each address, since the same model may be served in another way there."""
    topic = f"dialect {settings.base_url and Endpoint(settings.base_url, None).url}"
    if known := facts.get(topic):
        wire.dialect = Dialect.model_validate_json(known)
    wire.on_learning = lambda dialect: facts.put(topic, dialect.model_dump_json())


class Probe:
    def __init__(self, settings: ModelSettings, wire: Wire, facts: Facts, ask: Ask) -> None:
        self._settings, self._wire, self._facts, self._ask = settings, wire, facts, ask
        self._turn = asyncio.Lock()
        self._sees = settings.sees
        if self._sees is None and (known := facts.get("sees")):
            self._sees = json.loads(known)
        self._blindness = "its table says sees = false" if settings.sees is False else None

    async def check(self, request: ChatRequest) -> None:
        """Raises unless the server can answer such a request."""
        if not self._wire.dialect.is_proved:
            await self._alone(self._prove)
        if not self._sees and any(message.pictures for message in request.messages):
            # Whatever an earlier run found: its user may have mended the server since.
            await self._alone(self._look)
            if not self._sees:
                raise InterleaveError(
                    f"{self._settings.name} must see pictures, but {self._blindness}. "
                    "Name another model, or set sees = true if it does"
                )

    async def sees(self) -> bool:
        if self._sees is None:
            await self._alone(self._prove)
            await self._alone(self._look)
        return bool(self._sees)

    async def _alone(self, step: Callable[[], Awaitable[None]]) -> None:
        async with self._turn:
            await step()

    async def _prove(self) -> None:
        if self._wire.dialect.is_proved:
            return
        greeting = self._request(Message(role="user", content=GREETING), SCHEMA)
        try:
            reply = await self._ask(greeting)
        except RequestError as error:
            raise InterleaveError(str(error)) from None
        if reply.finish == "stop" and not reply.text.strip():
            raise InterleaveError(
                f"{self._settings.name} gave an empty reply to a test request. "
                "Check the server's chat template and reasoning parser"
            )
        way = self._wire.dialect.format
        if reply.finish == "stop" and not _follows(reply) and way in ("json_schema", "unbounded"):
            # The server dropped the schema, so the model must be told of it in words.
            self._wire.loosen("json_object")
            helps = False
            try:
                with suppress(RequestError):
                    helps = _follows(await self._ask(greeting))
            finally:
                if not helps:
                    self._wire.learn(format=way)
            if not helps:
                _log.warning("%s did not follow the schema of a test request.", self._settings.name)
        self._wire.learn(is_proved=True)

    async def _look(self) -> None:
        """Some servers drop a picture without a word, so the model must say what it shows."""
        if self._sees or self._blindness:
            return
        question = Message(role="user", content=COLOUR_QUESTION, pictures=(_plain_picture(),))
        try:
            reply = await self._ask(self._request(question, {}))
        except RequestError as error:
            self._blindness = f"a test picture was refused ({error})"
        else:
            if reply.finish == "length" and not reply.text.strip():
                raise InterleaveError(
                    f"{self._settings.name} used its whole token limit on hidden reasoning about a "
                    "test picture. In its table of the recipe, set reasoning_tokens (try 8000)"
                )
            if COLOUR not in reply.text.lower():
                self._blindness = f"it called a {COLOUR} picture {one_line(reply.text)[:60]!r}"
        self._sees = not self._blindness
        self._facts.put("sees", json.dumps(self._sees))

    def _request(self, message: Message, schema: dict[str, object]) -> ChatRequest:
        # With a temperature, so that a model which takes none is found out before a batch.
        limit = min(_REPLY_TOKENS, (self._settings.context_tokens or 1 << 20) // 2)
        return ChatRequest(messages=(message,), json_schema=schema, max_tokens=limit, temperature=0)


def _follows(reply: Reply) -> bool:
    return is_json(text := json_in(reply.text, SCHEMA)) and "lamps" in json.loads(text)


def _plain_picture() -> Picture:
    from PIL import Image

    Image.new("RGB", (_PICTURE_SIDE, _PICTURE_SIDE), COLOUR).save(png := BytesIO(), "PNG")
    return Picture(sha256=COLOUR, png=png.getvalue())
