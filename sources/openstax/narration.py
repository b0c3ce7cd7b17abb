"""Turns a screen reader's account of pictured working into lines of working."""

import re

_SENTENCE_END = re.compile(r"(?:(?<=[.?!])|(?<=[.?!][”\"]))\s+(?=[A-Z“\"])")


def narrated_steps(description: str) -> list[str]:
    return _SENTENCE_END.split(description)
