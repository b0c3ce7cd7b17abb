"""The embedded `Scorer`."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from interleave.models.embedded import worker
from interleave.models.settings import ScorerSettings
from schemas.models import Continuation, Likelihood

if TYPE_CHECKING:
    from interleave.models.embedded.likelihood import ScoringModel


class EmbeddedScorer:
    def __init__(self, settings: ScorerSettings) -> None:
        self._settings = settings
        self.identity = settings.name

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        if not continuations:
            return []
        pairs = worker.submit(lambda: self._model.encode(continuations)).result()
        sums: dict[int, float] = {}
        # A job for each batch lets the chat, and Ctrl-C, in between them.
        for batch in self._model.batches(pairs):
            sums |= worker.submit(partial(self._model.log_probabilities, batch)).result()
        return [
            Likelihood(log_probability=sums.get(pair.place, 0.0), tokens=len(pair.target))
            for pair in pairs
        ]

    @cached_property
    def _model(self) -> "ScoringModel":
        from interleave.models.embedded.likelihood import ScoringModel

        return ScoringModel(self._settings)
