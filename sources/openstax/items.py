"""Finds a module's worked examples and solved exercises."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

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

ITEM_TAGS = [CNXML + tag for tag in ("example", "note", "exercise")]


class Item(NamedTuple):
    id: str
    form: Literal["example", "exercise"]
    element: Element
    body: list[Element] | None = None
    """The children of `element` that make up the item, where it is not all of them."""


def find_items(module: Module) -> Iterator[Item]:
    for number, element in enumerate(module.root.iter(*ITEM_TAGS), 1):
        is_exercise = name_of(element) == "exercise"
        if not (_is_solved(element) if is_exercise else is_example(element)):
            continue
        if owner(element) is not None:
            continue
        own_id = element.get("id") or f"item-{number}"
        if is_exercise:
            yield Item(own_id, "exercise", element)
            continue
        body, practice = split_practice(element)
        yield Item(own_id, "example", element, body if practice else None)
        if any(_holds_answer(each) for each in practice):
            yield Item(f"{own_id}-practice", "exercise", element, practice)


def owner(element: Element) -> Element | None:
    """The example or exercise that the element is a part of."""
    for ancestor in element.iterancestors(*ITEM_TAGS):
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
    for child in exercise[:]:
        if name_of(child) == "solution" and (
            characters(child).strip() or next(child.iter(CNXML + "media"), None) is not None
        ):
            return True
    return False
