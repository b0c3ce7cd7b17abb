"""Tokens of 60 model-written plans, against those of the chains that they make.

Without the real books, it measures the plans for the sample book.
"""

import json

from bench.common import SAMPLES, books, documents, rows
from interleave.models.tokens import token_counter
from interleave.restructure.assemble import assemble
from interleave.restructure.plan import Plan
from interleave.restructure.units import outline
from interleave.storage.shards import ShardSettings
from schemas.tagged import to_tagged


def main():
    count = token_counter(ShardSettings().tokenizer)
    plans, chains = [], []
    planned = documents(books() or SAMPLES, "example", "exercise")
    for row in rows("plans.jsonl" if books() else "sample-plans.jsonl"):
        chain = assemble(Plan.model_validate(row["plan"]), outline(planned[row["id"]]))
        plans.append(count(json.dumps(row["plan"], ensure_ascii=False, separators=(",", ":"))))
        chains.append(count(to_tagged(step for step in chain.steps if step.text)))
    each = sorted(chain / plan for chain, plan in zip(chains, plans, strict=True))
    figures = {"lowest": each[0], "highest": each[-1], "ratio": sum(chains) / sum(plans)}
    totals = {"plans": len(plans), "plan_tokens": sum(plans), "chain_tokens": sum(chains)}
    print(json.dumps(totals | {name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
