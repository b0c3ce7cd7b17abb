"""JSON Lines with `<image>` tags and picture files, for LLaMA-Factory and ms-swift."""

import json
from collections.abc import Sequence
from functools import partial

from interleave.exports.examples import OTHER_TEMPLATES, Example, example_rows
from interleave.exports.format import Format, Job, Launch, Part, Record
from interleave.exports.writing import SCHEDULE, to_yaml, write_jsonl
from interleave.solving.tool import DRAW_TOOL
from schemas.licence import LicenceClass

_SPEAKERS = {"user": "human", "assistant": "gpt", "tool": "observation"}
_CALL = "<tool_call>{}</tool_call>"
_json = partial(json.dumps, ensure_ascii=False)
_CONTEXT = 32_768
# No picture has more. LLaMA-Factory's default, a seventh of this, would shrink a diagram's labels.
_MOST_PIXELS = 2048**2


def _conversations(example: Example) -> Record:
    turns = [
        {
            "from": "function_call",
            "value": f"{it.joined()}\n{_CALL.format(_json(it.call))}".lstrip(),
        }
        if it.call
        else {"from": _SPEAKERS[it.role], "value": it.joined()}
        for it in example.turns()
    ]
    return {"conversations": turns} | _tools(example)


def _messages(example: Example) -> Record:
    messages = []
    for turn in example.turns():
        role = "tool_response" if turn.role == "tool" else turn.role
        if (text := turn.joined()) or not turn.call:
            messages.append({"role": role, "content": text})
        if turn.call:
            messages.append({"role": "tool_call", "content": _json(turn.call)})
    return {"messages": messages} | _tools(example)


def _tools(example: Example) -> Record:
    """On every row, or a model would learn to draw whenever it is offered the tool."""
    return {"tools": _json([DRAW_TOOL])} if example.has_tools else {}


def _model(job: Job) -> str:
    return "Qwen/Qwen2.5-VL-7B-Instruct" if job.with_images else "Qwen/Qwen2.5-7B-Instruct"


def _training(licence: LicenceClass) -> Record:
    return {
        "lora_rank": 16,
        "lora_alpha": 32,
        **SCHEDULE,
        "output_dir": f"../lora-{licence}",
    }


def _launch_factory(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    columns = {"messages": "conversations"} | ({"images": "images"} if job.with_images else {})
    columns |= {"tools": "tools"} if job.style == "tool" else {}
    entry = {"formatting": "sharegpt", "columns": columns}
    info = {f"{it.licence_class}_{it.split}": {"file_name": it.folder} | entry for it in parts}
    validation = {"eval_dataset": f"{licence}_validation", "eval_strategy": "epoch"}
    settings = {
        "model_name_or_path": _model(job),
        "template": "qwen2_vl" if job.with_images else "qwen",
        "stage": "sft",
        "do_train": True,
        "dataset_dir": ".",
        "dataset": f"{licence}_train",
        **(validation if validation["eval_dataset"] in info else {}),
        "cutoff_len": _CONTEXT,
        "mask_history": job.row_per_reply,
        **({"image_max_pixels": _MOST_PIXELS} if job.with_images else {}),
        "finetuning_type": "lora",
        "lora_target": "all",
        "bf16": True,
        **_training(licence),
    }
    name = f"lora-{licence}.yaml"
    files = {name: to_yaml(settings), "dataset_info.json": json.dumps(info, indent=2) + "\n"}
    return Launch(f"llamafactory-cli train {name}", files)


def _launch_swift(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    files: dict[str, list[str]] = {}
    for part in parts:
        if part.licence_class == licence:
            key = "dataset" if part.split == "train" else "val_dataset"
            files.setdefault(key, []).append(f"{part.stem}.jsonl")
    settings = {
        "model": _model(job),
        "use_hf": True,
        **files,
        "strict": True,
        # Qwen's own. Without one, a template that has no default refuses every row.
        **({"agent_template": "hermes"} if job.style == "tool" else {}),
        **({"loss_scale": "last_round"} if job.row_per_reply else {}),
        "max_length": _CONTEXT,
        "tuner_type": "lora",
        "target_modules": "all-linear",
        **_training(licence),
    }
    name = f"lora-{licence}.yaml"
    return Launch(f"swift sft {name}", {name: to_yaml(settings)})


_STYLES = "tool", "inline", "prose"
_TAGS = (
    "Each `<image>` stands for the next file in `images`, and is never in a reply, so that no "
    "template drops it or trains on its placeholder."
)
LLAMAFACTORY = Format(
    rows=partial(example_rows, _conversations),
    write=write_jsonl,
    suffix=".jsonl",
    launch=_launch_factory,
    advice=f"{_TAGS} For another model, change `template` too. {OTHER_TEMPLATES}",
    styles=_STYLES,
    has_images=True,
    has_turns=True,
)
SWIFT = Format(
    rows=partial(example_rows, _messages),
    write=write_jsonl,
    suffix=".jsonl",
    launch=_launch_swift,
    advice=f"{_TAGS} To train from another folder, set `ROOT_IMAGE_DIR` to this one. "
    + OTHER_TEMPLATES,
    styles=_STYLES,
    has_images=True,
    has_turns=True,
)
