"""Builds the new corpus. A row that would come out as it did last time is copied, unopened."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from interleave.calls.prices import prices_of
from interleave.publishing.publish import entry_of
from interleave.recipes.recipe import Recipe
from interleave.running.screening import Ending, Screen, Screened, Settling
from interleave.running.stages import models_of
from interleave.storage.corpus import Corpus, rebuild_corpus
from interleave.storage.outcome_cache import is_final
from interleave.storage.replay import Replay, Trace, read_replay, rebuild_replay
from interleave.storage.stamps import file_state, path_stamp, stamp_of
from schemas.document import Document
from schemas.models import Reply
from schemas.outcome import Outcome
from sources.pieces import Packed


@dataclass
class Work:
    """A document on its way to a row."""

    packed: Packed
    key: str
    earlier: tuple[int, Trace] | None
    """Its row in the last corpus."""
    replies: tuple[Reply, ...]
    """What it has cost before it is written."""
    screened: Screened = Screened(None)  # noqa: RUF009
    share: str = ""
    ending: Ending | None = None
    """Why it is not to be written."""
    has_paid: bool = False
    """For its work's terms. It is made again next time, or a second passage would pay too."""

    @cached_property
    def document(self) -> Document:
        return self.packed.unpacked()

    @property
    def basis(self) -> str:
        costs = [(each.prompt_tokens, each.completion_tokens, each.cost) for each in self.replies]
        return stamp_of(self.ending, costs)


class Rows:
    def __init__(
        self, corpus: Corpus, replay: Replay, earlier: Replay | None, settings: str
    ) -> None:
        self._corpus, self._replay, self._earlier = corpus, replay, earlier
        self._settings = settings
        self._uncopied, self._shift = range(0), 0

    def work(self, packed: Packed, screen: Screen, replies: tuple[Reply, ...] = ()) -> Work:
        """Screens it, so ask in source order."""
        key = stamp_of(self._settings, packed.id, packed.digest, *map(file_state, packed.files))
        work = Work(packed, key, self._earlier.find("key", key) if self._earlier else None, replies)
        if work.earlier:
            work.screened, work.share = Screened(*work.earlier[1].screened), work.earlier[1].share
        else:
            work.screened = screen.screened(work.document)
        work.ending = screen.admit(packed.id, packed.form, work.screened)
        return work

    def reuse(self, place: int, work: Work) -> Settling | None:
        """None unless its last row still holds."""
        if not work.earlier or work.earlier[1].basis != work.basis:
            return None
        old, trace = work.earlier
        if (old, place - old) != (self._uncopied.stop, self._shift):
            self.finished()
            self._uncopied, self._shift = range(old, old), place - old
        self._uncopied = range(self._uncopied.start, old + 1)
        return Settling._make(trace.settling)

    def put(self, place: int, made: Outcome, settling: Settling, work: Work | None) -> None:
        trace = Trace(settling=settling)
        if work:
            # A vote may yet change a joke's outcome.
            holds = is_final(made, work.document) and not (work.document.game or work.has_paid)
            trace = Trace(work.key, work.basis * holds, work.share, work.screened, settling)
        self._put(place, made, trace)

    def amend(self, place: int, made: Outcome, settling: Settling) -> None:
        """Other documents had a part in this change, so the row will not be reused."""
        self._put(place, made, self._trace(place)._replace(basis="", settling=settling))

    def at(self, place: int) -> Outcome:
        return self.finished()[0].at(place)

    def settling(self, place: int) -> Settling:
        return Settling._make(self._trace(place).settling)

    def clear(self) -> None:
        for each in self.finished():
            each.clear()

    def finished(self) -> tuple[Corpus, Replay]:
        """With every row so far."""
        if self._uncopied:
            self._corpus.copy(self._uncopied, self._shift)
            self._replay.copy(self._uncopied, self._shift)
            self._uncopied = range(0)
        return self._corpus, self._replay

    def _trace(self, place: int) -> Trace:
        found = self.finished()[1].find("place", place)
        assert found, "it was put"
        return found[1]

    def _put(self, place: int, made: Outcome, trace: Trace) -> None:
        self._corpus.put(place, made)
        self._replay.put(place, trace, entry_of(made))


@contextmanager
def rebuild_rows(folder: Path, recipe: Recipe, judging: str) -> Iterator[Rows]:
    """`judging` stamps the settings that decide an admitted document's outcome."""
    prices = [prices_of(each) for each in models_of(recipe).values()]
    benchmarks = [path_stamp(each) for each in recipe.screen.benchmarks]
    settings = stamp_of(judging, prices, recipe.screen.licences, benchmarks)
    with ExitStack() as reading:
        earlier = reading.enter_context(read_replay(folder))
        with rebuild_replay(folder, bool(earlier)) as replay, rebuild_corpus(folder) as corpus:
            yield (rows := Rows(corpus, replay, earlier, settings))
            rows.finished()
            reading.close()  # Windows replaces no file that is open.
