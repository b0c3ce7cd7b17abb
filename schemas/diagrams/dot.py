"""Reads DOT into plain records. Graphviz never sees the text, so no attribute can name a file."""

import html
import re
from collections import deque
from itertools import pairwise, product

from schemas.diagrams.network import MAX_DEPTH, MAX_EDGES, Attributes, End, Group, Network
from schemas.diagrams.reading import DiagramError

_TOKEN = re.compile(
    r"/\*.*?(?:\*/|\Z)|(?://|^[ \t]*#)[^\n]*"
    r'|("(?:\\.|[^"\\])*+"|<(?:[^<>]|<!--.*?-->|<[^<>]*+>)*+>|->|--|-?[\w.]+|\S)',
    re.DOTALL | re.MULTILINE,
)
_NAMES_A_FILE = ("image", "imagepath", "shapefile")
_BREAK = re.compile(r"(\$[^$]+\$)|\\(\\)|\\[nlr]")
_HTML_STYLE = re.compile(r"</?(b|i|u|font)\b[^<>]*>", re.IGNORECASE)


def read_dot(source: str, graph: Network) -> None:
    """Adds the source's statements to `graph`."""
    reader = _Reader(source, graph)
    reader.take("strict")
    if not (reader.take("digraph") or reader.take("graph")):
        raise reader.fault("`digraph {` or `graph {`")
    if not reader.take("{"):
        reader.name()
        reader.need("{")
    reader.body(graph.root, graph.defaults, 0)
    if reader.tokens:
        raise reader.fault("nothing after the closing brace")


class _Reader:
    def __init__(self, source: str, graph: Network) -> None:
        self.tokens: deque[str] = deque(filter(None, _TOKEN.findall(source)))
        self._graph = graph

    def fault(self, expected: str) -> DiagramError:
        found = " ".join(list(self.tokens)[:6])[:60] or "the end"
        return DiagramError(f"the DOT is invalid: expected {expected}, but found `{found}`")

    def take(self, *words: str) -> str:
        found = bool(self.tokens) and self.tokens[0].lower() in words
        return self.tokens.popleft().lower() if found else ""

    def need(self, word: str) -> None:
        if not self.take(word):
            raise self.fault(f"`{word}`")

    def name(self) -> str:
        if not self.tokens or not re.match(r'".|<.|-?[\w.]', self.tokens[0], re.DOTALL):
            raise self.fault("a name or a quoted string")
        token = self.tokens.popleft()
        if token[0] == "<":
            return self._from_html(token[1:-1])
        while token[0] == '"' and len(self.tokens) > 1 and self.take("+"):
            token = token[:-1] + self.tokens.popleft()[1:]
        return token[1:-1].replace('\\"', '"').replace("\\\n", "") if token[0] == '"' else token

    def body(self, group: Group, defaults: dict[str, Attributes], depth: int) -> None:
        self._graph.check(depth, MAX_DEPTH, f"subgraphs are nested over {MAX_DEPTH} deep")
        while not self.take("}"):
            if kind := self.take("node", "edge", "graph"):
                defaults.get(kind, group.attributes).update(self._attributes())
            elif len(self.tokens) > 1 and self.tokens[1] == "=":
                self._assign(group.attributes)
            elif not self.take(";", ","):
                self._statement(group, defaults, depth)

    def _statement(self, group: Group, defaults: dict[str, Attributes], depth: int) -> None:
        ends, arrows = [self._ends(group, defaults, depth)], []
        while arrow := self.take("->", "--"):
            arrows.append(arrow)
            ends.append(self._ends(group, defaults, depth))
        stated = self._attributes()
        if not arrows:
            for end in ends[0]:
                self._graph.nodes[end.node].update(stated)
        for arrow, (tails, heads) in zip(arrows, pairwise(ends), strict=True):
            direction = {"dir": "forward" if arrow == "->" else "none"}
            for tail, head in product(tails, heads):
                self._graph.connect(tail, head, direction | defaults["edge"] | stated)

    def _ends(self, group: Group, defaults: dict[str, Attributes], depth: int) -> list[End]:
        name = ""
        if self.take("subgraph"):
            if not self.take("{"):
                name = self.name()
                self.need("{")
        elif not self.take("{"):
            ends = [self._node(group, defaults)]
            while self.take(",") and self.tokens and self.tokens[0] != "}":
                ends.append(self._node(group, defaults))
            return ends
        inner = group.child(name)
        self._graph.check(len(group.groups), MAX_EDGES, f"the graph has over {MAX_EDGES} subgraphs")
        self.body(inner, {kind: dict(each) for kind, each in defaults.items()}, depth + 1)
        return [End(node) for node in inner.members()]

    def _node(self, group: Group, defaults: dict[str, Attributes]) -> End:
        node, ports = self.name(), []
        while self.take(":"):
            ports.append(self.name())
        attributes = self._graph.declare(node, group, defaults["node"])
        if "\\" in node:
            attributes.setdefault("label", _unescaped(node))
        return End(node, *ports[:1])

    def _attributes(self) -> Attributes:
        found: Attributes = {}
        while self.take("["):
            while not self.take("]"):
                if not self.take(",", ";"):
                    self._assign(found)
        return found

    def _assign(self, attributes: Attributes) -> None:
        key = self.name()
        if key.lower() in _NAMES_A_FILE:
            self._graph.cannot_draw(f"`{key}` is not allowed: a graph cannot show a file")
        self.need("=")
        attributes[key] = _unescaped(self.name())

    def _from_html(self, label: str) -> str:
        words = re.sub(r"(?s)<!--.*?-->", "", label).split()
        text = _HTML_STYLE.sub("", re.sub(r"(?i)<br\b[^<>]*>", "\n", " ".join(words)))
        if tag := re.search(r"<[^<>]{0,20}", text):
            advice = "use a quoted label, or a record"
            self._graph.cannot_draw(f"HTML such as {tag[0]}> is not drawn: {advice}")
        return html.unescape(re.sub(r"<[^<>]*>", " ", text))


def _unescaped(text: str) -> str:
    # Inside maths, \n, \l and \r begin commands such as \neq, \leq and \rho.
    return _BREAK.sub(lambda match: match[1] or match[2] or "\n", text).rstrip("\n")
