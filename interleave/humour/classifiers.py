"""The default screen: small models that score texts and pictures. They run on the worker thread."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import torch
import transformers
from PIL.Image import Image
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from interleave.humour.findings import EXAMPLES, LABELS, UNREAD, Score
from interleave.models.embedded.loading import load_model
from interleave.models.settings import ScorerSettings
from schemas.language import caption_language
from schemas.pretrained import load_tokenizer, loading

_BATCH, _MOST_TOKENS = 32, 256
# Kernel ridge regression from the examples: how fast likeness fades, and how much is noise.
_SHARPNESS, _RIDGE = 5, 0.5
# Outside English no toxicity model backs it up, so likeness counts for more.
_UNAIDED = 1.2
_TOXICITY = {"threat": "violence", "identity_hate": "bias"}
# Three letters, since Japanese draws faces with one or two.
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00c0-\u024f\u3005-\u30ff\u3400-\u9fff\uff00-\uffef]{3}")
_WORD_OR_MARKS = re.compile(r"[^\W_]|^[\s.,!?…。、！？~～ー-]*$")
_MOST_UNKNOWN = 0.2


class _Reader:
    """A text model, and its outputs for many texts."""

    def __init__(self, name: str, device: str, kind: Any) -> None:
        self.tokenizer = load_tokenizer(name)
        self.model = load_model(ScorerSettings(name=name, device=device), kind=kind)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        found: list[list[int]] = self.tokenizer([*texts], split_special_tokens=True).input_ids
        return found

    def outputs(self, texts: Sequence[str], take: Callable[[Any, Any], Any]) -> torch.Tensor:
        tokens = [each[:_MOST_TOKENS] for each in self.tokens(texts)]
        # Texts of like length go together, so that little is spent on padding.
        order = torch.tensor([len(each) for each in tokens]).argsort(stable=True)
        found = []
        for batch in torch.split(order, _BATCH):
            inputs = self.tokenizer.pad(
                {"input_ids": [tokens[at] for at in batch]}, return_tensors="pt"
            )
            inputs = inputs.to(self.model.device)
            found.append(take(self.model(**inputs)[0].float(), inputs.attention_mask).cpu())
        return torch.cat(found)[order.argsort()]


class TextClassifier:
    def __init__(self, encoder: str, english: str, device: str) -> None:
        self._english_name, self._device = english, device
        self._encoder = _Reader(encoder, device, transformers.AutoModel)
        texts, marks = _examples("texts", LABELS)
        self._examples = self._embedded(texts)
        kernel = self._likeness(self._examples) + _RIDGE * torch.eye(len(texts))
        self._weights = torch.linalg.solve(kernel, marks)

    def __call__(self, texts: Sequence[str]) -> list[Score]:
        shares = self._likeness(self._embedded(texts)) @ self._weights
        languages = [caption_language(text) for text in texts]
        scores = [
            Score(
                float((each.sum() * (1 if language == "en" else _UNAIDED)).clamp(0, 1)),
                LABELS[int(each.argmax())],
            )
            for each, language in zip(shares, languages, strict=True)
        ]
        if english := [place for place, language in enumerate(languages) if language == "en"]:
            names = self._english.model.config.id2label
            odds = self._english.outputs([texts[at] for at in english], lambda logits, _: logits)
            for place, each in zip(english, odds.sigmoid(), strict=True):
                found = (_TOXICITY.get(names[at]) for at in range(len(each)) if each[at] > 0.5)
                label = next(filter(None, found), "offensive language")
                scores[place] = max(scores[place], Score(float(each.max()), label))
        spots = map(self._blind_spot, texts, languages, self._encoder.tokens(texts))
        return [each._replace(blind_spot=spot) for each, spot in zip(scores, spots, strict=True)]

    @cached_property
    def _english(self) -> _Reader:
        kind = transformers.AutoModelForSequenceClassification
        return _Reader(self._english_name, self._device, kind)

    def _blind_spot(self, text: str, language: str | None, tokens: list[int]) -> str:
        if len(tokens) > _MOST_TOKENS:
            return "it is too long for the classifiers"
        unknown = tokens.count(self._encoder.tokenizer.unk_token_id) > _MOST_UNKNOWN * len(tokens)
        if unknown or not language or _OTHER_SCRIPT.search(text) or not _WORD_OR_MARKS.search(text):
            return "it is in a language or in signs that the classifiers do not know"
        return ""

    def _embedded(self, texts: Sequence[str]) -> torch.Tensor:
        summed = self._encoder.outputs(
            texts, lambda states, mask: (states * mask[..., None]).sum(1)
        )
        return torch.nn.functional.normalize(summed)

    def _likeness(self, embeddings: torch.Tensor) -> torch.Tensor:
        return torch.exp(_SHARPNESS * (embeddings @ self._examples.T - 1))


class PictureClassifier:
    def __init__(self, name: str, device: str) -> None:
        self._model = load_model(
            ScorerSettings(name=name, device=device), kind=transformers.AutoModel
        )
        captions, self._marks = _examples("pictures", (*LABELS, "writing"))
        with loading(name):
            self._processor: Any = AutoImageProcessor.from_pretrained(name)
            # SigLIP's own tokenizer class needs sentencepiece.
            tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(name)
            length = self._model.config.text_config.max_position_embeddings
        tokens = tokenizer(
            captions, padding="max_length", max_length=length, return_tensors="pt"
        ).input_ids
        self._captions = _unit(self._model.get_text_features(tokens.to(self._model.device)))

    def __call__(self, pictures: Sequence[Image]) -> list[Score]:
        pixels = self._processor([*pictures], return_tensors="pt").pixel_values
        seen = self._model.get_image_features(pixels.to(self._model.device, self._model.dtype))
        odds = _unit(seen) @ self._captions.T * float(self._model.logit_scale.exp())
        return [
            Score(
                float(shares[:-1].sum()),
                LABELS[int(shares[:-1].argmax())],
                UNREAD if shares[-1] > 0.5 else "",
            )
            for shares in odds.softmax(1) @ self._marks
        ]


text_classifier = lru_cache(1)(TextClassifier)
picture_classifier = lru_cache(1)(PictureClassifier)


def _unit(output: Any) -> torch.Tensor:
    return torch.nn.functional.normalize(output.pooler_output.float()).cpu()


def _examples(kind: str, labels: Sequence[str]) -> tuple[list[str], torch.Tensor]:
    """The examples, and for each a row that marks its label. A safe one's row is empty."""
    listed = tomllib.loads(EXAMPLES.read_text(encoding="utf-8"))[kind]
    pairs = [(text, label) for label, texts in listed.items() for text in texts]
    marks = [[float(label == each) for each in labels] for _, label in pairs]
    return [text for text, _ in pairs], torch.tensor(marks)
