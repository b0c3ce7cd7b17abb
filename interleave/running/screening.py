"""The checks that cost nothing, before the model and after it. Both go in source order."""

from collections.abc import Iterator

from gates.completeness import completeness, has_working
from gates.contamination import Contamination
from gates.drills import Drills
from gates.duplicates import Duplicates, document_text
from gates.humour.admission import admission
from gates.licence import licence
from gates.prospects import prospects
from gates.verdicts import Fault, source_text, verdict
from interleave.gating.benchmarks import read_questions
from interleave.recipes.selection import ExerciseSettings, ScreenSettings
from interleave.storage.corpus import read_corpus
from schemas.chain import Verdict
from schemas.document import Document, Unreadable
from schemas.outcome import Outcome, Status
from schemas.tagged import to_tagged


class Screen:
    def __init__(self, settings: ScreenSettings, exercises: ExerciseSettings) -> None:
        self._settings = settings
        self._exercises = exercises
        self._drills = Drills(exercises.family_cap)
        self._contamination = Contamination(read_questions(settings.benchmarks))
        self.unsought_questions = self._contamination.too_short
        self._documents = Duplicates(settings.duplicate_jaccard)
        self._chains = Duplicates(settings.duplicate_jaccard)
        for folder in settings.earlier_runs:
            with read_corpus(folder) as corpus:
                for earlier in corpus.outcomes("accepted"):
                    assert earlier.document and earlier.chain, "an accepted outcome has both"
                    name = f"{earlier.id} in {folder}"
                    self._documents.remember(name, document_text(earlier.document))
                    self._chains.remember(name, to_tagged(earlier.chain.steps))

    def before_model(self, item: Document | Unreadable) -> Outcome:
        """`accepted` here means that the model may read it."""
        if isinstance(item, Unreadable):
            return Outcome(**item.model_dump(), status="failed", cause="source/unreadable")
        outcome = Outcome(id=item.id, source=item.source, status="accepted", document=item)
        ending = next((pair for pair in self._checks(item) if not pair[0].passed), None)
        return outcome.ended_by(*ending) if ending else outcome

    def _checks(self, document: Document) -> Iterator[tuple[Verdict, Status]]:
        """Lazy, so that a document which fails one check takes no place in a later one."""
        yield licence(document, self._settings.licences), "skipped"
        yield admission(document), "skipped"
        yield completeness(document), "rejected"
        unsolved = not has_working(document)
        if unsolved and not self._exercises.solve:
            fault = Fault("answer-only", "it prints only its answer, and exercises.solve is off")
            yield verdict("exercise", fault), "skipped"
        if unsolved:
            yield prospects(document, self._exercises.keep_unverified), "skipped"
        yield self._contamination.check(source_text(document)), "rejected"
        yield self._documents.offer(document.id, document_text(document)), "rejected"
        yield self._drills.offer(document), "skipped"

    def after_model(self, outcome: Outcome) -> Outcome:
        assert outcome.chain, "an accepted outcome has a chain"
        text = to_tagged(outcome.chain.steps)
        check = self._contamination.check(text)
        if check.passed:
            check = self._chains.offer(outcome.id, text)
        return outcome if check.passed else outcome.ended_by(check)
