"""The C4 model's macros, which PlantUML and Mermaid spell alike."""

import re

from sources.design.diagrams import uml
from sources.design.diagrams.drawing import MAX_LINE, Drawing

_ELEMENT = (
    r"(?:Person|System|Container|Component)(?:Db|Queue)?(?:_Ext)?|(?:\w+_)?Boundary"
    r"|(?:Deployment_)?Node(?:_[LR])?"
)
_CALL = re.compile(rf"(?P<name>{_ELEMENT}|(?:Bi)?Rel(?:Index)?(?:_\w+)?) *\((?P<arguments>.*)\).*")
_ARGUMENT = re.compile(r'\s*(?:\$(\w+)\s*=\s*)?("[^"]*"|(?:[^,(]|\([^()]*\))*)\s*(?:,|$)')


def is_c4(lines: list[str]) -> bool:
    return any(map(_CALL.fullmatch, _joined(lines)))


def read(lines: list[str]) -> Drawing:
    drawing = Drawing("C4 diagram")
    boxes: list[str] = []
    latest = ""
    for line in _joined(lines):
        if call := _CALL.fullmatch(line):
            latest = _call(call["name"], _ARGUMENT.findall(call["arguments"]), drawing)
            if latest and boxes and boxes[-1]:
                drawing.groups.setdefault(boxes[-1], []).append(latest)
        elif "->" in line or "<-" in line:
            uml.read_into(drawing, [line])
        if line.endswith("{"):
            boxes.append(latest if call or line == "{" else "")
        elif line == "}":
            del boxes[-1:]
    return drawing


def _joined(lines: list[str]) -> list[str]:
    """A call's arguments may run over several lines."""
    text = re.sub(r"(?<=[,(])\n|\n(?=\))", " ", "\n".join(lines))
    return [line for line in text.split("\n") if len(line) < MAX_LINE]


def _call(name: str, arguments: list[tuple[str, str]], drawing: Drawing) -> str:
    """Returns the element that it declares, if any."""
    named = dict(arguments)
    given = [value.strip() for key, value in arguments if not key]
    first, second, third, *_ = *given[name.startswith("RelIndex") :], "", "", ""
    if "Rel" not in name:
        drawing.names[first] = named.get("label", second)
        return first
    is_back = "_Back" in name
    drawing.connect(first, second, named.get("label", third), is_back or "Bi" in name, not is_back)
    return ""
