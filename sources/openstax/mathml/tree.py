"""Reads the structure of a MathML element."""

from lxml.etree import _Element as Element

from sources.textbook.atoms import MathError


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element) -> list[Element]:
    """The children of an element in which loose text has no place, without any comments."""
    found = []
    loose = element.text or ""
    for child in element[:]:
        loose += child.tail or ""
        if isinstance(child.tag, str):
            found.append(child)
    if loose and not loose.isspace():
        raise MathError(f"<{name_of(element)}> holds loose text: {loose.strip()!r}")
    return found
