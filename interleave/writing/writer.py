"""The writer: it reads the source and gives the whole chain, and later mends it once."""

from collections.abc import Sequence
from dataclasses import dataclass

from gates.verdicts import text_of
from interleave.writing.asking import Model, Prompts, plain_request
from interleave.writing.kinds import Kind
from interleave.writing.material import Material
from interleave.writing.replies import read_chain
from interleave.writing.settings import WriterSettings
from interleave.writing.sources import figures_in
from schemas.chain import Chain, Verdict
from schemas.document import Document
from schemas.game import LANGUAGE_NAMES
from schemas.language import language_of, unspaced_language
from schemas.models import ChatRequest

_QUOTED_CHARACTERS = 60
_MEND = (
    "A check found the faults below in your draft. Write the whole reply again with them mended, "
    "and keep what is sound. For a needless picture, draw earlier or something else only if that "
    "really helps, and otherwise do without. If it cannot be mended, reply [SKIP]."
)


@dataclass(frozen=True)
class Draft:
    chain: Chain
    reply: str


@dataclass(frozen=True)
class Writer:
    model: Model
    prompts: Prompts
    settings: WriterSettings
    kind: Kind
    material: Material

    async def write(self) -> Draft:
        return await self.model.read(await self.request(), self._draft)

    async def repair(self, draft: Draft, faults: Sequence[Verdict]) -> Draft:
        listed = "\n".join(map(_fault_line, faults))
        ending = f"\n\nYour draft:\n{draft.reply}\n\n{_MEND}\n{listed}"
        return await self.model.read(await self.request(ending), self._draft)

    async def request(self, ending: str = "") -> ChatRequest:
        document = self.material.document
        brief = self.kind.brief(document)
        text, pictures = await self.material.shown(
            brief, self.model.sees, figures_in(brief, document)
        )
        return plain_request(
            self.prompts.opening(*self.kind.prompts),
            f"{text}\n{language_line(self._language(document))}{ending}",
            self.settings.max_tokens or self.kind.max_tokens,
            pictures,
            self.settings.temperature,
        )

    def _language(self, document: Document) -> str | None:
        """A short problem full of maths would mislead a guess, so the writer is left to tell."""
        if document.game:
            return document.game.language
        spoken = (each.text for each in document.blocks if each.kind in ("text", "list", "heading"))
        return self.settings.language or unspaced_language("\n".join(spoken))

    def _draft(self, reply: str) -> Draft:
        document = self.material.document
        chain = self.kind.finish(read_chain(reply, document, self.kind.figure_role), document)
        language = self._language(document) or language_of(text_of(chain.steps, "TEXT", "DECISION"))
        known = {"language": language, "solved": self.kind.answer == "hidden"}
        return Draft(chain.model_copy(update=known), reply.strip())


def language_line(code: str | None) -> str:
    names = {str(known): name for known, name in LANGUAGE_NAMES.items()}
    name = names.get(code, f"the language {code}") if code else "the source's language"
    return f"Write in {name}."


def _fault_line(fault: Verdict) -> str:
    where = f' at "{fault.text[:_QUOTED_CHARACTERS]}…"' if fault.text else ""
    return f"- {fault.code}{where}: {fault.reason}"
