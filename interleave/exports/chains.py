"""The full record of each accepted chain: text, steps, figures, verdicts and provenance."""

import json
from collections.abc import Iterator
from pathlib import PureWindowsPath

from interleave.exports.controls import pictured_chains
from interleave.exports.examples import about
from interleave.exports.format import Format, Job, Part, Record, Row
from interleave.exports.writing import write_jsonl
from schemas.tagged import defused, to_tagged

_OF_THE_CHAIN = "language", "source_error", "family", "difficulty", "text_only", "check"
_TEXTS = "text", "answer", "text_only"


def _rows(job: Job) -> Iterator[Row]:
    for outcome, stored in pictured_chains(job, with_specs=True):
        assert outcome.chain and outcome.document, "an accepted outcome has both"
        chain = outcome.chain.model_dump()
        document = outcome.document.model_dump(include={"answer", "figures", "graph"})
        for figure in document["figures"]:
            # The folders are those of the user's machine. This type splits at either slash.
            figure["files"] = [PureWindowsPath(file).name for file in figure["files"]]
        pictures = list[str]()
        for step in chain["steps"]:
            step["text"] = defused(step["text"])
            step["spec"] = step["spec"] and json.dumps(step["spec"], ensure_ascii=False)
            if image := stored.get(step["id"]):
                step["spec"] = image.spec
                if job.with_images:
                    step["image"] = len(pictures)
                    pictures.append(str(image.path))
        content: Record = document | {
            **{name: chain[name] for name in _OF_THE_CHAIN},
            "answer": chain["answer"] or document["answer"],
            "text": to_tagged(outcome.chain.steps),
            "steps": chain["steps"],
            "graph": document["graph"] + chain["graph"],
            "verdicts": [verdict.model_dump() for verdict in outcome.verdicts],
        }
        content |= {name: defused(content[name]) for name in _TEXTS if content[name]}
        yield Row(about(outcome), content, tuple(pictures))


def _write(job: Job, part: Part, rows: Iterator[Row]) -> None:
    place = {"licence_class": part.licence_class, "split": part.split}
    write_jsonl(job, part, (row._replace(about=row.about | place) for row in rows))


CHAINS = Format(
    rows=_rows,
    write=_write,
    suffix=".jsonl",
    advice="Each row is a chain's full record.",
    has_images=True,
    shuffled=False,
)
