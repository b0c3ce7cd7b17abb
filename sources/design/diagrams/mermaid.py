"""Mermaid. Kinds with no edges to read, such as a timeline, give their labels."""

import re

from schemas.diagrams.mermaid import read_mermaid
from schemas.diagrams.mermaid_text import statements
from schemas.diagrams.messages import Exchange, read_exchange
from schemas.diagrams.reading import DiagramError, Reading
from sources.design.diagrams import c4, uml
from sources.design.diagrams.dot import network_drawing
from sources.design.diagrams.drawing import Drawing

_KINDS = {
    "graph": "Flowchart",
    "flowchart": "Flowchart",
    "block": "Flowchart",
    "sequencediagram": "Sequence diagram",
    "statediagram": "State diagram",
    "classdiagram": "Class diagram",
    "erdiagram": "Entity-relationship diagram",
    "architecture": "Architecture diagram",
    "gantt": "Gantt chart",
    "pie": "Pie chart",
    "mindmap": "Mind map",
    "timeline": "Timeline",
}
_SETTING = re.compile(
    r"(classDef|class|style|direction|dateFormat|axisFormat|tickInterval|todayMarker|excludes)\b"
)
_BLOCK_LAYOUT = re.compile(r"columns \w+|space(:\d+)?|block(:.*)?|end")
_GENERIC = re.compile(r"(?<=\w)~[\w, ]+~")
_SERVICE = re.compile(
    r"(?:group|service|junction) +([\w-]+)(?:\(.*?\))?(?:\[(.*)\])?(?: +in +(.+))?"
)
_WIRE = re.compile(r"([\w-]+)(?:\{group\})?:\w *(<?)-(?:\[(.*)\])?-(>?) *\w:([\w-]+)(?:\{group\})?")


def read(markup: str) -> Drawing:
    title = re.search(r"(?m)^ *(?:pie )?title:? +(.+)", markup)
    reading = Reading(is_strict=False)
    first, *lines = statements(markup, reading) or [""]
    keyword = re.split(r"[\s;-]", first)[0].lower()
    lines = [line for line in lines if not re.match(r"title:? +[^-=\s]", line)]
    if keyword == "block":
        lines = [line for line in lines if not _BLOCK_LAYOUT.fullmatch(line)]
    drawing = _drawing(keyword, first, lines)
    drawing.title = title[1] if title else ""
    drawing.is_whole &= not reading.unread
    return drawing


def _drawing(keyword: str, first: str, lines: list[str]) -> Drawing:
    kind, source = _KINDS.get(keyword, "Diagram"), "\n".join([first, *lines])
    if kind in ("Flowchart", "State diagram"):
        return network_drawing(kind, source, read_mermaid)
    if kind == "Sequence diagram":
        return _sequence(source)
    if keyword.startswith("c4"):
        return c4.read(lines)
    drawing = Drawing(kind)
    if keyword == "architecture":
        _architecture(lines, drawing)
    elif kind.endswith(" diagram"):  # PlantUML's notation, which is never drawn here.
        uml.read_into(drawing, [_GENERIC.sub("", line) for line in lines])
    else:
        for line in lines:
            if not _SETTING.match(line):
                label = line.partition(":")[0] if keyword == "gantt" else line
                drawing.names[label] = label.removeprefix("section ")
    return drawing


def _sequence(source: str) -> Drawing:
    exchange = Exchange(is_strict=False)
    try:
        read_exchange(source, exchange)
    except DiagramError:
        exchange.unread += 1
    drawing = Drawing("Sequence diagram", names=exchange.participants, is_whole=not exchange.unread)
    for event in exchange.events:
        if event.kind == "message":
            drawing.connect(event.source, event.target, event.text, "<" in event.style, True)
        elif event.kind == "note":
            drawing.steps.append(f"note: {event.text}")
        elif event.kind in ("open", "branch"):
            drawing.steps.append(uml.frame(event.style, event.text * (event.text != event.style)))
        elif event.kind == "close":
            drawing.steps.append("[end]")
    return drawing


def _architecture(lines: list[str], drawing: Drawing) -> None:
    for line in lines:
        if service := _SERVICE.fullmatch(line):
            drawing.names[service[1]] = service[2] or ""
            if service[3]:
                drawing.groups.setdefault(service[3], []).append(service[1])
        elif wire := _WIRE.fullmatch(line):
            drawing.connect(wire[1], wire[5], wire[3] or "", bool(wire[2]), bool(wire[4]))
        else:
            drawing.is_whole = False
