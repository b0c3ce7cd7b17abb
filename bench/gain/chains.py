"""What all the gates leave of the model-written plans and solutions, and their decision samples.

Run `python -m bench.gain.chains`.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import books, documents, rows
from bench.gain.cases import SCORES
from gates.gain.gate import InformationGain
from gates.judge import Judge, rejection
from gates.settings import GateSettings
from interleave.models import ScorerSettings, open_scorer
from interleave.publishing.decisions import Decisions
from interleave.restructure.assemble import assemble, assemble_solution
from interleave.restructure.plan import Plan, Solution
from interleave.restructure.planner import Planner, PlanSettings
from interleave.restructure.units import outline
from interleave.storage.corpus import rebuild_corpus
from interleave.storage.ledger import Ledger, RecordedScorer
from interleave.storage.shards import ShardSettings
from schemas.chain import Chain
from schemas.document import Document
from schemas.outcome import Outcome


def drafts() -> Iterator[tuple[Document, Chain]]:
    found = documents(books() or sys.exit("set INTERLEAVE_TEST_DATA"), "example", "exercise")
    for row in rows("plans.jsonl") + rows("exercises-replies.jsonl"):
        numbered = outline(document := found[row["id"]])
        if "plan" in row:
            yield document, assemble(Plan.model_validate(row["plan"]), numbered)
        else:
            unsolved = numbered.unsolved()
            yield document, assemble_solution(Solution.model_validate(row["reply"]), unsolved)


def main() -> None:
    counts = Counter[str]()
    SCORES.parent.mkdir(exist_ok=True)
    with (
        closing(Ledger(SCORES)) as ledger,
        TemporaryDirectory() as folder,
        rebuild_corpus(Path(folder)) as corpus,
    ):
        scorer = RecordedScorer(open_scorer(ScorerSettings()), ledger)
        gain = InformationGain(scorer, GateSettings().threshold(scorer.identity))
        judge = Judge(gain, Planner(PlanSettings()).examples)
        for place, (document, draft) in enumerate(drafts()):
            chain, verdicts = judge(draft, document)
            made = {"document": document, "chain": chain, "verdicts": verdicts}
            outcome = Outcome(id=document.id, source=document.source, status="accepted", **made)
            if failed := rejection(verdicts):
                outcome = outcome.ended_by(failed)
            corpus.put(place, outcome)
            drew = any(step.role not in (None, "given") for step in draft.steps)
            kind = f"{document.form} {'with' if drew else 'without'} an image"
            counts[f"{kind}: {outcome.cause or 'accepted'}"] += 1
        print(*(f"{count:>3} {name}" for name, count in sorted(counts.items())), sep="\n")
        decisions = Decisions(corpus, ShardSettings().validation_share)
        for place, outcome in corpus.placed():
            decisions.offer(place, outcome)
        print(decisions.summary().model_dump_json())


if __name__ == "__main__":
    main()
