"""What a model is shown of one document: its text, and the pixels of its figures."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from interleave.vision import PictureError, picture_of
from schemas.document import Document, Figure
from schemas.models import Picture

MAX_PICTURES = 16
_SIDE = 1024


class Material:
    """Each figure is decoded once, for the writer, the critic and the repair."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._pictures: dict[str, Picture] = {}

    async def shown(
        self, text: str, sees: bool, figures: Sequence[Figure]
    ) -> tuple[str, list[Picture]]:
        for each in [each for each in figures if sees and each.sha256][:MAX_PICTURES]:
            if each.id not in self._pictures:
                with suppress(PictureError):
                    self._pictures[each.id] = await asyncio.to_thread(picture_of, each.files, _SIDE)
        seen = [each for each in figures if sees and each.id in self._pictures]
        unseen = [each for each in figures if each not in seen and not each.markup]
        lines = [f"<source>\n{text.replace('</source>', '</source >')}\n</source>"] * bool(text)
        for lead, listed in ("The pictures, in order", seen), ("You have no pixels of", unseen):
            lines += [f"{lead}: {', '.join(each.label for each in listed)}."] * bool(listed)
        return "\n".join(lines), [self._pictures[each.id] for each in seen]
