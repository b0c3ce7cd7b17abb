"""Which of a table's columns holds what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sources.settings import Column
from sources.tables import listed, plain_name
from sources.texts import Refusal

Columns = Mapping[Column, str]

# Each role's usual names, the likeliest first. Two of one rank are rivals, but a row may have
# several pictures and several pieces of context.
USUAL: dict[Column, tuple[str, ...]] = {
    "problem": (
        "annotattext",  # Geometry3K's. Its `problem_text` has lost its dollars and some givens.
        "(problem|question)(s|text|statement)?|题目|问题",
        "instructionlist|prompt|query|instruction|exercise",
    ),
    "solution": (
        "(worked|detailed)?solutions?|textreasoningtrace|outputtextlist|解析|解答",
        "rationale|explanation|reasoning|working",
        "response|output",
    ),
    "answer": ("finalanswer", "(correct|expected|short)answer|answerkey", "answers?|答案|correct"),
    "choices": ("choices|options|选项",),
    "context": ("context|passage|body|input|table(title)?", "hint"),
    "picture": (
        r"((problem|question)?(image|img|picture|figure|diagram)s?(list|path|file|url)?|图片)\d*",
        "filename",
    ),
    "description": ("(image|picture|figure)(description|caption)|alt|alttext",),
    "licence": ("licen[cs]e",),
    "attribution": ("attribution|credit", "authors?"),
    "id": ("id", "(p|q|problem|question)id"),
    "split": ("split", "datatype"),
}
_CHOICE = re.compile(r"(?:choice|option)?([a-j])")
_NUMBERED = re.compile(r"rea?soning(thought|image)(\d+)")
_DESCRIBED = re.compile(r"(\w+\d)(?:description|caption)")
_VALIDITY = "problemisvalid", "solutionisvalid"
"""NuminaMath's verdicts on its own rows."""
_SCIENCEQA = {"question", "choices", "answer", "hint", "lecture", "skill"}


class Cells(NamedTuple):
    """A row, by what its cells mean."""

    roles: dict[Column, Any]
    pictures: dict[str, Any]
    """The problem's, by the plain name of their column."""
    thoughts: dict[int, Any]
    drawings: dict[int, Any]
    descriptions: dict[str, Any]
    validity: dict[str, Any]
    counts_from_zero: bool
    """The layout is one that is known to number its choices so."""


class Layout:
    def __init__(self, names: Sequence[str], columns: Columns) -> None:
        self._roles: dict[Column, int] = {}
        plain = [plain_name(name) for name in names]
        found = {role: _places(role, plain, columns) for role in USUAL}
        self._pictures = {plain[place]: place for place in found.pop("picture")}
        self._context = found.pop("context")
        for role, places in found.items():
            if len(places) > 1:
                rivals = " or ".join(repr(names[place]) for place in places)
                raise Refusal(f"its {role} column could be {rivals}; set columns.{role}")
            if places:
                self._roles[role] = places[0]
        if "problem" not in self._roles:
            raise Refusal(f"it has no problem column, only {listed(names)}; set columns.problem")
        self._choices = {m[1]: at for at, m in enumerate(map(_CHOICE.fullmatch, plain)) if m}
        if "choices" in columns or not self._choices.keys() >= {"a", "b"}:
            self._choices = {}
        numbered = [(m, at) for at, m in enumerate(map(_NUMBERED.fullmatch, plain)) if m]
        self._thoughts = {int(m[2]): at for m, at in numbered if m[1] == "thought"}
        self._drawings = {int(m[2]): at for m, at in numbered if m[1] == "image"}
        self._validity = {names[at]: at for at, name in enumerate(plain) if name in _VALIDITY}
        self._counts_from_zero = set(plain) >= _SCIENCEQA
        self._described = {m[1]: at for at, m in enumerate(map(_DESCRIBED.fullmatch, plain)) if m}

    def cells(self, row: Sequence[Any]) -> Cells:
        def filled(places: Mapping[Any, int]) -> dict[Any, Any]:
            return {key: row[at] for key, at in places.items() if _is_filled(row[at])}

        roles = filled(self._roles)
        if lettered := filled(self._choices):
            roles.setdefault("choices", lettered)
        if context := [row[at] for at in self._context if _is_filled(row[at])]:
            roles["context"] = context
        return Cells(
            roles=roles,
            pictures=filled(self._pictures),
            thoughts=filled(self._thoughts),
            drawings=filled(self._drawings),
            descriptions=filled(self._described),
            validity=filled(self._validity),
            counts_from_zero=self._counts_from_zero,
        )


def is_column(columns: Columns, name: str, roles: Iterable[Column] = USUAL) -> bool:
    return any(_places(role, [plain_name(name)], columns) for role in roles)


def refuse_absent(names: Sequence[str], columns: Columns) -> None:
    for role, name in columns.items():
        if name and plain_name(name) not in map(plain_name, names):
            raise Refusal(f"it has no column {name!r}, only {listed(names)}; see columns.{role}")


def _places(role: Column, names: list[str], columns: Columns) -> list[int]:
    """A role that is mapped to "" is not read."""
    if role in columns:
        return [at for at, name in enumerate(names) if name and name == plain_name(columns[role])]
    free = [(at, x) for at, x in enumerate(names) if x not in map(plain_name, columns.values())]
    ranks = ([at for at, name in free if re.fullmatch(rank, name)] for rank in USUAL[role])
    return next(filter(None, ranks), [])


def _is_filled(cell: Any) -> bool:
    """An empty cell of a data frame is NaN, which differs from itself."""
    if isinstance(cell, str):
        return bool(cell.strip())
    return cell is not None and cell == cell and cell != []
