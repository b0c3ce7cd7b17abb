"""Log-probabilities of targets given their contexts. A prefix that they share is read once."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from clot.model import attention
from clot.model.architectures import packing_obstacle
from clot.model.logits import picked
from clot.model.tree import Places, Tree, divide, grow
from interleave.models.embedded.linear import prepack
from interleave.models.embedded.loading import load_model
from interleave.models.encoding import Pair
from interleave.models.settings import ScorerSettings
from schemas.errors import PromptTooLongError
from schemas.pretrained import load_config, naming_out_of_memory

# A CPU is saturated by a few hundred tokens, and more would only fall out of its cache.
_CPU_PASS_TOKENS = 512
_GPU_PASS_TOKENS = 4096
# A tree's keys and values stay in memory until all of it is read.
_TREE_TOKENS = 8192

Run = Callable[[Callable[[], Tensor]], Tensor]


class ScoringModel:
    def __init__(self, settings: ScorerSettings) -> None:
        config = load_config(settings.name)
        self._packs = packing_obstacle(config) is None
        self._limit = getattr(config.get_text_config(), "max_position_embeddings", None)
        self._model = load_model(settings, attention.NAME if self._packs else None)
        if self._packs:
            prepack(self._model)

    def log_probabilities(self, pairs: list[Pair], run: Run) -> list[float]:
        """Hands each forward pass to `run`, in order."""
        longest = max(len(pair.tokens) for pair in pairs)
        if self._limit and longest > self._limit:
            raise PromptTooLongError(
                f"A text of {longest} tokens does not fit the scorer's context of {self._limit}"
            )
        asked = [at for at, pair in enumerate(pairs) if pair.target]
        sums = [0.0] * len(pairs)
        with naming_out_of_memory("use a smaller scorer, or fewer workers"):
            for group in self._groups([pairs[at] for at in asked]):
                found = self._sums([pairs[asked[at]] for at in group], run)
                for at, total in zip(group, found, strict=True):
                    sums[asked[at]] = total
        return sums

    def _groups(self, pairs: list[Pair]) -> list[list[int]]:
        if self._packs and pairs:
            return divide([*map(_read_tokens, pairs)], _TREE_TOKENS)
        return [[at] for at in range(len(pairs))]

    def _sums(self, pairs: list[Pair], run: Run) -> list[float]:
        tree = grow([*map(_read_tokens, pairs)], least_shared=1)
        # Each target token, and the place in the tree whose logits predict it.
        targets = np.concatenate([pair.target for pair in pairs])
        ends = (path[-len(pair.target) :] for pair, path in zip(pairs, tree.paths, strict=True))
        places = np.concatenate([*ends])
        scores = torch.zeros(len(targets), dtype=torch.float64)
        memory = attention.Memory(len(tree.tokens))
        for part in self._parts(len(tree.tokens)):
            inside = np.flatnonzero((part.start <= places) & (places < part.stop))
            job = partial(self._predict, tree, part, memory, places[inside], targets[inside])
            scores[torch.tensor(inside)] = run(job).double()
            memory.used = part.stop
        each_pairs = scores.split_with_sizes([len(pair.target) for pair in pairs])
        return [float(each.sum()) for each in each_pairs]

    def _parts(self, size: int) -> Iterator[range]:
        step = _CPU_PASS_TOKENS if self._model.device.type == "cpu" else _GPU_PASS_TOKENS
        step = step if self._packs else size
        return (range(start, min(start + step, size)) for start in range(0, size, step))

    @torch.inference_mode()
    def _predict(
        self, tree: Tree, part: range, memory: attention.Memory, places: Places, targets: Places
    ) -> Tensor:
        device = self._model.device
        tensor = partial(torch.tensor, dtype=torch.long, device=device)
        kept, rows = np.unique(places - part.start, return_inverse=True)
        tokens = tensor(tree.tokens[part])[None]
        if self._packs:
            logits = self._model(
                input_ids=tokens,
                position_ids=tensor(tree.depths[part])[None],
                layout=attention.lay_out(tree, device, memory, part),
                logits_to_keep=tensor(kept),
                use_cache=False,
            ).logits[0]
        else:
            # The places kept are the last ones. Some models ignore the option and return all.
            output = self._model(tokens, logits_to_keep=len(kept), use_cache=False)
            logits = output.logits[0, -len(kept) :]
        return picked(logits, tensor(rows), tensor(targets)).cpu()


def _read_tokens(pair: Pair) -> np.ndarray:
    """The last token is only predicted."""
    return np.array(pair.tokens[:-1], np.int32)
