"""The element that plain words such as `the preceding problem` mean."""

from collections.abc import Iterator
from itertools import islice

from sources.openstax.cnxml import CNXML, Element, is_example, is_practice, name_of
from sources.openstax.items import Item, owner
from sources.openstax.repository import Module
from sources.textbook.piece import Piece
from sources.textbook.pointers import PICTURE_AFTER, PICTURE_BEFORE, earlier_phrases

# How many paragraphs or exercises back `the preceding figure` is looked for.
_NEARBY = 3


def earlier_problems(text: str, item: Item, module: Module) -> Iterator[tuple[str, list[Element]]]:
    """Each phrase that points back, with what it means: nothing, if that is not in the module."""
    for phrase, count in earlier_phrases(text):
        found = _preceding(item, module, "example" in phrase.lower())[-count:]
        yield phrase, found if len(found) == count else []


def _preceding(item: Item, module: Module, examples: bool) -> list[Element]:
    # Within a lesson, `the previous problem` is the previous worked example.
    examples |= is_example(item.element) or any(map(is_practice, item.element.iterancestors()))
    found = []
    for each in module.root.iter(CNXML + "example", CNXML + "note", CNXML + "exercise"):
        if each is item.element:
            found += [each] if item.form == "exercise" and is_example(each) else []
            break
        if is_example(each) if examples else name_of(each) == "exercise":
            found.append(each)
    return [each for each in found[-8:] if owner(each) is None]


def picture_meant(piece: Piece, is_last: bool, item: Item) -> tuple[str, Element | None]:
    """The words that point to a picture, if any, and the neighbouring picture, if it is clear."""
    if before := PICTURE_BEFORE.search(piece.text):
        siblings = item.element.itersiblings(preceding=True)
        pictures = next(filter(None, map(_pictures, islice(siblings, _NEARBY))), [])
        pictures = [
            each for each in pictures if (name_of(each) == "table") == ("table" in before[0])
        ]
        return before[0], pictures[0] if len(pictures) == 1 else None
    after = PICTURE_AFTER.search(piece.text)
    # What is `shown below` may be the formula or list that follows.
    if not after or (after["vague"] and not is_last):
        return "", None
    neighbour = item.element.getnext()
    is_picture = neighbour is not None and name_of(neighbour) in ("figure", "media")
    return after[0], neighbour if is_picture else None


def _pictures(element: Element) -> list[Element]:
    return [
        each
        for each in element.iter(CNXML + "figure", CNXML + "media", CNXML + "table")
        if not any(name_of(up) in ("figure", "table", "solution") for up in each.iterancestors())
    ]
