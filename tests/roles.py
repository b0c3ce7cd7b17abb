"""What a mock server needs to tell the requests of a run apart, and to answer as a critic."""

import re

from interleave.prompts import load_prompt
from interleave.writing.asking import Prompts
from interleave.writing.kinds import DESIGN, EXAMPLE, EXERCISE, JOKE, PAPER

_OPENINGS = {each.prompts: "write" for each in (EXAMPLE, EXERCISE, PAPER, DESIGN, JOKE)}
_OPENINGS |= {(name,): name.partition("_")[0] for name in ("critic", "critic_joke", "solve")}
_OPENINGS |= {("triage",): "triage", ("pose",): "pose", ("critic", "critic_variant"): "critic"}
_OPENINGS |= {("terms",): "terms"}
_PROMPTS = Prompts()
_ROLES = {_PROMPTS.opening(*names)[0].content: role for names, role in _OPENINGS.items()}
_ENDINGS = {
    load_prompt(name)[-1].content: name.partition("_")[0]
    for name in ("safety", "transcribe", "describe_figure", "describe_picture")
}


def role_of(request):
    """The first word of its prompt's name, such as `write` or `triage`, or else `other`."""
    ended = (role for ending, role in _ENDINGS.items() if text_of(request).endswith(ending))
    return _ROLES.get(text_of(request, 0)) or next(ended, "other")


def text_of(request, place=-1):
    content = request["messages"][place]["content"]
    return content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)


def steps_in(text):
    """The number, tag and first line of each step that a critic is shown."""
    return re.findall(r"(?m)^(\d+)\. \[([A-Z]+)\](?: \([^)]*\))? (.*)", text)


def accepting(text):
    images = (number for number, tag, _ in steps_in(text) if tag == "IMAGE")
    return "".join(f"[IMAGE {n}] needed: it is read next\n" for n in images) + "[VERDICT] accept"


def rejecting(number, code):
    return f"[FAULT {number}] {code}: this step is at fault\n[VERDICT] reject"


def sorting(text, label):
    """A reply to triage, by a function of each item's text."""
    return "\n".join(f"{n} {label(item)}" for n, item in re.findall(r"(?m)^(\d+)\. (.*)", text))
