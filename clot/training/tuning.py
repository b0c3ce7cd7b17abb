"""LoRA on conversations, with loss on the assistant's text only."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from clot.example import Conversation, Example, Shown
from clot.libraries import require_training
from clot.model.sample import Sample, UnusableError
from clot.training.plan import Plan, example_steps, reading
from clot.training.record import Record, finished, new_record
from clot.training.settings import TuneSettings
from schemas.pictures import picture_bytes

if TYPE_CHECKING:
    from clot.model.network import Network

Rows = Mapping[str, Conversation | UnusableError]
"""Conversations, or why they could not be read, by where they come from."""


def tune(
    examples: Sequence[Example],
    start: str,
    settings: TuneSettings,
    out: Path,
    *,
    validation: Sequence[Example] = (),
    progress: bool = True,
) -> Path:
    """Returns the adapter's folder. Call it again to resume."""
    require_training()

    def rows(name: str, given: Sequence[Example]) -> dict[str, Conversation]:
        return {f"{name} {n}": each.conversation(each.response) for n, each in enumerate(given, 1)}

    splits = rows("example", examples), rows("validation example", validation)
    record = new_record(start, settings, _contents(examples, validation))
    return finished(Path(out), record) or tune_rows(*splits, record, settings, Path(out), progress)


def tune_rows(
    training: Rows,
    validation: Rows,
    record: Record,
    settings: TuneSettings,
    out: Path,
    progress: bool,
    notes: Sequence[str] = (),
) -> Path:
    from clot.training.running import train

    planner = partial(_plan, training, validation, notes, settings)
    return train(planner, record, settings, out, progress)


def _plan(
    training: Rows,
    validation: Rows,
    notes: Sequence[str],
    settings: TuneSettings,
    network: "Network",
    console: Console,
) -> Plan:
    plan = Plan(notes=list(notes))

    def examples(rows: Rows) -> Iterator[list[Sample]]:
        if network.pictures:
            turns = (turn for row in rows.values() if isinstance(row, tuple) for turn in row)
            parts = (part for turn in turns for part in turn.parts)
            network.pictures.survey(part.picture for part in parts if isinstance(part, Shown))
        for where, row in reading(rows.items(), console):
            try:
                yield _samples(row, network, min(settings.max_length, network.context))
            except UnusableError as error:
                plan.leave_out(where, error)

    usable = list(examples(training))
    # A batch counts examples, so each is dealt by its first sample, and the others follow that.
    led_by = {id(samples[0]): samples for samples in usable}
    steps = example_steps([samples[0] for samples in usable], settings)
    plan.steps = [[each for first in step for each in led_by[id(first)]] for step in steps]
    plan.count_examples(len(usable), steps)
    plan.validation = [sample for samples in examples(validation) for sample in samples]
    return plan


def _samples(row: Conversation | UnusableError, network: "Network", longest: int) -> list[Sample]:
    if isinstance(row, UnusableError):
        raise row
    said = (part for turn in row if turn.role == "assistant" for part in turn.parts)
    if not any(isinstance(part, str) and part.strip() for part in said):
        raise UnusableError("without a response", "the assistant says nothing")
    asked = (part for turn in row if turn.role != "assistant" for part in turn.parts)
    if not any(not isinstance(part, str) or part.strip() for part in asked):
        raise UnusableError("without a prompt", "the assistant is asked nothing")
    if not (samples := network.encoder.replies(row)):
        raise UnusableError("without a prompt", "the assistant speaks first")
    if (length := max(len(sample.tokens) for sample in samples)) > longest:
        raise UnusableError("too long", f"{length:,} tokens, over {longest:,}")
    return samples


def _contents(*splits: Sequence[Example]) -> Iterator[bytes]:
    """All that decides the result. A picture counts by its bytes, wherever it lies."""
    digest = cache(lambda path: sha256(_bytes_or_none(path)).digest())
    for examples in splits:
        yield b"split"
        for each in examples:
            yield ascii(
                (each.prompt, each.response, each.picture and digest(each.picture))
            ).encode()


def _bytes_or_none(path: str) -> bytes:
    try:
        return picture_bytes(path)
    except (OSError, ValueError):
        return b""
