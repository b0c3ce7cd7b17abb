"""The labels in an SVG file."""

from collections.abc import Iterable

from lxml import etree

from sources.design.diagrams.drawing import listed

_EDITOR_NOTICES = ("Text is not SVG", "Viewer does not support", "[Not supported by viewer]")
_WITHIN_WORDS = ("a", "b", "code", "em", "font", "i", "span", "strong", "sub", "sup", "u")


def labels(root: etree._Element) -> str:
    """Empty where the letters are drawn as outlines."""
    etree.strip_elements(root, etree.Entity, etree.Comment, "{*}style", "{*}title", with_tail=False)
    texts = (each for each in root.iter("{*}text", "{*}foreignObject") if not _is_fallback(each))
    found = [
        label
        for label in dict.fromkeys(map(text_of, texts))
        if any(map(str.isalnum, label)) and not label.startswith(_EDITOR_NOTICES)
    ]
    return f"Labels: {listed(found)}." if found else ""


def shows(root: etree._Element, wanted: Iterable[str]) -> bool:
    """Whether it has all these labels, however they are wrapped, or has no text to tell by."""
    texts = (text for each in root.iter("{*}text", "{*}foreignObject") for text in each.itertext())
    shown = _letters("".join(texts))
    return not shown or all(_letters(label) in shown for label in wanted)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def text_of(label: etree._Element) -> str:
    """A change of font is no space, but any other element starts a line."""
    etree.strip_tags(label, *(f"{{*}}{tag}" for tag in _WITHIN_WORDS))
    return " ".join(" ".join(label.itertext()).split())


def _is_fallback(element: etree._Element) -> bool:
    """draw.io follows each label with a copy, cut short, for viewers that lack HTML."""
    parent = element.getparent()
    follows = next(element.itersiblings("{*}foreignObject", preceding=True), None) is not None
    return follows and parent is not None and etree.QName(parent).localname == "switch"
