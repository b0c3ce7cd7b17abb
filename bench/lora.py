"""LoRA training beside TRL's SFTTrainer: the same model, examples, steps, adapter and optimiser.

One epoch, in which no example or picture comes twice. Each time runs from loading the model to the
saved adapter: CPU seconds or, on a GPU, wall seconds. TRL is timed in each of its quick settings,
and its best counts. A short run must show first that the losses agree. `ratio` is the lowest.
"""

import argparse
import gc
import json
import os
import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import numpy as np
import torch
import transformers
from peft import LoraConfig, get_peft_model
from PIL import Image
from torch.optim.optimizer import register_optimizer_step_post_hook
from trl import SFTConfig, SFTTrainer

from clot.example import Example
from clot.training import MidtrainSettings, TuneSettings, midtrain, read_record, tune
from schemas.pretrained import choose_device, has_bfloat16

ROOT = Path(__file__).parents[1]
TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
TASKS = "pictures", "text", "chains"
ON_GPU = torch.cuda.is_available()
DTYPE = "bfloat16" if has_bfloat16(choose_device("auto")) else "float32"
SHARED = {"learning_rate": 5e-4, "schedule": "constant", "warmup": 0}
MOST_LOSS_GAP = {"float32": 0.001, "bfloat16": 0.03}
PACKED_LENGTH = 1024
# cuDNN's attention plans anew for each length, so TRL pads to multiples of 128 for it.
WITHOUT_CUDNN = {"cudnn": False, "pad_to_multiple_of": None}


@dataclass
class Job:
    task: str
    model: str
    examples: list[Example]
    batch: int
    epochs: int = 1
    dtype: str = DTYPE

    def texts(self) -> list[str]:
        return [f"{each.prompt}\n{each.response}" for each in self.examples]

    def batch_tokens(self) -> int:
        """What gives as many steps as `batch` examples do."""
        encoded = transformers.AutoTokenizer.from_pretrained(self.model)(self.texts()).input_ids
        return sum(len(ids) + 2 for ids in encoded) * self.batch // len(encoded) + 1


def examples(count: int, pictures: Path | None) -> list[Example]:
    """Each is numbered and has its picture turned its own way, so that we can share nothing."""
    lines = (ROOT / "bench/data/chains-tuning.jsonl").read_text(encoding="utf-8").splitlines()
    figures = sorted((ROOT / "samples/textbook/media").glob("*.png"))
    made = []
    for number, row, figure in zip(range(count), cycle(map(json.loads, lines)), cycle(figures)):
        file = pictures and pictures / f"{number}.jpg"
        if file:
            image = Image.open(figure).convert("RGB").resize((640, 480))
            image.rotate(number * 359 / count, fillcolor="white").save(file)
        reply = f"[IMAGE] <{row['images'][0]['description']}>\n{row['after']}"
        prompt = f"{number}. {row['before']}"
        made.append(Example(prompt=prompt, response=reply, picture=file and str(file)))
    return made


def ours(job: Job, tokens: int, out: Path) -> list[float]:
    shared = SHARED | {"epochs": job.epochs, "dtype": job.dtype}
    if job.task == "chains":
        shard = out / "run/shards/open/train-00000.jsonl"
        shard.parent.mkdir(parents=True)
        rows = (json.dumps({"id": str(at), "text": text}) for at, text in enumerate(job.texts()))
        shard.write_text("\n".join(rows), encoding="utf-8")
        settings = MidtrainSettings(**shared, batch_tokens=tokens)
        midtrain([out / "run"], job.model, settings, out, progress=False)
    else:
        settings = TuneSettings(**shared, batch_size=job.batch)
        tune(job.examples, job.model, settings, out, progress=False)
    return [*read_record(out).losses.values()]


def peer_settings(job: Job, tokens: int) -> dict[str, dict]:
    """TRL neither packs nor flattens examples that have pictures."""
    if not ON_GPU:
        # A CPU gains nothing from a batch, and pays for its padding.
        singly = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": job.batch}
        flat = {} if job.task == "pictures" else {"padding_free": {"padding_free": True}}
        return {"one at a time": singly} | flat
    if job.task == "pictures":
        workers = {"dataloader_num_workers": max(1, os.cpu_count() - 2)}
        return {"workers": workers, "workers, no cuDNN": workers | WITHOUT_CUDNN}
    rows = max(1, round(tokens / PACKED_LENGTH))
    packing = {"packing": True, "max_length": PACKED_LENGTH, "per_device_train_batch_size": rows}
    return {
        "by length": {"train_sampling_strategy": "group_by_length"} | WITHOUT_CUDNN,
        "padding_free": {"padding_free": True} | WITHOUT_CUDNN,
        "packing": packing,
    }


def peer_rows(job: Job, processor) -> datasets.Dataset:
    if job.task == "chains":
        texts = [processor.bos_token + text for text in job.texts()]
        return datasets.Dataset.from_dict({"text": texts})
    # Rendered here, as TRL would else score the line break after the end of the turn too.
    render, rows = partial(processor.apply_chat_template, tokenize=False), []
    for each in job.examples:
        asked, said = each.prompt, each.response
        if each.picture:
            asked = [{"type": "image"}, {"type": "text", "text": asked}]
            said = [{"type": "text", "text": said}]
        turns = [{"role": "user", "content": asked}, {"role": "assistant", "content": said}]
        prompt = render(turns[:1], add_generation_prompt=True)
        row = {"prompt": prompt, "completion": render(turns).removeprefix(prompt).rstrip("\n")}
        rows.append(row | ({"images": [each.picture]} if each.picture else {}))
    made = datasets.Dataset.from_list(rows)
    is_shown = job.task == "pictures"
    return made.cast_column("images", datasets.List(datasets.Image())) if is_shown else made


def peer(job: Job, options: dict, out: Path) -> list[float]:
    options = dict(options)
    torch.backends.cuda.enable_cudnn_sdp(options.pop("cudnn", True))
    sees, own = job.task == "pictures", TuneSettings(**SHARED)
    kind = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    model = kind.from_pretrained(job.model, dtype=job.dtype, use_kernels=False)
    processor = transformers.AutoProcessor.from_pretrained(job.model)
    if sees:
        processor.image_processor.do_image_splitting = False
    transformers.set_seed(own.seed)
    layers = r"model\.(text_model\.)?layers\..*_proj"
    lora = LoraConfig(
        r=own.rank, lora_alpha=own.alpha, target_modules=layers, task_type="CAUSAL_LM"
    )
    config = {
        "use_cpu": not ON_GPU,
        "bf16": job.dtype == "bfloat16",
        "activation_checkpointing": False,
        "per_device_train_batch_size": job.batch,
        "num_train_epochs": job.epochs,
        "max_length": None,
        "learning_rate": own.learning_rate,
        "adam_beta2": own.betas[1],
        "lr_scheduler_type": "constant",
        "logging_steps": 1 if job.epochs > 1 else 10,
        "save_strategy": "no",
        "disable_tqdm": True,
    }
    trainer = SFTTrainer(
        get_peft_model(model, lora),
        SFTConfig(str(out), **config | options),
        train_dataset=peer_rows(job, processor),
        processing_class=processor,
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    trainer.save_model()
    return [row["loss"] for row in trainer.state.log_history if "loss" in row]


def timed(label: str, train) -> tuple[float, list[float]]:
    clock, ends = time.perf_counter if ON_GPU else time.process_time, []
    gc.collect()
    with (
        TemporaryDirectory() as folder,
        register_optimizer_step_post_hook(lambda *_: ends.append(clock())),
    ):
        began = clock()
        losses = train(Path(folder))
        seconds = clock() - began
    late = np.diff(ends)[(len(ends) - 1) // 2 :].mean()
    print(f"  {label:<24}{seconds:6.1f} s, {len(ends)} steps, later ones {late:.3f} s", flush=True)
    return seconds, losses


def loss_gaps(job: Job) -> dict[str, float]:
    """From TRL's in float32, on one small batch. This also loads what loads on first use."""
    size, epochs = (2, 4) if ON_GPU else (1, 2)
    small = Job(job.task, job.model, job.examples[:size], size, epochs, "float32")
    _, expected = timed("check: TRL", partial(peer, small, {}))
    if ON_GPU:
        timed("warm-up: TRL", partial(peer, replace(small, dtype=job.dtype), {}))
    gaps = {}
    for dtype in dict.fromkeys(["float32", job.dtype]):
        own = partial(ours, replace(small, dtype=dtype), small.batch_tokens())
        _, found = timed(f"check: our {dtype}", own)
        gaps[dtype] = round(float(np.abs(np.divide(found, expected) - 1).max()), 6)
        if not gaps[dtype] <= MOST_LOSS_GAP[dtype]:
            sys.exit(f"the work is not the same: our losses are {found}, and TRL's {expected}")
    return gaps


def compare(job: Job) -> dict:
    print(job.task)
    gaps, tokens = loss_gaps(job), job.batch_tokens()
    own, _ = timed("ours", partial(ours, job, tokens))
    best = min(
        timed(f"TRL {name}", partial(peer, job, options))[0]
        for name, options in peer_settings(job, tokens).items()
    )
    found = {"ours": own, "trl": best, "ratio": best / own}
    return {name: round(value, 2) for name, value in found.items()} | {"loss_gaps": gaps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--model", default=TEXT_MODEL, help="for text and chains")
    parser.add_argument("--batch", type=int, default=32 if ON_GPU else 4)
    parser.add_argument("--steps", type=int, default=64 if ON_GPU else 2)
    given, results = parser.parse_args(), {}
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    for task in given.tasks:
        with TemporaryDirectory() as folder:
            model, shown = (
                (VISION_MODEL, Path(folder)) if task == "pictures" else (given.model, None)
            )
            made = examples(given.batch * given.steps, shown)
            results[task] = compare(Job(task, model, made, given.batch))
    print(json.dumps({"ratio": min(each["ratio"] for each in results.values()), **results}))


if __name__ == "__main__":
    main()
