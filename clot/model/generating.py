"""Replies to many prompts at once, all reading one copy of the prefixes that they share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from transformers import LogitsProcessorList, TopPLogitsWarper

from clot.model.attention import Layout, Memory, Tile
from clot.model.network import Network
from clot.model.sample import Tokens
from clot.model.tree import grow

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
    tree = grow(prompts)
    size = len(tree.tokens)
    memory = Memory(size + limit * len(prompts))
    # The depth of each remembered token, and which of them each reply sees.
    depths = network.tensor(np.pad(tree.depths, (0, memory.room - size)))
    visible = depths.new_zeros((len(prompts), memory.room), dtype=torch.bool)
    for row, path in zip(visible, tree.paths, strict=True):
        row[network.tensor(path)] = True
    last = network.tensor([path[-1] for path in tree.paths])
    inputs = network.tree_inputs(tree, memory)
    positions = inputs["position_ids"][..., last]
    logits = network.model(**inputs, logits_to_keep=last).logits[0]
    memory.used = size
    replies: list[list[int]] = [[] for _ in prompts]
    going = list(range(len(prompts)))
    for step in range(1, limit + 1):
        tokens = sampling.choose(logits, [randoms[index] for index in going])
        chosen = dict(zip(going, tokens, strict=True))
        going = [index for index in going if chosen[index] not in stops]
        for index in going:
            replies[index].append(chosen[index])
        going = [index for index in going if not is_whole(replies[index])]
        if not going or step == limit:
            break
        end = memory.used + len(going)
        rows, new = network.tensor(going), network.tensor(range(memory.used, end))
        visible[rows, new], depths[new] = True, depths[last[rows]] + step
        tile = Tile(depths[new], depths[:end], visible[rows, :end])
        logits = network.model(
            input_ids=network.tensor([[chosen[index] for index in going]]),
            position_ids=positions[..., rows] + step,
            layout=Layout([tile], fused=False, memory=memory),
            use_cache=False,
        ).logits[0]
        memory.used = end
    return replies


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
