"""Mid-training token ids, in the binary layouts of Megatron and nanotron."""

import struct
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interleave.exports.format import Format, Job, Launch, Part, Row
from interleave.exports.shard_rows import shard_rows
from interleave.exports.writing import to_yaml
from schemas.files import json_line
from schemas.licence import LicenceClass

_BATCH = 256
# With one, the cores would idle while a batch's longest text ends and its ids are copied.
_BATCHES_AT_ONCE = 2
_MEGATRON_CODES = {"<u2": 8, "<i4": 4}


def _rows(job: Job) -> Iterator[Row]:
    """While one batch is encoded, the one before it is spooled and the next is read."""
    tokenizer, rows = job.tokenizer, shard_rows(job)

    def encoded(batch: list[Row]) -> list[Row]:
        documents = tokenizer.documents([row.content["text"] for row in batch])
        # `tokens` becomes the number of ids, so that a budget is in the trainer's own tokens.
        return [
            Row(row.about | {"tokens": len(ids)}, {"ids": ids.tobytes()})
            for row, ids in zip(batch, documents, strict=True)
        ]

    pending: deque[Future[list[Row]]] = deque()
    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as threads:
        while batch := list(islice(rows, _BATCH)):
            pending.append(threads.submit(encoded, batch))
            if len(pending) > _BATCHES_AT_ONCE:
                yield from pending.popleft().result()
        for last in pending:
            yield from last.result()


def _write_ids(job: Job, part: Part, rows: Iterator[Row], suffix: str, dtype: str) -> NDArray[Any]:
    """Returns the documents' lengths. Token files hold no text, so provenance goes beside them."""
    lengths = []
    with (
        (job.staging / f"{part.stem}{suffix}").open("wb") as tokens,
        (job.staging / f"{part.stem}.provenance.jsonl").open("wb") as provenance,
    ):
        for row in rows:
            tokens.write(np.frombuffer(row.content["ids"], np.uint32).astype(dtype).tobytes())
            provenance.write(json_line(row.about))
            lengths.append(row.about["tokens"])
    return np.array(lengths, "<i8")


def _write_megatron(job: Job, part: Part, rows: Iterator[Row]) -> None:
    dtype = "<u2" if job.tokenizer.size < 65_500 else "<i4"
    lengths = _write_ids(job, part, rows, ".bin", dtype)
    header = struct.pack("<QBQQ", 1, _MEGATRON_CODES[dtype], part.rows, part.rows + 1)
    offsets = (lengths.cumsum() - lengths) * np.dtype(dtype).itemsize
    arrays = lengths.astype("<i4"), offsets.astype("<i8"), np.arange(part.rows + 1, dtype="<i8")
    index = b"MMIDIDX\0\0" + header + b"".join(each.tobytes() for each in arrays)
    (job.staging / f"{part.stem}.idx").write_bytes(index)


def _write_nanotron(job: Job, part: Part, rows: Iterator[Row]) -> None:
    width = 2 if job.tokenizer.size <= 65_536 else 4
    ends = _write_ids(job, part, rows, ".ds", f"<u{width}").cumsum().astype("<u8")
    (job.staging / f"{part.stem}.ds.index").write_bytes(ends.tobytes())
    metadata = f"{job.tokenizer.name}|{width}\n{part.tokens}\n{part.tokens / 1e6:.3f} MT"
    (job.staging / f"{part.stem}.ds.metadata").write_bytes(metadata.encode())


def _launch_megatron(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    lines = ["--tokenizer-type HuggingFaceTokenizer", f"--tokenizer-model {job.tokenizer.name}"]
    for option, split in (("train", "train"), ("valid", "validation")):
        if stems := [part.stem for part in parts if part.folder == f"{licence}/{split}"]:
            lines.append(f"--{option}-data-path {' '.join(stems)}")
    name = f"megatron-{licence}.args"
    command = f'torchrun "$MEGATRON/pretrain_gpt.py" $MODEL_ARGS $(cat {name})'
    return Launch(command, {name: "\n".join(lines) + "\n"})


def _launch_nanotron(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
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
_tokenised = partial(Format, rows=_rows, suffix="", has_decisions=True, tokenised=True)
MEGATRON = _tokenised(
    write=_write_megatron,
    launch=_launch_megatron,
    advice=f"{_DOCUMENTS} `$MODEL_ARGS` is your model and schedule, without data or tokenizer.",
)
NANOTRON = _tokenised(
    write=_write_nanotron,
    launch=_launch_nanotron,
    advice=f"{_DOCUMENTS} `$MODEL_CONFIG` is your config, without `data_stages` or `tokenizer`.",
)
