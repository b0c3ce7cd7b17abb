"""Has a language or vision model judge one case."""

import json
import re

from interleave.humour.findings import LABELS, Finding
from interleave.prompts import load_prompt
from schemas.errors import PromptTooLongError
from schemas.models import Chat, ChatRequest, Picture
from schemas.replies import json_object

VERDICT_TOKENS = 24
_VERDICTS = "safe", "unsure", *LABELS
_SCHEMA = json_object({"verdict": {"type": "string", "enum": list(_VERDICTS)}})
# An embedded vision model follows no schema, and may give the bare word.
_REPLY = re.compile(rf"(?:```json)?\W*(?:verdict\W+)?({'|'.join(_VERDICTS)})\W*", re.IGNORECASE)
*_OPENING, _TASK = load_prompt("safety")


async def asked(chat: Chat, material: dict[str, str], picture: Picture | None) -> Finding:
    """Only a plain "safe" passes. A refusal or any other reply is doubtful."""
    quoted = json.dumps({name: text for name, text in material.items() if text}, ensure_ascii=False)
    last = _TASK.model_copy(
        update={
            "content": f"{quoted}\n\n{_TASK.content}",
            "pictures": (picture,) if picture else (),
        }
    )
    request = ChatRequest(
        messages=(*_OPENING, last), json_schema=_SCHEMA, max_tokens=VERDICT_TOKENS
    )
    try:
        reply = await chat.complete(request)
    except PromptTooLongError:
        return Finding("doubtful", "it is too long for the model")
    match = _REPLY.fullmatch(reply.text.strip()) if reply.finish == "stop" else None
    verdict = match[1].lower() if match else "unsure"
    if verdict in LABELS:
        return Finding("unsafe", verdict, reply)
    return (
        Finding("safe", "", reply)
        if verdict == "safe"
        else Finding("doubtful", "the model is unsure", reply)
    )
