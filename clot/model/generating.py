"""Replies to many prompts at once, all reading one copy of the prefixes that they share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import LogitsProcessorList, TopPLogitsWarper

from clot.model.attention import Layout, Memory, Tile
from clot.model.network import Network
from clot.model.thread import Tokens
from clot.model.tree import grow

Choose = Callable[[Tensor], int]


class Sampling(NamedTuple):
    temperature: float
    top_p: float

    def chooser(self, seed: bytes) -> Choose:
        """Each reply has its own random numbers, so its batch does not change it."""
        random = np.random.default_rng(list(seed))

        def choose(logits: Tensor) -> int:
            if not self.temperature:
                return int(logits.argmax())
            scores = logits.float()[None] / self.temperature
            if self.top_p < 1:
                scores = TopPLogitsWarper(self.top_p)(None, scores)
            totals = scores[0].softmax(-1).cpu().numpy().cumsum(dtype=np.float64)
            return int(np.searchsorted(totals, random.random() * totals[-1], "right"))

        return choose


@torch.inference_mode()
def reply_together(
    network: Network, prompts: Sequence[Tokens], choosers: Sequence[Choose], limit: int
) -> list[list[int]]:
    stops = _stops(network)
    tree = grow(prompts)
    size = len(tree.tokens)
    memory = Memory(size + limit * len(prompts))
    # The depth of each remembered token, and which of them each reply sees.
    depths = np.pad(tree.depths, (0, memory.room - size))
    visible = np.zeros((len(prompts), memory.room), bool)
    for row, path in zip(visible, tree.paths, strict=True):
        row[path] = True
    last = np.array([path[-1] for path in tree.paths])
    inputs = network.tree_inputs(tree, memory)
    positions = inputs["position_ids"][..., network.tensor(last)]
    logits = network.model(**inputs, logits_to_keep=network.tensor(last)).logits[0]
    memory.used = size
    replies: list[list[int]] = [[] for _ in prompts]
    going = list(range(len(prompts)))
    for step in range(1, limit + 1):
        chosen = {index: choosers[index](row) for index, row in zip(going, logits, strict=True)}
        going = [index for index in going if chosen[index] not in stops]
        for index in going:
            replies[index].append(chosen[index])
        if not going or step == limit:
            break
        end = memory.used + len(going)
        new = np.arange(memory.used, end)
        visible[going, new], depths[new] = True, tree.depths[last[going]] + step
        tile = Tile(np.where(visible[going, :end], depths[new, None] - depths[:end], -1))
        logits = network.model(
            input_ids=network.tensor([[chosen[index] for index in going]]),
            position_ids=positions[..., going] + step,
            layout=Layout([tile], fused=False, memory=memory),
            use_cache=False,
        ).logits[0]
        memory.used = end
    return replies


@torch.inference_mode()
def reply_alone(network: Network, prompt: Tokens, choose: Choose, limit: int) -> list[int]:
    def force(_: Tensor, scores: Tensor) -> Tensor:
        return torch.full_like(scores, -torch.inf).index_fill(
            1, network.tensor([choose(scores[0])]), 0
        )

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
