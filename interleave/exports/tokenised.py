"""Mid-training token ids, in the binary layouts of Megatron and nanotron."""

import struct
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interleave.exports.format import Format, Job, Launch, Part, Row
from interleave.exports.text import shard_rows
from interleave.exports.writing import to_yaml
from schemas.files import json_line
from schemas.licence import LicenceClass

_BATCH = 256
_MEGATRON_CODES = {"<u2": 8, "<i4": 4}


def _rows(job: Job) -> Iterator[Row]:
    """`tokens` becomes the number of ids, so that a budget is in the trainer's own tokens."""
    assert job.tokenizer, "a tokenised format has one"
    rows = shard_rows(job)
    while batch := list(islice(rows, _BATCH)):
        encoded = job.tokenizer.documents([row.content["text"] for row in batch])
        for row, ids in zip(batch, encoded, strict=True):
            yield Row(row.about | {"tokens": len(ids)}, {"ids": np.array(ids, "<u4").tobytes()})


def _write_ids(job: Job, part: Part, rows: Iterator[Row], suffix: str, dtype: str) -> NDArray[Any]:
    """Returns the documents' lengths. Token files hold no text, so provenance goes beside them."""
    lengths = []
    with (
        (job.staging / f"{part.stem}{suffix}").open("wb") as tokens,
        (job.staging / f"{part.stem}.provenance.jsonl").open("wb") as provenance,
    ):
        for row in rows:
            tokens.write(np.frombuffer(row.content["ids"], "<u4").astype(dtype).tobytes())
            provenance.write(json_line(row.about))
            lengths.append(row.about["tokens"])
    return np.array(lengths, "<i8")


def _write_megatron(job: Job, part: Part, rows: Iterator[Row]) -> None:
    assert job.tokenizer, "a tokenised format has one"
    dtype = "<u2" if job.tokenizer.size < 65_500 else "<i4"
    lengths = _write_ids(job, part, rows, ".bin", dtype)
    header = struct.pack("<QBQQ", 1, _MEGATRON_CODES[dtype], part.rows, part.rows + 1)
    offsets = (lengths.cumsum() - lengths) * np.dtype(dtype).itemsize
    arrays = lengths.astype("<i4"), offsets.astype("<i8"), np.arange(part.rows + 1, dtype="<i8")
    index = b"MMIDIDX\0\0" + header + b"".join(each.tobytes() for each in arrays)
    (job.staging / f"{part.stem}.idx").write_bytes(index)


def _write_nanotron(job: Job, part: Part, rows: Iterator[Row]) -> None:
    assert job.tokenizer, "a tokenised format has one"
    width = 2 if job.tokenizer.size <= 65_536 else 4
    ends = _write_ids(job, part, rows, ".ds", f"<u{width}").cumsum().astype("<u8")
    (job.staging / f"{part.stem}.ds.index").write_bytes(ends.tobytes())
    metadata = f"{job.tokenizer.name}|{width}\n{part.tokens}\n{part.tokens / 1e6:.3f} MT"
    (job.staging / f"{part.stem}.ds.metadata").write_bytes(metadata.encode())


def _launch_megatron(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    assert job.tokenizer, "a tokenised format has one"
    lines = ["--tokenizer-type HuggingFaceTokenizer", f"--tokenizer-model {job.tokenizer.name}"]
    for option, split in (("train", "train"), ("valid", "validation")):
        if stems := [part.stem for part in parts if part.folder == f"{licence}/{split}"]:
            lines.append(f"--{option}-data-path {' '.join(stems)}")
    name = f"megatron-{licence}.args"
    command = f'torchrun "$MEGATRON/pretrain_gpt.py" $MODEL_ARGS $(cat {name})'
    return Launch(command, {name: "\n".join(lines) + "\n"})


def _launch_nanotron(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    assert job.tokenizer, "a tokenised format has one"
    data = {"dataset": {"dataset_folder": f"{licence}/train"}, "seed": 0}
    settings = {
        "data_stages": [{"name": "interleave", "start_training_step": 1, "data": data}],
        "tokenizer": {"tokenizer_name_or_path": job.tokenizer.name},
    }
    name = f"nanotron-{licence}.yaml"
    command = (
        f'cat "$MODEL_CONFIG" {name} > ../config.yaml\n'
        'torchrun "$NANOTRON/run_train.py" --config-file ../config.yaml'
    )
    return Launch(command, {name: to_yaml(settings)})


_DOCUMENTS = (
    "Each document ends with the tokenizer's end token. Line N of a `.provenance.jsonl` file "
    "gives the id, licence and attribution of document N."
)
MEGATRON = Format(
    rows=_rows,
    write=_write_megatron,
    suffix="",
    launch=_launch_megatron,
    advice=f"{_DOCUMENTS} `$MODEL_ARGS` is your model and schedule, without data or tokenizer.",
    tokenised=True,
)
NANOTRON = Format(
    rows=_rows,
    write=_write_nanotron,
    suffix="",
    launch=_launch_nanotron,
    advice=f"{_DOCUMENTS} `$MODEL_CONFIG` is your config, without `data_stages` or `tokenizer`.",
    tokenised=True,
)
