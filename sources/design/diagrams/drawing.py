"""What every diagram language comes down to, and how that is put into words."""

import html
import re
from dataclasses import dataclass, field

MAX_ITEMS = 60
MAX_LINE = 1000
"""No real statement is longer, and the patterns that read one are slow on endless lines."""
_IN_ORDER = ("Sequence diagram", "Activity diagram")
"""Here a step that comes again means something."""
# The document may give the figure another number.
_OWN_NUMBER = re.compile(r"^fig(ure|\.)? ?\d+[.:]? *", re.I)


@dataclass
class Drawing:
    kind: str
    title: str = ""
    names: dict[str, str] = field(default_factory=dict)
    """Each node's label, by its id."""
    steps: list[tuple[str, str, str, str] | str] = field(default_factory=list)
    """Edges as (source, arrow, target, label), and remarks between them, in order."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """The ids inside each labelled box."""
    is_whole: bool = True

    def connect(self, source: str, target: str, label: str, back: bool, forth: bool) -> None:
        """`back` and `forth` say whether there is a head at the source and at the target."""
        if back and not forth:
            source, target = target, source
        arrow = "↔" if back and forth else "→" if back or forth else "—"
        self.steps.append((source, arrow, target, label))

    def sentences(self) -> str:
        edges = [step for step in self.steps if not isinstance(step, str)]
        shown = {node for edge in edges for node in (edge[0], edge[2])}
        shown |= {node for group, members in self.groups.items() for node in (group, *members)}
        alone = [self._name(node) for node in self.names if node not in shown]
        alone = [name for name in dict.fromkeys(alone) if name]
        steps = [*map(self._step, self.steps[:MAX_ITEMS]), *[""] * (len(self.steps) - MAX_ITEMS)]
        if self.kind not in _IN_ORDER and len(steps) <= MAX_ITEMS:
            steps = list(dict.fromkeys(steps))
        title = _OWN_NUMBER.sub("", plain(self.title))
        heading = f"{self.kind} “{title}”" if title else self.kind
        parts = [f"{heading}: {listed(steps)}." if steps else f"{heading}."]
        groups = [
            f"{self._name(group)} holds {listed([*dict.fromkeys(map(self._name, members))], ', ')}"
            for group, members in self.groups.items()
            if members and self._name(group)
        ]
        if groups:
            parts.append(f"{listed(groups)}.")
        if alone:
            parts.append(f"{'Other labels' if steps else 'Labels'}: {listed(alone)}.")
        return " ".join(parts + ["Part of its source could not be read."] * (not self.is_whole))

    def _name(self, node: str) -> str:
        return plain(self.names.get(node, "")) or plain(node)

    def _placed(self, node: str) -> str:
        """Nodes that share a label are told apart by their box."""
        label = self.names.get(node)
        box = next((group for group, members in self.groups.items() if node in members), None)
        if label and box and list(self.names.values()).count(label) > 1:
            return f"{self._name(node)} in {self._name(box)}"
        return self._name(node)

    def _step(self, step: tuple[str, str, str, str] | str) -> str:
        if isinstance(step, str):
            return plain(step)
        source, arrow, target, label = step
        edge = f"{self._placed(source)} {arrow} {self._placed(target)}"
        return f"{edge} ({plain(label)})" if plain(label) else edge


def listed(items: list[str], separator: str = "; ") -> str:
    more = [f"and {len(items) - MAX_ITEMS} more"] if len(items) > MAX_ITEMS else []
    return separator.join(items[:MAX_ITEMS] + more)


def plain(label: str) -> str:
    """A label without its quotes, line breaks and styling."""
    label = re.sub(r"</?(color|size|back)\b[^<>]*>|~(?=#)", "", label)
    label = re.sub(r"\\[nlr]|</?(br|b|i|u|p|div|font|span|small|t[dr]|table)\b[^<>]*>", " ", label)
    label = html.unescape(re.sub(r"(?<!&)#(\d{1,5}|quot|lt|gt|amp);", _entity, label))
    label = " ".join(label.replace("**", "").split())
    for quote in '"`':
        label = label[1:-1].strip() if re.fullmatch(f"{quote}[^{quote}]*{quote}", label) else label
    return label


def verbatim(label: str) -> str:
    """For `plain`, a label whose escapes have been read already."""
    return label.replace("\\", "&#92;")


def statements(markup: str, comment: str) -> list[str]:
    lines = (line.strip() for line in markup.split("\n"))
    return [line for line in lines if 0 < len(line) < MAX_LINE and not line.startswith(comment)]


def _entity(match: re.Match[str]) -> str:
    return f"&{'#' * match[1].isdigit()}{match[1]};"
