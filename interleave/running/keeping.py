"""A rerun takes no accepted chain out of a folder unasked, and deletes none."""

import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from interleave.publishing.decisions import EARLIER_FILE, earlier_samples
from interleave.publishing.lineage import marks
from interleave.publishing.publish import publish, spurned_places
from interleave.publishing.report import Replaced
from interleave.publishing.run_folder import RECIPE_FILE, store_recipe, stored_recipe
from interleave.recipes.recipe import Recipe, anchored
from interleave.recipes.selection import QuotaSettings
from interleave.running.selection import run_documents
from interleave.storage.corpus import FILE, Corpus, Summary, read_corpus, rebuild_corpus
from interleave.storage.ledger import Spend
from interleave.storage.source_images import keep_copies, with_copies
from schemas.counting import counted
from schemas.document import Document, work_of
from schemas.errors import InterleaveError
from schemas.files import whole_folder
from schemas.outcome import WAITING
from sources.settings import SourceSettings

REPLACED = "replaced"
_UNREADABLE = "source/unreadable"


class ReplaceError(InterleaveError):
    """The run would take accepted chains out of the shards, which takes `replace`."""

    def __init__(self, folder: Path, chains: int, why: str) -> None:
        super().__init__(
            f"{folder} holds {counted(chains, 'accepted chain')} {why}. Its shards are unchanged. "
            f"To replace them, add --replace (in Python, replace=True): what leaves them is then "
            f"kept under {folder / REPLACED}"
        )


class UpgradeError(Exception):
    """Release 0.1.0 made these chains. Whoever can tell the cost words the refusal."""

    def __init__(self, chains: int) -> None:
        self.chains = chains


class Loss(NamedTuple):
    chain: Summary
    cause: str = ""
    """What went wrong. Empty where the recipe or a judge decided it."""
    reason: str = ""


class Earlier:
    """What the folder's shards hold before the run. The caller holds the folder's lock."""

    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self._folder, self._new = folder, recipe
        self._old = stored_recipe(folder) if (folder / RECIPE_FILE).is_file() else recipe
        self._kinds = Counter(each.source for each in self.chains())
        self.count = self._kinds.total()
        self._unreadable: set[str] = set()
        if self.count:
            with read_corpus(folder) as corpus:
                failed = corpus.summaries("failed")
                self._unreadable = {each.id for each in failed if each.cause == _UNREADABLE}

    def chains(self) -> Iterator[Summary]:
        """From the disk, since a long run's would take a third of a gigabyte."""
        if (self._folder / FILE).is_file():
            with read_corpus(self._folder) as corpus:
                spurned = spurned_places(self._folder, corpus)
                yield from (x for x in corpus.summaries("accepted") if x.place not in spurned)

    def refuse_another_job(self) -> None:
        """What can be told before anything is paid for."""
        if not self.count:
            return
        if self._is_of_first_release():
            raise UpgradeError(self.count)
        written = self.count - self._kinds["tasks"]
        if written and self._old.model.is_named and not self._new.model.is_named:
            why = f"by {self._old.model.name}, and this run names no model"
            raise ReplaceError(self._folder, written, why)
        if missing := self._not_given():
            why = f"of documents that these sources do not give, such as {missing[0].id}"
            advice = "name the earlier sources too, or give another --out"
            raise ReplaceError(self._folder, len(missing), f"{why}; {advice}")

    def _is_of_first_release(self) -> bool:
        with read_corpus(self._folder) as corpus:
            chain = corpus.at(next(corpus.summaries("accepted")).place).chain
        return bool(chain and chain.is_pruned)

    def _not_given(self) -> list[Summary]:
        """By their content, since a source may have moved or grown."""
        before, now = (_sources(each) for each in (self._old, self._new))
        kinds = {each.kind for each in before if each not in now}
        wanted = [each for each in self.chains() if each.source in kinds] if kinds else []
        same_kinds = tuple(each for each in self._new.sources if each.kind in kinds)
        if not (wanted and same_kinds):
            return wanted
        holders = self._holders(wanted)
        missing = {each.place: each for each in wanted}
        for item in run_documents(self._new.model_copy(update={"sources": same_kinds})):
            for mark in marks(item) if isinstance(item, Document) else ():
                for chain in holders.pop(mark, ()):
                    missing.pop(chain.place, None)
            if not missing:
                break
        return [*missing.values()]

    def losses(self, corpus: Corpus) -> list[Loss]:
        """The chains that the new corpus lacks, or has in other words."""
        if not self.count:
            return []
        texts = {each.text_hash for each in corpus.summaries("accepted")}
        if not (gone := [each for each in self.chains() if each.text_hash not in texts]):
            return []
        theirs = {work_of(each.id) for each in gone}
        now, stuck = dict[str, Summary](), dict[str, Summary]()
        for each in corpus.summaries():
            if work_of(each.id) in theirs:
                now[each.id] = each
            # A source that waits, or has a file that no longer opens, may not reach a document.
            if self._is_stuck(each):
                stuck[each.source] = each
        now |= self._renamed([each for each in gone if each.id not in now], corpus)
        works = {work_of(each.id) for each in now.values() if each.cause != _UNREADABLE}
        capped = self._capped(corpus)

        def loss(chain: Summary) -> Loss:
            made = now.get(chain.id) or stuck.get(chain.source)
            if made and (made.status == "failed" or made.cause.startswith(WAITING)):
                return Loss(chain, made.cause, corpus.at(made.place).reason)
            if made or chain.source in capped or work_of(chain.id) in works:
                return Loss(chain)
            return Loss(chain, "source/missing", "its source no longer has it")

        return [*map(loss, gone)]

    def _renamed(self, absent: list[Summary], corpus: Corpus) -> dict[str, Summary]:
        """By its earlier id, what became of each document that has another now."""
        if not absent:
            return {}
        holders, kinds = self._holders(absent), {each.source for each in absent}
        known = {each.id for each in self.chains() if each.source in kinds}
        others = (x for x in corpus.summaries() if x.source in kinds and x.id not in known)
        documents = ((each, corpus.at(each.place).document) for each in others)
        return {
            chain.id: made
            for made, document in documents
            for mark in (marks(document) if document else ())
            for chain in holders.get(mark, ())
        }

    def _is_stuck(self, made: Summary) -> bool:
        is_newly_broken = made.cause == _UNREADABLE and made.id not in self._unreadable
        return is_newly_broken or made.cause.startswith(WAITING)

    def _capped(self, corpus: Corpus) -> set[str]:
        """The kinds of source that the limit or a quota cut short."""
        recipe, accepted = self._new, Counter(e.source for e in corpus.summaries("accepted"))
        if recipe.limit and sum(1 for _ in corpus.summaries()) >= recipe.limit:
            return set(self._kinds)
        filled = {name for name, quota in recipe.quotas.counts.items() if accepted[name] >= quota}
        filled |= {"tasks", "variants"}
        for name in recipe.quotas.tokens.keys() - filled:
            places = (each.place for each in corpus.summaries("accepted") if each.source == name)
            if sum(corpus.at(place).tokens for place in places) >= recipe.quotas.tokens[name]:
                filled.add(name)
        return filled

    def may_go(self, losses: list[Loss], corpus: Corpus, replace: bool) -> bool:
        """False while their successors wait. Raises if they would be lost to a fault."""
        unmeant = [each for each in losses if each.cause]
        waiting = {each.cause for each in unmeant if each.cause.startswith(WAITING)}
        if replace and corpus.places("accepted") and f"{WAITING}batch" not in waiting:
            return True
        if not unmeant or waiting:
            return not waiting
        first = unmeant[0]
        why = f"that this run did not make again, such as {first.chain.id} ({first.reason})"
        if replace:
            raise InterleaveError(f"no chain was accepted, so {self._folder} keeps those {why}")
        raise ReplaceError(self._folder, len(unmeant), f"{why}; mend that and run again")

    def set_aside(self, losses: list[Loss]) -> Replaced | None:
        """As a run of their own, which `report`, `show` and `export` open."""
        if not losses:
            return None
        day = f"{REPLACED}/{datetime.now(UTC).astimezone():%Y-%m-%d}"
        name = next(f"{day}-{n}" for n in count(1) if not (self._folder / f"{day}-{n}").exists())
        # The earlier tokenizer may be gone.
        shards = self._old.shards.model_copy(update={"tokenizer": self._new.shards.tokenizer})
        recipe = self._old.model_copy(update={"shards": shards, "quotas": QuotaSettings()})
        with whole_folder(self._folder / name) as aside:
            with read_corpus(self._folder) as old, rebuild_corpus(aside) as kept:
                for place in {each.chain.place for each in losses} | self._sampled(old, aside):
                    kept.put(place, made := old.at(place))
                    keep_copies(aside, with_copies(self._folder, made))
            store_recipe(aside, recipe)
            publish(aside, recipe, Spend(), (), ())
        return Replaced(chains=len(losses), folder=name)

    def _sampled(self, old: Corpus, aside: Path) -> set[int]:
        """The other chains that gave 0.1.0 decision samples. No later release chooses those."""
        if not self._is_of_first_release():
            return set()
        names = {name.rpartition("#")[0] for name in earlier_samples(self._folder)}
        shutil.copy(self._folder / EARLIER_FILE, aside)
        places = {each.place for each in old.summaries() if each.id in names}
        return places - spurned_places(self._folder, old).keys()

    def _holders(self, chains: list[Summary]) -> dict[str, list[Summary]]:
        """The chains whose documents have each mark."""
        holders: dict[str, list[Summary]] = {}
        with read_corpus(self._folder) as corpus:
            for chain in chains:
                document = corpus.at(chain.place).document
                assert document, "an accepted outcome has one"
                for mark in marks(document):
                    holders.setdefault(mark, []).append(chain)
        return holders


def _sources(recipe: Recipe) -> tuple[SourceSettings, ...]:
    return anchored(recipe, Path.cwd()).sources
