"""One training, from its start or its last checkpoint to its result."""

import shutil
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import torch
from rich.console import Console
from transformers import set_seed

from clot.model.memory import fitting_training
from clot.model.network import Network
from clot.model.start import ADAPTER_FOLDER, BASE_FILE, MODEL_FOLDER, identity, resolve
from clot.training.adapters import add_adapter, unfreeze
from clot.training.plan import Plan
from clot.training.progress import Watch
from clot.training.record import (
    CHECKPOINTS,
    Record,
    claimed,
    last_checkpoint,
    write_record,
)
from clot.training.settings import TrainSettings
from clot.training.trainer import PackedTrainer, arguments
from schemas.errors import InterleaveError
from schemas.files import whole_folder
from schemas.pretrained import choose_device, choose_dtype, naming_out_of_memory

_REMEDY = "set checkpointing = true, lower pass_tokens or max_length, or use a smaller model"
# The weights, their gradients and the two moments of AdamW.
_FULL_COPIES = 4

Planner = Callable[[Network, Console], Plan]


def train(
    planner: Planner,
    record: Record,
    settings: TrainSettings,
    out: Path,
    progress: bool,
    full: bool = False,
) -> Path:
    base, earlier = resolve(record.start)
    narrow = choose_dtype(settings.dtype, choose_device(settings.device)) == torch.bfloat16
    args = arguments(settings, out / CHECKPOINTS, autocast=full and narrow)
    main = args.process_index == 0
    console = Console(stderr=True, quiet=not (progress and main), highlight=False)
    result = out / (MODEL_FOLDER if full else ADAPTER_FOLDER)
    with claimed(out, record) if main else nullcontext() as moved, naming_out_of_memory(_REMEDY):
        if moved:
            console.out(f"The data, model or settings changed. The earlier training is in {moved}")
        # Weights that are trained stay in float32, or small updates would be rounded away.
        placed = {"device": str(args.device), "dtype": "float32" if full else settings.dtype}
        copies = _FULL_COPIES if full else 1
        network = Network(base, settings.model_copy(update=placed), copies)
        set_seed(settings.seed)
        model = network.model
        model = unfreeze(model, earlier) if full else add_adapter(model, settings, earlier)
        plan = planner(network, console)
        _announce(plan, Console(stderr=True, quiet=not main, highlight=False))
        fitting, args.activation_checkpointing = fitting_training(
            network.model, copies, plan.longest, settings.checkpointing
        )
        trainer = PackedTrainer(model, args, network, plan, settings)
        trainer.add_callback(watch := Watch(console, out))
        # The processes must cut each step alike. This also waits for the first one's claim.
        offers = torch.tensor([settings.pass_tokens or fitting], device=args.device)
        network.pass_tokens = int(trainer.accelerator.gather(offers).min())
        if args.device.type == "cuda":
            recomputing = ", recomputing activations" if args.activation_checkpointing else ""
            console.out(f"Training on cuda, {network.pass_tokens:,} tokens a pass{recomputing}")
        if checkpoint := last_checkpoint(out):
            console.out(f"Resuming from {checkpoint}")
        with watch.bar:
            trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        if main:
            write_record(out, _completed(record, trainer))
            if network.pictures:
                network.pictures.record_splitting()
            with whole_folder(result) as scratch:
                model.save_pretrained(scratch)
                network.processor.save_pretrained(scratch)
                if not full:
                    (scratch / BASE_FILE).write_text(identity(base), encoding="utf-8")
            shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
        trainer.accelerator.wait_for_everyone()
    return result


def _announce(plan: Plan, console: Console) -> None:
    lines = [f"{each.count:,} {cause} ({each.first})" for cause, each in plan.left_out.items()]
    if not plan.steps:
        raise InterleaveError(
            f"nothing to train on: {'; '.join(lines + plan.notes) or 'the data is empty'}"
        )
    for line in lines:
        console.out(f"left out: {line}")
    for note in plan.notes:
        console.out(f"note: {note}")


def _completed(record: Record, trainer: PackedTrainer) -> Record:
    plan = trainer.plan
    return record.model_copy(
        update={
            "examples": plan.examples,
            "tokens": sum(int(sample.scored.sum()) for step in plan.steps for sample in step),
            "sources": plan.sources,
            "notes": tuple(plan.notes),
            "left_out": plan.left_out,
            "losses": trainer.series("loss"),
            "validation_losses": trainer.series("eval_loss"),
        }
    )
