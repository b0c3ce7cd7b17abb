"""Log-probabilities of targets given their contexts."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate

import torch
from torch import Tensor

from interleave.models.embedded import tree
from interleave.models.embedded.architectures import obstacle
from interleave.models.embedded.linear import prepack
from interleave.models.embedded.loading import load_config, load_model
from interleave.models.encoding import Pair
from interleave.models.settings import ScorerSettings
from schemas.errors import PromptTooLongError

# A CPU is saturated by a few hundred tokens, and more would only fall out of its cache.
_CPU_BATCH_TOKENS = 512
_GPU_BATCH_TOKENS = 4096

Run = Callable[[Callable[[], None]], None]


class ScoringModel:
    def __init__(self, settings: ScorerSettings) -> None:
        config = load_config(settings.name)
        self._shares = obstacle(config) is None
        self._limit = getattr(config.get_text_config(), "max_position_embeddings", None)
        self._model = load_model(settings, tree.NAME if self._shares else None)
        if self._shares:
            prepack(self._model)

    def log_probabilities(self, pairs: list[Pair], run: Run) -> list[float]:
        """Hands each batch to `run`, in order."""
        longest = max(len(pair.tokens) for pair in pairs)
        if self._limit and longest > self._limit:
            raise PromptTooLongError(
                f"A text of {longest} tokens does not fit the scorer's context of {self._limit}"
            )
        inputs = [pair.tokens[:-1] if pair.target else [] for pair in pairs]
        branches, paths = tree.walk(inputs, self._shares)
        # Each target token, and the place whose logits predict it.
        targets = torch.tensor([token for pair in pairs for token in pair.target])
        ends = (path[len(pair.context) - 1 :] for pair, path in zip(pairs, paths, strict=True))
        places = torch.tensor([place for end in ends for place in end])
        scores = torch.zeros(len(targets), dtype=torch.float64)
        trail = tree.Trail(longest)

        @torch.inference_mode()
        def fill(batch: list[tree.Branch], first: int, last: int) -> None:
            inside = (first <= places) & (places < last)
            keep, rows = torch.unique(places[inside] - first, return_inverse=True)
            table = self._logits(batch, trail, keep).log_softmax(-1, dtype=torch.float32)
            scores[inside] = table[rows, targets[inside]].to(scores)

        batches = list(self._batches(branches))
        edges = [0, *accumulate(sum(len(each.tokens) for each in batch) for batch in batches)]
        for batch, first, last in zip(batches, edges, edges[1:], strict=False):
            run(partial(fill, batch, first, last))
        parts = scores.split_with_sizes([len(pair.target) for pair in pairs])
        return [float(part.sum()) for part in parts]

    def _batches(self, branches: list[tree.Branch]) -> Iterator[list[tree.Branch]]:
        if not self._shares:
            return ([branch] for branch in branches)
        on_cpu = self._model.device.type == "cpu"
        return tree.pack(branches, _CPU_BATCH_TOKENS if on_cpu else _GPU_BATCH_TOKENS)

    def _logits(self, batch: list[tree.Branch], trail: tree.Trail, keep: Tensor) -> Tensor:
        keep = keep.to(self._model.device)
        if self._shares:
            return tree.forward(self._model, batch, trail, keep)
        tokens = torch.tensor([batch[0].tokens], device=self._model.device)
        # Here the places kept are the last ones. Some models ignore the option and return all.
        output = self._model(tokens, logits_to_keep=len(keep), use_cache=False)
        logits: Tensor = output.logits[0, -len(keep) :]
        return logits
