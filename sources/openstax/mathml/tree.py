"""Reads the structure of a MathML element."""

from sources.openstax.cnxml import Element, name_of
from sources.textbook.atoms import MathError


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
