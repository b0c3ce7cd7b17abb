"""A run as its reviewers see it: the summaries of its chains, and its two batches."""

import itertools
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from interleave.audit.batches import draw
from interleave.config.toml_files import validated
from interleave.publishing.rejections import HELD, read_rejections
from interleave.publishing.run_folder import stored_recipe
from interleave.recipes.recipe import Recipe
from interleave.recipes.review import ReviewSettings
from interleave.storage import corpus
from interleave.storage.corpus import Summary, read_corpus
from interleave.storage.reviews import (
    Review,
    linked_documents,
    read_reviews,
    remember_options,
    remembered_options,
)
from interleave.writing.variants import seed_id
from schemas.errors import InterleaveError
from schemas.outcome import Outcome
from schemas.tagged import review_key

# Reading the chain cannot tell whether these gates were right.
_UNSEEN_FAULTS = "duplicate", "contamination", "licence"


class ChangedError(InterleaveError):
    def __init__(self) -> None:
        super().__init__("a rerun has changed this")


def _source_of(chain: Summary) -> str:
    return chain.source


def _gate_of(chain: Summary) -> str:
    return chain.cause.partition("/")[0]


def _is_judgeable_reject(chain: Summary) -> bool:
    is_whole = chain.status == "rejected" and chain.text_hash is not None
    return is_whole and _gate_of(chain) not in _UNSEEN_FAULTS


def stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file is replaced."""
    found = path.stat()
    return found.st_ino, found.st_mtime_ns, found.st_size


def _settings(recipe: Recipe, options: Mapping[str, int]) -> ReviewSettings:
    return validated(recipe.review.model_dump() | dict(options), ReviewSettings, "options")


def first_to_review(folder: Path, chains: Iterable[Summary], size: int) -> list[Summary]:
    """The review's batch among `chains`, were it of this size."""
    seed = _settings(stored_recipe(folder), remembered_options(folder)).seed
    return draw(chains, _source_of, size, seed).chains


class AuditedRun:
    """Holds no file open, so that a rerun can replace the corpus."""

    def __init__(self, folder: Path, **options: int) -> None:
        """`options` are settings of the batch, which `remember` makes the folder's."""
        self.folder = folder
        with read_corpus(folder) as stored:
            self._stamp = stamp(folder / corpus.FILE)
            self.summaries = list(stored.summaries())
        self.recipe = stored_recipe(folder)
        self._options = options
        self._remembered = remembered_options(folder) | options
        self.settings = _settings(self.recipe, self._remembered)
        size, seed = self.settings.size, self.settings.seed
        accepted = (each for each in self.summaries if each.status == "accepted")
        self.batch = draw(accepted, _source_of, size, seed)
        rejected = filter(self.key_of, filter(_is_judgeable_reject, self.summaries))
        self.gate_rejects = draw(rejected, _gate_of, self.settings.rejected_size, seed)

    def remember(self) -> None:
        """Only once the command has worked: one that is refused must not change the batch."""
        if self._options:
            remember_options(self.folder, self._options)

    def held(self) -> list[Summary]:
        """Chains that stay out until they are judged, as an earlier one or their seed was bad."""
        rejections = read_rejections(self.folder)
        accepted = (each for each in self.summaries if each.status == "accepted")
        return [each for each in accepted if rejections.code(each.id, each.text_hash) == HELD]

    def earlier_rejections(self, chain: Summary) -> list[tuple[str, Review]]:
        """Of the document's other texts, and of a variant's seed, with their reviewers."""
        links, names = linked_documents(self.folder), (chain.id, seed_id(chain.id))
        texts = sorted(text for text, name in links if name in names and text != chain.text_hash)
        panels = (read_reviews(self.folder, text).get(text, {}) for text in texts)
        return [(name, each) for panel in panels for name, each in panel.items() if each.faults]

    def original_of(self, chain: Summary) -> Summary | None:
        """The accepted chain of which this one is an exact copy."""
        if chain.status == "accepted" or not chain.text_hash:
            return None
        found = self.by_text[chain.text_hash]
        return found if found.status == "accepted" and found.place != chain.place else None

    def key_of(self, chain: Summary) -> str:
        """What its verdicts are kept under. A copy takes none: they would fall on its original."""
        return "" if self.original_of(chain) else chain.text_hash or ""

    def entry(self, chain: Summary) -> dict[str, str]:
        return {"id": chain.id, "key": self.key_of(chain)}

    def is_current(self) -> bool:
        same_corpus = self._stamp == stamp(self.folder / corpus.FILE)
        return same_corpus and self._remembered == remembered_options(self.folder)

    @cached_property
    def by_text(self) -> dict[str, Summary]:
        """A duplicate may have the text of an accepted chain; the accepted one stands for it."""
        chains = sorted(self.summaries, key=lambda each: each.status == "accepted")
        return {each.text_hash: each for each in chains if each.text_hash}

    @cached_property
    def sampled(self) -> set[str | None]:
        return {each.text_hash for each in (*self.batch.chains, *self.gate_rejects.chains)}

    def find(self, name: str, text: str) -> Summary:
        """By id and text hash, which, unlike a place, mean the same after a rerun."""
        for each in itertools.chain(self.batch.chains, self.gate_rejects.chains, self.summaries):
            if each.id == name and text in (self.key_of(each), each.text_hash):
                return each
        raise ChangedError

    def outcome(self, summary: Summary) -> Outcome:
        with read_corpus(self.folder) as stored:
            same_corpus = self._stamp == stamp(self.folder / corpus.FILE)
            found = stored.at(summary.place) if same_corpus else stored.find(summary.id)
        if (review_key(found.chain) if found.chain else None) != summary.text_hash:
            raise ChangedError
        return found
