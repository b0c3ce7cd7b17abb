"""Stands in for a strong model on the samples, with the replies that one wrote for them."""

from bench.common import rows
from tests.rendering.runs import spec_reply, wanted
from tests.roles import role_of
from tests.samples import answered

SPECS = {row["description"]: row["spec"] for row in rows("sample-specs.jsonl")}


def reply(request):
    if role_of(request) != "other":
        return answered(request)
    return spec_reply(next(SPECS[text] for text in SPECS if text in wanted(request)))
