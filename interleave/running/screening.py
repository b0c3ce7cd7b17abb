"""The checks that cost nothing, before the model and after it. Both go in source order."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple

from gates.contamination import Contamination
from gates.drills import Drills, family_of
from gates.duplicates import Duplicates, document_text, fingerprint_of
from gates.equivalence import is_checkable
from gates.licence import licence
from gates.structure import draws
from gates.verdicts import Fault, source_text, verdict
from interleave.gating.benchmarks import read_questions
from interleave.publishing.decisions import OVER_SHARE, samples_of
from interleave.recipes.recipe import Recipe
from interleave.running.splits import Placing, Sections, is_used, placings
from interleave.storage.corpus import read_corpus
from interleave.storage.replay import Facts
from interleave.writing.kinds import FINISHED, VARIANT, Kind, kind_of
from interleave.writing.terms import presumed
from interleave.writing.variants import is_seed
from schemas.chain import Verdict
from schemas.document import Document, Unreadable
from schemas.models import Reply
from schemas.outcome import Outcome, Status
from schemas.tagged import review_key, to_tagged

Ending = tuple[Verdict, Status]


class Admitted(NamedTuple):
    """A document that a model may read."""

    document: Document
    replies: tuple[Reply, ...] = ()
    """What it has cost so far."""


class Screened(NamedTuple):
    """What the checks before the model take from a document."""

    fault: tuple[str, Status] | None
    """Of a check that looks at no other document: its verdict as JSON, and how that ends it."""
    fingerprint: bytes = b""
    family: bytes | None = None
    is_triaged: bool = False


class Settling(NamedTuple):
    """What the run takes from an outcome once it is made. Most of it is only for a used one."""

    id: str
    source: str
    status: Status
    is_waiting: bool
    tokens: int
    paid_tokens: int
    text_hash: str = ""
    is_judged: bool = False
    is_seed: bool = False
    is_in_words: bool = False
    contamination: str = ""
    """The verdict as JSON, if it is one of fault."""
    instance: str = ""
    """A generated task's origin names its state. Its words are much like its siblings'."""
    fingerprint: bytes = b""
    placing: Facts = ()


class Ruling(NamedTuple):
    """What the checks after the model change in an outcome."""

    section: str | None = None
    ending: Ending | None = None

    def applied(self, outcome: Outcome) -> Outcome:
        if self.section and outcome.document:
            moved = outcome.document.model_copy(update={"section": self.section})
            outcome = outcome.model_copy(update={"document": moved})
        return outcome.ended_by(*self.ending) if self.ending else outcome


class Screen:
    """What each check reads of a document is apart from its judgement, so a rerun can keep it."""

    def __init__(self, recipe: Recipe, placed: Iterable[tuple[str, Placing]] = ()) -> None:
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
        for _, placing in itertools.chain(*map(placings, settings.earlier_runs), placed):
            self._sections.place(placing)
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
            return unread(item)
        ending = self.admit(item.id, item.form, self.screened(item))
        return Outcome.of(item).ended_by(*ending) if ending else Admitted(item)

    def after_model(self, outcome: Outcome) -> Outcome:
        ruling = self.settle(self.settling(outcome))
        return ruling.applied(outcome) if ruling else outcome

    def screened(self, document: Document) -> Screened:
        for check, status in self._checks(document):
            if not check.passed:
                return Screened((check.model_dump_json(), status))
        if kind_of(document) is FINISHED:  # `settle` checks the chain itself.
            return Screened(None)
        fingerprint = fingerprint_of(document_text(document))
        return Screened(None, fingerprint, family_of(document), is_triaged(self._recipe, document))

    def admit(self, name: str, form: str, screened: Screened) -> Ending | None:
        """A document that fails one check takes no place in a later one."""
        if screened.fault:
            return Verdict.model_validate_json(screened.fault[0]), screened.fault[1]
        if not screened.fingerprint:
            return None
        if not (check := self._documents.offer_fingerprint(name, screened.fingerprint)).passed:
            return check, "rejected"
        check = self._drills.offer(name, form, screened.family)
        return None if check.passed else (check, "skipped")

    def _checks(self, document: Document) -> Iterator[Ending]:
        # What is only in doubt goes on to a model, and is screened again once that has read it.
        at_best = presumed(document) if self._recipe.model.is_named else document
        yield licence(at_best, self._recipe.screen.licences), "skipped"
        if (kind := kind_of(document)) is FINISHED:
            return
        yield from ((check(document), status) for check, status in kind.screens)
        if kind is not VARIANT:  # Its answer is yet to be found.
            yield self._can_be_written(document, kind), "skipped"
        if self._recipe.screen.benchmarks:
            yield self._contamination.check(source_text(document)), "rejected"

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

    def settling(self, made: Outcome) -> Settling:
        paid = made.prompt_tokens + made.completion_tokens
        basics = made.id, made.source, made.status, made.is_waiting, made.tokens, paid
        chain, document = made.chain, made.document
        if not (chain and document and is_used(made.status, made.cause)):
            return Settling(*basics)
        return Settling(
            *basics,
            text_hash=review_key(chain),
            is_judged=any(each.gate == "critic" for each in made.verdicts),
            is_seed=is_seed(made),
            is_in_words=kind_of(document).chooses and not draws(chain),
            contamination=self._benchmark_in(made) if self._recipe.screen.benchmarks else "",
            instance=document.origin if chain.family else "",
            fingerprint=b"" if chain.family else fingerprint_of(to_tagged(chain.steps)),
            placing=tuple(Placing.of(document)),
        )

    def _benchmark_in(self, made: Outcome) -> str:
        assert made.chain, "a used outcome has one"
        steps = made.chain.steps, *(each.steps for each in samples_of(made))
        checks = (self._contamination.check(to_tagged(each)) for each in steps)
        return next((each.model_dump_json() for each in checks if not each.passed), "")

    def settle(self, made: Settling) -> Ruling | None:
        """Of an accepted outcome. None if it stays as it is."""
        if made.contamination:
            return Ruling(ending=(Verdict.model_validate_json(made.contamination), "rejected"))
        if twin := self._twin(made):
            return Ruling(ending=(twin, "rejected"))
        if (section := self._sections.place(placing := Placing._make(made.placing))) is None:
            fault = Fault("both-splits", "problems much like it are in train and in validation")
            return Ruling(ending=(verdict("duplicate", fault), "rejected"))
        moved, source = None if section == placing.section else section, made.source
        if made.is_in_words:
            share = self._recipe.writer.words_share
            if self._in_words[source] >= ceil(share * (self._kept[source] + 1)):
                reason = "it is sound, but writer.words_share allows no more that do not draw"
                gate, _, code = OVER_SHARE.partition("/")
                return Ruling(moved, (verdict(gate, Fault(code, reason)), "skipped"))
            self._in_words[source] += 1
        self._kept[source] += 1
        return Ruling(moved) if moved else None

    def _twin(self, made: Settling) -> Verdict | None:
        if not made.instance:
            check = self._chains.offer_fingerprint(made.id, made.fingerprint)
            return None if check.passed else check
        if (first := self._instances.setdefault(made.instance, made.id)) == made.id:
            return None
        return verdict("duplicate", Fault("exact", f"the same instance as {first}"))


def is_triaged(recipe: Recipe, document: Document) -> bool:
    return recipe.model.is_named and recipe.writer.triage and kind_of(document).triaged


def unread(item: Unreadable) -> Outcome:
    return Outcome(**item.model_dump(), status="failed", cause="source/unreadable")
