"""Mid-training text: chains and decision samples, with their pictures as descriptions."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import pyarrow as pa

from interleave.exports.format import Format, Job, Part, Row
from interleave.exports.shard_rows import shard_rows
from interleave.exports.trl import launch_lora
from interleave.exports.writing import ABOUT_FIELDS, flat, write_jsonl, write_table
from schemas.tagged import defused

_ROWS_IN_A_GROUP = 1000
_SCHEMA = pa.schema({"id": pa.string(), "text": pa.string()} | ABOUT_FIELDS)


def _escaped_rows(job: Job) -> Iterator[Row]:
    return (Row(row.about, {"text": defused(row.content["text"])}) for row in shard_rows(job))


def _write_parquet(job: Job, part: Part, rows: Iterator[Row]) -> None:
    write_table(job, part, map(flat, rows), _SCHEMA, ceil(part.rows / _ROWS_IN_A_GROUP))


_text = partial(
    Format,
    rows=_escaped_rows,
    launch=partial(launch_lora, {"dataset_text_field": "text"}),
    advice="`text` is one document. Add `--model_name_or_path` to train another model.",
    has_decisions=True,
)
JSONL = _text(write=write_jsonl, suffix=".jsonl")
PARQUET = _text(write=_write_parquet, suffix=".parquet")
