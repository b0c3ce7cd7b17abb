"""A vision model describes the figures, and transcribes the blocks whose text is garbled."""

import asyncio
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from interleave.concurrency import together
from interleave.prompts import load_prompt
from interleave.vision.pixels import (
    LONGEST_SIDE,
    PictureError,
    file_hash,
    open_picture,
    side_by_side,
)
from interleave.vision.replies import UnusableReplyError, description, transcript
from schemas.document import Block, Document, Figure
from schemas.errors import PromptTooLongError
from schemas.game import LANGUAGE_NAMES, Game
from schemas.models import Ask, ChatRequest, Picture, Reply
from schemas.pictures import to_png

_DESCRIPTION_TOKENS = 800
_TRANSCRIPT_TOKENS = 200
"""Beyond one for each character of the garbled text."""
_SETBACKS = (PictureError, PromptTooLongError, UnusableReplyError)


async def look(document: Document, ask: Ask, describes: bool) -> Document:
    """Any other `RequestError` passes through, so that the next run tries the document again."""
    blocks, figures = list(document.blocks), list(document.figures)

    async def transcribe(place: int, crop: str) -> str | None:
        try:
            blocks[place] = await _transcribed(blocks[place], crop, ask)
        except _SETBACKS as error:
            return f"block {place} was not transcribed: {error}"
        return None

    async def describe(place: int) -> str | None:
        try:
            figures[place] = await _described(figures[place], document.game, ask)
        except _SETBACKS as error:
            return f"{figures[place].label} was not described from its pixels: {error}"
        return None

    jobs = [transcribe(place, each.crop) for place, each in enumerate(blocks) if each.crop]
    for place, figure in enumerate(figures if describes else ()):
        if figure.sha256 and not (document.game and figure.description):
            jobs.append(describe(place))
    warnings = *document.warnings, *filter(None, await together(jobs))
    changes = {"blocks": tuple(blocks), "figures": tuple(figures), "warnings": warnings}
    return document.model_copy(update=changes)


async def _described(figure: Figure, game: Game | None, ask: Ask) -> Figure:
    hints = {"Caption": figure.caption, "Notes": figure.description}
    if game:
        hints["Language"] = LANGUAGE_NAMES[game.language]
    shown = "".join(f"{name}: {hint}\n" for name, hint in hints.items() if hint)
    prompt = "describe_picture" if game else "describe_figure"
    reply = await _ask(prompt, shown, figure.files, _DESCRIPTION_TOKENS, ask)
    return figure.model_copy(update={"description": description(reply), "described_by": "vision"})


async def _transcribed(block: Block, crop: str, ask: Ask) -> Block:
    # The garbled text is no hint: a model that copied it would pass the checks made against it.
    reply = await _ask("transcribe", "", [crop], _TRANSCRIPT_TOKENS + len(block.text), ask)
    return block.model_copy(update={"text": transcript(reply, block), "crop": None})


async def _ask(prompt: str, hints: str, files: Sequence[str], limit: int, ask: Ask) -> Reply:
    *opening, task = load_prompt(prompt)
    picture = await asyncio.to_thread(picture_of, files)
    # The task comes last, where a small model still heeds it.
    last = task.model_copy(update={"content": hints + task.content, "pictures": (picture,)})
    request = ChatRequest(
        messages=(*opening, last), json_schema={}, max_tokens=limit, temperature=0
    )
    return await ask(request)


def picture_of(files: Sequence[str], side: int = LONGEST_SIDE) -> Picture:
    """As a vision model is shown it. It decodes files, so call it off the event loop."""
    paths = list(map(Path, files))
    whole = side_by_side([open_picture(path, side) for path in paths])
    whole.thumbnail((side, side))
    hashes = " ".join(map(file_hash, paths))
    return Picture(sha256=sha256(hashes.encode()).hexdigest(), png=to_png(whole))
