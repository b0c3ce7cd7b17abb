"""How well the gain score agrees with the direct test, as far as the embedded model can tell.

Run `python -m bench.gain.direct`. It takes the labelled images of the easiest books.
"""

import asyncio
import json
from contextlib import aclosing, closing

from bench.common import labelled_cases, rows
from bench.gain.cases import GENUINE, SCORES
from gates.gain.controls import Case
from gates.gain.score import assess
from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.gating.direct_test import direct_test, final_result
from interleave.models import ModelSettings, ScorerSettings, open_scorer
from interleave.storage.ledger import Ledger, RecordedScorer
from schemas.statistics import auc

IMAGES, SAMPLES = 12, 3
BOOKS = "prealgebra-2e", "elementary-algebra-2e"


def chosen() -> list[Case]:
    labelled = rows("images-tuning.jsonl") + rows("images-held-out.jsonl")
    easy = (row for row in labelled if row["label"] in GENUINE and row["id"].split(":")[1] in BOOKS)
    checkable = (case for case in labelled_cases(easy) if final_result(case.document))
    cases = [c for c in checkable if [step.role for step in c.chain.steps].count("reasoning") == 1]
    return sorted(cases, key=lambda case: case.image.id)[:IMAGES]


async def main() -> None:
    cases = chosen()
    with closing(Ledger(SCORES)) as ledger:
        scorer = RecordedScorer(open_scorer(ScorerSettings()), ledger)
        async with aclosing(Calls(ledger, BudgetSettings(), SCORES.parent)) as calls:
            chat = calls.chat(ModelSettings(name="HuggingFaceTB/SmolLM2-360M-Instruct"))
            tests = (direct_test(c.chain, c.document, chat.complete, SAMPLES) for c in cases)
            results = [verdicts[0].scores for verdicts in await asyncio.gather(*tests)]
        scores = [assess(c.chain, [c.image], scorer)[0].scores["score"] for c in cases]
    groups: dict[bool, list[float]] = {True: [], False: []}
    for case, score, result in zip(cases, scores, results, strict=True):
        groups[result["with_image"] > result["without"]].append(score)
        print(f"{case.label:<12} score {score:.2f} {result}")
    agreement = auc(groups[True], groups[False]) if all(groups.values()) else None
    print(json.dumps({"images": len(cases), "helped": len(groups[True]), "auc": agreement}))


if __name__ == "__main__":
    asyncio.run(main())
