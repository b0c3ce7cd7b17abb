"""Parquet for ThinkMorph's fork of Bagel, the one trainer here that learns to draw."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, partial
from io import BytesIO
from pathlib import Path

import pyarrow as pa
from PIL import Image

from interleave.exports.examples import Example, example_rows
from interleave.exports.format import Format, Job, Launch, Part, Record, Row
from interleave.exports.writing import ABOUT_FIELDS, flat, to_yaml, write_table
from schemas.chain import ANSWER_LEAD, Step
from schemas.licence import LicenceClass
from schemas.tagged import defused, to_tagged

# The loader deals whole row groups to ranks and workers, and drops those left over.
_ROW_GROUPS = 128
_GAP = 16
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "image_list": pa.list_(pa.binary()),
        "instruction_list": pa.list_(pa.string()),
        "output_text_list": pa.list_(pa.string()),
    }
    | ABOUT_FIELDS
)


def _content(example: Example) -> Record:
    *earlier, last = example.stretches()
    answer = example.answer() or defused(example.response[-1].text)
    if len(last) > 1 and _words(last[-1:]).removeprefix(ANSWER_LEAD) == answer:
        last = last[:-1]
    outputs = [f"<think>{_words(steps)}</think><image_start>" for steps in earlier]
    outputs.append(
        (f"<think>{_words(last)}</think>" if last else "") + f"<answer>{answer}</answer>"
    )
    return {
        "instruction_list": [example.prompt().joined(picture="")],
        "output_text_list": [outputs[0], *(f"<image_end>{text}" for text in outputs[1:])],
    }


def _words(steps: Sequence[Step]) -> str:
    """A picture's description comes just before its pixels, which are generated from it."""
    return defused("\n".join(to_tagged([it]) if it.tag == "IMAGE" else it.text for it in steps))


def _write(job: Job, part: Part, rows: Iterator[Row]) -> None:
    records = (flat(row) | {"image_list": _images(row)} for row in rows)
    write_table(job, part, records, _SCHEMA, _ROW_GROUPS)
    (job.staging / "blank.png").write_bytes(_blank())


def _images(row: Row) -> list[bytes]:
    """The loader takes exactly one problem image, and trains on all that follow it."""
    pictures = [Path(each).read_bytes() for each in row.pictures]
    givens = len(pictures) - len(row.content["output_text_list"]) + 1
    if givens == 1:
        return pictures
    return [_stacked(pictures[:givens]) if givens else _blank(), *pictures[givens:]]


def _stacked(pictures: Sequence[bytes]) -> bytes:
    panels = [Image.open(BytesIO(each)) for each in pictures]
    height = sum(panel.height + _GAP for panel in panels) - _GAP
    sheet, top = Image.new("RGB", (max(panel.width for panel in panels), height), "white"), 0
    for panel in panels:
        sheet.paste(panel, (0, top))
        top += panel.height + _GAP
    return _png(sheet)


@cache
def _blank() -> bytes:
    return _png(Image.new("RGB", (512, 512), "white"))


def _png(image: Image.Image) -> bytes:
    image.save(encoded := BytesIO(), "PNG", compress_level=3)
    return encoded.getvalue()


def _launch(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    info = {f"{it.stem}.parquet": {"num_row_groups": min(_ROW_GROUPS, it.rows)} for it in parts}
    registry: dict[str, Record] = {}
    for part in parts:
        entry: Record = {"data_dir": part.folder, "parquet_info_path": "parquet_info.json"}
        entry = registry.setdefault(f"{part.licence_class}_{part.split}", entry)
        entry["num_files"] = entry.get("num_files", 0) + 1
        entry["num_total_samples"] = entry.get("num_total_samples", 0) + part.rows
    dataset = {
        "dataset_names": [f"{licence}_train"],
        "num_used_data": [registry[f"{licence}_train"]["num_files"]],
        # At 1,024 pixels a picture is up to 9,561 tokens, and the loader skips a long sample.
        "image_transform_args": _sizes(16, 512, 768),
        "vit_image_transform_args": _sizes(14, 224, 518),
        "is_mandatory": True,
        "weight": 1,
    }
    name = f"bagel-{licence}.yaml"
    files = {
        name: to_yaml({"unified_edit": dataset}),
        "parquet_info.json": json.dumps(info, indent=2) + "\n",
        "dataset_info.txt": f"\nDATASET_INFO['unified_edit'] |= {json.dumps(registry, indent=4)}\n",
    }
    command = (
        'cat dataset_info.txt >> "$THINKMORPH/data/dataset_info.py"\n'
        'PYTHONPATH="$THINKMORPH" torchrun --nproc_per_node 8 \\\n'
        f'  "$THINKMORPH/train/pretrain_unified_navit.py" --dataset_config_file {name} \\\n'
        '  --model_path "$BAGEL" --resume_from "$BAGEL" --resume_model_only True \\\n'
        "  --finetune_from_hf True --finetune_from_ema True --max_latent_size 64 \\\n"
        "  --vit_cond_dropout_prob 0 --text_cond_dropout_prob 0 --lr 1e-5 \\\n"
        "  --max_num_tokens_per_sample 32768 --num_workers 1 \\\n"
        f"  --results_dir ../bagel-{licence} --checkpoint_dir ../bagel-{licence}"
    )
    return Launch(command, files)


def _sizes(stride: int, least: int, most: int) -> Record:
    return {"image_stride": stride, "min_image_size": least, "max_image_size": most}


THINKMORPH = Format(
    rows=partial(example_rows, _content),
    write=_write,
    suffix=".parquet",
    launch=_launch,
    advice="The first of `image_list` is the problem's picture, which has no loss: several givens "
    "are stacked, and a problem with none has `blank.png`. `$THINKMORPH` is a clone of "
    "ThinkMorph and `$BAGEL` the model's folder. That trainer has no LoRA, so this is a full "
    f"fine-tune. A file has {_ROW_GROUPS} row groups, or one for each row if it has fewer; "
    "ranks × workers must divide their total, or the loader drops the rest.",
    has_images=True,
)
