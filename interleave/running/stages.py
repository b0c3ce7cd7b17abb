"""Takes admitted documents through a run's models and checks."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from gates.completeness import legibility
from gates.judge import exact_checks, faults
from gates.licence import licence
from gates.verdicts import Fault, Gate, verdict
from interleave.calls import Calls
from interleave.calls.prices import prices_of, usage_of
from interleave.humour.safety import Safety
from interleave.models.settings import ModelSettings
from interleave.models.tokens import CountTokens
from interleave.recipes.recipe import Recipe
from interleave.running.printer import Printer
from interleave.running.screening import Admitted, Ending, is_triaged
from interleave.storage.ledger import Ledger
from interleave.storage.outcome_cache import OutcomeCache
from interleave.vision import look, verified
from interleave.writing import imported
from interleave.writing.asking import Model, NoReplyError, Prompts, noted
from interleave.writing.chains import Attempts, ChainMaker
from interleave.writing.critic import Critic
from interleave.writing.kinds import FINISHED, VARIANT, kind_of
from interleave.writing.material import Material
from interleave.writing.planting import plant
from interleave.writing.replies import SkippedError
from interleave.writing.rewording import reworded
from interleave.writing.solver import Solver
from interleave.writing.terms import read_terms, unread_terms
from interleave.writing.triage import Triage, chosen
from interleave.writing.variants import answered, pose, variant
from interleave.writing.writer import Writer
from schemas.chain import Chain, Verdict
from schemas.document import Document
from schemas.errors import PostponedError, PromptTooLongError, RequestError
from schemas.models import Chat, ChatRequest, Reply
from schemas.outcome import WAITING, Outcome
from schemas.tagged import defused, to_tagged
from sources.lots import lot

Job = Literal["writer", "critic", "vision"]
Setback = NoReplyError | RequestError | PostponedError
SETBACKS = NoReplyError, RequestError, PostponedError
_TRIAGE_REASONS = {
    "words": "the model sees no work for a picture in it, and enough such chains are written",
    "skip": "the model sees nothing in it to reason about",
}


@dataclass(frozen=True)
class Stages:
    recipe: Recipe
    calls: Calls
    chats: Mapping[Job, Chat]
    """Empty when no model is named."""
    prompts: Prompts
    printer: Printer
    safety: Safety
    ledger: Ledger
    cache: OutcomeCache
    count_tokens: CountTokens
    room: asyncio.Semaphore
    """For documents at the models, since each holds its pictures in memory."""
    _payers: dict[int, str] = field(default_factory=dict)
    """The document that bears the cost of reading each work's terms."""

    @cached_property
    def _own_gates(self) -> list[Gate]:
        return self.recipe.gates.own_gates()

    def is_triaged(self, document: Document) -> bool:
        return is_triaged(self.recipe, document)

    async def triage(self, documents: Sequence[Document]) -> list[Admitted | Outcome]:
        try:
            shares = await self.sort(documents)
        except SETBACKS as error:
            return [set_back(Outcome.of(each), error) for each in documents]
        endings = self.passed_over([each.id for each in documents], shares)
        return [
            Outcome.of(document).charged([share]).ended_by(*ending)
            if ending
            else Admitted(document, (share,))
            for document, share, ending in zip(documents, shares, endings, strict=True)
        ]

    async def sort(self, documents: Sequence[Document]) -> list[Reply]:
        """Each one's label, with its share of what the request took. It may raise a `Setback`."""
        model, identity = self._model("writer", []), self.chats["writer"].identity
        shares = await Triage(model, self.prompts, self.ledger, identity).sort(documents)
        prices = prices_of(self.recipe.model)  # Stored shares count at the present prices.
        return [each.model_copy(update={"cost": prices.cost(usage_of(each))}) for each in shares]

    def passed_over(self, ids: Sequence[str], shares: Sequence[Reply]) -> list[Ending | None]:
        labels = [each.text for each in shares]
        sent = chosen(ids, labels, self.recipe.writer.words_share)
        return [
            None
            if is_sent
            else (verdict("triage", Fault(label, _TRIAGE_REASONS[label])), "skipped")
            for label, is_sent in zip(labels, sent, strict=True)
        ]

    async def pose(self, seed: Outcome) -> list[Admitted | Outcome]:
        """Its variants. The first bears the cost."""
        count, replies = self.recipe.variants.per_chain, list[Reply]()
        try:
            async with self.room:
                first, *rest = await pose(seed, count, self._model("writer", replies), self.prompts)
        except SETBACKS as error:
            unposed = (Outcome.of(variant(seed, n)) for n in range(1, count + 1))
            lost = [set_back(each, error) for each in unposed]
            return [lost[0].charged(replies), *lost[1:]]
        return [Admitted(first, tuple(replies)), *map(Admitted, rest)]

    async def make(self, admitted: Admitted) -> Outcome:
        document = admitted.document
        if document.chain and kind_of(document) is FINISHED:
            return await self._finished(document.model_copy(update={"chain": None}), document.chain)
        replies = list(admitted.replies)
        try:
            document = await self._licensed(document, replies)
            if not (allowed := licence(document, self.recipe.screen.licences)).passed:
                return Outcome.of(document).ended_by(allowed, "skipped").charged(replies)
            if isinstance(safe := await self.safety.screen(document, replies), Outcome):
                return safe.charged(replies)
            key = self.cache.key(safe)
            if not (made := self.cache.get(key, safe)):
                async with self.room:
                    making = self._written if self.chats else self._printed
                    made = await (self._imported(safe) if safe.chain else making(safe))
                self.cache.put(key, safe, made)
            made = await self.safety.screen_chain(made)
        except SETBACKS as error:
            made = set_back(Outcome.of(document), error)
        return made.charged(replies)

    async def test_critic(self, made: Outcome) -> Outcome:
        """With the critic's verdict on a copy of its chain that has a planted fault."""
        assert made.document and made.chain, "an accepted outcome has both"
        if not (planted := plant(made.chain, lot(made.id)[-1])):
            return made
        replies: list[Reply] = []
        model = await self._seeing("critic", replies)
        critic = Critic(model, self.prompts, kind_of(made.document), Material(made.document))
        try:
            found = planted.verdict(await critic.judge(planted.chain))
        except (NoReplyError, RequestError):
            return made.charged(replies)
        return made.charged(replies).model_copy(update={"planted": found})

    def has_paid(self, document: Document) -> bool:
        """For the reading of its whole work's terms."""
        return self._payers.get(hash(document.terms)) == document.id

    async def _licensed(self, document: Document, replies: list[Reply]) -> Document:
        if self.chats and (terms := unread_terms(document)):
            self._payers.setdefault(hash(terms), document.id)
            model = self._model("critic", replies if self.has_paid(document) else [])
            document = await read_terms(document, terms, model, self.prompts)
        return document.without_terms()

    async def _finished(self, document: Document, chain: Chain) -> Outcome:
        outcome, replies = Outcome.of(document), list[Reply]()
        position = int.from_bytes(lot(document.id)[-4:]) / 2**32
        if chain.family and position < self.recipe.writer.reword_tasks:
            try:
                async with self.room:
                    chain = await reworded(chain, self._model("writer", replies), self.prompts)
            except NoReplyError:
                pass  # Its own words are sound.
            except SETBACKS as error:
                return set_back(outcome, error).charged(replies)
        verdicts = (each for gate in self._own_gates for each in gate(chain, document))
        made = self._ruled(outcome, Attempts(chain, tuple(verdicts)))
        return made.charged(replies) if replies else made

    async def _imported(self, document: Document) -> Outcome:
        kind, replies = kind_of(document), list[Reply]()
        document = await asyncio.to_thread(verified, document)
        try:
            judging = await self._seeing("critic", replies) if self.chats else None
            if not all(each.description for each in document.figures):
                if vision := self.recipe.vision:
                    document = await look(
                        document, noted(self.calls.chat(vision).complete, replies), True
                    )
                elif judging and judging.sees:
                    document = await look(document, judging.ask, describes=True)
            assert document.chain, "it came with one"
            chain = kind.finish(document.chain, document)
            checks = *kind.checks, *self._own_gates
            verdicts = await asyncio.to_thread(exact_checks, chain, document, checks)
            if judging and not faults(verdicts):
                critic = Critic(judging, self.prompts, kind, Material(document))
                verdicts += await critic.judge(chain, imported.NOTE)
        except SETBACKS as error:
            return set_back(Outcome.of(document), error).charged(replies)
        return self._ruled(Outcome.of(document), Attempts(chain, tuple(verdicts))).charged(replies)

    async def _printed(self, document: Document) -> Outcome:
        outcome, attempts = await self.printer.judged(document, self._own_gates)
        return self._ruled(outcome, attempts)

    async def _written(self, document: Document) -> Outcome:
        recipe, kind, attempts = self.recipe, kind_of(document), Attempts()
        replies: list[Reply] = []
        try:
            writing, judging = [await self._seeing(job, replies) for job in ("writer", "critic")]
            document = await asyncio.to_thread(verified, document)
            if "vision" in self.chats or writing.sees:
                eye = self._model("vision", replies) if "vision" in self.chats else writing
                describes = "vision" in self.chats and not (writing.sees and judging.sees)
                document = await look(document, eye.ask, describes)
            if not (legible := legibility(document, writing.sees)).passed:
                return Outcome.of(document).ended_by(legible).charged(replies)
            if kind is VARIANT:
                found = await answered(document, Solver(judging, self.prompts))
                if isinstance(found, Verdict):
                    return Outcome.of(document).ended_by(found).charged(replies)
                document = found
            material = Material(document)
            await ChainMaker(
                Writer(writing, self.prompts, recipe.writer, kind, material),
                Critic(judging, self.prompts, kind, material),
                Solver(judging, self.prompts),
                recipe.gates.direct_test,
                self._own_gates,
            ).make(attempts)
        except SkippedError as error:
            if not attempts.chain:
                declined = verdict("writer", Fault("skip", str(error)))
                return Outcome.of(document).ended_by(declined, "skipped").charged(replies)
        except SETBACKS as error:
            return set_back(Outcome.of(document), error).charged(replies)
        return self._ruled(Outcome.of(document), attempts).charged(replies)

    def _ruled(self, outcome: Outcome, attempts: Attempts) -> Outcome:
        outcome = outcome.model_copy(update=vars(attempts))
        if found := faults(attempts.verdicts):
            return outcome.ended_by(found[0])
        assert attempts.chain, "without a fault, there is a chain"
        tokens = self.count_tokens(defused(to_tagged(attempts.chain.steps)))
        return outcome.model_copy(update={"tokens": tokens})

    def _model(self, job: Job, replies: list[Reply]) -> Model:
        def useless(request: ChatRequest, why: str, is_retried: bool) -> None:
            self.calls.useless(models_of(self.recipe)[job], request, why, keep=is_retried)

        ask = noted(self.chats[job].complete, replies)
        return Model(ask, attempts=self.recipe.writer.attempts, useless=useless)

    async def _seeing(self, job: Job, replies: list[Reply]) -> Model:
        sees = await self.calls.sees(models_of(self.recipe)[job])
        return replace(self._model(job, replies), sees=sees)


def models_of(recipe: Recipe) -> dict[Job, ModelSettings]:
    if not recipe.model.is_named:
        return {}
    models: dict[Job, ModelSettings] = {"writer": recipe.model}
    models["critic"] = recipe.critic or recipe.model
    return models | ({"vision": recipe.vision} if recipe.vision else {})


def set_back(outcome: Outcome, error: Setback) -> Outcome:
    if isinstance(error, PostponedError):
        waiting = {"status": "skipped", "cause": WAITING + error.code, "reason": str(error)}
        return outcome.model_copy(update=waiting)
    code = "too-long" if isinstance(error, PromptTooLongError) else "request"
    code = error.code if isinstance(error, NoReplyError) else code
    return outcome.failed_by(f"model/{code}", str(error))
