"""Requests, and a way to send them from a plain test."""

import asyncio
from io import BytesIO

from PIL import Image

from interleave.models import ModelSettings, open_chat
from schemas.models import ChatRequest, Message, Picture


def record(**fields):
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


CITY = record(city={"type": "string"})


def picture(colour):
    Image.new("RGB", (64, 64), colour).save(png := BytesIO(), "PNG")
    return Picture(sha256=colour, png=png.getvalue())


def request(text="What is the capital of France?", schema=CITY, system=None, colours=(), **fields):
    messages = [Message(role="system", content=system)] if system else []
    messages.append(Message(role="user", content=text, pictures=tuple(map(picture, colours))))
    return ChatRequest(messages=tuple(messages), json_schema=schema, **{"max_tokens": 40} | fields)


def outcomes(requests, *, together=True, **settings):
    """Each request's reply or exception."""

    async def run():
        chat = open_chat(ModelSettings(**settings))
        results = []
        for group in [requests] if together else [[each] for each in requests]:
            results += await asyncio.gather(*map(chat.complete, group), return_exceptions=True)
        await chat.aclose()
        return results

    return asyncio.run(run())


def ask(question=None, **settings):
    [outcome] = outcomes([question or request()], **settings)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
