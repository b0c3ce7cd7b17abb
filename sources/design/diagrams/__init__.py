"""What a diagram shows, as far as its source text tells."""

import re

from sources.design.diagrams import art, d2, dot, mermaid, plantuml
from sources.design.diagrams.exported import describe_picture

__all__ = ["LANGUAGES", "describe", "describe_picture", "language_of"]

LANGUAGES = {
    **dict.fromkeys(["mermaid", "mmd"], "mermaid"),
    **dict.fromkeys(["plantuml", "puml", "uml", "pu", "iuml"], "plantuml"),
    **dict.fromkeys(["dot", "graphviz", "gv"], "dot"),
    **dict.fromkeys(["ditaa", "svgbob", "bob", "goat", "aafig", "asciiflow"], "art"),
    "d2": "d2",
}
"""By the name on a code block, or a file's suffix."""

_READERS = {"mermaid": mermaid, "plantuml": plantuml, "dot": dot, "d2": d2, "art": art}
_PLAIN = ("", "text", "txt", "plain", "plaintext", "none", "ascii", "asciiart", "ascii-art")
_OPENINGS = {
    "plantuml": re.compile(r"\s*@startuml"),
    "dot": re.compile(r"\s*(strict )?(di)?graph\s+[\w\"]*\s*\{"),
    "mermaid": re.compile(
        r"\s*(sequenceDiagram|stateDiagram|C4[A-Z]\w+|(graph|flowchart) (T[BD]|LR|RL|BT))\b"
    ),
}


def language_of(text: str, label: str) -> str | None:
    """The diagram language of a code block, or None if it is code."""
    if label in LANGUAGES:
        return LANGUAGES[label]
    if label in _PLAIN:
        for language, opening in _OPENINGS.items():
            if opening.match(text):
                return language
    return "art" if art.is_art(text, is_plain=label in _PLAIN) else None


def describe(markup: str, language: str) -> str:
    description: str = _READERS[language].read(markup).sentences()
    return description
