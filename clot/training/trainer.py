"""transformers' Trainer, with steps that are planned beforehand and read in packed passes."""

from contextlib import nullcontext
from pathlib import Path
from time import monotonic
from typing import Any

import torch
from torch import Tensor
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from clot.model.network import Network
from clot.model.sample import Sample
from clot.model.scoring import score
from clot.training.plan import Plan
from clot.training.settings import TrainSettings
from schemas.errors import InterleaveError
from schemas.pretrained import choose_device

_VALIDATIONS = 4
_SAMPLES_AHEAD = 64


def arguments(settings: TrainSettings, folder: Path, autocast: bool) -> TrainingArguments:
    """Making these joins the other processes, if there are any."""
    device = choose_device(settings.device)
    if device.index is not None:
        raise InterleaveError(
            "to train on one GPU of several, set CUDA_VISIBLE_DEVICES, not device"
        )
    made = TrainingArguments(
        output_dir=str(folder),
        use_cpu=device.type == "cpu",
        bf16=autocast,
        per_device_train_batch_size=1,
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        learning_rate=settings.learning_rate,
        adam_beta1=settings.betas[0],
        adam_beta2=settings.betas[1],
        adam_epsilon=settings.epsilon,
        weight_decay=settings.weight_decay,
        lr_scheduler_type=settings.schedule.replace("constant", "constant_with_warmup"),
        seed=settings.seed,
        logging_steps=1,
        logging_nan_inf_filter=False,
        save_strategy="no",
        save_total_limit=1,
        report_to="none",
        disable_tqdm=True,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        ddp_find_unused_parameters=False,
        ddp_broadcast_buffers=False,
    )
    # Several GPUs take a process each. Else the trainer would cut a packed row across them.
    made._n_gpu = min(made.n_gpu, 1)
    return made


class PackedTrainer(Trainer):
    """A row of its data set is one process's turn at one step."""

    def __init__(
        self,
        model: Any,
        args: TrainingArguments,
        network: Network,
        plan: Plan,
        settings: TrainSettings,
    ) -> None:
        # Rounded down: a warm-up's first step learns nothing, and a short run cannot spare it.
        args.warmup_steps = int(settings.warmup * len(plan.steps))
        super().__init__(
            model,
            args,
            data_collator=lambda turns: {"turn": turns[0]},
            train_dataset=range(len(plan.steps) * args.world_size),
            callbacks=[_Pace(self, settings.checkpoint_minutes * 60)],
        )
        self.remove_callback(PrinterCallback)
        self._network, self.plan = network, plan
        self._foreseen = 0

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Tensor:
        step, network = inputs["turn"] // self.args.world_size, self._network
        # Setting the mode visits every module, which takes as long as a small model's pass.
        if not network.model.training:
            model.train()
        self._look_ahead(step)
        samples, passes = self.plan.steps[step], self._passes(step)
        # Gradients are averaged over the processes, and the loss is a mean over the step's tokens.
        weight = self.args.world_size / sum(int(sample.scored.sum()) for sample in samples)
        total = torch.zeros((), device=self.args.device)
        for left, own in zip(range(len(passes), 0, -1), passes, strict=True):
            with self.accelerator.no_sync(model) if left > 1 else nullcontext():
                # A process with nothing to read must still take part in the exchange of gradients.
                scores = network.log_probabilities(own or samples[:1], model)
                loss = scores.sum() * -weight * bool(own)
                self.accelerator.backward(loss)
            total += loss.detach()
        return total

    def _passes(self, step: int) -> list[list[Sample]]:
        """This process's."""
        samples, processes = self.plan.steps[step], self.args.world_size
        groups = self._network.passes(samples, processes)[self.args.process_index :: processes]
        return [[samples[index] for index in group] for group in groups]

    def _look_ahead(self, step: int) -> None:
        if pictures := self._network.pictures:
            steps = self.plan.steps
            end = min(step + 2 + _SAMPLES_AHEAD // len(steps[step]), len(steps))
            for later in range(max(step, self._foreseen), end):
                pictures.expect(each.needed() for own in self._passes(later) for each in own)
            self._foreseen = max(end, self._foreseen)

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        own = self.plan.validation[self.args.process_index :: self.args.world_size]
        self._network.model.eval()
        total = sum(float(each.sum()) for each in score(self._network, own))
        summed = self.accelerator.reduce(torch.tensor(total, device=self.args.device), "sum")
        tokens = sum(int(sample.scored.sum()) for sample in self.plan.validation)
        metrics = {"eval_loss": -float(summed) / tokens}
        self.log(metrics)
        self.control.should_evaluate = False
        return metrics

    def series(self, name: str) -> dict[int, float]:
        return {int(row["step"]): row[name] for row in self.state.log_history if name in row}


class _Pace(TrainerCallback):
    """Saves by the clock, since a step may take a second or an hour, and validates by steps."""

    def __init__(self, trainer: PackedTrainer, seconds: float) -> None:
        self._trainer, self._seconds, self._saved = trainer, seconds, monotonic()

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._trainer.plan.validation and not state.global_step:
            self._trainer.evaluate()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        due = torch.tensor(float(monotonic() - self._saved >= self._seconds), device=args.device)
        if self._trainer.accelerator.reduce(due, "sum"):
            control.should_save, self._saved = True, monotonic()
        control.should_evaluate = bool(self._trainer.plan.validation) and (
            state.global_step * _VALIDATIONS % state.max_steps < _VALIDATIONS
        )
