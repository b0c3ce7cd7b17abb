"""Mid-training on the shards of runs, or on `jsonl` exports, with loss on every token."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from rich.console import Console

from clot.data.rows import numbered_rows
from clot.libraries import require_training
from clot.model.sample import Sample, Tokens, UnusableError
from clot.training.licences import choose_files
from clot.training.plan import Plan, document_steps, reading
from clot.training.record import file_content, finished, new_record
from clot.training.settings import MidtrainSettings
from schemas.counting import counted
from schemas.errors import InterleaveError
from schemas.licence import LicenceClass
from schemas.mixture import DECISIONS, mix

if TYPE_CHECKING:
    from clot.model.network import Network

_ROWS_AT_ONCE = 512
_EXPORT = "export.json"


class _Row(BaseModel):
    id: str
    text: str = Field(pattern=r"\S")
    source: str = "unknown"
    section: str | None = None


class _Document(NamedTuple):
    where: str
    source: str
    section: str | None
    tokens: Tokens


def midtrain(
    runs: Sequence[Path],
    start: str,
    settings: MidtrainSettings,
    out: Path,
    *,
    progress: bool = True,
) -> Path:
    """Returns the adapter's folder, or the model's for full weights. Call it again to resume."""
    require_training()
    for run in runs:
        if not any(Path(run, name).exists() for name in ("shards", DECISIONS, _EXPORT)):
            raise InterleaveError(f"{run} holds no shards: give the folder of a finished run")

    def shards(licence: LicenceClass) -> list[Path]:
        folders = [Path(run, kind, licence) for run in runs for kind in ("shards", DECISIONS)]
        exports = [Path(run, licence) for run in runs if Path(run, _EXPORT).exists()]
        folders += [folder / split for folder in exports for split in ("train", "validation")]
        return [file for folder in folders for file in sorted(folder.glob("[!.]*.jsonl"))]

    files, notes = choose_files(shards, settings.licences, "the runs hold no shards")
    record = new_record(start, settings, map(file_content, files))
    if result := finished(Path(out), record):
        return result
    from clot.training.running import train

    planner = partial(_plan, files, notes, settings)
    return train(planner, record, settings, Path(out), progress, settings.full)


def _plan(
    files: list[Path],
    notes: list[str],
    settings: MidtrainSettings,
    network: "Network",
    console: Console,
) -> Plan:
    plan = Plan(notes=notes)
    held: dict[str, _Document] = {}
    offered: dict[str, _Document] = {}
    for file in reading(sorted(files, key=_validates, reverse=True), console):
        for name, document in _documents(file, network, plan):
            if name in held or name in offered:
                plan.leave_out(document.where, UnusableError("repeated id", name))
            else:
                (held if _validates(file) else offered)[name] = document
    # Two runs may split the same book differently.
    sections = {document.section for document in held.values()} - {None}
    for name in [name for name, each in offered.items() if each.section in sections]:
        document = offered.pop(name)
        plan.leave_out(document.where, UnusableError("in a validation section", name))

    sizes = ((name, each.source, len(each.tokens) - 1) for name, each in offered.items())
    mixture = mix(sizes, settings.mixture)
    chosen = [each.tokens for name, each in offered.items() if name in mixture.ids]
    longest = min(settings.max_length, network.context)
    plan.sources = mixture.portions
    plan.steps = document_steps(_pieces(chosen, longest), settings)
    plan.count_examples(len(chosen), plan.steps)
    plan.validation = _pieces(_draw([*held.values()], settings.validation_tokens), longest)
    plan.notes += mixture.notes
    if cut := sum(len(tokens) > longest for tokens in chosen):
        plan.notes.append(
            f"{counted(cut, 'document')} over {longest:,} tokens will train in pieces"
        )
    if not held:
        plan.notes.append("there are no validation shards, so there is no validation loss")
    return plan


def _documents(file: Path, network: "Network", plan: Plan) -> Iterator[tuple[str, _Document]]:
    decides = file.parents[1].name == DECISIONS
    rows = _rows(file, plan)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        encoded = network.encoder.documents([row.text for _, row in batch])
        for (where, row), tokens in zip(batch, encoded, strict=True):
            source = DECISIONS if decides else row.source
            yield row.id, _Document(where, source, row.section, tokens)


def _rows(file: Path, plan: Plan) -> Iterator[tuple[str, _Row]]:
    for number, row in numbered_rows(file, _Row):
        where = f"{file}, line {number}"
        if isinstance(row, str):
            plan.leave_out(where, UnusableError("bad row", row))
        else:
            yield where, row


def _draw(documents: list[_Document], budget: int) -> list[Tokens]:
    Random(0).shuffle(documents)
    before = np.cumsum([0, *(len(each.tokens) for each in documents)])
    return [each.tokens for each in documents[: np.searchsorted(before, budget)]]


def _pieces(documents: Sequence[Tokens], longest: int) -> list[Sample]:
    """Pieces overlap by a token, so that each token is predicted once."""
    scored = np.arange(min(longest, max(map(len, documents), default=0))) > 0
    pieces = (
        tokens[start : start + longest]
        for tokens in documents
        for start in range(0, len(tokens) - 1, longest - 1)
    )
    return [Sample(piece, scored[: len(piece)]) for piece in pieces]


def _validates(file: Path) -> bool:
    return file.name.startswith("validation") or file.parent.name == "validation"
