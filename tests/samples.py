"""The sample book, and model-written plans for it."""

import json
from functools import cache

from bench.common import SAMPLES, documents, rows
from interleave.restructure.assemble import assemble
from interleave.restructure.plan import Plan
from interleave.restructure.units import outline
from tests.servers import completion

SOURCE = f"openstax:{SAMPLES}"
PLANS = {row["id"].split(":")[-1]: row["plan"] for row in rows("sample-plans.jsonl")}


@cache
def sample_documents():
    found = documents(SAMPLES, "example", "exercise")
    return {name.split(":")[-1]: document for name, document in found.items()}


def draft(name, steps=None):
    """The chain that a plan makes of a sample, and that sample."""
    document = sample_documents()[name]
    plan = PLANS[name] if steps is None else {"steps": steps}
    return assemble(Plan.model_validate(plan), outline(document)), document


def asked_about(request):
    """The sample that a request to the model is about."""
    asked = "\n".join(each["content"] for each in request["messages"] if each["role"] == "user")
    names = sample_documents()
    return next(name for name in names if outline(names[name]).problem[-1].text in asked)


def planned(request):
    return completion(json.dumps(PLANS[asked_about(request)]))
