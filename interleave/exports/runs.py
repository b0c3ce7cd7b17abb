"""Several runs in one export. Of two twins, that of the run named first stays."""

from collections.abc import Sequence
from pathlib import Path

from gates.duplicates import Duplicates, document_text
from interleave.publishing.decisions import OVER_SHARE
from interleave.publishing.report import Report
from interleave.publishing.run_folder import stored_recipe
from interleave.running.splits import Sections
from interleave.storage.corpus import read_corpus
from interleave.storage.shards import split_of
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
                    is_used = each.status == "accepted" or each.cause == OVER_SHARE
                    if is_used and seen.is_twin(corpus.at(each.place)) and run != runs[0]:
                        found[run].add(each.id)
    return found


class _Seen:
    def __init__(self, jaccard: float, share: float) -> None:
        self._documents, self._chains = Duplicates(jaccard), Duplicates(jaccard)
        self._instances: set[str] = set()
        self._sections, self._share = Sections(share), share

    def is_twin(self, made: Outcome) -> bool:
        document, chain = made.document, made.chain
        assert document and chain, "a used outcome has both"
        if chain.family:
            is_known = document.origin in self._instances
            self._instances.add(document.origin)
            return is_known
        if not (
            self._documents.offer(made.id, document_text(document)).passed
            and self._chains.offer(made.id, to_tagged(chain.steps)).passed
        ):
            return True
        section = self._sections.of(document)
        return section is None or split_of(section, self._share) != split_of(
            document.section, self._share
        )
