"""The embedded `Scorer`."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from interleave.models.embedded import worker
from interleave.models.encoding import Encoder
from interleave.models.settings import ScorerSettings
from schemas.extras import require_pytorch
from schemas.models import Continuation, Likelihood

if TYPE_CHECKING:
    from interleave.models.embedded.likelihood import ScoringModel


class EmbeddedScorer:
    def __init__(self, settings: ScorerSettings) -> None:
        self._settings = settings
        self.identity = settings.name

    def check(self) -> None:
        """Reads the model's configuration and tokenizer, but not its weights."""
        self._encoder.encode([])

    def score(self, continuations: Sequence[Continuation]) -> list[Likelihood]:
        if not continuations:
            return []
        pairs = self._encoder.encode(continuations)
        model = worker.submit(lambda: self._model).result()
        # A job for each pass lets the chat, and Ctrl-C, in between them.
        sums = model.log_probabilities(pairs, lambda job: worker.submit(job).result())
        return [
            Likelihood(log_probability=total, tokens=len(pair.target))
            for pair, total in zip(pairs, sums, strict=True)
        ]

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._settings.name)

    @cached_property
    def _model(self) -> "ScoringModel":
        require_pytorch("with no --model, a local model scores the images, which")
        from interleave.models.embedded.likelihood import ScoringModel

        return ScoringModel(self._settings)
