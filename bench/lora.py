"""LoRA training beside TRL's SFTTrainer: the same model, examples, batches, adapter and optimiser.

Each time runs from loading the model to the saved adapter: CPU seconds or, on a GPU, where the
batches are larger, wall seconds. Rounding to bfloat16 moves a step's loss by a percent or two, so
a short run in float32 must show first that the losses agree.
`python bench/lora.py [MODEL]` takes another text model.
"""

import gc
import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from random import Random

import datasets
import numpy as np
import torch
import transformers
from peft import LoraConfig, get_peft_model
from PIL import Image
from trl import SFTConfig, SFTTrainer

from clot.example import Example
from clot.model.sample import Sample
from clot.training import MidtrainSettings, TuneSettings, midtrain, read_record, tune
from clot.training.plan import example_steps
from schemas.pictures import picture_bytes

ROOT = Path(__file__).parents[1]
HUMOUR = ROOT / "samples" / "humour"
TEXT_MODEL = sys.argv[1] if sys.argv[1:] else "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
ON_GPU = torch.cuda.is_available()
BATCH, STEPS = (32, 16) if ON_GPU else (8, 3)
CHECKED_BATCH, CHECKED_STEPS, PER_PROMPT = 2, 2, 8
SHARED = {"learning_rate": 5e-4, "schedule": "constant", "warmup": 0}
MOST_LOSS_GAP = 0.001

Trainers = tuple[Callable, Callable]
"""Ours and TRL's. Each takes a folder and settings, and returns its losses."""

_LEAN = {"activation_checkpointing": False, "dtype": "bfloat16"}
_SINGLY = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": BATCH}
# The quickest that were found: a CPU gains nothing from a batch, and pays for its padding.
BEST = (
    {"lean, padded": _LEAN, "lean, padding_free": _LEAN | {"padding_free": True}}
    if ON_GPU
    else {"lean, unpadded": _LEAN | _SINGLY}
)
PEERS = {"defaults": {}, **BEST}


def instructions(task: str) -> list[Example]:
    """For each prompt, requests for an answer and choices among four, as CLoT has them."""
    lines = (HUMOUR / "en.jsonl").read_text(encoding="utf-8").splitlines()
    answers = defaultdict(list)
    for row in (row for row in map(json.loads, lines) if row["type"] == task):
        answers[row["question"] or row["image"]].append(row["text"].strip())
    random, made = Random(0), []
    for key in islice(cycle(answers), BATCH * STEPS // PER_PROMPT):
        picture = f"{HUMOUR}/images.zip/images/{key}.jpg" if task == "I2T" else None
        scene = "This picture needs a funny caption." if picture else f"Answer amusingly: {key}"
        others = [text for other in answers if other != key for text in answers[other]]
        for number, true in enumerate(random.choices(answers[key], k=PER_PROMPT)):
            options = random.sample([true, *random.sample(others, 3)], 4)
            listed = [f"{letter}. {text}" for letter, text in zip("ABCD", options, strict=True)]
            choice = "\n".join([scene, "Which is the most creative and funny?", *listed])
            prompt, response = (
                (choice, listed[options.index(true)])
                if number % 4
                else (f"{scene}\nWrite a surprising one.", true)
            )
            made.append(Example(prompt=prompt, response=response, picture=picture))
    return made


def in_our_order(examples: list[Example], settings: TuneSettings) -> list[Example]:
    pictures = [each.picture for each in examples]
    stubs = [
        Sample(np.array([number, ~pictures.index(picture) if picture else 0]), np.ones(2, bool))
        for number, picture in enumerate(pictures)
    ]
    return [examples[stub.tokens[0]] for step in example_steps(stubs, settings) for stub in step]


def completion(example: Example, processor) -> dict:
    """Rendered here, as TRL would else score the line break after the end of the turn too."""
    parts = [{"type": "image"}, {"type": "text", "text": example.prompt}]
    asked = [{"role": "user", "content": parts if example.picture else example.prompt}]
    render = partial(processor.apply_chat_template, tokenize=False)
    prompt = render(asked, add_generation_prompt=True)
    whole = render([*asked, {"role": "assistant", "content": example.response}])
    row = {"prompt": prompt, "completion": whole.removeprefix(prompt).removesuffix("\n")}
    if example.picture:
        # Converted, or `datasets` would compress the JPEG a second time.
        row["images"] = [Image.open(BytesIO(picture_bytes(example.picture))).convert("RGB")]
    return row


def chains() -> list[str]:
    lines = (ROOT / "bench/data/chains-tuning.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        f"{row['before']}\n[IMAGE] <{row['images'][0]['description']}>\n{row['after']}"
        for row in map(json.loads, lines)
    ]


def ours_on_chains(texts: list[str], steps: int, out: Path, **settings) -> list[float]:
    shard = out / "run/shards/open/train-00000.jsonl"
    shard.parent.mkdir(parents=True)
    rows = (json.dumps({"id": str(at), "text": text}) for at, text in enumerate(texts))
    shard.write_text("\n".join(rows), encoding="utf-8")
    chosen = MidtrainSettings(**SHARED, **settings, epochs=steps, batch_tokens=10**9)
    midtrain([out / "run"], TEXT_MODEL, chosen, out, progress=False)
    return [*read_record(out).losses.values()]


def ours_on(examples: list[Example], name: str, batch: int, out: Path, **settings) -> list[float]:
    tune(examples, name, TuneSettings(**SHARED, **settings, batch_size=batch), out, progress=False)
    return [*read_record(out).losses.values()]


def peer(name: str, rows: Callable, batch: int, steps: int, out: Path, **options) -> list[float]:
    sees, ours = name == VISION_MODEL, TuneSettings(**SHARED)
    kind = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    model = kind.from_pretrained(name, dtype=options.pop("dtype", "float32"), use_kernels=False)
    processor = transformers.AutoProcessor.from_pretrained(name)
    if sees:
        processor.image_processor.do_image_splitting = False
    transformers.set_seed(ours.seed)
    layers = r"model\.(text_model\.)?layers\..*_proj"
    lora = LoraConfig(
        r=ours.rank, lora_alpha=ours.alpha, target_modules=layers, task_type="CAUSAL_LM"
    )
    config = {
        "use_cpu": not ON_GPU,
        "per_device_train_batch_size": batch,
        "max_steps": steps,
        "max_length": None,
        "train_sampling_strategy": "sequential",
        "learning_rate": ours.learning_rate,
        "adam_beta2": ours.betas[1],
        "lr_scheduler_type": "constant",
        "logging_steps": 1,
        "save_strategy": "no",
        "disable_tqdm": True,
    }
    trainer = SFTTrainer(
        get_peft_model(model, lora),
        SFTConfig(str(out), **config | options),
        train_dataset=datasets.Dataset.from_list(rows(processor)),
        processing_class=processor,
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    trainer.save_model()
    return [row["loss"] for row in trainer.state.log_history if "loss" in row]


def on_instructions(task: str, batch: int, steps: int) -> Trainers:
    name = VISION_MODEL if task == "I2T" else TEXT_MODEL
    examples = instructions(task)[: batch * steps]
    ordered = in_our_order(examples, TuneSettings(batch_size=batch))
    theirs = partial(
        peer, name, lambda it: [completion(each, it) for each in ordered], batch, steps
    )
    return partial(ours_on, examples, name, batch), theirs


def on_chains(batch: int, steps: int) -> Trainers:
    texts = [*islice(cycle(chains()), batch)]
    theirs = partial(
        peer, TEXT_MODEL, lambda it: [{"text": it.bos_token + t} for t in texts], batch, steps
    )
    return partial(ours_on_chains, texts, steps), theirs


def timed(label: str, train: Callable, **options) -> tuple[float, list[float]]:
    clock = time.perf_counter if ON_GPU else time.process_time
    gc.collect()
    with tempfile.TemporaryDirectory() as folder:
        began = clock()
        losses = train(Path(folder), **options)
        seconds = clock() - began
    shown = " ".join(f"{loss:.4f}" for loss in losses[:3])
    print(f"  {label:<24}{seconds:6.1f} s   losses {shown}", flush=True)
    return seconds, losses


def compare(task: str, trainers: Callable[..., Trainers], peers: list[str]) -> dict[str, float]:
    print(task)
    # This also keeps downloads, and what libraries load on first use, out of the later times.
    ours, theirs = trainers(CHECKED_BATCH, CHECKED_STEPS)
    _, expected = timed("float32: TRL", theirs, bf16=False, activation_checkpointing=False)
    _, found = timed("float32: ours", ours, dtype="float32")
    if (gap := float(np.abs(np.divide(found, expected) - 1).max())) > MOST_LOSS_GAP:
        sys.exit(f"the losses differ by {gap:.2%}, so the work is not the same")
    ours, theirs = trainers(BATCH, STEPS)
    own, _ = timed("ours", ours)
    ratios = {each: timed(f"TRL {each}", theirs, **PEERS[each])[0] / own for each in peers}
    ratios["best"] = min(ratios.values())
    return {key: round(ratio, 2) for key, ratio in ratios.items()} | {"loss_gap": round(gap, 6)}


def main() -> None:
    datasets.disable_progress_bars()
    results = {
        "text": compare("Text instructions", partial(on_instructions, "T2T"), [*PEERS]),
        "chains": compare("Mid-training", on_chains, [*PEERS]),
        # TRL's other settings are slower with pictures, or do not take them.
        "images": compare("Pictures", partial(on_instructions, "I2T"), [*BEST][:1]),
    }
    print(json.dumps({"ratio": results["images"]["best"], **results}))


if __name__ == "__main__":
    main()
