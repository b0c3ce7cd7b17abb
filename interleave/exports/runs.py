"""Several runs in one export. Of two twins, that of the run named first stays."""

from collections.abc import Sequence
from pathlib import Path

from gates.duplicates import Duplicates, document_text
from interleave.publishing.report import Report
from interleave.publishing.run_folder import stored_recipe
from interleave.running.splits import Sections, is_used
from interleave.storage.corpus import read_corpus
from interleave.storage.shards import split_of
from interleave.writing.variants import seed_id
from schemas.errors import InterleaveError
from schemas.outcome import Outcome
from schemas.tagged import to_tagged


def refuse_mismatch(runs: Sequence[Path], reports: Sequence[Report]) -> None:
    if len({each.resolve() for each in runs}) < len(runs):
        raise InterleaveError("one run is named twice")
    for name in "tokenizer", "validation_share":
        values = [getattr(each.shard_settings, name) for each in reports]
        if len(set(values)) > 1:
            raise InterleaveError(
                f"these runs differ in shards.{name} ({', '.join(map(str, values))}); "
                "run them again with one, which sends no request"
            )


def twins(runs: Sequence[Path], share: float) -> dict[Path, set[str]]:
    """Each run's chains that an earlier run has, or that would put one problem in both splits."""
    found: dict[Path, set[str]] = {run: set() for run in runs}
    if len(runs) > 1:
        seen = _Seen(stored_recipe(runs[0]).screen.duplicate_jaccard, share)
        for run in runs:
            with read_corpus(run) as corpus:
                for each in corpus.summaries():
                    if (
                        is_used(each.status, each.cause)
                        and seen.is_twin(corpus.at(each.place))
                        and run != runs[0]
                    ):
                        found[run].add(each.id)
    return found


class _Seen:
    def __init__(self, jaccard: float, share: float) -> None:
        self._documents, self._chains = Duplicates(jaccard), Duplicates(jaccard)
        self._instances: set[str] = set()
        self._astray: set[str] = set()
        """The ids of those whose twins are in the other split."""
        self._sections, self._share = Sections(share), share

    def is_twin(self, made: Outcome) -> bool:
        document, chain = made.document, made.chain
        assert document and chain, "a used outcome has both"
        if chain.family:
            is_known = document.origin in self._instances
            self._instances.add(document.origin)
            return is_known
        is_astray = seed_id(made.id) in self._astray or (
            self._split(self._sections.of(document)) != self._split(document.section)
        )
        if is_astray:
            self._astray.add(made.id)
        return is_astray or not (
            self._documents.offer(made.id, document_text(document)).passed
            and self._chains.offer(made.id, to_tagged(chain.steps)).passed
        )

    def _split(self, section: str | None) -> str | None:
        return section and split_of(section, self._share)
