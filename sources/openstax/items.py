"""Finds a module's worked examples and solved exercises."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sources.openstax.cnxml import (
    CNXML,
    Element,
    characters,
    is_example,
    is_practice,
    name_of,
    plain,
    title,
)
from sources.openstax.parts import PRACTICE_TITLE
from sources.openstax.repository import Module

_ITEM_TAGS = [CNXML + tag for tag in ("example", "note", "exercise")]


@dataclass(frozen=True)
class Item:
    id: str
    form: Literal["example", "exercise"]
    element: Element
    body: list[Element] | None = None
    """The children of `element` that make up the item, where it is not all of them."""


def find_items(module: Module) -> Iterator[Item]:
    for number, element in enumerate(module.root.iter(*_ITEM_TAGS), 1):
        own_id = element.get("id") or f"item-{number}"
        if is_example(element) and owner(element) is None:
            body, practice = split_practice(element)
            yield Item(own_id, "example", element, body if practice else None)
            if any(_holds_answer(each) for each in practice):
                yield Item(f"{own_id}-practice", "exercise", element, practice)
        elif name_of(element) == "exercise" and _is_solved(element) and owner(element) is None:
            yield Item(own_id, "exercise", element)


def owner(element: Element) -> Element | None:
    """The example or exercise that the element is a part of."""
    for ancestor in element.iterancestors(*_ITEM_TAGS):
        if is_example(ancestor) or name_of(ancestor) == "exercise":
            return ancestor
        if is_practice(ancestor):
            break
    return None


def split_practice(example: Element) -> tuple[list[Element], list[Element]]:
    """Chemistry ends each example with a Check Your Learning that only a title sets apart."""
    children = list(example)
    for index, child in enumerate(children):
        if name_of(child) in ("para", "section", "note") and not is_practice(child):
            heading = title(child)
            if heading is None and not (child.text or "").strip():
                heading = child.find(CNXML + "emphasis")
            if PRACTICE_TITLE.fullmatch(plain(heading)):
                return children[:index], children[index:]
    return children, []


def _holds_answer(element: Element) -> bool:
    headings = element.iter(CNXML + "title", CNXML + "label")
    return element.find(f".//{CNXML}solution") is not None or any(
        plain(each).lower().startswith(("answer", "solution")) for each in headings
    )


def _is_solved(exercise: Element) -> bool:
    for solution in exercise.iterchildren(CNXML + "solution"):
        if characters(solution).strip() or next(solution.iter(CNXML + "media"), None) is not None:
            return True
    return False
