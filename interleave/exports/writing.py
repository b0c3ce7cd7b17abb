"""The kinds of file that several formats share."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from interleave.exports.format import Job, Part, Record, Row
from interleave.exports.pictures import exported_png
from schemas.files import json_line

_ABOUT = ("source", "section", "licence", "attribution", "origin", "judged_by")
ABOUT_FIELDS = {"id": pa.string(), "tokens": pa.int64()} | dict.fromkeys(_ABOUT, pa.string())
JSONS = pa.list_(pa.json_())
SCHEDULE = {
    "learning_rate": 1e-4,
    "num_train_epochs": 1,
    "per_device_train_batch_size": 1,
    "per_device_eval_batch_size": 1,
    "gradient_accumulation_steps": 8,
}
"""For the configs of the trainers that are built on transformers' own."""


def flat(row: Row) -> Record:
    return {"id": row.about["id"]} | row.content | row.about


def write_jsonl(job: Job, part: Part, rows: Iterator[Row]) -> None:
    """Pictures become files, and `images` holds their paths from the export's folder."""
    with (job.staging / f"{part.stem}.jsonl").open("wb") as file:
        for row in rows:
            images = [_copied(Path(each), job, part) for each in row.pictures]
            file.write(json_line(flat(row) | ({"images": images} if job.with_images else {})))


def _copied(picture: Path, job: Job, part: Part) -> str:
    name = f"{part.licence_class}/images/{picture.name[:2]}/{picture.name}"
    if not (copy := job.staging / name).exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(exported_png(str(picture)))
    return name


def write_table(
    job: Job, part: Part, records: Iterable[Record], schema: pa.Schema, groups: int
) -> None:
    """Writes Parquet in that many row groups, of even sizes."""
    remaining, groups = iter(records), min(groups, part.rows)
    # Arrow builds no JSON column from Python's strings.
    plain = pa.schema(
        it.with_type(pa.list_(pa.string())) if it.type == JSONS else it for it in schema
    )
    with pq.ParquetWriter(
        job.staging / f"{part.stem}.parquet",
        schema,
        compression="zstd",
        use_dictionary=list(_ABOUT),
        write_statistics=list(ABOUT_FIELDS),
    ) as writer:
        for group in range(groups):
            batch = list(islice(remaining, len(range(group, part.rows, groups))))
            writer.write_batch(pa.RecordBatch.from_pylist(batch, plain).cast(schema))


def to_yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
