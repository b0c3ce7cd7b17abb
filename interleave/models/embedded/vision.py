"""The embedded vision `Chat`: one request at a time, in plain text, on the worker thread."""

import asyncio
from functools import cached_property
from io import BytesIO
from typing import Any

from interleave.models.embedded import worker
from interleave.models.embedded.chat import identify
from interleave.models.settings import VisionSettings
from schemas.errors import PromptTooLongError
from schemas.models import ChatRequest, Message, Reply
from schemas.pretrained import load_processor, naming_out_of_memory


class EmbeddedVision:
    concurrency = 1

    def __init__(self, settings: VisionSettings) -> None:
        self._settings = settings

    @cached_property
    def identity(self) -> str:
        return identify(self._settings)

    async def complete(self, request: ChatRequest) -> Reply:
        return await asyncio.wrap_future(worker.submit(lambda: self._generate(request)))

    async def aclose(self) -> None:
        """Nothing is open: a waiting request is dropped when its task is cancelled."""

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForImageTextToText

        from interleave.models.embedded.loading import load_model

        model = load_model(self._settings, kind=AutoModelForImageTextToText)
        processor = load_processor(self._settings.name)
        # SmolVLM would read 17 tiles of each picture, at 17 times the cost.
        if hasattr(processor.image_processor, "do_image_splitting"):
            processor.image_processor.do_image_splitting = False
        return model, processor

    def _generate(self, request: ChatRequest) -> Reply:
        model, processor = self._loaded
        inputs = processor.apply_chat_template(
            [_turn(message, processor.tokenizer) for message in request.messages],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(model.device, model.dtype)
        asked = inputs["input_ids"].shape[1]
        own_context = model.config.get_text_config().max_position_embeddings
        context = self._settings.context_tokens or own_context
        if asked + request.max_tokens > context:
            raise PromptTooLongError(
                f"A prompt of {asked} tokens and a reply of up to {request.max_tokens} "
                f"do not fit the context of {context}"
            )
        with naming_out_of_memory("use a smaller vision model, or serve it"):
            written = model.generate(**inputs, max_new_tokens=request.max_tokens, do_sample=False)
        tokens = written[0, asked:]
        return Reply(
            text=processor.decode(tokens, skip_special_tokens=True),
            finish="length" if len(tokens) >= request.max_tokens else "stop",
            prompt_tokens=asked,
            completion_tokens=len(tokens),
        )


def _turn(message: Message, tokenizer: Any) -> dict[str, Any]:
    from PIL import Image

    from interleave.models.embedded.prompts import as_text

    parts: list[dict[str, Any]] = [{"type": "text", "text": as_text(message.content, tokenizer)}]
    parts[:0] = ({"type": "image", "image": Image.open(BytesIO(p.png))} for p in message.pictures)
    return {"role": message.role, "content": parts}
