"""A prompt with people's rated answers: what CLoT trains on."""

import re
from typing import Literal
from unicodedata import normalize

from pydantic import Field

from schemas.document import Block, Document, Figure, Provenance
from schemas.game import Answer, Game, Language, Task

__all__ = ["CONTESTS_FILE", "Answer", "Contest", "Language", "Task"]

CONTESTS_FILE = "contests.jsonl"

Screen = Literal["model", "classifiers", "nobody"]
"""What judged a joke's safety. The classifiers alone miss innuendo and veiled bias."""


class Contest(Provenance):
    task: Task
    language: Language
    split: Literal["train", "test"]
    question: str = ""
    picture: str | None = None
    """An absolute path, for `schemas.pictures.picture_bytes`."""
    answers: tuple[Answer, ...]
    """The most liked first."""
    description: str = ""
    """What the picture shows, where the source says."""
    screened_by: Screen | None = Field(default=None, exclude_if=lambda screen: screen is None)
    """None in a file of 0.1.0, and in one that `prepare` did not write."""
    format: Literal[1] = 1


def plain(text: str) -> str:
    """The same whatever the case, spacing, width and punctuation."""
    folded = normalize("NFKC", text).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


def contest_of(document: Document) -> Contest:
    assert document.game, "only a humour document is a contest"
    figure = next(iter(document.figures), None)
    asked = (each for each in document.blocks if each.part == "problem" and not each.figure)
    return Contest(
        **document.model_dump(include=set(Provenance.model_fields)),
        task=document.game.task,
        language=document.game.language,
        split=document.game.split,
        question=next((each.text for each in asked), ""),
        picture=next(iter(figure.files), None) if figure else None,
        description=figure.description if figure else "",
        answers=document.game.answers,
    )


def document_of(contest: Contest) -> Document:
    """Its solution is the most liked answer."""
    figures, blocks = [], []
    if contest.picture:
        shown = {"id": "picture", "label": "Figure 1", "description": contest.description}
        figures.append(Figure.model_validate(shown | {"files": (contest.picture,)}))
        blocks.append(Block(kind="figure", text="Figure 1", part="problem", figure="picture"))
    if contest.question:
        blocks.append(Block(kind="text", text=contest.question, part="problem"))
    game = Game(
        task=contest.task, language=contest.language, split=contest.split, answers=contest.answers
    )
    provenance = contest.model_dump(include=set(Provenance.model_fields))
    document = Document(**provenance, form="humour", blocks=tuple(blocks), figures=tuple(figures))
    return with_game(document, game)


def with_game(document: Document, game: Game) -> Document:
    """Keeps the document's solution in step with the game's first answer."""
    best = [Block(kind="text", text=each.text, part="solution") for each in game.answers[:1]]
    blocks = (*(each for each in document.blocks if each.part != "solution"), *best)
    answer = best[0].text if best else None
    return document.model_copy(update={"game": game, "blocks": blocks, "answer": answer})
