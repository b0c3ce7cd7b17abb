"""Lists, marked the way the book's own text refers to their items."""

import re
from dataclasses import replace

from sources.openstax.cnxml import Element, classes
from sources.openstax.mathml import is_display
from sources.textbook.piece import Piece

_OWN_MARKER = re.compile(r"\([a-z]\)(\s|$)")
_STEP = re.compile(r"Step (\d+)")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"


def marked_items(element: Element, items: list[list[Piece]]) -> list[Piece]:
    """Each item opens a piece of its own, so that pictures and formulas stay in place."""
    start = element.get("start-value", "")
    steps = [_STEP.match(item[0].text) for item in items if item]
    of_steps = len({step[1] for step in steps if step}) == len(steps)
    pieces = []
    for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
        if not item:
            continue
        first, *rest = item
        marker = _marker(element, number)
        # A numbered part whose working has steps of its own keeps its number.
        if _OWN_MARKER.match(first.text) or (
            _STEP.match(first.text) and (of_steps or not marker[:-1].isdigit())
        ):
            marker = ""
        if first.kind in ("text", "list", "heading") or (
            first.kind == "formula" and not is_display(first.text[1:-1])
        ):
            pieces.append(replace(first, kind="list", text=f"{marker} {first.text}".lstrip()))
        else:
            pieces += [Piece("list", marker), first] if marker.strip("-") else [first]
        pieces += [
            replace(each, text=f"   {each.text}") if each.kind == "list" else each for each in rest
        ]
    return pieces


def _marker(element: Element, number: int) -> str:
    if "stepwise" in classes(element):
        return f"Step {number}."
    if element.get("list-type") == "labeled-item":
        return ""
    if element.get("list-type") != "enumerated":
        return "-"
    style = element.get("number-style", "")
    marks = _ROMAN.split() if "roman" in style else list("abcdefghijklmnopqrstuvwxyz")
    if not style.startswith(("lower", "upper")) or not 0 < number <= len(marks):
        return f"{number}."
    mark = marks[number - 1]
    return f"({mark.upper() if style.startswith('upper') else mark})"
