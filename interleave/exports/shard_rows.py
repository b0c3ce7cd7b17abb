"""Reads a run's shards, which is several times quicker than reading its corpus."""

import json
from collections.abc import Iterator

from interleave.exports.controls import pictured_chains
from interleave.exports.format import Job, Record, Row
from interleave.exports.writing import ABOUT_FIELDS
from interleave.storage.shards import shard_row
from schemas.errors import InterleaveError
from schemas.mixture import DECISIONS


def about_of(row: Record) -> Record:
    """No critic read the chains of 0.1.0, whose rows do not say so."""
    known = {"judged_by": "nobody"} | row
    return {name: known[name] for name in ABOUT_FIELDS}


def shard_rows(job: Job, folder: str = "") -> Iterator[Row]:
    if job.control:
        for row in (shard_row(each.outcome) for each in pictured_chains(job)):
            yield Row(about_of(row), {"text": row["text"]})
        return
    for shard in job.report.shards:
        decides = shard.path.startswith("decisions/")
        if not shard.path.startswith(folder) or (decides and not job.with_decisions):
            continue
        relabelled = {"source": DECISIONS} if decides else {}
        path, found = job.run / shard.path, 0
        try:
            with path.open("rb") as lines:
                for row in map(json.loads, lines):
                    about = about_of(row) | relabelled
                    yield Row(about, {"text": row["text"]})
                    found += 1
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            found = -1
        if found != shard.rows:
            raise InterleaveError(f"{path} is missing or changed; interleave run writes it again")
