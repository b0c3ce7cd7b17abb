"""Each reply is trained after the very prefix that a model's own chat template gives it."""

from pathlib import Path

import pytest
import torch
from peft import AutoPeftModelForCausalLM, PeftModel
from PIL import Image

from clot.example import Turn
from clot.model.encoding import Encoder
from clot.training import read_record
from interleave.api.training import sft
from tests.clot.test_sft import PICTURE, turn, write
from tests.clot.tiny_models import (
    Plain,
    noise,
    stock_template,
    stock_tokenizer,
    text_model,
    vision_model,
)

SAID = ["Solve.", "[IMAGE] <x>", "Here.", "[TEXT] 4"]
MESSAGES = [
    {"role": role, "content": text}
    for role, text in zip(["user", "assistant"] * 2, SAID, strict=True)
]
LEARNING = {"dtype": "float32", "epochs": 40, "learning_rate": 0.01, "dropout": 0}


class Parts:
    """Hands a template that reads only lists of parts its text in one."""

    def __init__(self, tokenizer):
        self.tokenizer, self.chat_template = tokenizer, tokenizer.chat_template

    def apply_chat_template(self, messages, **options):
        listed = [it | {"content": [{"type": "text", "text": it["content"]}]} for it in messages]
        return self.tokenizer.apply_chat_template(listed, **options)


def asked(processor, count):
    return processor.apply_chat_template(
        MESSAGES[:count], add_generation_prompt=True, enable_thinking=False, return_dict=False
    )


@pytest.mark.parametrize(
    ("name", "sequences", "opening", "end"),
    [
        *((name, 1, "", "<|im_end|>") for name in ("qwen2_5", "qwen2_5_vl", "qwen3_vl", "smollm2")),
        *((name, 2, "", "<|im_end|>") for name in ("qwen3", "qwen3_5_think", "qwen3_5_nothink")),
        ("qwen3_6", 2, "", "<|im_end|>"),
        ("qwen3_8", 1, "", "<|im_end|>"),
        ("qwen3_thinking_2507", 2, "\n</think>\n\n", "<|im_end|>"),
        ("gemma", 1, "", "<end_of_turn>"),
        ("gemma3", 1, "", "<end_of_turn>"),
        ("gemma4", 1, "", "<turn|>"),
        ("gemma4_v10", 2, "", "<turn|>"),
        *((name, 1, "", "<|eot_id|>") for name in ("llama3", "llama3_1", "llama3_2")),
        ("smolvlm", 1, " ", "<end_of_utterance>"),
        ("gptoss", 2, "<|channel|>final<|message|>", "<|return|>"),
    ],
)
def test_a_reply_follows_its_prefix_and_all_that_comes_after_is_scored(
    name, sequences, opening, end
):
    tokenizer = stock_tokenizer(name)
    processor = Parts(tokenizer) if name == "smolvlm" else tokenizer
    turns = tuple(Turn(role=it["role"], parts=(it["content"],)) for it in MESSAGES)
    samples = Encoder(processor, None).replies(turns)
    assert len(samples) == sequences
    targets = []
    for count, (tokens, scored) in zip((1, 3), (samples[0], samples[-1]), strict=True):
        prefix, target = asked(processor, count), tokenizer.encode(opening + SAID[count] + end)
        assert tokens[: len(prefix + target)].tolist() == prefix + target
        assert scored[len(prefix) : len(prefix + target)].all()
        targets += target
    assert sum(sample.scored.sum() for sample in samples) == len(targets)


@pytest.mark.parametrize(
    ("name", "end"),
    [("qwen3_5_think", "<|im_end|>"), ("gemma4_v10", "<turn|>"), ("llama3", "<|eot_id|>")],
)
def test_a_tuned_model_asks_for_its_picture_and_then_answers(tmp_path, name, end):
    tokenizer = stock_tokenizer(name)
    write(tmp_path / "export/open/train/part-00000.parquet", [{"messages": MESSAGES}])
    base = text_model(tmp_path / "base", tokenizer=tokenizer)
    adapter = sft(tmp_path / "export", base, tmp_path / "out", settings=LEARNING)
    assert read_record(tmp_path / "out").examples == 1
    model = AutoPeftModelForCausalLM.from_pretrained(adapter)
    for count in 1, 3:
        prefix = torch.tensor([asked(tokenizer, count)])
        written = model.generate(prefix, max_new_tokens=len(SAID[count]) + 1)
        assert tokenizer.decode(written[0, prefix.shape[1] :]) == SAID[count] + end


@pytest.mark.parametrize(
    ("kind", "name", "end"),
    [
        ("qwen3_vl", "qwen3_5_think", "<|im_end|>"),
        ("idefics3", "smolvlm", "<end_of_utterance>"),
        # TRL has no copy of InternVL's, which is plain ChatML, as the tiny model's is.
        ("internvl", None, "<|im_end|>"),
    ],
)
def test_a_tuned_vision_model_asks_for_its_picture_and_then_reads_it(tmp_path, kind, name, end):
    base, picture = vision_model(tmp_path / "base", kind), noise(tmp_path / "a.png", 0)
    if name:
        template = stock_template(name).replace("<|image_pad|>", "<image>")
        Path(base, "chat_template.jinja").write_text(template, "utf-8")
    messages = [turn(it["role"], it["content"]) for it in MESSAGES]
    messages[2] = turn("user", PICTURE)
    row = {"messages": messages, "images": [{"bytes": Path(picture).read_bytes()}]}
    write(tmp_path / "export/open/train/part-00000.parquet", [row])
    plain = Plain(base)
    adapter = sft(tmp_path / "export", base, tmp_path / "out", settings=LEARNING)
    model, stop = PeftModel.from_pretrained(plain.model, adapter), plain.tokenizer.encode(end)
    for count, shown in (1, {}), (3, {"images": [Image.open(picture)], **plain.tiling}):
        text = plain.processor.apply_chat_template(
            messages[:count], add_generation_prompt=True, enable_thinking=False
        )
        inputs = plain.processor(text=[text], **shown, return_tensors="pt")
        written = model.generate(**inputs, max_new_tokens=20, eos_token_id=stop)
        new = written[0, inputs["input_ids"].shape[1] :]
        assert plain.tokenizer.decode(new).strip() == SAID[count] + end
