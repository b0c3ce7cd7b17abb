"""Stands in for a strong model on the samples, with the replies that one wrote for them."""

import json
from pathlib import Path

from bench.common import rows
from tests.humour import jokes
from tests.rendering.runs import spec_reply, wanted
from tests.samples import planned
from tests.servers import completion

SPECS = {row["description"]: row["spec"] for row in rows("sample-specs.jsonl")}
PLANS = [*map(json.loads, Path(__file__).with_name("plans.jsonl").read_bytes().splitlines())]


def reply(request):
    asked_for = request["response_format"]["json_schema"]["schema"]["properties"]
    if "spec" in asked_for:
        return spec_reply(next(SPECS[text] for text in SPECS if text in wanted(request)))
    if "associations" in asked_for:
        return jokes.planned(request)
    plan = next((row["plan"] for row in PLANS if row["when"] in jokes.text_of(request)), None)
    return completion(json.dumps(plan)) if plan else planned(request)
