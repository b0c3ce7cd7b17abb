"""Expanded tokens to a tree of groups, environments and formulas. Unbalanced input is closed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sources.arxiv.faults import PaperError
from sources.arxiv.latex.lexer import NOT_TEXT, spell

GROUP, INLINE_MATHS, DISPLAY_MATHS = "{", "$", "displaymath"
_MAX_DEPTH = 100
_OPENERS = {"{": GROUP, "\\(": INLINE_MATHS, "\\[": DISPLAY_MATHS}
_CLOSERS = {"\\)": INLINE_MATHS, "\\]": DISPLAY_MATHS}


@dataclass(slots=True)
class Branch:
    name: str
    """An environment's name, `GROUP` or `INLINE_MATHS`."""
    children: list["Node"] = field(default_factory=list)


Node = str | Branch


def build(tokens: list[str]) -> list[Node]:
    path = [Branch("")]
    stack = tokens[::-1]
    while stack:
        token, top = stack.pop(), path[-1]
        opened = closed = None
        if token[0] not in "\\{}$":
            top.children.append(token)
        elif token == "$":
            if top.name == INLINE_MATHS:
                closed = INLINE_MATHS
            elif stack[-1:] != ["$"]:
                opened = INLINE_MATHS
            elif stack.pop() and top.name == DISPLAY_MATHS:
                closed = DISPLAY_MATHS
            else:
                opened = DISPLAY_MATHS
        elif token == "}":
            # A stray brace must not close the environment around it.
            inner = path[-2] if top.name == INLINE_MATHS else top
            closed = GROUP if inner.name == GROUP else None
        elif token in _OPENERS:
            opened = _OPENERS[token]
        elif token in _CLOSERS:
            closed = _CLOSERS[token]
        elif token.startswith("\\begin{"):
            opened = token[7:-1]
        elif token.startswith("\\end{"):
            closed = token[5:-1]
        else:
            if token == "\\par" and top.name == INLINE_MATHS:  # A stray dollar costs a paragraph.
                path.pop()
            path[-1].children.append(token)
        if opened:
            path.append(Branch(opened))
            top.children.append(path[-1])
            if len(path) > _MAX_DEPTH:
                raise PaperError(f"its braces and environments nest over {_MAX_DEPTH} deep")
        elif closed:
            depth = next((i for i in range(len(path) - 1, 0, -1) if path[i].name == closed), None)
            if depth:
                del path[depth:]
    return path[0].children


def leaves(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield from leaves(node.children)


def split(nodes: list[Node], separator: str) -> list[list[Node]]:
    """At the top level. A row break's `*` and `[2pt]` go with it."""
    parts: list[list[Node]] = [[]]
    cursor = Cursor(nodes)
    for node in cursor:
        if node != separator:
            parts[-1].append(node)
            continue
        parts.append([])
        if separator == "\\\\":
            cursor.row_break()
    return parts


class Cursor:
    """Walks a list of nodes, and lets a command take its arguments from those that follow."""

    def __init__(self, nodes: list[Node]) -> None:
        self.stack = nodes[::-1]

    def __iter__(self) -> Iterator[Node]:
        while self.stack:
            yield self.stack.pop()

    def peek(self) -> Node:
        return next((n for n in reversed(self.stack) if not _is_space(n)), "")

    def rest(self) -> list[Node]:
        return self.stack[::-1]

    def star(self) -> bool:
        found = self.stack[-1:] == ["*"]
        if found:
            self.stack.pop()
        return found

    def row_break(self) -> None:
        self.star()
        if self.stack[-1:] == ["["]:
            self.optional()

    def optional(self) -> list[Node] | None:
        if self.peek() != "[" or "]" not in self.stack[-200:]:
            return None
        while self.stack.pop() != "[":
            pass
        return list(iter(self.stack.pop, "]"))

    def group(self) -> list[Node] | None:
        node = self.peek()
        return self.argument() if isinstance(node, Branch) and node.name == GROUP else None

    def argument(self) -> list[Node]:
        for node in self:
            if isinstance(node, Branch):
                return node.children if node.name == GROUP else [node]
            if node[0] in NOT_TEXT:
                return [node]
            if word := node.lstrip():
                self.stack += [word[1:]] if word[1:] else []
                return [word[0]]
        return []

    def name(self) -> str:
        return spell(leaves(self.argument()))


def _is_space(node: Node) -> bool:
    return isinstance(node, str) and node.isspace()
