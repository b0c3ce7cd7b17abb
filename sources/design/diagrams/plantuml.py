"""PlantUML. Its `!include` lines are never followed."""

import re
from dataclasses import replace

from sources.design.diagrams import c4, uml
from sources.design.diagrams.drawing import Drawing, statements

# PlantUML does not name the kind of a diagram, so the first sign that fits tells.
_SIGNS = {
    "Activity diagram": r"^start$|^:.*;$",
    "State diagram": r"\[\*\]|^state ",
    "Class diagram": r"^(abstract |class |enum )|<\|[-.]|[-.]\|>",
    "Component diagram": r"^(component|node|package|cloud|rectangle|usecase) |^[\[(]\w|> *[\[(]\w",
    "Sequence diagram": r"^participant |->|<-",
}
_ACTIVITY = re.compile(
    r":(?P<action>.*?);?|(?P<word>if|elseif|else|endif|while|endwhile|repeat|fork|end fork)\b.*"
)
_BRANCH = re.compile(r"([*+-]+)(?:\[#\w+\])?[_<>]? +(.+)")
_LONG_ACTION = re.compile(r"^[ \t]*:[^;:\n]{1,500}\n[^;]{1,500};$", re.M)


def read(markup: str) -> Drawing:
    markup = re.sub(
        r"/'.{0,5000}?'/|^ *legend\b.{0,5000}?^ *end ?legend", "", markup, flags=re.S | re.M
    )
    lines = statements(_LONG_ACTION.sub(lambda action: " ".join(action[0].split()), markup), "'")
    text = "\n".join(lines)
    kind = next((kind for kind, sign in _SIGNS.items() if re.search(sign, text, re.M)), "Diagram")
    title = re.search(r"(?m)^title +(.+)", text)
    if re.match(r"@start(mindmap|wbs)", text):
        return _tree(lines)
    if c4.is_c4(lines):
        return replace(c4.read(lines), title=title[1] if title else "")
    drawing = Drawing(kind, title[1] if title else "")
    if kind == "Activity diagram":
        steps = filter(None, map(_ACTIVITY.fullmatch, lines))
        drawing.steps += [step["action"] or f"[{step[0]}]" for step in steps]
    else:
        uml.read_into(drawing, lines)
    return drawing


def _tree(lines: list[str]) -> Drawing:
    drawing, path = Drawing("Mind map"), list[str]()
    for branch in filter(None, map(_BRANCH.fullmatch, lines)):
        path[len(branch[1]) - 1 :] = [branch[2]]
        drawing.names[branch[2]] = ""
        if path[1:]:
            drawing.connect(path[-2], path[-1], "", back=False, forth=True)
    return drawing
