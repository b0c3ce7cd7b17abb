"""Describes a picture file by the source that draw.io or PlantUML left in it, or by its labels."""

from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from PIL.PngImagePlugin import PngImageFile

from sources.design.diagrams import drawio, plantuml, svg
from sources.design.diagrams.drawing import Drawing, plain

_MAX_BYTES = 16 << 20


def describe_picture(file: Path) -> str:
    """Empty if the file does not tell. No pixel is decoded."""
    reader = {".png": _of_png, ".svg": _of_svg}.get(file.suffix.lower())
    return reader(file) if reader and file.stat().st_size <= _MAX_BYTES else ""


def _of_png(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            notes = PngImageFile(stream).info
    except (SyntaxError, ValueError, OSError):  # A run finds out whether it is a picture at all.
        return ""
    source, _, _ = notes.get("plantuml", "").partition("@enduml")  # Its version follows.
    if "@startuml" in source:
        return _described(plantuml.read(source))
    return _described(drawio.read(unquote(notes.get("mxfile", ""))))


def _of_svg(file: Path) -> str:
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return ""
    drawing = drawio.read(root.get("content", ""))
    # The source holds the whole page, even if only a selection was exported.
    if drawing and drawing.steps and svg.shows(root, map(plain, drawing.names.values())):
        return _described(drawing)
    return svg.labels(root)


def _described(drawing: Drawing | None) -> str:
    return drawing.sentences() if drawing and (drawing.steps or drawing.names) else ""
