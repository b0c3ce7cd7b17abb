"""A loaded model, and the forward pass that training and scoring share."""

from collections.abc import Sequence
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

from clot.model import attention
from clot.model.architectures import packing_obstacle
from clot.model.encoding import Encoder
from clot.model.logits import picked, sharpen
from clot.model.memory import fitting_pass_tokens, make_room
from clot.model.pictures import Pictures
from clot.model.processors import picture_processor
from clot.model.sample import Sample, Tokens
from clot.model.settings import RuntimeSettings
from clot.model.start import identity
from clot.model.tree import Places, Tree, divide, grow
from schemas.pretrained import load_config, load_tokenizer, load_weights, loading


class Network:
    def __init__(self, base: str, settings: RuntimeSettings, copies: int = 1) -> None:
        """`copies` is how many times its weights' size the caller needs in memory."""
        config = load_config(base)
        sees = hasattr(config, "vision_config")
        kind = AutoModelForImageTextToText if sees else AutoModelForCausalLM
        with loading(base):
            make_room(kind, config, settings, copies)
        self.processor = picture_processor(base, config) if sees else load_tokenizer(base)
        self.model = load_weights(kind, base, settings.device, settings.dtype)
        self.pictures = (
            Pictures(self.model, self.processor, settings, identity(base)) if sees else None
        )
        self.encoder = Encoder(self.processor, self.pictures)
        self.context: int = getattr(config.get_text_config(), "max_position_embeddings", 2**31)
        self.pass_tokens = settings.pass_tokens or fitting_pass_tokens(self.model)
        self.packs = packing_obstacle(config, vision=True) is None
        if self.packs:
            self.model.get_decoder().set_attn_implementation(attention.NAME)
            _fuse_norms(self.model.get_decoder())

    def passes(self, samples: Sequence[Sample], processes: int = 1) -> list[list[int]]:
        """The samples' numbers in groups, as many for each process. Some may be empty."""
        if self.packs:
            groups = divide([each.needed() for each in samples], self.pass_tokens, processes)
        else:
            groups = [[index] for index in range(len(samples))]
        return groups + [[] for _ in range(-len(groups) % processes)]

    def log_probabilities(self, samples: Sequence[Sample], wrapped: Any = None) -> Tensor:
        """Of each scored token in one of the `passes`. `wrapped` is the trainer's model."""
        model = wrapped or self.model
        if not self.packs:
            (sample,) = samples
            return self._alone(sample, model)
        tree = grow([sample.needed() for sample in samples])
        places = [
            path[np.flatnonzero(sample.scored) - 1]
            for sample, path in zip(samples, tree.paths, strict=True)
        ]
        kept, rows = np.unique(np.concatenate(places), return_inverse=True)
        targets = np.concatenate([sample.tokens[sample.scored] for sample in samples])
        return self._predict(model, self.tree_inputs(tree), kept, rows, targets)

    def tree_inputs(self, tree: Tree, memory: attention.Memory | None = None) -> dict[str, Any]:
        inputs = {
            "input_ids": self._ids(tree.tokens),
            "position_ids": self._positions(tree),
            "layout": attention.lay_out(tree, self.model.device, memory),
            "use_cache": False,
        }
        if self.pictures and (shown := self.pictures.among(tree.tokens)):
            inputs["mm_encoder_outputs"] = {"image": self.pictures.features(shown)}
        return inputs

    def plain_inputs(self, tokens: Tokens) -> dict[str, Any]:
        """One sequence, as the model's own processor would give it."""
        inputs: dict[str, Any] = {"input_ids": self._ids(tokens)}
        if self.pictures and (shown := self.pictures.among(tokens)):
            accepted = signature(self.model.forward).parameters
            for name in {"token_type_ids", "mm_token_type_ids"} & set(accepted):
                inputs[name] = self.tensor(tokens < 0)[None]
            if self.pictures.gives_features:
                inputs["mm_encoder_outputs"] = {"image": self.pictures.features(shown)}
            else:
                inputs |= self.pictures.pixels(shown)
        return inputs

    def tensor(self, numbers: Any) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self.model.device)

    def _alone(self, sample: Sample, model: Any) -> Tensor:
        places = np.flatnonzero(sample.scored) - 1
        inputs = self.plain_inputs(sample.needed()) | {"use_cache": False}
        targets = sample.tokens[sample.scored]
        return self._predict(model, inputs, places, np.arange(len(places)), targets)

    def _predict(
        self, model: Any, inputs: dict[str, Any], kept: Places, rows: Places, targets: Tokens
    ) -> Tensor:
        """Logits are computed at the `kept` places only. `rows` picks one for each target."""
        pairs, repeats = np.unique(rows << 32 | targets, return_inverse=True)
        picks, order = (self.tensor(pairs >> 32), self.tensor(pairs % 2**32)), self.tensor(repeats)
        with self.model.get_output_embeddings().register_forward_hook(partial(sharpen, *picks)):
            logits: Tensor = model(**inputs, logits_to_keep=self.tensor(kept)).logits
        return picked(logits.squeeze(0), *picks)[order]

    def _ids(self, tokens: Tokens) -> Tensor:
        placeholder = self.pictures.placeholder if self.pictures else 0
        return self.tensor(np.where(tokens < 0, placeholder, tokens))[None]

    def _positions(self, tree: Tree) -> Tensor:
        positions = self.tensor(tree.depths)[None]
        if not hasattr(self.model.base_model, "get_rope_index"):
            return positions
        positions = positions.repeat(3, 1, 1)
        for path in tree.paths:
            self._place_pictures(tree.tokens[path], path, positions)
        return positions

    def _place_pictures(self, tokens: Tokens, path: Places, positions: Tensor) -> None:
        """Qwen-VL counts a picture's tokens by row and column."""
        if self.pictures and (shown := self.pictures.among(tokens)):
            grids = [picture.grid for picture in shown if picture.grid is not None]
            positions[:, :, self.tensor(path)] = self.model.base_model.get_rope_index(
                self._ids(tokens),
                mm_token_type_ids=self.tensor(tokens < 0)[None],
                image_grid_thw=torch.cat(grids).to(self.model.device),
            )[0]


def _fuse_norms(decoder: Any) -> None:
    """transformers spells Llama's norm out in eight passes over its input. Gemma's is another."""
    for norm in decoder.modules():
        if hasattr(norm, "variance_epsilon"):
            norm.forward = partial(_normalise, norm)


def _normalise(norm: Any, inputs: Tensor) -> Tensor:
    weight = norm.weight
    return torch.rms_norm(inputs.to(weight.dtype), weight.shape, weight, norm.variance_epsilon)
