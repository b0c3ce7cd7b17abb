"""Mermaid's flowcharts and its sequence, state, class and entity diagrams."""

import re

from sources.design.diagrams import uml
from sources.design.diagrams.drawing import MAX_LINE, Drawing, statements

_KINDS = {
    "graph": "Flowchart",
    "flowchart": "Flowchart",
    "block": "Flowchart",
    "sequencediagram": "Sequence diagram",
    "statediagram": "State diagram",
    "classdiagram": "Class diagram",
    "erdiagram": "Entity-relationship diagram",
    "gantt": "Gantt chart",
    "pie": "Pie chart",
    "mindmap": "Mind map",
    "timeline": "Timeline",
}
_SETTING = re.compile(
    r"(classDef|class|style|linkStyle|click|direction|accTitle|accDescr|dateFormat|axisFormat"
    r"|tickInterval|todayMarker|excludes)\b|(columns \w+|space(:\d+)?|block(:.*)?)$"
)
_NODE = re.compile(
    r"\s*(?P<id>\w+(?:[-.]\w+)*)\s*"
    r"""(?:[\[({>]+[/\\]?(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\])}]*?))[/\\]?[\])}]+"""
    r"""|@\{(?:[^{}]*?label: *"(?P<property>[^"]*)")?[^{}]*\})?(?::::[\w-]+)?\s*"""
)
_LINK = re.compile(
    r"(?P<back><)?(?:(?:--|==|-\.)(?![-=.>]|[ox] )(?P<inner>.+?)(?:-{2,}|={2,}|\.+-)"
    r"|[-=.]{2,}|~~~)(?P<head>>|[ox](?=[\s|]))?\s*(?:\|(?P<label>[^|]*)\|)?"
)
_GENERIC = re.compile(r"(?<=\w)~[\w, ]+~")


def read(markup: str) -> Drawing:
    title = re.search(r"(?m)^ *(?:pie )?title:? +(.+)", markup)
    body = re.sub(r"\A\s*---\n.*?\n---\n|%%\{.{0,2000}?\}%%", "", markup, flags=re.S)
    first, *lines = statements(body, "%%") or [""]
    keyword = re.split(r"[\s;-]", first)[0].lower()
    drawing = Drawing(_KINDS.get(keyword, "Diagram"), title[1] if title else "")
    lines = [line for line in lines if not re.match(r"title\b", line)]
    if drawing.kind == "Flowchart":
        _flowchart(_joined([first.partition(";")[2], *lines]), drawing)
    elif drawing.kind.endswith(" diagram"):
        uml.read_into(drawing, [_GENERIC.sub("", line) for line in lines])
    else:
        for line in lines:
            if not _SETTING.match(line):
                label = line.partition(":")[0] if keyword == "gantt" else line
                drawing.names[label] = label.removeprefix("section ")
    return drawing


def _joined(lines: list[str]) -> list[str]:
    """A quoted label, and a chain of links, may run over several lines."""
    joined = [""]
    for line in lines:
        goes_on = joined[-1].count('"') % 2 or re.match(r"<?(--|==|-\.)", line)
        if goes_on and len(joined[-1]) < MAX_LINE:
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def _flowchart(lines: list[str], drawing: Drawing) -> None:
    open_groups: list[str] = []
    placed: set[str] = set()
    for line in lines:
        if line.startswith("subgraph "):
            name = line.removeprefix("subgraph ").strip()
            node = _NODE.fullmatch(name)
            open_groups.append(_declare(node, drawing) if node else name)
            nodes, groups = open_groups[-1:], open_groups[:-1]
        elif line.rstrip(";") == "end":
            open_groups = open_groups[:-1]
            continue
        else:
            nodes, groups = [] if _SETTING.match(line) else _chain(line, drawing), open_groups
        if groups:
            drawing.groups.setdefault(groups[-1], []).extend(n for n in nodes if n not in placed)
            placed.update(nodes)


def _chain(line: str, drawing: Drawing) -> list[str]:
    """Reads `A & B --> C -->|label| D; E`, and returns its nodes."""
    nodes: list[str] = []
    sources: list[str] = []
    targets: list[str] = []
    link, position = None, 0
    while node := _NODE.match(line, position):
        targets.append(_declare(node, drawing))
        nodes.append(targets[-1])
        if link and "~" not in link[0][:1]:
            label = link["label"] or link["inner"] or ""
            for source in sources:
                drawing.connect(source, targets[-1], label, bool(link["back"]), bool(link["head"]))
        position = node.end() + 1
        if line[node.end() : position] == "&":
            continue
        link = _LINK.match(line, node.end())
        sources, targets = targets, []
        if link:
            position = link.end()
        elif line[node.end() : position] != ";":
            break
    return nodes


def _declare(node: re.Match[str], drawing: Drawing) -> str:
    label = node["quoted"] or node["bare"] or node["property"]
    drawing.names[node["id"]] = label or drawing.names.get(node["id"], "")
    return node["id"]
