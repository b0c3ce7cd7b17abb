"""Replies to many prompts at once. A prefix that they share is read once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from transformers import LogitsProcessorList, TopPLogitsWarper

from clot.model.attention import Memory
from clot.model.cache import Cache
from clot.model.network import Network
from clot.model.sample import Tokens
from clot.model.tree import divide, grow

# Rows whose reply has ended are carried along, until only this share of them is still going.
_SHARE_WORTH_COPYING = 0.75

IsWhole = Callable[[list[int]], bool]
"""Whether a reply ends here, before the model would end it."""


class Sampling(NamedTuple):
    temperature: float
    top_p: float

    def choose(self, logits: Tensor, randoms: Sequence[Generator]) -> list[int]:
        """A token for each row. Each has its own random numbers, so no batch changes a reply."""
        if not self.temperature:
            return logits.argmax(-1).tolist()
        # Only these devices have float64, which a sum over a whole vocabulary needs.
        scores = (logits if logits.is_cuda else logits.cpu()).float() / self.temperature
        if self.top_p < 1:
            scores = TopPLogitsWarper(self.top_p)(None, scores)
        totals = scores.softmax(-1).cumsum(-1, dtype=torch.float64)
        draws = totals.new_tensor([[random.random()] for random in randoms]) * totals[:, -1:]
        return torch.searchsorted(totals, draws, right=True)[:, 0].tolist()


@torch.inference_mode()
def reply_together(
    network: Network,
    prompts: Sequence[Tokens],
    sampling: Sampling,
    randoms: Sequence[Generator],
    limit: int,
    is_whole: IsWhole,
) -> list[list[int]]:
    stops = _stops(network)
    cache, logits, positions = _read(network, prompts)
    replies: list[list[int]] = [[] for _ in prompts]
    rows = list(range(len(prompts)))
    going = set(rows)
    for step in range(1, limit + 1):
        tokens = sampling.choose(logits, [randoms[index] for index in rows])
        for index, token in zip(rows, tokens, strict=True):
            if index in going and token not in stops:
                replies[index].append(token)
                if not is_whole(replies[index]):
                    continue
            going.discard(index)
        if not going or step == limit:
            break
        ids = network.tensor([tokens])
        if len(going) <= _SHARE_WORTH_COPYING * len(rows):
            kept = network.tensor([at for at, index in enumerate(rows) if index in going])
            cache.keep(kept)
            rows, ids, positions = sorted(going), ids[:, kept], positions[..., kept]
        cache.advance()
        logits = network.model(
            input_ids=ids, position_ids=positions + step, layout=cache, use_cache=False
        ).logits[0]
    return replies


def _read(network: Network, prompts: Sequence[Tokens]) -> tuple[Cache, Tensor, Tensor]:
    """Also gives the logits and the position of each prompt's last token."""
    cache = Cache([*map(len, prompts)], network.model.device)
    groups = divide(prompts, 2 * network.pass_tokens)
    logits, positions = [], []
    for group in groups:
        tree = grow([prompts[at] for at in group])
        inputs = network.tree_inputs(tree, memory := Memory(len(tree.tokens)))
        last = network.tensor([path[-1] for path in tree.paths])
        logits.append(network.model(**inputs, logits_to_keep=last).logits[0])
        positions.append(inputs["position_ids"][..., last])
        cache.fill(group, tree.paths, memory.layers)
    order = network.tensor(np.argsort(np.concatenate(groups)))
    return cache, torch.cat(logits)[order], torch.cat(positions, -1)[..., order]


@torch.inference_mode()
def reply_alone(
    network: Network,
    prompt: Tokens,
    sampling: Sampling,
    random: Generator,
    limit: int,
    is_whole: IsWhole,
) -> list[int]:
    def force(ids: Tensor, scores: Tensor) -> Tensor:
        is_over = is_whole(ids[0, len(prompt) :].tolist())
        chosen = [min(stops)] if is_over else sampling.choose(scores, [random])
        return torch.full_like(scores, -torch.inf).index_fill(1, network.tensor(chosen), 0)

    stops = _stops(network)
    written = network.model.generate(
        **network.plain_inputs(prompt),
        max_new_tokens=limit,
        do_sample=False,
        repetition_penalty=1.0,
        eos_token_id=sorted(stops),
        logits_processor=LogitsProcessorList([force]),
    )
    return [token for token in written[0, len(prompt) :].tolist() if token not in stops]


def _stops(network: Network) -> set[int]:
    stated = network.model.generation_config.eos_token_id
    stops = [*(stated if isinstance(stated, list) else [stated])]
    return {*stops, network.encoder.tokenizer.eos_token_id} - {None}
