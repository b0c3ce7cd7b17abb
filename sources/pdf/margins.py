"""Finds running heads and page numbers, by what repeats from page to page, and margin notes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sources.pdf.geometry import Box, around
from sources.pdf.runs import Run
from sources.pdf.signposts import EXAMPLE, NUMBER, SOLUTION, is_signpost

_MARGIN_SHARE = 0.16
_DEEPEST = 2
_CLEAR_POINTS = 5
# Of the page's width. One of two columns is narrower than a body, and wider than a margin.
_NARROWEST_BODY, _WIDEST_MARGIN = 0.45, 0.3
_PAGE_NUMBER = re.compile(r"(page )?\W*(\d+|[ivx]+)\W*( (of|/) \d+)?", re.IGNORECASE)


class Strip(NamedTuple):
    """All the words at one height."""

    box: Box
    text: str


class Outline(NamedTuple):
    height: float
    strips: list[Strip]


def outline(page: Any) -> Outline:
    groups: list[list[Strip]] = []
    words = [Strip(Box(*word[:4]), word[4]) for word in page.get_text("words")]
    for word in sorted(words, key=lambda word: word.box.middle):
        if not groups or word.box.middle > groups[-1][0].box.bottom:
            groups.append([])
        groups[-1].append(word)
    strips = [
        Strip(around(word.box for word in group), " ".join(word.text for word in sorted(group)))
        for group in groups
    ]
    return Outline(page.rect.height, strips)


def bodies(pages: Sequence[Outline]) -> list[tuple[float, float]]:
    """The heights between which each page's own content stands."""
    edges = [
        (number, strip, _signs(strip, number))
        for number, page in enumerate(pages)
        for strip in _edges(page)
    ]
    seen = Counter(sign for _, _, signs in edges for sign in signs)
    repeats = [any(seen[sign] > 1 for sign in signs) for _, _, signs in edges]
    # A head that names a one-page section never repeats, but stands where the others do.
    votes: Counter[int] = Counter()
    for (_, strip, _), repeated in zip(edges, repeats, strict=True):
        votes[_height(strip)] += 1 if repeated else -1
    limits = [(0.0, page.height) for page in pages]
    for number, strip, _ in edges:
        page, (top, bottom) = pages[number], limits[number]
        outermost = min(strip.box.middle, page.height - strip.box.middle) < page.height / 12
        if votes[_height(strip)] > 0 or (outermost and _PAGE_NUMBER.fullmatch(strip.text)):
            if strip.box.middle < page.height / 2:
                limits[number] = max(top, strip.box.bottom), bottom
            else:
                limits[number] = top, min(bottom, strip.box.top)
    return limits


def _edges(page: Outline) -> list[Strip]:
    """The outermost strips, if they are in the margin and stand clear of the rest."""
    found: list[Strip] = []
    for strips in (page.strips, page.strips[::-1]):
        clear = 0
        for depth, strip in enumerate(strips[:_DEEPEST], 1):
            inset = min(strip.box.middle, page.height - strip.box.middle)
            if inset > page.height * _MARGIN_SHARE or is_signpost(strip.text):
                break
            if depth == len(strips) or strip.box.down(strips[depth].box) > _CLEAR_POINTS:
                clear = depth
        found += [strip for strip in strips[:clear] if strip not in found]
    return found


def _signs(strip: Strip, page: int) -> set[tuple[int, str | int]]:
    """Its words, and how far a number at either end is from the page's."""
    words = re.sub(r"[\d\s]+", "", strip.text)
    offsets = [int(number) - page for number in re.findall(r"^\d{1,4}\b|\b\d{1,4}$", strip.text)]
    signs: list[str | int] = [*offsets, *([words] if len(words) > 3 else [])]
    return {(_height(strip), sign) for sign in signs}


def _height(strip: Strip) -> int:
    return round(strip.box.middle / 4)


def without_notes(runs: list[Run], width: float, size: float) -> list[Run]:
    """Without the notes and line numbers beside the body. `width` is the page's."""
    lines = [run.box for run in runs if run.prose and run.box.width > _NARROWEST_BODY * width]
    if not lines:
        return runs
    body = around(lines).grown(size)
    left = [run for run in runs if run.box.right < body.left]
    right = [run for run in runs if run.box.left > body.right]
    notes: set[Run] = set()
    for side in (left, right):
        if side and around(run.box for run in side).width < _WIDEST_MARGIN * width:
            rest = [run for run in runs if run not in side]
            notes.update(
                run for each in _stacks(side) if _is_note(each, rest, size) for run in each
            )
    return [run for run in runs if run not in notes]


def _stacks(runs: list[Run]) -> list[list[Run]]:
    """The runs of each note. An example's heading or an equation's number may hang there too."""
    stacks: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        lead = EXAMPLE.fullmatch(run.text) or SOLUTION.fullmatch(run.text)
        if lead or re.fullmatch(rf"\({NUMBER}[a-z]?\)|\(?\w{{1,3}}[.)]|\W", run.text):
            continue
        if not stacks or stacks[-1][-1].box.down(run.box) > 1.2 * run.size:
            stacks.append([])
        stacks[-1].append(run)
    return stacks


def _is_note(stack: list[Run], body: list[Run], size: float) -> bool:
    """Words beside a formula or a table's cells are theirs."""
    beside = [other for other in body if any(other.box.down(run.box) < 0 for run in stack)]
    is_small = all(run.size < 0.93 * size for run in stack)
    if is_small and all(run.text.isdecimal() for run in stack):
        return True
    is_worded = any(re.search(r"[^\W\d]{3}", run.text) for run in stack)
    is_heading = stack[0].size > 1.08 * size
    return is_worded and not is_heading and (not beside or any(other.prose for other in beside))
