"""The `A --> B : label` notation of PlantUML, and of Mermaid's class and entity diagrams."""

import re

from sources.design.diagrams.drawing import Drawing

_NAME = r'\[\*\]|\(\*\)|"[^"]+"|\[[^\]]+\]|\([^)]+\)|:\w[\w ]*:|\w+(?:[.-]\w+)*?'
_RELATION = re.compile(
    rf'(?P<source>{_NAME})\s*(?:"[^"]*"\s*)?'
    r"(?P<tail><\||<<?|\*|(?<=\s)o|[|}][|o])?"
    r"(?P<line>[-.]+(?:(?:\[[^\]]*\]|up|down|left|right|[udlr])[-.]+|\[[^\]]*\])?)"
    r"(?P<head>\|>|>>?|\*|[|o][|{]|o(?=\s)|[x)])?[+-]?"
    rf'\s*(?:"[^"]*"\s+(?=[\w"]))?(?P<target>{_NAME})(?::::\w+)?[\s+*!-]*(?::(?P<label>.*))?'
)
_DECLARATION = re.compile(
    r"(?:create )?(?:participant|actor|boundary|control|entity|database|collections|queue|state"
    r"|class|interface|enum|component|node|cloud|package|rectangle|usecase|folder|frame)\s+"
    r'(?P<first>"[^"]+"|\[[^\]]+\]|[\w.-]+)(?:\s+as\s+(?P<second>"[^"]+"|[^{#]+))?.*'
    r"|(?P<box>\[[^\]]+\])\s+as\s+(?P<alias>\w+).*"
)
_NAMED_RECEIVER = re.compile(r'([^:]*> *)"([^"]+)" as (\w+)')
_FRAME = re.compile(
    r"(alt|else|opt|loop|par|and|break|critical|option|group|box|rect)\b\s*(?:#\w+\s*)*(.*)"
)
_FRAME_WORDS = {"alt": "if", "else": "otherwise", "opt": "only if", "par": "in parallel"}
_NOTE = re.compile(r"[hr]?note\b[^:]*(?::(.*))?", re.I)
_QUOTED_NOTE = re.compile(r'note (for \w+ )?"')


def read_into(drawing: Drawing, lines: list[str]) -> None:
    frames: list[str] = []
    note_lines: list[str] | None = None
    for line in lines:
        line = _in_full(line, drawing)
        relation = _RELATION.fullmatch(line)
        if note_lines is not None and re.match(r"end ?[hr]?note", line):
            drawing.steps.append(f"note: {' '.join(note_lines)}")
            note_lines = None
        elif note_lines is not None:
            note_lines.append(line)
        elif relation and (relation["head"] or relation["tail"] or len(relation["line"]) > 1):
            if "hidden" not in relation["line"]:  # Such a line only places its ends.
                _relate(drawing, relation)
        elif declared := _DECLARATION.fullmatch(line):
            node = declared["first"] or declared["box"]
            other = (declared["second"] or declared["alias"] or node).strip()
            if node[0] in '"[' or other[0] != '"':
                node, other = other.split(" <<")[0], node
            drawing.names[_bare(node)] = _bare(other)
        elif note := _NOTE.fullmatch(line):
            note_lines = [] if note[1] is None and not _QUOTED_NOTE.match(line) else None
            drawing.steps += [f"note: {note[1]}"] if note[1] else []
        elif drawing.kind == "Sequence diagram" and (_FRAME.fullmatch(line) or line[:3] == "end"):
            _frame(drawing, line, frames)
        elif re.match(r"return\b", line) and drawing.kind == "Sequence diagram":
            drawing.steps.append(line)
        elif re.search(r"->|<-", line.partition(":")[0]):
            drawing.is_whole = False


def _in_full(line: str, drawing: Drawing) -> str:
    """A message may name its receiver as it goes, or come from outside the diagram."""
    if named := _NAMED_RECEIVER.match(line):
        drawing.names[named[3]] = named[2]
        return named[1] + named[3] + line[named.end() :]
    return re.sub(r"^[\[?](?=<?-)|(?<=[->])[\]?](?= *(?::|$))", " outside ", line).strip()


def frame(keyword: str, text: str) -> str:
    return f"[{_FRAME_WORDS.get(keyword, keyword)} {text}".strip() + "]"


def _frame(drawing: Drawing, line: str, frames: list[str]) -> None:
    """Without its frames, a choice between messages would read as one after the other."""
    if found := _FRAME.fullmatch(line):
        if found[1] not in ("else", "and", "option"):
            frames.append(found[1])
        if found[1] not in ("box", "rect"):
            drawing.steps.append(frame(found[1], found[2]))
    elif re.match(r"end\b", line) and frames and frames.pop() not in ("box", "rect"):
        drawing.steps.append("[end]")


def _relate(drawing: Drawing, relation: re.Match[str]) -> None:
    source, target = _bare(relation["source"]), _bare(relation["target"])
    source, target = "start" if source == "*" else source, "end" if target == "*" else target
    tail, head, label = relation["tail"] or "", relation["head"] or "", relation["label"] or ""
    if tail == "<|" or head == "|>":
        label = label or "is a kind of"
    elif {tail, head} & {"*", "o"}:
        owner, part = (source, target) if tail else (target, source)
        drawing.connect(owner, part, label or "has", back=False, forth=True)
        return
    drawing.connect(source, target, label, "<" in tail, ">" in head or head in ("x", ")"))


def _bare(name: str) -> str:
    return name[1:-1] if name[:1] in ('"', "[", "(", ":") else name
