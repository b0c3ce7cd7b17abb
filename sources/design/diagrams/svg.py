"""The labels in an SVG file."""

from pathlib import Path

from lxml import etree

from sources.design.diagrams.drawing import listed

_MAX_BYTES = 16 * 2**20
_EDITOR_NOTICES = ("Text is not SVG", "Viewer does not support")


def describe_svg(file: Path) -> str:
    """Empty where the letters are drawn as outlines, or the file is not SVG."""
    if file.stat().st_size > _MAX_BYTES:
        return ""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, no_network=True)
    try:
        root = etree.fromstring(file.read_bytes(), parser)
    except etree.XMLSyntaxError:
        return ""
    etree.strip_elements(root, etree.Entity, "{*}style", "{*}title", with_tail=False)
    labels = []
    for element in root.iter("{*}text", "{*}foreignObject"):
        # draw.io follows each label with a copy, cut short, for viewers that lack HTML.
        if next(element.itersiblings("{*}foreignObject", preceding=True), None) is not None:
            parent = element.getparent()
            if parent is not None and etree.QName(parent).localname == "switch":
                continue
        label = " ".join(" ".join(element.itertext()).split())
        if any(map(str.isalnum, label)) and not label.startswith(_EDITOR_NOTICES):
            labels.append(label)
    return f"Labels: {listed(list(dict.fromkeys(labels)))}." if labels else ""
