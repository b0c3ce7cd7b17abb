"""Questions about a CNXML element."""

import re
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

CNXML = "{http://cnx.rice.edu/cnxml}"
MATHML = "{http://www.w3.org/1998/Math/MathML}"

_EXAMPLE = re.compile(r"(^|\s)(worked-)?example(\s|$)")


class _LocalNames(dict[object, str]):
    def __missing__(self, tag: object) -> str:
        return self.setdefault(tag, str(tag).rpartition("}")[2])


_NAMES = _LocalNames()


def name_of(element: Element) -> str:
    return _NAMES[element.tag]


def classes(element: Element) -> str:
    """One string, to be searched for a fragment: the books misspell and run together classes."""
    return element.get("class", "")


def plain(element: Element | None) -> str:
    """The bare words, for recognising an element. Not for output: maths is flattened."""
    return "" if element is None else single_spaced(characters(element))


def characters(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def single_spaced(text: str) -> str:
    text = text.strip()
    # The space is the only printable whitespace, and most text needs no splitting.
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def first(element: Element, kind: str) -> Element | None:
    return next(element.iterchildren(CNXML + kind), None)


def title(element: Element) -> Element | None:
    return first(element, "title")


def is_example(element: Element) -> bool:
    kind = name_of(element)
    return kind == "example" or (kind == "note" and bool(_EXAMPLE.search(classes(element))))


def is_practice(element: Element) -> bool:
    """A box such as Try It: it holds exercises of its own, even inside an example."""
    return (
        name_of(element) == "note"
        and not is_example(element)
        and next(element.iter(CNXML + "exercise"), None) is not None
    )
