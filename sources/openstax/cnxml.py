"""Questions about a CNXML element."""

import re
from functools import cache
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

CNXML = "{http://cnx.rice.edu/cnxml}"
MATHML = "{http://www.w3.org/1998/Math/MathML}"

_TEACHER = re.compile(r"teacher|instructor")
_EXAMPLE = re.compile(r"(^|\s)(worked-)?example(\s|$)")


def name(element: Element) -> str:
    return _local(str(element.tag))


@cache
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def classes(element: Element) -> str:
    """One string, to be searched for a fragment: the books misspell and run together classes."""
    return element.get("class", "")


def plain(element: Element | None) -> str:
    """The bare words, for recognising an element. Not for output: maths is flattened."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


def title(element: Element) -> Element | None:
    return element.find(CNXML + "title")


def is_for_teachers(element: Element) -> bool:
    return _TEACHER.search(classes(element)) is not None


def is_hidden(element: Element) -> bool:
    """Whether the element is teacher-only text, or lies inside some."""
    return is_for_teachers(element) or any(map(is_for_teachers, element.iterancestors()))


def is_example(element: Element) -> bool:
    kind = name(element)
    return kind == "example" or (kind == "note" and bool(_EXAMPLE.search(classes(element))))


def is_practice(element: Element) -> bool:
    """A box such as Try It: it holds exercises of its own, even inside an example."""
    return (
        name(element) == "note"
        and not is_example(element)
        and element.find(f".//{CNXML}exercise") is not None
    )
