"""Parquet that `datasets` loads with its pictures: `trl`, and the fuller `hf`."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import pyarrow as pa

from interleave.exports.examples import OTHER_TEMPLATES, PICTURE, Example, Turn, example_rows
from interleave.exports.format import Format, Job, Launch, Part, Record, Row
from interleave.exports.pictures import exported_png
from interleave.exports.writing import ABOUT_FIELDS, JSONS, SCHEDULE, flat, to_yaml, write_table
from interleave.solving.tool import DRAW_TOOL, compact
from schemas.licence import LicenceClass
from schemas.tagged import defused

_ROWS_IN_A_GROUP = 100
# As in LLaMA-Factory and ms-swift, the vision tower stays frozen.
_LANGUAGE_LAYERS = r"(?!.*(vision|visual|audio|connector|projector)).*_proj"
_IMAGES = pa.list_(pa.struct({"bytes": pa.binary(), "path": pa.string()}))
PIECES = pa.list_(pa.struct({"type": pa.string(), "text": pa.string()}))
_STEP = dict.fromkeys(("tag", "text", "author", "role"), pa.string())
_TOOLS = json.dumps([DRAW_TOOL])
_HF_FIELDS = {
    "question": pa.string(),
    "answer": pa.string(),
    "steps": pa.list_(pa.struct(_STEP | {"given": pa.bool_(), "image": pa.int32()})),
}


def message_of(turn: Turn, with_images: bool) -> Record:
    pieces = [{"type": "image" if it is PICTURE else "text", "text": it} for it in turn.pieces]
    message = {"role": turn.role, "content": pieces if with_images else turn.joined()}
    calls = [{"type": "function", "function": turn.call}]
    return message | ({"tool_calls": calls} if turn.call else {})


def _messages(example: Example) -> Record:
    messages: list[Any] = [message_of(turn, example.with_images) for turn in example.turns()]
    if example.has_tools:
        messages = list(map(compact, messages))
    # A chain is the reasoning, so a template that would open a thought of its own is told not to.
    more: Record = {"chat_template_kwargs": {"enable_thinking": False}}
    more |= {"tools": _TOOLS} if example.has_tools else {}
    if example.replies:
        return {"prompt": messages[:-1], "completion": messages[-1:]} | more
    return {"messages": messages} | more


def _steps_and_messages(example: Example) -> Record:
    steps, pictured = [], example.pictured()
    for place, step in enumerate(example.given + example.response):
        image = pictured.index(step) if step in pictured else None
        steps.append(
            {"tag": step.tag, "text": defused(step.text), "author": step.author, "role": step.role}
            | {"given": place < len(example.given), "image": image}
        )
    question = example.prompt().joined()
    return {"question": question, "answer": example.answer(), "steps": steps} | _messages(example)


def _write(own_fields: dict[str, Any], job: Job, part: Part, rows: Iterator[Row]) -> None:
    content = PIECES if job.with_images else pa.string()
    turns = pa.list_(pa.struct({"role": pa.string(), "content": content}))
    names = ["prompt", "completion"] if job.row_per_reply else ["messages"]
    fields = own_fields | dict.fromkeys(names, turns)
    if job.style == "openai":
        # A struct would give each call every other call's arguments, and each turn a call.
        fields |= dict.fromkeys(names, JSONS) | {"tools": pa.string()}
    # A processor whose template lacks the argument, as SmolVLM's does, warns at every batch.
    if job.row_per_reply or not job.with_images:
        fields["chat_template_kwargs"] = pa.struct({"enable_thinking": pa.bool_()})
    write_with_images(fields, job, part, rows)


def write_with_images(fields: dict[str, Any], job: Job, part: Part, rows: Iterator[Row]) -> None:
    # Any `images` column puts TRL in vision mode, so a text export has none.
    schema = pa.schema(
        {"id": pa.string()}
        | fields
        | ({"images": _IMAGES} if job.with_images else {})
        | ABOUT_FIELDS
    )
    if job.with_images:
        declared = {"info": {"features": {"images": [{"_type": "Image"}]}}}
        schema = schema.with_metadata({"huggingface": json.dumps(declared)})
    records = (flat(row) | {"images": list(map(_embedded, row.pictures))} for row in rows)
    write_table(job, part, records, schema, ceil(part.rows / _ROWS_IN_A_GROUP))


def _embedded(picture: str) -> Record:
    return {"bytes": exported_png(picture), "path": Path(picture).name}


def lora_settings(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Record:
    small = "SmolVLM-256M-Instruct" if job.with_images else "SmolLM2-135M-Instruct"
    # SmolVLM's template would drop each call without a word.
    model = "Qwen/Qwen3-VL-2B-Instruct" if job.style == "openai" else f"HuggingFaceTB/{small}"
    validated = any(part.folder == f"{licence}/validation" for part in parts)
    return {
        "model_name_or_path": model,
        "dataset_name": f"./{licence}",
        "use_peft": True,
        "lora_r": 16,
        "lora_alpha": 32,
        "lora_target_modules": [_LANGUAGE_LAYERS],
        **SCHEDULE,
        "eval_strategy": "epoch" if validated else "no",
        "dataset_test_split": "validation",
        "output_dir": f"../lora-{licence}",
    }


def launch_lora(own: Record, job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    settings = lora_settings(job, licence, parts) | own | {"max_length": None}
    name = f"lora-{licence}.yaml"
    return Launch(f"trl sft --config {name}", {name: to_yaml(settings)})


def _launch(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    loss = "completion_only_loss" if job.row_per_reply else "assistant_only_loss"
    return launch_lora({loss: True}, job, licence, parts)


_STYLES = "inline", "openai", "prose"
_TURNS = (
    "A row is a conversation. Each picture is in a user's turn, so that no chat template drops it "
    "or trains on its placeholder. Add `--model_name_or_path` to train another model, and run "
    f"the result with `enable_thinking=False`. {OTHER_TEMPLATES}"
)

TRL = Format(
    rows=partial(example_rows, _messages),
    write=partial(_write, {}),
    suffix=".parquet",
    launch=_launch,
    advice=_TURNS,
    has_turns=True,
    has_images=True,
    styles=_STYLES,
)
HF = Format(
    rows=partial(example_rows, _steps_and_messages),
    write=partial(_write, _HF_FIELDS),
    suffix=".parquet",
    launch=_launch,
    advice=f"`steps` is the chain, and a step's `image` is its place in `images`. {_TURNS}",
    has_images=True,
    styles=_STYLES,
)
