"""A chain as a supervised example: what is asked, and what the model should answer."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from interleave.exports.format import Job, Record, Row
from interleave.publishing.publish import shipped
from interleave.rendering.store import figure_of, read_images
from interleave.storage.shards import provenance
from schemas.chain import ANSWER_LEAD, Step
from schemas.outcome import Outcome
from schemas.tagged import defused, to_tagged

_REQUESTS = tomllib.loads(Path(__file__).with_name("requests.toml").read_text(encoding="utf-8"))
_LABEL = re.compile(r"Figure \d+\. ")

PICTURE = None
"""Stands for the next picture, among a turn's pieces of text."""


class Turn(NamedTuple):
    role: Literal["user", "assistant"]
    pieces: list[str | None]

    def joined(self, picture: str = "<image>") -> str:
        return "".join(picture if piece is PICTURE else piece for piece in self.pieces)


class Example(NamedTuple):
    outcome: Outcome
    given: list[Step]
    response: list[Step]
    with_images: bool

    def prompt(self) -> Turn:
        assert self.outcome.document, "an accepted outcome has its document"
        request = _REQUESTS.get(self.outcome.document.form)
        pieces: list[str | None] = [f"{request}\n"] if request else []
        for step in self.given:
            if step.tag != "IMAGE":
                text = step.text
            elif self.with_images:
                pieces.append(PICTURE)
                text = self._caption(step)
            else:
                text = to_tagged([step])
            pieces += [f"{defused(text)}\n"] if text else []
        if pieces and pieces[-1]:
            pieces[-1] = pieces[-1].removesuffix("\n")
        return Turn("user", pieces)

    def stretches(self) -> list[list[Step]]:
        """The response, cut after each picture. The last is empty if a picture ends the chain."""
        stretches: list[list[Step]] = [[]]
        for step in self.response:
            stretches[-1].append(step)
            if step.tag == "IMAGE" and self.with_images:
                stretches.append([])
        return stretches

    def turns(self) -> list[Turn]:
        """The model asks for a picture by describing it, and gets it in a user's turn.

        Chat templates drop a picture in an assistant's turn, or train on its placeholder tokens.
        """
        turns: list[Turn] = []
        for stretch in self.stretches():
            turns.append(Turn("user", [PICTURE]) if turns else self.prompt())
            turns.append(Turn("assistant", [defused(to_tagged(stretch))]))
        return turns

    def answer(self) -> str | None:
        document, chain = self.outcome.document, self.outcome.chain
        assert document and chain, "an accepted outcome has both"
        last = chain.steps[-1].text
        own = chain.solved and last.startswith(ANSWER_LEAD)
        answer = last.removeprefix(ANSWER_LEAD) if own else document.answer
        return defused(answer) if answer else None

    def _caption(self, step: Step) -> str:
        """The description stays out, or the model would never need to look."""
        figure = figure_of(self.outcome, step)
        caption = figure.caption if figure else ""
        # A chain numbers its figures anew, so its own words come before the document's.
        label = _LABEL.match(step.text)
        caption = caption and (step.text.partition(" Caption: ")[2] or caption)
        return f"{label[0] if label else ''}{caption}".strip()


def about(outcome: Outcome) -> Record:
    assert outcome.document, "an accepted outcome has its document"
    return {"id": outcome.id, "tokens": outcome.tokens, **provenance(outcome.document)}


def example_rows(content: Callable[[Example], Record], job: Job) -> Iterator[Row]:
    with read_images(job.run) as store:
        for outcome in shipped(job.run):
            assert outcome.chain, "an accepted outcome has its chain"
            given, response = _divided(outcome.chain.steps)
            stored = store.of(outcome) if job.with_images else {}
            shown = [step for step in given + response if step.tag == "IMAGE" and job.with_images]
            pictures = tuple(str(stored[step.id].path) for step in shown if step.id in stored)
            example = Example(outcome, given, response, job.with_images)
            yield Row(about(outcome), content(example), pictures, len(pictures) < len(shown))


def _divided(steps: Sequence[Step]) -> tuple[list[Step], list[Step]]:
    given: list[Step] = []
    response: list[Step] = []
    for step in steps:
        posed = step.role == "given" or step.part == "problem"
        (given if posed else response).append(step)
    return given, response
