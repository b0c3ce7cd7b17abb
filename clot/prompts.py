"""The wording of each task, from prompts.toml."""

import tomllib
from importlib.resources import files

from schemas.game import LANGUAGE_NAMES
from schemas.humour import Contest

WORDING: dict[str, dict[str, str]] = tomllib.loads(
    (files("clot") / "prompts.toml").read_text(encoding="utf-8")
)
MASK = "[MASK]"


def one_line(text: str) -> str:
    """So that an answer cannot pass for a further option or instruction."""
    return " ".join(text.split())


def scene(contest: Contest) -> str:
    wording, question = WORDING["scene"], one_line(contest.question)
    if contest.task == "T2T":
        return wording["T2T" if question else "T2T_drawn"].format(question=question)
    beside = f" {wording['beside_picture'].format(question=question)}" if question else ""
    return wording[contest.task] + beside


def shown_picture(contest: Contest) -> str | None:
    """A question in words needs no picture, even where the data set has one for it."""
    return None if contest.task == "T2T" and contest.question else contest.picture


def generation_prompt(contest: Contest, noun: str | None) -> str:
    task = WORDING["task"]
    lines = [scene(contest), task["generation"].format(language=language_name(contest))]
    return "\n".join([*lines, task["condition"].format(noun=noun)] if noun else lines)


def mask_prompt(contest: Contest, masked: str) -> str:
    return f"{scene(contest)}\n{WORDING['task']['mask'].format(masked=masked)}"


def language_name(contest: Contest) -> str:
    return LANGUAGE_NAMES[contest.language]
