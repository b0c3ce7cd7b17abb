"""Log-probabilities of targets given their contexts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from interleave.models.embedded.loading import load_model, load_tokenizer
from interleave.models.settings import ScorerSettings
from schemas.errors import PromptTooLongError
from schemas.models import Continuation

# A CPU is saturated by a few hundred tokens, so larger batches would only add padding.
_CPU_BATCH_TOKENS = 1024
_GPU_BATCH_TOKENS = 8192
_MOST_PADDING = 0.2


class Pair(NamedTuple):
    place: int
    context: list[int]
    target: list[int]

    @property
    def length(self) -> int:
        return len(self.context) + len(self.target)


class ScoringModel:
    def __init__(self, settings: ScorerSettings) -> None:
        self._model = load_model(settings)
        self._tokenizer = load_tokenizer(settings.name)

    def encode(self, continuations: Sequence[Continuation]) -> list[Pair]:
        tokenizer = self._tokenizer
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        pairs = [
            Pair(
                place,
                # The target's first token needs something to follow.
                tokenizer.encode(each.context, split_special_tokens=True) or [start],
                tokenizer.encode(each.target, split_special_tokens=True, add_special_tokens=False),
            )
            for place, each in enumerate(continuations)
        ]
        longest = max(pair.length for pair in pairs)
        limit = getattr(self._model.config.get_text_config(), "max_position_embeddings", longest)
        if longest > limit:
            raise PromptTooLongError(
                f"A text of {longest} tokens does not fit the scorer's context of {limit}"
            )
        return pairs

    def batches(self, pairs: list[Pair]) -> Iterator[list[Pair]]:
        """Pairs of similar length, longest first. Empty targets need no work."""
        budget = _CPU_BATCH_TOKENS if self._model.device.type == "cpu" else _GPU_BATCH_TOKENS
        left = sorted((pair for pair in pairs if pair.target), key=lambda pair: -pair.length)
        while left:
            width = left[0].length
            fitting = left[: max(1, budget // width)]
            batch = [pair for pair in fitting if pair.length >= width * (1 - _MOST_PADDING)]
            yield batch
            left = left[len(batch) :]

    @torch.inference_mode()
    def log_probabilities(self, batch: list[Pair]) -> dict[int, float]:
        # Padding on the right needs no mask: no token attends to later ones.
        tokens = torch.zeros(len(batch), batch[0].length, dtype=torch.long)
        is_target = torch.zeros_like(tokens, dtype=torch.bool)
        for row, pair in enumerate(batch):
            tokens[row, : pair.length] = torch.tensor(pair.context + pair.target)
            is_target[row, len(pair.context) : pair.length] = True
        tokens, is_target = tokens.to(self._model.device), is_target.to(self._model.device)
        logits = self._model(
            tokens[:, :-1], logits_to_keep=is_target[:, 1:], use_cache=False
        ).logits
        losses = torch.nn.functional.cross_entropy(
            logits.float(), tokens[is_target], reduction="none"
        )
        parts = losses.cpu().split_with_sizes([len(pair.target) for pair in batch])
        return {pair.place: -float(part.sum()) for pair, part in zip(batch, parts, strict=True)}
