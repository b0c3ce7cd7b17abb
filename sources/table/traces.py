"""Rows whose reasoning already alternates words and pictures: ThinkMorph's and Zebra-CoT's."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sources.table.columns import Cells
from sources.table.pictures import each_picture
from sources.table.wording import plain
from sources.tables import plain_name
from sources.texts import Refusal

_NAMED = re.compile(r"<image_start>\[(\w+)\]<image_end>")
_MARKS = re.compile(r"</?think>|<image_(?:start|end)>|^THOUGHT \d+:", re.MULTILINE)
_ANSWER = re.compile(r"<answer>(.*)</answer>", re.DOTALL)
_DESCRIBED = re.compile(r"^\[IMAGE\] <(.*)>\Z", re.MULTILINE | re.DOTALL)


class Drawing(NamedTuple):
    cell: Any
    description: str = ""


class Trace(NamedTuple):
    given: list[Drawing]
    steps: list[str | Drawing]
    """Empty for a row that is only a problem."""
    answer: str = ""


def trace_of(cells: Cells) -> Trace:
    given = [
        Drawing(each, plain(cells.descriptions.get(name, cells.roles.get("description"))))
        for name, cell in cells.pictures.items()
        for each in each_picture(cell)
    ]
    if len(given) > 1 and "description" in cells.roles:  # It cannot be told which is meant.
        given = [Drawing(each.cell) for each in given]
    solution = cells.roles.get("solution")
    if cells.thoughts:
        return Trace(given, [*filter(None, _by_number(cells))])
    if isinstance(solution, str) and _NAMED.search(solution):
        return Trace(given, [*filter(None, _by_name(solution, cells))])
    if isinstance(solution, list) and "imagelist" in cells.pictures:
        return _by_turns(list(map(plain, solution)), given)
    if cells.drawings:
        raise Refusal("its reasoning does not say where its pictures stand")
    return Trace(given, [])


def _words(cell: Any) -> str:
    return _MARKS.sub("", plain(cell)).strip()


def _drawing(number: int, cells: Cells) -> Drawing:
    return Drawing(cells.drawings[number], plain(cells.descriptions.get(f"reasoningimage{number}")))


def _by_number(cells: Cells) -> Iterator[str | Drawing]:
    for number in sorted({*cells.thoughts, *cells.drawings}):
        yield _words(cells.thoughts.get(number))
        if number in cells.drawings:
            yield _drawing(number, cells)


def _by_name(trace: str, cells: Cells) -> Iterator[str | Drawing]:
    drawings = {f"reasoningimage{number}": number for number in cells.drawings}
    for place, piece in enumerate(_NAMED.split(trace)):
        if place % 2 == 0:
            yield from map(_words, re.split(r"\n(?=THOUGHT \d+:)", piece))
        elif plain_name(piece) in drawings:
            yield _drawing(drawings[plain_name(piece)], cells)
        elif plain_name(piece) not in cells.pictures:
            raise Refusal(f"its reasoning shows {piece}, and it has no such picture")


def _by_turns(turns: list[str], pictures: list[Drawing]) -> Trace:
    """The trainer's layout: the problem's picture, and then one between each two turns."""
    if len(pictures) != len(turns):
        raise Refusal(f"it has {len(pictures)} pictures for {len(turns)} turns")
    steps: list[str | Drawing] = []
    for turn, picture in zip(turns, pictures[1:], strict=False):
        described = _DESCRIBED.search(words := _words(turn))
        steps += [_DESCRIBED.sub("", words).strip()]
        steps += [Drawing(picture.cell, described[1] if described else "")]
    answer = _ANSWER.search(turns[-1])
    steps.append(_words(_ANSWER.sub("", turns[-1])))
    return Trace(pictures[:1], [*filter(None, steps)], answer[1].strip() if answer else "")
