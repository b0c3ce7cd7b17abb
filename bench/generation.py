"""The embedded chat against plain batched `model.generate` under the same schema.

Both get the same weights, precision, threads and prompts, and decode greedily. Rounding makes
their replies drift apart, so the cost compared is seconds for each reply token, prompts included.
"""

import asyncio
import json
import random
import time
from typing import Any

import interleave.models  # noqa: F401  (sets the threads' wait policy before torch loads)

# isort: split
import llguidance.numpy
import torch
from llguidance import LLMatcher

from interleave.models import ModelSettings, open_chat
from interleave.models.embedded.decoding import Vocabulary, compile_grammar
from interleave.models.embedded.loading import load_model
from interleave.models.embedded.prompts import encode_prompt
from schemas.models import ChatRequest, Message
from schemas.pretrained import load_tokenizer

ON_GPU = torch.cuda.is_available()
REQUESTS = 16 if ON_GPU else 6
MAX_TOKENS = 200
SETTINGS = ModelSettings()


def record(**fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def schema(sentences: int) -> dict[str, Any]:
    number = {"type": "integer", "minimum": 1, "maximum": sentences}
    text = {"type": "string", "pattern": "^.{10,200}$"}
    steps = [
        record(do={"enum": ["keep"]}, first=number, last=number),
        record(do={"enum": ["say"]}, text=text),
        record(do={"enum": ["draw"]}, why=text, description=text),
    ]
    return record(steps={"type": "array", "items": {"anyOf": steps}, "minItems": 8, "maxItems": 12})


def problem(rng: random.Random, sentences: int) -> str:
    things = ["crate", "sled", "cart", "skier", "barrel", "piano"]
    forms = [
        "A {} of mass {} kg rests on a slope of {} degrees.",
        "The rope pulls the {} with a force of {} N for {} seconds.",
        "Friction slows the {} from {} m/s over a distance of {} m.",
    ]
    return "\n".join(
        f"{n}. " + rng.choice(forms).format(rng.choice(things), *rng.sample(range(2, 60), 2))
        for n in range(1, sentences + 1)
    )


def make_requests(count: int) -> list[ChatRequest]:
    """About 1,200 shared tokens, then 200 to 900 of each request's own."""
    rng = random.Random(0)
    plan = [
        {"do": "keep", "first": 1, "last": 4},
        {
            "do": "draw",
            "why": "Three forces act in different directions, so I draw them.",
            "description": "A free-body diagram: weight down, the normal force out of the slope.",
        },
        {"do": "say", "text": "The diagram shows that only part of the weight acts downhill."},
        {"do": "keep", "first": 5, "last": 15},
    ]
    shared = [Message(role="system", content="Plan a chain of reasoning for each problem in JSON.")]
    for _ in range(3):
        answer = json.dumps({"steps": plan}, separators=(",", ":"))
        shared += [
            Message(role="user", content=problem(rng, 14)),
            Message(role="assistant", content=answer),
        ]
    return [
        ChatRequest(
            messages=(*shared, Message(role="user", content=problem(rng, sentences))),
            json_schema=schema(sentences),
            max_tokens=MAX_TOKENS,
        )
        for sentences in (rng.randint(9, 40) for _ in range(count))
    ]


async def ours(requests: list[ChatRequest]) -> tuple[float, int]:
    chat = open_chat(SETTINGS)
    # Loads the weights without computing the shared prefix.
    greeting = (Message(role="user", content="Hello"),)
    await chat.complete(ChatRequest(messages=greeting, json_schema=schema(1), max_tokens=8))
    start = time.perf_counter()
    replies = await asyncio.gather(*map(chat.complete, requests))
    seconds = time.perf_counter() - start
    await chat.aclose()
    return seconds, sum(reply.completion_tokens for reply in replies)


def baseline(requests: list[ChatRequest]) -> tuple[float, int]:
    model, tokenizer = load_model(SETTINGS), load_tokenizer(SETTINGS.name)
    vocabulary = Vocabulary(tokenizer, model.config.vocab_size).tokenizer
    model.generate(torch.tensor([[1, 2, 3]], device=model.device), max_new_tokens=8)
    start = time.perf_counter()
    prompts = [encode_prompt(tokenizer, request.messages).tokens for request in requests]
    batch = tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
    width = batch["input_ids"].shape[1]
    matchers = [LLMatcher(vocabulary, compile_grammar(each.json_schema)) for each in requests]
    mask = llguidance.numpy.allocate_token_bitmask(len(requests), vocabulary.vocab_size)

    def constrain(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for row, matcher in enumerate(matchers):
            if tokens.shape[1] > width and not matcher.is_stopped():
                matcher.consume_token(int(tokens[row, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, mask, row)
        masked = scores.cpu()
        llguidance.numpy.apply_token_bitmask_inplace(masked.numpy(), mask)
        return masked.to(scores.device)

    output = model.generate(
        **batch.to(model.device),
        max_new_tokens=MAX_TOKENS,
        do_sample=False,
        logits_processor=[constrain],
    )
    return time.perf_counter() - start, int((output[:, width:] != tokenizer.eos_token_id).sum())


def main() -> None:
    requests = make_requests(REQUESTS)
    our_seconds, our_tokens = asyncio.run(ours(requests))
    plain_seconds, plain_tokens = baseline(requests)
    result = {
        "model": SETTINGS.name,
        "device": "cuda" if ON_GPU else f"{torch.get_num_threads()} threads",
        "requests": REQUESTS,
        "ours": {"seconds": round(our_seconds, 1), "reply_tokens": our_tokens},
        "baseline": {"seconds": round(plain_seconds, 1), "reply_tokens": plain_tokens},
        "ratio": round((plain_seconds / plain_tokens) / (our_seconds / our_tokens), 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
