"""Parquet for ThinkMorph's fork of Bagel, the one trainer here that learns to draw."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from interleave.exports.examples import Example, example_rows
from interleave.exports.format import Format, Job, Launch, Part, Record, Row
from interleave.exports.pictures import Size, exported_png, size_of
from interleave.exports.writing import ABOUT_FIELDS, flat, to_yaml, write_table
from schemas.chain import ANSWER_LEAD, Step
from schemas.licence import LicenceClass
from schemas.pictures import to_png
from schemas.tagged import defused, to_tagged


class _Resize(NamedTuple):
    """How the loader fits a picture to one of the model's two encoders."""

    image_stride: int
    min_image_size: int
    max_image_size: int

    def tokens(self, size: Size) -> int:
        scale = min(max(1, self.min_image_size / min(size)), self.max_image_size / max(size))
        return ceil(size[0] * scale / self.image_stride) * ceil(size[1] * scale / self.image_stride)


# The largest sizes that the model has positions for.
_VAE, _VIT = _Resize(16, 512, 1024), _Resize(14, 224, 980)
_SIDES = range(_VAE.max_image_size, _VAE.min_image_size - 1, -128)
# Below this, the smallest labels of a drawing are under 8 pixels high. A book's are larger.
_LEAST_SCALE, _LEAST_SCALE_OF_A_SHEET = 0.6, 0.4
_BLANK = 512, 512
_GAP = 16

_BATCH_TOKENS = 32_768
# The loader skips a row that is longer than a batch, by a tokenizer that we do not have.
_ROW_TOKENS = _BATCH_TOKENS - 1000
_RANKS, _EPOCHS, _MOST_STEPS_UNSAVED = 8, 3, 1000
# The loader deals whole row groups to ranks and workers, and drops those left over.
_ROW_GROUPS = 128
_LAUNCHER = "train_bagel.py"
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "image_list": pa.list_(pa.binary()),
        "instruction_list": pa.list_(pa.string()),
        "output_text_list": pa.list_(pa.string()),
        "has_problem_image": pa.bool_(),
        "sequence_tokens": pa.int64(),
    }
    | ABOUT_FIELDS
)


def _content(example: Example) -> Record:
    *earlier, last = example.stretches()
    outputs = [f"<think>{_words(steps)}</think><image_start>" for steps in earlier]
    outputs.append(_ending(last, example.answer()))
    return {
        "instruction_list": [example.prompt().joined(picture="")],
        "output_text_list": [outputs[0], *(f"<image_end>{text}" for text in outputs[1:])],
        "has_given": any(step.role == "given" for step in example.given),
    }


def _ending(steps: Sequence[Step], answer: str | None) -> str:
    """Without a short answer, the last step is the reply, and is not called one."""
    reply = f"<answer>{answer}</answer>" if answer else _words(steps[-1:])
    repeats = len(steps) > 1 and _words(steps[-1:]).removeprefix(ANSWER_LEAD) == answer
    thought = steps[:-1] if repeats or not answer else steps
    return (f"<think>{_words(thought)}</think>" if thought else "") + reply


def _words(steps: Sequence[Step]) -> str:
    """A picture's description comes just before its pixels, which are generated from it."""
    return defused("\n".join(to_tagged([it]) if it.tag == "IMAGE" else it.text for it in steps))


def _rows(job: Job) -> Iterator[Row]:
    """The loader trains on every picture but the first, so evidence goes into that one."""
    for row in example_rows(_content, job, observes=False):
        yield row if row.lacks_images else _fitted(row)


def _fitted(row: Row) -> Row:
    """Finds the longest side for a row's pictures at which it fits, if they stay legible."""
    posed, drawn = ([*map(size_of, each)] for each in _divided(row))
    problem = _sheet(posed)[0] if posed else _BLANK
    least = max((max(size) * _LEAST_SCALE for size in drawn), default=0)
    if posed and row.content["has_given"]:  # Evidence has its description beside it.
        scale = _LEAST_SCALE_OF_A_SHEET if posed[1:] else _LEAST_SCALE
        least = max(least, max(problem) * scale)
    for side in (side for side in _SIDES if side >= least):
        first, *rest = (_within(side, size) for size in (problem, *drawn))
        tokens = row.about["tokens"] + _VAE.tokens(first) + _VIT.tokens(first)
        tokens += sum(2 * _VAE.tokens(size) + _VIT.tokens(size) for size in rest)
        if tokens <= _ROW_TOKENS:
            found = {"side": side, "sequence_tokens": tokens, "has_problem_image": bool(posed)}
            return row._replace(content=row.content | found)
    return row._replace(is_illegible=True)


def _divided(row: Row) -> tuple[Sequence[str], Sequence[str]]:
    """The prompt's pictures, and those that the model draws."""
    posed = len(row.pictures) - len(row.content["output_text_list"]) + 1
    return row.pictures[:posed], row.pictures[posed:]


def _within(side: int, size: Size) -> Size:
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _sheet(sizes: Sequence[Size]) -> tuple[Size, list[Size]]:
    """Its size and each panel's corner, in the columns that make it the least long."""
    step = max(width for width, _ in sizes) + _GAP

    def in_columns(count: int) -> tuple[Size, list[Size]]:
        corners, top = [], 0
        for first in range(0, len(sizes), count):
            line = sizes[first : first + count]
            corners += [(place * step, top) for place in range(len(line))]
            top += max(height for _, height in line) + _GAP
        return (count * step - _GAP, top - _GAP), corners

    return min(map(in_columns, range(1, len(sizes) + 1)), key=lambda each: max(each[0]))


def _write(job: Job, part: Part, rows: Iterator[Row]) -> None:
    records = (flat(row) | {"image_list": _images(row)} for row in rows)
    write_table(job, part, records, _SCHEMA, _ROW_GROUPS)
    (job.staging / "blank.png").write_bytes(_blank())


def _images(row: Row) -> list[bytes]:
    (posed, drawn), side = _divided(row), row.content["side"]
    problem = _joined(posed, side) if posed else _blank()
    return [problem, *(_joined([picture], side) for picture in drawn)]


def _joined(pictures: Sequence[str], side: int) -> bytes:
    if len(pictures) == 1 and side == _VAE.max_image_size:
        return exported_png(pictures[0])
    size, corners = _sheet([*map(size_of, pictures)])
    sheet = Image.new("RGB", size, "white")
    for picture, corner in zip(pictures, corners, strict=True):
        with Image.open(picture) as panel:
            sheet.paste(panel, corner)
    return to_png(sheet.resize(_within(side, size), Image.Resampling.LANCZOS))


@cache
def _blank() -> bytes:
    return to_png(Image.new("RGB", _BLANK, "white"))


def _launch(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    info = {f"{it.stem}.parquet": {"num_row_groups": min(_ROW_GROUPS, it.rows)} for it in parts}
    registry: dict[str, Record] = {}
    for part in parts:
        entry: Record = {"data_dir": part.folder, "parquet_info_path": "parquet_info.json"}
        entry = registry.setdefault(f"{part.licence_class}_{part.split}", entry)
        entry["num_files"] = entry.get("num_files", 0) + 1
        entry["num_total_samples"] = entry.get("num_total_samples", 0) + part.rows
    own = [part for part in parts if part.folder == f"{licence}/train"]
    is_uneven = sum(min(_ROW_GROUPS, part.rows) for part in own) % _RANKS
    dataset = {
        "dataset_names": [f"{licence}_train"],
        # Files that are named several times give every rank a share, and leave no row over.
        "num_used_data": [len(own) * (_RANKS if is_uneven else 1)],
        "image_transform_args": _VAE._asdict(),
        "vit_image_transform_args": _VIT._asdict(),
        "is_mandatory": True,
        "weight": 1,
    }
    name = f"bagel-{licence}.yaml"
    files = {
        name: to_yaml({"unified_edit": dataset}),
        "parquet_info.json": json.dumps(info, indent=2) + "\n",
        "dataset_info.txt": f"\nDATASET_INFO['unified_edit'] |= {json.dumps(registry, indent=4)}\n",
        _LAUNCHER: Path(__file__).with_name(f"{_LAUNCHER}.txt").read_text(encoding="utf-8"),
    }
    tokens, draws = _totals(job, own)
    command = (
        'cat dataset_info.txt >> "$THINKMORPH/data/dataset_info.py"\n'
        f'PYTHONPATH="$THINKMORPH" torchrun --nproc_per_node {_RANKS} {_LAUNCHER} \\\n'
        f"  --dataset_config_file {name} --auto_resume True --wandb_offline True \\\n"
        '  --model_path "$BAGEL" --resume_from "$BAGEL" --resume_model_only True \\\n'
        "  --finetune_from_hf True --finetune_from_ema True --max_latent_size 64 \\\n"
        "  --vit_cond_dropout_prob 0 --text_cond_dropout_prob 0 --lr 1e-5 \\\n"
        f"  --max_num_tokens_per_sample {_BATCH_TOKENS} --num_workers 1 \\\n"
        f"  {_schedule(tokens)} \\\n"
        f"  --results_dir ../bagel-{licence} --checkpoint_dir ../bagel-{licence}/checkpoints"
    )
    note = f"no {licence} row draws a picture, and ThinkMorph's trainer needs some that do"
    return Launch(command, files, () if draws else (note,))


def _totals(job: Job, parts: Sequence[Part]) -> tuple[int, bool]:
    """The tokens that the trainer reads, and whether any row draws."""
    tokens, draws = 0, False
    for part in parts:
        with pq.ParquetFile(job.staging / f"{part.stem}.parquet") as file:
            rows = file.read(["sequence_tokens", "output_text_list"]).to_pydict()
        tokens += sum(rows["sequence_tokens"])
        draws = draws or any(len(outputs) > 1 for outputs in rows["output_text_list"])
    return tokens, draws


def _schedule(tokens: int) -> str:
    """The trainer's own warms up for 2,000 steps, saves after them, and averages over 10,000."""
    wanted = ceil(_EPOCHS * tokens / (_RANKS * _BATCH_TOKENS))
    saves = ceil(wanted / _MOST_STEPS_UNSAVED)
    every = ceil(wanted / saves)
    steps = saves * every
    return (
        f"--total_steps {steps} --save_every {every} --warmup_steps {steps // 20} "
        f"--ema {max(0, 1 - 10 / steps):.5g}"
    )


THINKMORPH = Format(
    rows=_rows,
    write=_write,
    suffix=".parquet",
    launch=_launch,
    advice="The first of `image_list` is the problem's picture, which has no loss: its givens and "
    "the source's evidence, on one sheet. A problem with neither has `blank.png`, which "
    f"`{_LAUNCHER}` leaves out. That script runs ThinkMorph's trainer, and ends it after the last "
    f"checkpoint, at about {_EPOCHS} epochs. `$THINKMORPH` is a clone of ThinkMorph and `$BAGEL` "
    "the model's folder. That trainer has no LoRA, so this is a full fine-tune. A file has "
    f"{_ROW_GROUPS} row groups, or one for each row if it has fewer; with other numbers of ranks "
    "or workers, their product must divide the total, or the loader drops the rest.\n\n"
    "ThinkMorph's inference stops after its third picture, with no answer, unless you raise "
    "`max_rounds`. It draws every picture in the shape of the problem's, or else in "
    "`image_shapes`, and it cuts each stretch of text at `max_think_token_n`.",
    has_images=True,
)
