"""The sample jokes, model-written plans for them, and small sources made on the spot."""

import json
from functools import cache
from itertools import count
from pathlib import Path

import sources
from bench.common import rows
from tests.servers import completion

FOLDER = Path(__file__).parents[2] / "samples" / "humour"
PLANS = {row["answer"]: row["plan"] for row in rows("humour-plans.jsonl")}


def read(location, **settings):
    return list(sources.read(source(location, **settings)))


def source(location, **settings):
    return sources.SourceSettings(kind="oogiri", location=str(location), **settings)


@cache
def samples():
    return {each.id.removeprefix("oogiri:"): each for each in read(FOLDER)}


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return path


def names_in(split):
    """Picture ids that fall in this split."""
    from sources.oogiri.grouping import is_test

    return (name for n in count() if is_test(name := f"p{n}", 0.05) == (split == "test"))


def text_of(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)


def planned(request):
    for answer, plan in PLANS.items():
        if f"ANSWER {json.dumps(answer, ensure_ascii=False)}" in text_of(request):
            return completion(json.dumps(plan))
    return completion(json.dumps({"associations": ["", "", ""], "choice": 0, "why": ""}))
