"""The shapes and arrows of a draw.io file."""

import zlib
from base64 import b64decode
from urllib.parse import unquote

from lxml import etree

from sources.design.diagrams.drawing import Drawing
from sources.design.diagrams.svg import text_of

_MAX_BYTES = 16 << 20
_NO_HEAD = ("none", "")

Element = etree._Element


def read(markup: str) -> Drawing | None:
    """None if it is damaged, or has several pages, since a picture shows only one."""
    try:
        root = _parsed(markup)
        pages = root.findall("diagram") or [root]
        if len(pages) > 1:
            return None
        return _drawing(pages[0] if len(pages[0]) else _unpacked(pages[0].text or ""))
    except (etree.LxmlError, ValueError, zlib.error):
        return None


def _parsed(markup: str) -> Element:
    return etree.fromstring(markup.encode(), etree.XMLParser(resolve_entities=False))


def _unpacked(page: str) -> Element:
    inflated = zlib.decompressobj(-zlib.MAX_WBITS).decompress(b64decode(page), _MAX_BYTES)
    return _parsed(unquote(inflated))


def _drawing(page: Element) -> Drawing:
    cells = {cell["id"]: cell for cell in map(_attributes, page.iter("mxCell")) if "id" in cell}
    hidden = {key for key, cell in cells.items() if cell.get("visible") == "0"}
    cells = {key: cell for key, cell in cells.items() if not hidden & {key, cell.get("parent")}}
    edges = {key: cell for key, cell in cells.items() if cell.get("edge")}
    edge_labels = {key: _label(edge) for key, edge in edges.items()}
    drawing = Drawing("Diagram")
    for key, cell in cells.items():
        if not (cell.get("vertex") and (label := _label(cell))):
            continue
        if (parent := cell.get("parent", "")) in edges:
            edge_labels[parent] += f" {label}"
        else:
            drawing.names[key] = label
    for key in drawing.names:
        if (parent := cells[key].get("parent", "")) in drawing.names:
            drawing.groups.setdefault(parent, []).append(key)
    for key, edge in edges.items():
        source, target = edge.get("source", ""), edge.get("target", "")
        if source != target and source in drawing.names and target in drawing.names:
            drawing.kind = "Diagram whose arrows include"
            style = dict(each.partition("=")[::2] for each in edge.get("style", "").split(";"))
            back = style.get("startArrow", "none") not in _NO_HEAD
            forth = style.get("endArrow", "classic") not in _NO_HEAD
            drawing.connect(source, target, edge_labels[key], back, forth)
        elif edge_labels[key]:  # An arrow that is merely laid beside its shapes.
            drawing.names[key] = edge_labels[key]
    return drawing


def _attributes(cell: Element) -> dict[str, str]:
    """A cell with a link or other data is wrapped in an element that has its id and label."""
    wrapper = None if "id" in cell.attrib else cell.getparent()
    return dict([*cell.items(), *([] if wrapper is None else wrapper.items())])


def _label(cell: dict[str, str]) -> str:
    label = cell.get("value") or cell.get("label", "")
    if "html=1" in cell.get("style", ""):
        label = text_of(etree.HTML(f"<div>{label}</div>"))
    return label if any(map(str.isalnum, label)) else ""
