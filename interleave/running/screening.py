"""The checks that cost nothing, before the model and after it. Both go in source order."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple

from gates.contamination import Contamination
from gates.drills import Drills
from gates.duplicates import Duplicates, document_text
from gates.equivalence import is_checkable
from gates.licence import licence
from gates.structure import draws
from gates.verdicts import Fault, source_text, verdict
from interleave.gating.benchmarks import read_questions
from interleave.publishing.decisions import OVER_SHARE, samples_of
from interleave.recipes.recipe import Recipe
from interleave.running.splits import Sections, split_documents
from interleave.storage.corpus import read_corpus
from interleave.writing.kinds import FINISHED, VARIANT, Kind, kind_of
from schemas.chain import Verdict
from schemas.document import Document, Unreadable
from schemas.models import Reply
from schemas.outcome import Outcome, Status
from schemas.tagged import to_tagged


class Admitted(NamedTuple):
    """A document that a model may read."""

    document: Document
    replies: tuple[Reply, ...] = ()
    """What it has cost so far."""


class Screen:
    def __init__(self, recipe: Recipe, placed: Iterable[Document] = ()) -> None:
        """The `placed` documents keep their splits, and their twins join them."""
        self._recipe, settings = recipe, recipe.screen
        self._drills = Drills(recipe.exercises.family_cap)
        self._kept, self._in_words = Counter[str](), Counter[str]()
        self._contamination = Contamination(read_questions(settings.benchmarks))
        self.unsought_questions = self._contamination.too_short
        self._documents = Duplicates(settings.duplicate_jaccard)
        self._instances: dict[str, str] = {}
        self._chains = Duplicates(settings.duplicate_jaccard)
        self._sections = Sections(recipe.shards.validation_share)
        for document in itertools.chain(*map(split_documents, settings.earlier_runs), placed):
            self._sections.of(document)
        for folder in settings.earlier_runs:
            with read_corpus(folder) as corpus:
                for earlier in corpus.outcomes("accepted"):
                    assert earlier.document and earlier.chain, "an accepted outcome has both"
                    name = f"{earlier.id} in {folder}"
                    if earlier.chain.family:
                        self._instances[earlier.document.origin] = name
                        continue
                    self._documents.remember(name, document_text(earlier.document))
                    self._chains.remember(name, to_tagged(earlier.chain.steps))

    def before_model(self, item: Document | Unreadable) -> Admitted | Outcome:
        if isinstance(item, Unreadable):
            return Outcome(**item.model_dump(), status="failed", cause="source/unreadable")
        ending = next((pair for pair in self._checks(item) if not pair[0].passed), None)
        return Outcome.of(item).ended_by(*ending) if ending else Admitted(item)

    def _checks(self, document: Document) -> Iterator[tuple[Verdict, Status]]:
        """Lazy, so that a document which fails one check takes no place in a later one."""
        kind = kind_of(document)
        yield licence(document, self._recipe.screen.licences), "skipped"
        if kind is FINISHED:  # `after_model` checks the chain itself.
            return
        yield from ((check(document), status) for check, status in kind.screens)
        if kind is not VARIANT:  # Its answer is yet to be found.
            yield self._can_be_written(document, kind), "skipped"
        yield self._contamination.check(source_text(document)), "rejected"
        yield self._documents.offer(document.id, document_text(document)), "rejected"
        yield self._drills.offer(document), "skipped"

    def _can_be_written(self, document: Document, kind: Kind) -> Verdict:
        exercises, fault = self._recipe.exercises, None
        if not (kind.printable or self._recipe.model.is_named):
            fault = Fault("no-model", "its source prints no reasoning, and no model is named")
        elif kind.answer == "hidden" and not exercises.solve:
            fault = Fault("answer-only", "it prints only its answer, and exercises.solve is off")
        elif kind.answer == "hidden" and not (
            exercises.keep_unverified or (document.answer and is_checkable(document.answer))
        ):
            reason = "the book's answer cannot be checked; exercises.keep_unverified admits it"
            fault = Fault("unverified", reason)
        return verdict(kind.name, fault)

    def _is_new(self, outcome: Outcome, text: str) -> Verdict:
        """A generated task's origin names its state. Its words are much like its siblings'."""
        assert outcome.chain and outcome.document, "an accepted outcome has both"
        if not outcome.chain.family:
            return self._chains.offer(outcome.id, text)
        first = self._instances.setdefault(outcome.document.origin, outcome.id)
        twin = Fault("exact", f"the same instance as {first}")
        return verdict("duplicate", None if first == outcome.id else twin)

    def _in_its_section(self, outcome: Outcome) -> Outcome:
        assert outcome.document, "an outcome with a chain has one"
        if (section := self._sections.of(outcome.document)) is None:
            fault = Fault("both-splits", "problems much like it are in train and in validation")
            return outcome.ended_by(verdict("duplicate", fault))
        if section == outcome.document.section:
            return outcome
        moved = outcome.document.model_copy(update={"section": section})
        return outcome.model_copy(update={"document": moved})

    def after_model(self, outcome: Outcome) -> Outcome:
        assert outcome.chain and outcome.document, "an accepted outcome has both"
        chain, source = outcome.chain, outcome.source
        texts = [to_tagged(chain.steps)]
        if self._recipe.screen.benchmarks:
            texts += (to_tagged(sample.steps) for sample in samples_of(outcome))
        for text in texts:
            if not (check := self._contamination.check(text)).passed:
                return outcome.ended_by(check)
        if not (check := self._is_new(outcome, texts[0])).passed:
            return outcome.ended_by(check)
        chooses = kind_of(outcome.document).chooses
        if (outcome := self._in_its_section(outcome)).status != "accepted":
            return outcome
        if not draws(chain) and chooses:
            share = self._recipe.writer.words_share
            if self._in_words[source] >= ceil(share * (self._kept[source] + 1)):
                reason = "it is sound, but writer.words_share allows no more that do not draw"
                gate, _, code = OVER_SHARE.partition("/")
                return outcome.ended_by(verdict(gate, Fault(code, reason)), "skipped")
            self._in_words[source] += 1
        self._kept[source] += 1
        return outcome
