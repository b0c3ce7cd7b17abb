"""Pictures as tokens and as features. The vision tower is frozen, so each is encoded once."""

import os
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors.torch import load_file, save
from torch import Tensor
from transformers.utils.generic import ModelOutput

from clot.model.architectures import packing_obstacle
from clot.model.sample import Tokens, UnusableError
from clot.model.settings import RuntimeSettings
from schemas.files import write_cached
from schemas.pictures import picture_bytes

_MEMORY_BYTES = 4 * 2**30
# Pictures are prepared ahead of their turn up to this many tokens: about 1 GB of SmolVLM's pixels.
_TOKENS_AHEAD = 2**14
# Values that a GPU's vision tower reads at once. A CPU gains nothing from a batch.
_GPU_BATCH_PIXELS = 2**24
_TEXT_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "mm_token_type_ids"}
# These give every picture the same tokens, unless they split it.
_FIXED_TOKENS = ("idefics3", "internvl", "llava")
# These take features alone. Any other needs more of what its processor gives, so it gets it all.
_FEATURES_ALONE = ("gemma3", "idefics3", "internvl", "llava", "llava_next")
# Any more, and a diagram's labels are a few pixels high.
_MOST_SHRINKING = 2

Tensors = dict[str, Tensor]


class Known(NamedTuple):
    path: str
    key: str
    tokens: Tokens
    """What the picture's placeholder grows into."""
    grid: Tensor | None
    """Its patches, for models whose positions have three axes."""


class _Tiling(NamedTuple):
    switch: str
    """The processor's argument."""
    side: int


def _tiling(images: Any) -> _Tiling | None:
    if hasattr(images, "crop_to_patches"):
        return _Tiling("crop_to_patches", images.size["width"])
    if hasattr(images, "do_image_splitting"):
        tile = getattr(images, "max_image_size", None) or images.size
        return _Tiling("do_image_splitting", tile.get("longest_edge") or tile["width"])
    return None


class Pictures:
    def __init__(self, model: Any, processor: Any, settings: RuntimeSettings, tower: str) -> None:
        """`tower` names the vision weights, which no training here changes."""
        self._model, self._processor, self._settings = model, processor, settings
        self._salt = f"1 {tower} {model.dtype} {settings.image_splitting} {settings.picture_side}"
        self._tiling = _tiling(processor.image_processor)
        self._by_path: dict[str, int] = {}
        self._by_key: dict[str, int] = {}
        self._by_size: dict[tuple[int, int] | None, Tensors] = {}
        self._held: OrderedDict[str, Tensors] = OrderedDict()
        self._held_bytes = 0
        self._sizes: dict[str, tuple[int, int]] = {}
        # Resizing takes longer than a GPU's vision tower.
        self._threads = ThreadPoolExecutor(
            os.cpu_count(), initializer=partial(_keep_to_one_core, model.device)
        )
        self._expected: OrderedDict[str, Known] = OrderedDict()
        self._coming: dict[str, Future[Tensors]] = {}
        self._coming_tokens = 0
        self.known: list[Known] = []
        # The first call resets the tokenizer's padding, which threads could not do at once.
        processor.tokenizer("")
        kind = model.config.model_type
        self.gives_features = kind in _FEATURES_ALONE or not packing_obstacle(model.config, True)
        """Else the model is given `pixels`, each time."""
        self.placeholder: int = model.config.image_token_id

    def survey(self, paths: Iterable[str]) -> None:
        """Decodes many pictures at once, for `find`, which reports those that cannot be read."""

        def measure(path: str) -> None:
            with suppress(UnusableError):
                self._size(path)

        list(self._threads.map(measure, dict.fromkeys(paths)))

    def find(self, path: str) -> Known:
        if path not in self._by_path:
            key = sha256(self._salt.encode() + _read(path)).hexdigest()
            if key not in self._by_key:
                held = self._recall(key) or self._outline(path)
                tokens = held["input_ids"][0].numpy().astype(np.int32)
                tokens[tokens == self.placeholder] = ~len(self.known)
                self._by_key[key] = len(self.known)
                self.known.append(Known(path, key, tokens, held.get("image_grid_thw")))
            self._by_path[path] = self._by_key[key]
        return self.known[self._by_path[path]]

    def among(self, tokens: Tokens) -> list[Known]:
        """The pictures that the tokens show, in order."""
        marks, found = tokens[tokens < 0], []
        while len(marks):
            found.append(picture := self.known[~marks[0]])
            marks = marks[np.count_nonzero(picture.tokens < 0) :]
        return found

    def expect(self, sequences: Iterable[Tokens]) -> None:
        """Starts on the pixels of the pictures whose `features` will be asked for next."""
        if self.gives_features:
            self._queue(picture for tokens in sequences for picture in self.among(tokens))

    def features(self, pictures: Sequence[Known]) -> ModelOutput:
        """As the model's `get_image_features` gives them."""
        held = {picture.key: self._recall(picture.key) for picture in pictures}
        for picture in pictures:
            # Another process may have stored it meanwhile.
            if held[picture.key]:
                self._forget(picture)
        new = self._encode([*{each.key: each for each in pictures if not held[each.key]}.values()])
        encoded = [held[picture.key] or new[picture.key] for picture in pictures]

        def each(name: str) -> list[Tensor]:
            return [tensors[name].to(self._model.device) for tensors in encoded]

        # Features come as a list of matrices or, from some models, as a stack of them.
        stacked = encoded[0]["features"].ndim == 3
        features = each("features")
        fields: dict[str, Any] = {"pooler_output": torch.cat(features) if stacked else features}
        if "deepstack" in encoded[0]:
            fields["deepstack_features"] = list(zip(*each("deepstack"), strict=True))
        return ModelOutput(fields)  # type: ignore[no-untyped-call]

    def pixels(self, pictures: Sequence[Known]) -> Tensors:
        return self._vision_inputs(self._process(*(picture.path for picture in pictures)))

    def record_splitting(self) -> None:
        """In the processor, so that others who load it read pictures as they were read here."""
        if self._tiling and self.known:
            splits = any(self._splits(self._size(each.path)) for each in self.known)
            setattr(self._processor.image_processor, self._tiling.switch, splits)

    def _splits(self, size: tuple[int, int]) -> bool:
        if self._settings.image_splitting is None and self._tiling:
            return max(size) > _MOST_SHRINKING * self._tiling.side
        return bool(self._settings.image_splitting)

    def _size(self, path: str) -> tuple[int, int]:
        if path not in self._sizes:
            self._sizes[path] = _decode(path, self._settings.picture_side).size
        return self._sizes[path]

    def _outline(self, path: str) -> Tensors:
        """A picture's tokens follow from its size, and processing each would delay a training."""
        size = self._size(path)
        fixed = self._model.config.model_type in _FIXED_TOKENS
        name = None if fixed and not self._splits(size) else size
        if name not in self._by_size:
            self._by_size[name] = _tokens_and_grid(self._process(path))
        return self._by_size[name]

    def _queue(self, pictures: Iterable[Known]) -> None:
        for picture in pictures:
            if picture.key not in self._coming and not self._recall(picture.key):
                self._expected[picture.key] = picture
        while self._expected and self._coming_tokens < _TOKENS_AHEAD:
            self._start(next(iter(self._expected.values())))

    def _start(self, picture: Known) -> None:
        self._expected.pop(picture.key, None)
        if picture.key not in self._coming:
            self._coming[picture.key] = self._threads.submit(self._process, picture.path)
            self._coming_tokens += len(picture.tokens)

    def _forget(self, picture: Known) -> None:
        self._expected.pop(picture.key, None)
        if self._coming.pop(picture.key, None):
            self._coming_tokens -= len(picture.tokens)

    def _encode(self, pictures: Sequence[Known]) -> dict[str, Tensors]:
        """By key. Pictures of one shape go through the tower together."""
        for picture in pictures:
            self._start(picture)
        alike: dict[Any, dict[str, Tensors]] = defaultdict(dict)
        for picture in pictures:
            processed = self._coming[picture.key].result()
            self._forget(picture)
            alike[tuple(each.shape for each in processed.values())][picture.key] = processed
        self._queue(())
        encoded: dict[str, Tensors] = {}
        for group in alike.values():
            keys = list(group)
            pixels = sum(each.numel() for each in group[keys[0]].values())
            most = 1 if self._model.device.type == "cpu" else max(1, _GPU_BATCH_PIXELS // pixels)
            for batch in (keys[first : first + most] for first in range(0, len(keys), most)):
                found = self._through_tower([group[key] for key in batch])
                encoded.update(zip(batch, found, strict=True))
        for key, tensors in encoded.items():
            self._hold(key, tensors)
            if file := self._file(key):
                write_cached(file, save(tensors))
        return encoded

    @torch.no_grad()
    def _through_tower(self, batch: list[Tensors]) -> list[Tensors]:
        for part in set(self._model.base_model.children()) - {self._model.get_decoder()}:
            part.eval()
        placed = [self._vision_inputs(processed) for processed in batch]
        inputs = {name: torch.cat([each[name] for each in placed]) for name in placed[0]}
        output = self._model.base_model.get_image_features(**inputs, return_dict=True)
        encoded = [_tokens_and_grid(processed) for processed in batch]

        def deal(name: str, joined: Tensor, axis: int) -> None:
            for tensors, own in zip(encoded, joined.cpu().chunk(len(batch), axis), strict=True):
                tensors[name] = own.clone(memory_format=torch.contiguous_format)

        found = output.pooler_output
        deal("features", found if isinstance(found, Tensor) else torch.cat(found), 0)
        if layers := output.get("deepstack_features"):
            deal("deepstack", torch.stack([torch.cat(layer) for layer in layers]), 1)
        return encoded

    def _process(self, *paths: str) -> Tensors:
        images = [_open(path, self._settings.picture_side) for path in paths]
        splits = any(self._splits(image.size) for image in images)
        options = {self._tiling.switch: splits} if self._tiling else {}
        try:
            processed = self._processor(
                text=[self._processor.image_token * len(images)],
                images=[images],
                add_special_tokens=False,
                return_tensors="pt",
                **options,
            )
        except ValueError as error:
            raise UnusableError("unreadable picture", f"{paths[0]}: {error}") from error
        return dict(processed)

    def _vision_inputs(self, processed: Tensors) -> Tensors:
        device, dtype = self._model.device, self._model.dtype
        return {
            name: each.to(device).to(dtype if each.is_floating_point() else each.dtype)
            for name, each in processed.items()
            if name not in _TEXT_INPUTS
        }

    def _file(self, key: str) -> Path | None:
        folder = self._settings.features_folder
        return folder / f"{key}.safetensors" if folder else None

    def _recall(self, key: str) -> Tensors | None:
        if key in self._held:
            self._held.move_to_end(key)
            return self._held[key]
        file = self._file(key)
        return self._hold(key, load_file(file)) if file and file.is_file() else None

    def _hold(self, key: str, tensors: Tensors) -> Tensors:
        self._held_bytes += _bytes(tensors)
        self._held[key] = tensors
        while self._held_bytes > _MEMORY_BYTES:
            self._held_bytes -= _bytes(self._held.popitem(last=False)[1])
        return tensors


def _keep_to_one_core(device: torch.device) -> None:
    """Else torchvision starts a thread for each core in each of ours. A CPU's model needs them."""
    if device.type != "cpu":
        torch.set_num_threads(1)


def _tokens_and_grid(processed: Tensors) -> Tensors:
    return {name: processed[name] for name in ("input_ids", "image_grid_thw") if name in processed}


def _bytes(tensors: Tensors) -> int:
    return sum(tensor.nbytes for tensor in tensors.values())


def _read(path: str) -> bytes:
    try:
        return picture_bytes(path)
    except (OSError, ValueError) as error:
        cause = "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        raise UnusableError(f"{cause} picture", path) from error


def _decode(path: str, side: int | None) -> Image.Image:
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(_read(path))))
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnusableError("unreadable picture", path) from error
    if side:
        image.thumbnail((side, side))
    return image


def _open(path: str, side: int | None) -> Image.Image:
    if (image := _decode(path, side)).mode == "RGB":
        return image
    # A drawing on a clear ground would otherwise be black on black.
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
