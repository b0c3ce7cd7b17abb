"""Draws the HTML labels of an SVG from draw.io or Mermaid, which otherwise only a browser shows.

Their own fallback text is cut short, or says only "Not supported by viewer". MuPDF sets each label
in its built-in fonts, and the outlines take the label's place.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from io import BytesIO
from typing import Any, NamedTuple

from lxml import etree

from sources.isolation import DecodeError

MAX_LABELS = 400
_SVG = "{http://www.w3.org/2000/svg}"
_ROOM = 4000
"""The width at which no line wraps, and the margin into which a long word may run."""
_SLACK = 1.04
"""Our font may be a little wider than the one for which a label was measured."""
_TAGS = """div p span font a b strong i em u s strike sub sup code pre br hr ul ol li
h1 h2 h3 h4 h5 h6 small blockquote table thead tbody tr th td"""
_UNDRAWN = {"img", "svg", "math", "mjx-container", "canvas", "video", "iframe", "object", "embed"}
_KEPT = re.compile(r"color|font-(size|weight|style)|text-(align|decoration)|line-height|margin.*")
_ATTRIBUTES = {"color": "color", "align": "text-align", "face": "font-family"}
_FONT_SIZES = dict(zip("1234567", (10, 13, 16, 18, 24, 32, 48), strict=True))
_MONOSPACE = re.compile("mono|courier|consol", re.IGNORECASE)
_SHARES = {"center": 0.5, "flex-end": 1.0, "right": 1.0}
_LIGHT_DARK = re.compile(
    rb"light-dark\(((?:[^(),]|\([^()]*\))+),(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
)
_BAD_COLOUR = re.compile(rb"(?:fill|stroke): ?#(?:\w{1,2}|\w{5}|\w{7})\b(?: ?!important)?;?")
_MERMAID_TEXT = re.compile(r"font-size:\s*([\d.]+px);\s*fill:\s*(#\w+)")
_MERMAID_PLATE = re.compile(r"\.edgeLabel\s*\{\s*background-color:([^;}]+)")

Element = etree._Element


class _Lettering(NamedTuple):
    svg: str
    width: float
    height: float


def with_drawn_labels(svg: bytes) -> bytes:
    # resvg paints black where a browser takes the light colour, or passes over a mistyped one.
    svg = _BAD_COLOUR.sub(b"", _LIGHT_DARK.sub(rb"\1", svg))
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)
    root = etree.fromstring(svg, parser)
    labels = list(root.iter(f"{_SVG}foreignObject"))
    if len(labels) > MAX_LABELS:
        raise DecodeError(f"has over {MAX_LABELS} HTML labels")
    sheet = " ".join(each.text or "" for each in root.iter(f"{_SVG}style"))
    for label in labels:
        drawn, transform = list(_drawn(label, sheet)), label.get("transform", "")
        label.clear()
        label.tag = f"{_SVG}g"
        label.set("transform", transform)
        label.extend(drawn)
    # Each switch now takes its first branch, as in a browser.
    etree.strip_attributes(root, "requiredFeatures")
    return etree.tostring(root)


def _drawn(label: Element, sheet: str) -> Iterator[Element]:
    """draw.io aligns a label in a flex box. Mermaid, and older draw.io, give its measured size."""
    inner = list(label.iterdescendants(etree.Element))
    if undrawn := {etree.QName(each).localname for each in inner} & _UNDRAWN:
        raise DecodeError(f"has <{min(undrawn)}> in an HTML label; export it as PNG or PDF")
    if not inner:
        return
    outer = _style(inner[0])
    look = {name: value for each in inner[:3] for name, value in _style(each).items()}
    width, height = (
        _pixels(outer.get(side)) or _pixels(label.get(side)) for side in ("width", "height")
    )
    if outer.get("display") == "flex":
        across, down, room = outer.get("justify-content"), outer.get("align-items"), width
    else:
        across, down = outer.get("text-align", "center"), "center"
        room = _pixels(outer.get("max-width")) or width * _SLACK
    theme = _MERMAID_TEXT.search(sheet)
    css = "font-size: {}; color: {}".format(*theme.groups()) if theme else ""
    wraps = look.get("white-space") != "nowrap" and width > 1
    content = "".join(_html(each, is_outer=True) for each in label)
    text = _set(f'<div style="{css}">{content}</div>', room if wraps else _ROOM)
    if not text:
        return
    x = _pixels(label.get("x")) + _pixels(outer.get("margin-left"))
    y = _pixels(label.get("y")) + _pixels(outer.get("padding-top"))
    x, y = x + _share(across) * (width - text.width), y + _share(down) * (height - text.height)
    box = {"x": str(x), "y": str(y), "width": str(text.width), "height": str(text.height)}
    is_on_an_edge = any("edgeLabel" in each.get("class", "") for each in inner)
    themed = _MERMAID_PLATE.search(sheet) if is_on_an_edge else None
    if plate := look.get("background-color") or (themed and themed[1]):
        yield etree.Element(f"{_SVG}rect", box, style=f"fill: {plate}; stroke: none; opacity: 1")
    picture = f"data:image/svg+xml;base64,{b64encode(text.svg.encode()).decode()}"
    yield etree.Element(f"{_SVG}image", box, href=picture)


def _style(element: Element) -> dict[str, str]:
    style = {name: element.get(key, "") for key, name in _ATTRIBUTES.items() if element.get(key)}
    if size := _FONT_SIZES.get(element.get("size", "")):
        style["font-size"] = f"{size}px"
    stated = re.findall(r"([\w-]+)\s*:\s*([^;!]+)", element.get("style", ""))
    return style | {name.lower(): value.strip() for name, value in stated}


def _pixels(length: str | None) -> float:
    """Nothing for a length in any other unit."""
    found = re.fullmatch(r"(-?\d*\.?\d+)(px)?", length or "")
    return float(found[1]) if found else 0


def _share(alignment: str | None) -> float:
    return _SHARES.get((alignment or "").removeprefix("unsafe "), 0)


def _html(element: Element, is_outer: bool = False) -> str:
    """Only known tags and the look of their text, so that nothing can name a file."""
    tail, name = escape(element.tail or ""), etree.QName(element).localname.lower()
    if name in ("style", "script"):
        return tail
    style = _style(element)
    kept = {key: value for key, value in style.items() if _KEPT.fullmatch(key)}
    if is_outer:
        kept.pop("margin-left", None)
    if family := style.get("font-family"):
        kept["font-family"] = "monospace" if _MONOSPACE.search(family) else "sans-serif"
    css = escape("; ".join(f"{key}: {value}" for key, value in kept.items()))
    tag = name if name in _TAGS.split() else "span"
    content = escape(element.text or "") + "".join(map(_html, element))
    return (
        f"<{tag}>{tail}" if tag in ("br", "hr") else f'<{tag} style="{css}">{content}</{tag}>{tail}'
    )


def _set(markup: str, width: float) -> _Lettering | None:
    """None if it shows nothing."""
    import pymupdf

    mupdf: Any = pymupdf
    css = "body { margin: 0; font-family: sans-serif } span p { margin: 0 }"
    story = mupdf.Story(markup, user_css=css, em=16)
    with mupdf.DocumentWriter(file := BytesIO()) as writer:
        device = writer.begin_page((0, 0, 2 * _ROOM + width, _ROOM))
        _, (*_, height) = story.place((_ROOM, 0, _ROOM + width, _ROOM))
        story.draw(device)
        writer.end_page()
    with mupdf.open("pdf", file.getvalue()) as document:
        page = document[0]
        if not (boxes := [box for _, box in page.get_bboxlog() if box[0] < box[2]]):
            return None
        left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
        page.set_cropbox((left, 0, right, height))
        return _Lettering(page.get_svg_image(), right - left, height)
