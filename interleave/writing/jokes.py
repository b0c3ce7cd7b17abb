"""A joke's chain: the prompt and the answer are a person's, and the writer gives the rest."""

import json
from hashlib import sha256

from interleave.writing.sources import figure_line
from schemas.chain import Chain, Step
from schemas.document import Document
from schemas.game import Language, Task
from schemas.humour import contest_of

_PLACES = 3
# What the game asks, where only a picture stands for the question.
_RULES: dict[Task, dict[Language, str]] = {
    "I2T": {
        "en": "Give this picture an unexpected, funny caption.",
        "zh": "给这张图配一句出人意料的妙语。",
        "ja": "この画像で、意外で面白いひとことをどうぞ。",
    },
    "T2T": {
        "en": "Give an unexpected, funny answer to the question in the picture.",
        "zh": "给图中的问题一个出人意料的妙答。",
        "ja": "画像のお題に、意外で面白い答えをどうぞ。",
    },
    "IT2T": {
        "en": "Fill the blank in the picture with something unexpected and funny.",
        "zh": "在图中的空白处填上出人意料的妙语。",
        "ja": "画像の空欄を、意外で面白い言葉で埋めてください。",
    },
}


def brief(document: Document) -> str:
    """Left to itself, a model lists the winning leap in one place, and a reader learns that."""
    given = {"QUESTION": contest_of(document).question, "ANSWER": document.answer}
    quoted = (f"{k} {json.dumps(text, ensure_ascii=False)}" for k, text in given.items() if text)
    place = sha256(f"{document.section} {document.answer}".encode()).digest()[0] % _PLACES + 1
    return "\n".join([*map(figure_line, document.figures), *quoted, f"LEAP {place}"])


def finish(chain: Chain, document: Document) -> Chain:
    contest = contest_of(document)
    asked = contest.question or _RULES[contest.task][contest.language]
    steps = [
        *(step for step in chain.steps if step.role == "given"),
        Step(id=0, tag="TEXT", text=asked, author="source", part="problem"),
        *(step for step in chain.steps if step.part != "problem"),
        Step(id=0, tag="TEXT", text=document.answer or "", author="source"),
    ]
    numbered = tuple(step.model_copy(update={"id": at}) for at, step in enumerate(steps))
    return chain.model_copy(update={"steps": numbered, "answer": document.answer})
