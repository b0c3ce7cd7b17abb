"""One cheap request sorts many documents, so that only the promising ones are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

from interleave.storage.ledger import Ledger, entry
from interleave.writing.asking import (
    Model,
    NoReplyError,
    Prompts,
    UnreadableError,
    noted,
    plain_request,
)
from schemas.document import Document
from schemas.errors import PromptTooLongError
from schemas.models import Reply
from sources.lots import lot

GROUP = 25
_PROBLEM_BYTES, _FIGURE_BYTES, _PASSAGE_BYTES = 600, 120, 900
_TOKENS_A_LINE, _SPARE_TOKENS = 8, 100
_LINE = re.compile(r"^\W*(\d+)\W+(draw|words|skip)\b", re.MULTILINE | re.IGNORECASE)
_UNSORTED = Reply(text="draw", finish="stop", prompt_tokens=0, completion_tokens=0)


@dataclass(frozen=True)
class Triage:
    model: Model
    prompts: Prompts
    ledger: Ledger
    identity: str

    async def sort(self, documents: Sequence[Document]) -> list[Reply]:
        """For each, `draw`, `words` or `skip`, with its share of what the request took.

        Each is stored on its own, so that a document in new company is not sorted again.
        """
        opening = self.prompts.opening("triage")
        texts = list(map(excerpt, documents))
        asked = "\0".join(["triage", self.identity, *(each.content for each in opening)])
        keys = {text: sha256(f"{asked}\0{text}".encode()).digest() for text in texts}
        stored = {text: found for text, key in keys.items() if (found := self.ledger.get(key))}
        known = {text: Reply.model_validate_json(found) for text, found in stored.items()}
        if new := [text for text in keys if text not in known]:
            try:
                known |= dict(zip(new, await self._ask(new), strict=True))
                self.ledger.write(entry(keys[text], known[text].model_dump_json()) for text in new)
            except (NoReplyError, PromptTooLongError):
                pass  # Triage only saves money, so without it they are all written.
        return [known.get(text, _UNSORTED) for text in texts]

    async def _ask(self, texts: Sequence[str]) -> list[Reply]:
        replies: list[Reply] = []
        model = replace(self.model, ask=noted(self.model.ask, replies))
        listed = "\n".join(f"{number}. {text}" for number, text in enumerate(texts, start=1))
        limit = _SPARE_TOKENS + _TOKENS_A_LINE * len(texts)
        request = plain_request(self.prompts.opening("triage"), listed, limit)
        labels = await model.read(request, partial(_labels, len(texts)))
        prompt = sum(each.prompt_tokens for each in replies)
        completion = sum(each.completion_tokens for each in replies)
        return [
            Reply(
                text=label,
                finish="stop",
                prompt_tokens=(prompt + place) // len(texts),
                completion_tokens=(completion + place) // len(texts),
                cached_tokens=sum(each.cached_tokens for each in replies) // len(texts),
                batched=replies[-1].batched,
            )
            for place, label in enumerate(labels)
        ]


def excerpt(document: Document) -> str:
    """On one line, so that no text can pass for the next item."""
    if document.is_narrative:
        headings = "; ".join(each.text for each in document.blocks if each.kind == "heading")
        body = [b.text for b in document.blocks if b.part == "solution" and b.kind != "heading"]
        longest = " … ".join(_cut(each, 200) for each in sorted(body, key=len, reverse=True)[:3])
        count = f"{len(document.figures)} figures"
        said = _cut(f"{document.title} ({count}): {_cut(headings, 250)}: {longest}", _PASSAGE_BYTES)
    else:
        seen = {each.id: each.description or each.caption for each in document.figures}
        given = [each for each in document.blocks if each.part in ("context", "problem")]
        said = _cut(" ".join(each.text for each in given if not each.figure), _PROBLEM_BYTES)
        for lead, parts in (
            ("Given picture", ("context", "problem")),
            ("Solved with", ("solution",)),
        ):
            figures = (each.figure for each in document.blocks if each.part in parts)
            if figure := next(filter(None, figures), None):
                said += f" ({lead}: {_cut(seen[figure], _FIGURE_BYTES) or 'a picture'})"
    return " ".join(said.split())


def chosen(ids: Sequence[str], labels: Sequence[str], words_share: float) -> list[bool]:
    """All that draw, and enough others for a third of their share. The writer finds the rest."""
    room = len(labels)
    if words_share < 1:
        wanted = labels.count("draw") * words_share / (1 - words_share) / 3
        room = int(wanted + lot(ids[0])[0] / 256)
    worded = [at for at, label in enumerate(labels) if label == "words"]
    taken = sorted(worded, key=lambda at: lot(ids[at]))[:room]
    return [label == "draw" or at in taken for at, label in enumerate(labels)]


def _cut(text: str, size: int) -> str:
    """Keeps the end too, where a problem asks its question."""
    if len(data := text.encode()) <= size:
        return text
    return (data[: size * 2 // 3] + b" ... " + data[-size // 3 :]).decode(errors="ignore")


def _labels(count: int, reply: str) -> list[str]:
    found = {int(number): label.lower() for number, label in _LINE.findall(reply)}
    if missing := [number for number in range(1, count + 1) if number not in found]:
        raise UnreadableError(f"it has no line for item {missing[0]}")
    return [found[number] for number in range(1, count + 1)]
