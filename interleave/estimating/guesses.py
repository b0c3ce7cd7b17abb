"""What one document is expected to take, before any model has seen it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from interleave.calls.prices import Usage, prices_of
from interleave.gating.checking import SOURCELESS
from interleave.humour.asking import VERDICT_TOKENS
from interleave.models.settings import ModelSettings
from interleave.models.tokens import token_counter
from interleave.prompts import load_prompt
from interleave.publishing.decisions import TASKS_FOR_EACH_SAMPLED, samples_of
from interleave.recipes.recipe import Recipe
from interleave.writing.asking import Prompts
from interleave.writing.kinds import DESIGN, EXAMPLE, FINISHED, IMPORTED, kind_of
from interleave.writing.material import MAX_PICTURES
from interleave.writing.sources import figures_in, whole
from interleave.writing.terms import MAX_TOKENS, question, unread_terms
from interleave.writing.triage import GROUP, excerpt
from schemas.document import REDRAWN, Block, Document
from schemas.outcome import Outcome
from schemas.tagged import to_tagged


class Figures(NamedTuple):
    """Of one document. For a guess, `accepted` is a chance."""

    requests: float = 0
    prompt: float = 0
    completion: float = 0
    cost: float = 0
    paced: float = 0
    """The tokens that `tokens_per_minute` counts."""
    draws: float = 0
    declines: float = 0
    """Decisions to draw and not to draw, which could become samples."""
    accepted: float = 0
    drawings: float = 0
    """Those in an accepted chain that `render` must ask the model for."""
    corpus: float = 0
    """The tokens of an accepted chain."""
    seeds: float = 0
    """Accepted chains that variants can be posed from."""

    def plus(self, other: "Figures") -> "Figures":
        return Figures(*map(sum, zip(self, other, strict=True)))


class _Task(NamedTuple):
    triaged_in: float
    """The share that triage sends to the writer."""
    reply: int
    """Tokens of one draft."""
    declined: float
    """The share that the writer skips."""
    repaired: float
    solved_blind: float
    """The shares of drafts that go back, and whose answer is disputed."""
    accepted: float
    """The share of those that triage sends."""
    drawings: float
    """New ones in an accepted chain."""
    printed: float
    """The share that is accepted as printed, with no model."""


# A strong model's shares, and the lengths of its English chains: see Supply in docs/figures.md.
# `printed` and the last two rows are judgement.
_TASKS = {
    "pictured": _Task(0.67, 600, 0.01, 0.03, 0.28, 0.94, 0.8, 0.4),
    "example": _Task(0.07, 600, 0.05, 0.05, 0.2, 0.8, 0.55, 0),
    "exercise": _Task(0.17, 500, 0.05, 0.03, 0, 0.9, 0.75, 0),
    "paper": _Task(1, 1700, 0.02, 0.25, 0, 0.88, 0, 0.2),
    "illustrated": _Task(0.5, 1000, 0.02, 0.12, 0, 0.96, 0.7, 0.15),
    "design": _Task(0.11, 1000, 0.02, 0.12, 0, 0.96, 1, 0),
    "variant": _Task(1, 580, 0, 0.3, 0, 0.93, 1, 0),
    "imported": _Task(1, 600, 0, 0, 0, 0.7, 0, 0),
    "joke": _Task(1, 200, 0.1, 0.2, 0, 0.7, 0, 0),
}
# In tokens.
_PICTURE, _TURNS, _REPAIR_NOTE = 700, 30, 150
_LABEL, _RULING, _SOLUTION, _DESCRIPTION, _OTHER_LIMIT = 4, 80, 300, 150, 2000
_VERDICT, _QUESTION = 8, 100
_SPEC_PROMPT, _SPEC, _SPEC_ATTEMPTS = 6200, 200, 1.2
"""A request for a drawing holds its instructions, its schema and the chain so far."""
_ANSWERS_SCREENED = 1.05
_ATTEMPTS = 1.03
"""Requests for one reply that can be read."""
_IMAGES, _IN_WORDS = 1.0, 0.25
"""For each accepted chain: its reasoning images, and decisions not to draw."""


class _Asked(NamedTuple):
    model: ModelSettings
    times: float
    prompt: float
    reply: float
    limit: int = _OTHER_LIMIT

    def figures(self) -> Figures:
        model, reply = self.model, min(self.reply, self.limit) + self.model.reasoning_tokens / 2
        usage = Usage(round(self.prompt), round(reply), batched=model.batch != "off")
        paced = self.prompt + self.limit + model.reasoning_tokens
        once = 1, usage.prompt, usage.completion, prices_of(model).cost(usage), paced
        return Figures(*(self.times * each for each in once))


def drawing(model: ModelSettings) -> Figures:
    """What `render` takes for one new picture."""
    return _Asked(model, _SPEC_ATTEMPTS, _SPEC_PROMPT, _SPEC).figures()


def task_of(document: Document) -> str:
    """Documents of one task take alike and yield alike, so a pilot measures each task apart."""
    kind = kind_of(document)
    pictured = any(block.figure and block.part == "solution" for block in document.blocks)
    if pictured and kind in (EXAMPLE, DESIGN):
        return "pictured" if kind is EXAMPLE else "illustrated"
    return kind.name


class Guesser:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._prompts = recipe, Prompts(recipe.writer.prompts)
        self._critic = recipe.critic or recipe.model
        self._count = lru_cache(maxsize=64)(token_counter(recipe.shards.tokenizer))
        self.loads: dict[ModelSettings, Figures] = defaultdict(Figures)
        """Each model's part of all the guesses so far."""
        self._work, self._unread = ("", ""), 1.0
        """The latest excerpt and document, and the chance that those terms are still unread."""

    def guess(self, document: Document) -> Figures:
        if kind_of(document) is FINISHED:
            made = Outcome.of(document).model_copy(update={"chain": document.chain})
            sides = [each.draws for each in samples_of(made)]
            draws, declines = (sides.count(each) / TASKS_FOR_EACH_SAMPLED for each in (True, False))
            tokens = self._own_tokens(document)
            return Figures(draws=draws, declines=declines, accepted=1, corpus=tokens)
        task = _TASKS[task_of(document)]
        if self._recipe.model.is_named:
            kept, chooses = task.triaged_in * task.accepted, kind_of(document).chooses
            redrawn = sum(each.markup.startswith(REDRAWN) for each in document.figures)
            total = Figures(accepted=kept, drawings=kept * max(task.drawings, redrawn))
            total = total._replace(corpus=kept * (self._own_tokens(document) or task.reply))
            total = total._replace(seeds=kept * kind_of(document).has_variants * (1 - _IN_WORDS))
            total = total._replace(draws=chooses * kept * _IMAGES)
            total = total._replace(declines=chooses * kept * _IN_WORDS)
            requests = self._writing(document, task)
        else:
            total = Figures(
                accepted=task.printed, corpus=task.printed * self._count(whole(document))
            )
            requests = self._looking(document, 1, self._recipe.vision, describes=True)
        for asked in (*requests, *self._screening(document, task)):
            total = total.plus(taken := asked.figures())
            self.loads[asked.model] = self.loads[asked.model].plus(taken)
        return total

    def variant(self) -> Figures:
        """One attempt, with its share of the request that poses it."""
        recipe, block = self._recipe, Block(kind="text", text="word " * _QUESTION, part="problem")
        total = self.guess(SOURCELESS.model_copy(update={"form": "variant", "blocks": (block,)}))
        count, chain = recipe.variants.per_chain, _TASKS["example"].reply
        for asked in (
            _Asked(recipe.model, 1 / count, self._opening("pose") + chain, count * _QUESTION),
            _Asked(self._critic, 2, self._opening("solve") + _QUESTION, _SOLUTION),
        ):
            total = total.plus(asked.figures())
        return total

    def _own_tokens(self, document: Document) -> int:
        return self._count(to_tagged(document.chain.steps)) if document.chain else 0

    def critique(self, document: Document) -> Figures:
        """One request to the critic, as for a planted fault."""
        if kind_of(document) is FINISHED or not self._recipe.model.is_named:
            return Figures()
        return self._judging(document, 1).figures()

    def _writing(self, document: Document, task: _Task) -> Iterator[_Asked]:
        recipe, kind, written = self._recipe, kind_of(document), 1.0
        writer, critic = recipe.model, self._critic
        if kind is IMPORTED:
            yield from self._looking(document, 1, recipe.vision or critic, describes=True)
            yield self._judging(document, 1)
            return
        if recipe.writer.triage and kind.triaged:
            written, listed = task.triaged_in, GROUP * self._count(excerpt(document))
            yield _Asked(writer, 1 / GROUP, self._opening("triage") + listed, GROUP * _LABEL)
        yield from self._reading_terms(document, written)
        eye = recipe.vision or (writer if writer.sees is not False else None)
        describes = bool(recipe.vision) and False in (writer.sees, critic.sees)
        yield from self._looking(document, written, eye, describes)

        attempts = min(_ATTEMPTS, recipe.writer.attempts)
        drafts, limit = written * (1 - task.declined), recipe.writer.max_tokens or kind.max_tokens
        prompt = self._opening(*kind.prompts) + self._shown(kind.brief(document), document, writer)
        yield _Asked(writer, written * attempts, prompt, task.reply * (1 - task.declined), limit)
        repairs, quoted = drafts * task.repaired, task.reply + _REPAIR_NOTE
        yield _Asked(writer, repairs * attempts, prompt + quoted, task.reply, limit)
        yield self._judging(document, (drafts + repairs) * attempts)

        tested = written * task.accepted * _IMAGES * (kind.answer != "none")
        solutions = (drafts + repairs) * task.solved_blind + 2 * recipe.gates.direct_test * tested
        yield _Asked(critic, solutions, self._opening("solve") + task.reply / 4, _SOLUTION)

    def _reading_terms(self, document: Document, written: float) -> Iterator[_Asked]:
        """Once for a work, if any of its passages is written. They come in a row."""
        if terms := unread_terms(document):
            work = terms.excerpt, document.id
            is_next = work[0] == self._work[0] and work[1] != self._work[1]
            unread = self._unread if is_next else 1
            self._work, self._unread = work, unread * (1 - written)
            prompt = self._opening("terms") + self._count(question(terms))
            yield _Asked(self._critic, unread * written, prompt, _VERDICT, MAX_TOKENS)

    def _screening(self, document: Document, task: _Task) -> Iterator[_Asked]:
        """A joke's prompt, its best answers until one is safe, and its chain."""
        recipe, safety = self._recipe, self._recipe.safety
        if not (document.game and safety.enabled):
            return
        served = safety.run_judges(recipe.model, recipe.vision)
        viewer = next((each for each in served if each.sees is not False), safety.vision)
        viewer = viewer if any(each.files for each in document.figures) else None
        if judge := viewer or next(iter(served), safety.model or safety.vision):
            prompt = _TURNS + self._count(load_prompt("safety")[-1].content)
            prompt += self._count(kind_of(document).brief(document)) + _PICTURE * bool(viewer)
            yield _Asked(judge, 1 + _ANSWERS_SCREENED, prompt, _VERDICT, VERDICT_TOKENS)
            yield _Asked(judge, task.accepted, prompt + task.reply, _VERDICT, VERDICT_TOKENS)

    def _judging(self, document: Document, times: float) -> _Asked:
        kind, chain = kind_of(document), _TASKS[task_of(document)].reply
        source = self._shown(kind.evidence(document), document, self._critic)
        return _Asked(self._critic, times, self._opening(*kind.critic) + source + chain, _RULING)

    def _looking(
        self, document: Document, times: float, eye: ModelSettings | None, describes: bool
    ) -> Iterator[_Asked]:
        pictures = sum(bool(block.crop) for block in document.blocks)
        pictures += describes * sum(bool(figure.files) for figure in document.figures)
        if eye and pictures:
            yield _Asked(eye, times * pictures, _PICTURE + _DESCRIPTION, _DESCRIPTION)

    def _opening(self, *names: str) -> int:
        return _TURNS + sum(self._count(each.content) for each in self._prompts.opening(*names))

    def _shown(self, text: str, document: Document, model: ModelSettings) -> int:
        """Asking whether a model sees would cost a request, so it is taken to."""
        figures = document.figures if document.game else figures_in(text, document)
        pictures = sum(bool(each.files) for each in figures) * (model.sees is not False)
        return self._count(text) + _PICTURE * min(pictures, MAX_PICTURES)
