"""A chain as a supervised example: what is asked, and what the model should answer."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from interleave.exports.controls import pictured_chains
from interleave.exports.format import Job, Record, Row
from interleave.exports.shard_rows import about_of, shard_rows
from interleave.models.tokens import token_counter
from interleave.rendering.store import StoredImage, figure_of
from interleave.solving.tool import NAME, PICTURE_FOLLOWS, arguments_of, compact, with_inline_call
from interleave.storage.shards import provenance
from schemas.chain import ANSWER_LEAD, Chain, Step
from schemas.document import Document
from schemas.language import language_of
from schemas.outcome import Outcome
from schemas.tagged import defused, parse_tagged, to_tagged

_REQUESTS = tomllib.loads(Path(__file__).with_name("requests.toml").read_text(encoding="utf-8"))
_LABEL = re.compile(r"Figure \d+\. ")
# In characters. What a source gives as its answer is often its whole last paragraph.
_LONGEST_ANSWER = 120

OTHER_TEMPLATES = (
    "For a model that can think, such as Qwen3 or 3.5, export with "
    "`--row-per-reply`, so that each reply is trained after the prefix that it gets at inference."
)
PICTURE = None
"""Stands for the next picture, among a turn's pieces of text."""


class Turn(NamedTuple):
    role: Literal["user", "assistant", "tool"]
    pieces: list[str | None]
    call: Record | None = None
    """The function's name and arguments, where a trainer has its own way to write them."""

    def joined(self, picture: str = "<image>") -> str:
        return "".join(picture if piece is PICTURE else piece for piece in self.pieces)


class Example(NamedTuple):
    """No model can know a source's evidence, so it only calls for that by number, as `<#1>`."""

    given: list[Step]
    response: list[Step]
    with_images: bool
    observes: bool
    """Evidence comes in a turn of its own when it is called for. Else it is in the prompt."""
    outcome: Outcome | None = None
    """None for a decision sample."""
    replies: int | None = None
    """Ends the conversation after this many."""
    style: str = "prose"
    calls: Mapping[int, Record] = {}
    """By step, the arguments of `draw`. Any other picture is asked for in prose."""

    @property
    def has_tools(self) -> bool:
        return self.style in ("tool", "openai")

    def prompt(self) -> Turn:
        request = self._request()
        pieces: list[str | None] = [f"{request}\n"] if request else []
        for step in self.posed():
            pictured = step.tag == "IMAGE" and self.with_images
            pieces += [PICTURE] * pictured
            pieces += [f"{text}\n"] if (text := self._told(step)) else []
        if pieces and pieces[-1]:
            pieces[-1] = pieces[-1].removesuffix("\n")
        return Turn("user", pieces)

    def posed(self) -> list[Step]:
        """The prompt's steps."""
        return self.given + ([] if self.observes else self._evidence())

    def stretches(self) -> list[list[Step]]:
        """What the model says, cut where a picture comes. The last is empty if one ends it."""
        stretches: list[list[Step]] = [[]]
        for step in self.response:
            stretches[-1].append(self._numbered(step, "") if step.role == "evidence" else step)
            if self._brings_picture(step):
                stretches.append([])
        return stretches

    def turns(self) -> list[Turn]:
        """The model asks for a picture, and gets it in a turn of its own.

        Chat templates drop a picture in an assistant's turn, or train on its placeholder tokens.
        """
        shown = [[self.prompt()], *map(self._shown, filter(self._brings_picture, self.response))]
        exchanges = list(zip(shown, map(self._said, self.stretches()), strict=True))
        return [turn for before, said in exchanges[: self.replies] for turn in (*before, said)]

    def pictured(self) -> list[Step]:
        """The images that come as pixels, in the order of the turns."""
        posed = [step for step in self.posed() if step.tag == "IMAGE" and self.with_images]
        later = list(filter(self._brings_picture, self.response))
        return posed + later[: self.replies - 1 if self.replies else None]

    def answer(self) -> str | None:
        """Only one that is short."""
        if not self.outcome:
            return None
        chain, document = _parts(self.outcome)
        last = chain.steps[-1].text
        if chain.answer and _is_written(self.outcome):
            return defused(chain.answer)
        if document.form == "humour" or (chain.solved and last.startswith(ANSWER_LEAD)):
            return defused(last.removeprefix(ANSWER_LEAD))
        parts = (document.answer or "").splitlines()
        is_short = parts and max(map(len, parts)) <= _LONGEST_ANSWER
        return defused("\n".join(parts)) if is_short else None

    def checkable_answer(self) -> str | None:
        """A joke, a paper and a design have no right answer."""
        chain, document = _parts(self.outcome) if self.outcome else (None, None)
        if not (chain and document) or document.is_narrative or document.form == "humour":
            return None
        return chain.answer or document.answer

    def _said(self, stretch: list[Step]) -> Turn:
        if not (stretch and (arguments := self.calls.get(stretch[-1].id))):
            return Turn("assistant", [defused(to_tagged(stretch))])
        text, written = defused(to_tagged(stretch[:-1])), defused(compact(arguments))
        if self.has_tools:
            return Turn("assistant", [text], {"name": NAME, "arguments": json.loads(written)})
        return Turn("assistant", [with_inline_call(text, written)])

    def _shown(self, image: Step) -> list[Turn]:
        if not (self.has_tools and image.id in self.calls):
            told = [self._told(image)] if image.role == "evidence" else []
            return [Turn("user", [PICTURE, *told])]
        if self.style == "tool":
            return [Turn("tool", [PICTURE])]
        return [Turn("tool", [PICTURE_FOLLOWS]), Turn("user", [PICTURE])]

    def _brings_picture(self, step: Step) -> bool:
        is_posed = step.role == "evidence" and not self.observes
        return step.tag == "IMAGE" and self.with_images and not is_posed

    def _evidence(self) -> list[Step]:
        return [step for step in self.response if step.role == "evidence"]

    def _numbered(self, evidence: Step, words: str) -> Step:
        number = self._evidence().index(evidence) + 1
        return evidence.model_copy(update={"text": f"#{number} {words}".strip()})

    def _told(self, step: Step) -> str:
        """Evidence keeps its description, whose values the reasoning quotes."""
        if step in self._evidence():
            step = self._numbered(step, step.text)
        elif step.tag == "IMAGE" and self.with_images and step.role != "evidence":
            return defused(self._caption(step))
        return defused(to_tagged([step]) if step.tag in ("IMAGE", "CONTEXT") else step.text)

    def _caption(self, step: Step) -> str:
        """The description stays out, or the model would never need to look."""
        assert self.outcome, "a decision sample has no given picture"
        # A written question stands alone, and no critic has read the caption as a part of it.
        figure = None if _is_written(self.outcome) else figure_of(self.outcome, step)
        caption = figure.caption if figure else ""
        # A chain numbers its figures anew, so its own words come before the document's.
        label = _LABEL.match(step.text)
        caption = caption and (step.text.partition(" Caption: ")[2] or caption)
        return f"{label[0] if label else ''}{caption}".strip()

    def _request(self) -> str | None:
        if not (self.outcome and _is_bare_passage(self.outcome)):
            return None
        chain, document = _parts(self.outcome)
        language = chain.language or language_of(" ".join(step.text for step in chain.steps))
        request: str | None = _REQUESTS.get(language, {}).get(document.form)
        return request


def _is_bare_passage(outcome: Outcome) -> bool:
    """Of a paper or a design, with no question that a model wrote."""
    return _parts(outcome)[1].is_narrative and not _is_written(outcome)


def example_of(outcome: Outcome, with_images: bool = False, observes: bool = False) -> Example:
    return Example(*_divided(*_parts(outcome)), with_images, observes, outcome)


def about(outcome: Outcome) -> Record:
    return about_of({"id": outcome.id, "tokens": outcome.tokens} | provenance(outcome))


def example_rows(
    content: Callable[[Example], Record], job: Job, *, observes: bool = True
) -> Iterator[Row]:
    count_tokens = token_counter(job.tokenizer_name) if job.row_per_reply else len
    for record, whole, stored in _examples(job, observes and job.with_images):
        lacks_images = any(step.id not in stored for step in whole.pictured())
        examples = [(record, whole)]
        if job.row_per_reply and not lacks_images:
            examples = list(_each_reply(record, whole, count_tokens))
        for own, example in examples:
            found = (stored[step.id] for step in example.pictured() if step.id in stored)
            yield Row(own, content(example), tuple(str(it.path) for it in found), lacks_images)


def _examples(job: Job, observes: bool) -> Iterator[tuple[Record, Example, dict[int, StoredImage]]]:
    """With the pictures that are drawn, by step."""
    decisions = shard_rows(job, "decisions/") if job.with_decisions else ()
    samples = {row.about["id"]: row for row in decisions}
    for outcome, stored in pictured_chains(job):
        chain, document = _parts(outcome)
        if _is_bare_passage(outcome) and document.form == "paper":
            job.counts["bare papers"] += 1
        example = example_of(outcome, job.with_images, observes)._replace(style=job.style)
        calls = {} if job.style == "prose" else _calls(chain, stored, example, job)
        yield about(outcome), example._replace(calls=calls), stored
        for step, following in pairwise(chain.steps):
            if sample := samples.pop(f"{outcome.id}#{step.id}", None):
                # Its context is words, so there is no picture to draw on.
                alone = {id: call for id, call in calls.items() if "on" not in call}
                decision = _decision(sample, following, job, observes)
                yield sample.about, decision._replace(calls=alone), stored
    # A chain that was rejected for drawing nothing still gives its decision not to draw.
    for sample in samples.values():
        yield sample.about, _decision(sample, None, job, observes), {}


def _calls(
    chain: Chain, stored: Mapping[int, StoredImage], example: Example, job: Job
) -> dict[int, Record]:
    shown = {step.id: number for number, step in enumerate(example.pictured(), 1)}
    images = [step for step in chain.steps if step.tag == "IMAGE"]
    numbers = {number: shown[step.id] for number, step in enumerate(images, 1)}
    drawn = [
        it.id for it in images if not it.is_posed and it.role != "evidence" and it.id in stored
    ]
    calls = {id: call for id in drawn if (call := arguments_of(stored[id].spec, numbers))}
    job.counts["in prose"] += len(calls) < len(drawn)
    return calls


def _decision(sample: Row, image: Step | None, job: Job, observes: bool) -> Example:
    """`image` is the step after the decision in its chain, by which its picture is stored."""
    context, *response = (
        image if image and tag == "IMAGE" else Step(id=-1, tag=tag, text=text, author="model")
        for tag, text in parse_tagged(sample.content["text"])
    )
    return Example([context], response, job.with_images, observes, style=job.style)


def _each_reply(
    record: Record, whole: Example, count_tokens: Callable[[str], int]
) -> Iterator[tuple[Record, Example]]:
    steps = whole.posed()
    for number, stretch in enumerate(whole.stretches(), 1):
        steps = steps + stretch
        own = {"id": f"{record['id']}@{number}", "tokens": count_tokens(to_tagged(steps))}
        yield record | own, whole._replace(replies=number)


def _divided(chain: Chain, document: Document) -> tuple[list[Step], list[Step]]:
    """A table that is quoted from a paper or a design is data, so it goes into the prompt."""
    tables = [it.text for it in document.blocks if it.kind == "table" and document.is_narrative]
    given: list[Step] = []
    response: list[Step] = []
    for step in chain.steps:
        is_table = (
            step.author == "source"
            and step.tag == "TEXT"
            and any(step.text in table for table in tables)
        )
        posed = is_table or step.is_posed
        (given if posed else response).append(step)
    return given, response


def _is_written(outcome: Outcome) -> bool:
    """Whole, and not put together from the source's own text."""
    chain, document = _parts(outcome)
    by_model = not chain.is_pruned and any(step.author == "model" for step in chain.steps)
    return by_model or document.form == "task"


def _parts(outcome: Outcome) -> tuple[Chain, Document]:
    assert outcome.chain and outcome.document, "an accepted outcome has both"
    return outcome.chain, outcome.document
