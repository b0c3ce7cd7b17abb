"""The samples, and a stand-in for a strong model that gives model-written replies about them."""

import json
import tomllib
from functools import cache
from pathlib import Path

from bench.common import SAMPLES, documents
from tests.humour import jokes
from tests.roles import accepting, rejecting, role_of, sorting, steps_in, text_of
from tests.servers import completion

SOURCE = f"openstax:{SAMPLES}"
_WRITTEN = tomllib.loads((Path(__file__).parent / "replies/documents.toml").read_text("utf-8"))
REPLIES = {name: each["reply"] for name, each in _WRITTEN.items()}


@cache
def sample_documents():
    found = documents(SAMPLES, "example", "exercise")
    return {name.split(":")[-1]: document for name, document in found.items()}


def asked_about(request):
    """The sample that a request is about. None for triage and terms, which are about many."""
    return None if role_of(request) in ("triage", "terms") else _named_in(text_of(request))


def answered(request):
    """A handler for `mock_server`: every role of a run."""
    role, text, name = role_of(request), text_of(request), asked_about(request)
    if role == "safety":
        return completion(json.dumps({"verdict": "safe"}))
    if role == "terms":
        return completion("[NONE]")
    if role == "transcribe":  # The notes have one garbled formula.
        return completion(r"$$v = \frac{30 + 30}{1 + 2} = 20 \text{ km/h}.$$")
    if role == "triage":
        return completion(sorting(text, lambda it: _WRITTEN[_named_in(it)].get("triage", "draw")))
    if role == "critic":
        return completion(_ruling(text, REPLIES[name]) if name else accepting(text))
    if role == "solve":
        return completion(REPLIES[name].splitlines()[-1])
    return completion(REPLIES[name] if name else jokes.reply_to(text))


def _named_in(text):
    return next((name for name, each in _WRITTEN.items() if each["cue"] in text), None)


def _ruling(text, reply):
    """It knows what was written, so it catches a step that was changed or moved."""
    read = 0
    for number, tag, line in steps_in(text):
        if tag == "CODE":
            continue
        if line not in reply:
            return rejecting(number, "wrong")
        if (read := reply.find(line, read) + 1) == 0:
            return rejecting(number, "needless-image")
    return accepting(text)
