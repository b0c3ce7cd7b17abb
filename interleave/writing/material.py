"""What a model is shown of one document: its text, and the pixels of the figures in that text."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from interleave.vision import PictureError, picture_of
from interleave.writing.sources import figures_in
from schemas.document import Document
from schemas.models import Picture

MAX_PICTURES = 16
_SIDE = 1024


class Material:
    """Each figure is decoded once, for the writer, the critic and the repair."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._pictures: dict[str, Picture] = {}

    async def shown(
        self, text: str, sees: bool, also: Collection[str | None] = ()
    ) -> tuple[str, list[Picture]]:
        """`also` has the ids of figures to show although the text does not hold them."""
        named = figures_in(text, self.document)
        figures = [each for each in self.document.figures if each in named or each.id in also]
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
