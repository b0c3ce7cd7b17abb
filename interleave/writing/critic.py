"""The critic: in a fresh context, it judges a chain's meaning and the need for each image."""

import re
from dataclasses import dataclass
from functools import partial

from gates.verdicts import Fault, verdict
from interleave.writing.asking import Model, Prompts, UnreadableError, plain_request, tagged_lines
from interleave.writing.kinds import Kind
from interleave.writing.material import Material
from schemas.chain import Chain, Verdict
from schemas.document import Document
from schemas.models import ChatRequest
from schemas.tagged import escaped

GATE = "critic"
NEEDLESS = "needless-image"
_CODES = (
    *("wrong-image", "wrong", NEEDLESS, "leak", "ungrounded", "answer"),
    *("junk", "not-reasoning", "incoherent", "inapt", "twin"),
)
_MAX_TOKENS = 2000
_RULING = re.compile(r"\W*([A-Za-z-]*)\W*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Critic:
    model: Model
    prompts: Prompts
    kind: Kind
    material: Material

    async def judge(self, chain: Chain, note: str = "") -> list[Verdict]:
        request = await self.request(chain, note)
        return await self.model.read(request, partial(read_verdicts, chain))

    async def request(self, chain: Chain, note: str = "") -> ChatRequest:
        document = self.material.document
        # A problem's data may stand in a figure that the chain drops. A paper's may not.
        used = {step.figure for step in chain.steps}
        figures = [f for f in document.figures if f.id in used or self.kind.answer != "none"]
        evidence = self.kind.evidence(document)
        source, pictures = await self.material.shown(evidence, self.model.sees, figures)
        notes = {
            "Short answer": None if document.game else chain.answer,
            "The writer says that the source has this mistake": chain.source_error,
        }
        lines = [source, "CHAIN", _numbered(chain, document)]
        lines += [*(f"{name}: {text}" for name, text in notes.items() if text), note]
        opening = self.prompts.opening(*self.kind.critic)
        return plain_request(opening, "\n".join(lines).strip(), _MAX_TOKENS, pictures)


def _numbered(chain: Chain, document: Document) -> str:
    labels = {figure.id: figure.label for figure in document.figures}
    numbers = {step.id: number for number, step in enumerate(chain.steps, start=1)}
    lines = []
    for step in chain.steps:
        notes = [
            "question" if step.part == "problem" and step.tag != "IMAGE" else "",
            "given" if step.role == "given" else "",
            f"the source's {labels[step.figure]}" if step.figure in labels else "",
            f"adds to step {numbers[step.builds_on]}" if step.builds_on in numbers else "",
        ]
        noted = f" ({said})" if (said := ", ".join(filter(None, notes))) else ""
        lines.append(f"{numbers[step.id]}. [{step.tag}]{noted} {escaped(step.text)}")
    return "\n".join(lines)


def read_verdicts(chain: Chain, reply: str) -> list[Verdict]:
    """Silence accepts nothing: it takes a ruling on every image, and on the whole."""
    steps = dict(enumerate(chain.steps, start=1))
    verdicts, rulings = [], []
    unjudged = {number for number, step in steps.items() if step.tag == "IMAGE"}
    for tag, detail, text in tagged_lines(reply, ("IMAGE", "FAULT", "VERDICT")):
        number = int(next(iter(re.findall(r"\d+", detail)), 0))
        step, said = steps.get(number), " ".join(text.split())
        ruling = _RULING.fullmatch(said)
        assert ruling, "it matches any text"
        word, reason = ruling[1].lower(), ruling[2]
        if tag == "VERDICT":
            rulings.append(word)
        elif tag == "FAULT" and word != "none":
            fault = Fault(word, reason) if word in _CODES else Fault("other", said)
            verdicts.append(verdict(GATE, fault, step))
        elif tag == "IMAGE" and word == "needless":
            unjudged.discard(number)
            verdicts.append(verdict(GATE, Fault(NEEDLESS, reason), step))
        elif tag == "IMAGE" and word == "needed" and number in unjudged:
            unjudged.discard(number)
            verdicts.append(verdict(GATE, None, step).model_copy(update={"reason": reason}))
    if not rulings or not set(rulings) <= {"accept", "reject"}:
        raise UnreadableError("it needs a line [VERDICT] accept or [VERDICT] reject")
    if any(not each.passed for each in verdicts):
        return verdicts
    if "reject" in rulings:
        return [*verdicts, verdict(GATE, Fault("other", "the critic rejects it"))]
    if unjudged:
        raise UnreadableError(f"it needs a line [IMAGE {min(unjudged)}] needed or needless")
    return [*verdicts, verdict(GATE, None)]
