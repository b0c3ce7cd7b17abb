"""What leaves a run: accepted chains that no reviewer has rejected."""

from collections.abc import Iterator
from pathlib import Path

from interleave.audit.rejections import rejected_texts
from interleave.corpus import read_corpus
from schemas.outcome import Outcome


def shipped(folder: Path) -> Iterator[Outcome]:
    rejected = rejected_texts(folder)
    with read_corpus(folder) as corpus:
        for summary in corpus.summaries("accepted"):
            if summary.text_hash not in rejected:
                yield corpus.at(summary.place)


def republish(folder: Path) -> None:
    """Rewrites the shards and the report, if the rejections have changed."""
