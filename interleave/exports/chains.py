"""The full record of each accepted chain: text, steps, figures, verdicts and provenance."""

import json
from pathlib import Path

from interleave.corpus import read_corpus
from interleave.files import write_lines
from interleave.funnel import read_report
from interleave.shards import shard_row, split_of
from schemas.licence import licence_class
from schemas.outcome import Outcome


def export_chains(run: Path, out: Path) -> int:
    share = read_report(run).shard_settings.validation_share
    with read_corpus(run) as corpus:
        rows = (_row(outcome, share) for outcome in corpus.outcomes("accepted"))
        return write_lines(out / "chains.jsonl", rows)


def _row(outcome: Outcome, validation_share: float) -> str:
    row, full = shard_row(outcome), outcome.model_dump(mode="json")
    row |= {
        "licence_class": licence_class(row["licence"]),
        "split": split_of(row["section"], validation_share),
        "answer": full["document"]["answer"],
        "steps": full["chain"]["steps"],
        "figures": full["document"]["figures"],
        "graph": full["document"]["graph"] + full["chain"]["graph"],
        "verdicts": full["verdicts"],
    }
    return json.dumps(row, ensure_ascii=False)
