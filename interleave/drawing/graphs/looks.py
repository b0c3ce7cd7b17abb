"""What DOT's attributes mean on our page."""

import re
from typing import NamedTuple

from matplotlib.colors import is_color_like, to_hex, to_rgb

from interleave.drawing.errors import SpecError
from interleave.drawing.graphs.primitives import SMALL, measure, wrap
from schemas.diagrams.network import Attributes, Edge

_SHAPES = """box circle doublecircle ellipse diamond cylinder hexagon octagon parallelogram
trapezium triangle house note tab folder box3d component cds point plaintext record"""
_SAME_SHAPES = {
    **dict.fromkeys(["rect", "rectangle", "square", "msquare"], "box"),
    **dict.fromkeys(["none", "plain"], "plaintext"),
    "oval": "ellipse",
    "mrecord": "record",
    "mdiamond": "diamond",
}
_SAME_HEADS = {"vee": "normal", "open": "normal"}
_NODE_WIDTH, _ROUND_WIDTH, _EDGE_WIDTH = 190, 110, 150
_CELL_PADDING = 14, 10


class Cell(NamedTuple):
    port: str
    text: str
    size: tuple[float, float]


def shape_of(attributes: Attributes) -> str:
    stated = attributes.get("shape", "box").lower()
    if (shape := _SAME_SHAPES.get(stated, stated)) not in _SHAPES.split():
        raise SpecError(f"the shape {stated} is not drawn; use one of: {' '.join(_SHAPES.split())}")
    return shape


def is_hidden(attributes: Attributes) -> bool:
    return "invis" in attributes.get("style", "")


def is_dashed(attributes: Attributes) -> bool:
    return any(style in attributes.get("style", "") for style in ("dashed", "dotted"))


def node_label(name: str, attributes: Attributes) -> str:
    shape = shape_of(attributes)
    width = _ROUND_WIDTH if shape in ("circle", "doublecircle", "diamond") else _NODE_WIDTH
    label = attributes.get("label", name)
    return "" if shape == "point" else wrap(name if label == r"\N" else label, width)


def edge_label(edge: Edge) -> str:
    if stray := edge.attributes.keys() & {"headlabel", "taillabel"}:
        raise SpecError(f"{min(stray)} is not drawn: put its words in the edge's label")
    return wrap(edge.attributes.get("label", edge.attributes.get("xlabel", "")), _EDGE_WIDTH, SMALL)


def heads_of(edge: Edge) -> tuple[str, str]:
    """At its head and at its tail: "none", "normal", or a shape with a meaning of its own."""
    stated = edge.attributes
    head, tail = (
        stated.get(key, "normal") if stated["dir"] in (way, "both") else "none"
        for key, way in (("arrowhead", "forward"), ("arrowtail", "back"))
    )
    return _SAME_HEADS.get(head, head), _SAME_HEADS.get(tail, tail)


def has_plain_heads(edge: Edge) -> bool:
    """Only Graphviz draws the others."""
    return {"none", "normal"}.issuperset(heads_of(edge))


def cells(attributes: Attributes) -> tuple[list[Cell], bool]:
    """A record's cells, and whether they form a column, as `{a|b}` does."""
    label = attributes.get("label", "").strip()
    is_column = label.startswith("{") and label.endswith("}")
    fields = re.findall(r"((?:\$[^$|]+\$|\\.|[^|])*)\|", f"{label[1:-1] if is_column else label}|")
    ports, texts = [], []
    for field in fields:
        if re.search(r"(?<!\\)[{}]", re.sub(r"\$[^$]+\$", "", field)):
            raise SpecError("a record is one row, `a|b`, or one column, `{a|b}`")
        port = re.match(r"\s*<(\w+)>", field)
        ports.append(port[1] if port else "")
        texts.append(re.sub(r"\\([|<>])", r"\1", field[port.end() if port else 0 :].strip()))
    sizes = [measure(text) for text in texts]
    widest, tallest = (max(each) for each in zip(*sizes, strict=True))
    across, down = _CELL_PADDING
    padded = [
        (round(widest + across), round(height + down))
        if is_column
        else (round(max(width + across, 28 if width else 0)), round(max(tallest, 14) + down))
        for width, height in sizes
    ]
    return list(map(Cell, ports, texts, padded)), is_column


def colour_of(attributes: Attributes, key: str) -> str | None:
    """None where none is stated, or the name is one that only Graphviz knows."""
    stated = attributes.get(key, "").lower()
    if grey := re.fullmatch(r"gr[ae]y(\d\d?)", stated):
        return to_hex(str(int(grey[1]) / 100))
    name = stated if stated.startswith("#") else stated.rstrip("1234")
    return to_hex(name) if len(name) > 2 and name != "none" and is_color_like(name) else None


def fill_of(attributes: Attributes) -> str | None:
    is_filled = "filled" in attributes.get("style", "")
    return colour_of(attributes, "fillcolor") or (
        colour_of(attributes, "color") if is_filled else None
    )


def is_dark(colour: str) -> bool:
    red, green, blue = to_rgb(colour)
    return 0.3 * red + 0.59 * green + 0.11 * blue < 0.5
