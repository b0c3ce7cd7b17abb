"""Environments to words and marks. One that is not known here gives its content."""

import re
from collections.abc import Callable

from sources.arxiv.latex.floats import Floats
from sources.arxiv.latex.lexer import ESCAPED_CODE, spell
from sources.arxiv.latex.maths import LAYOUTS, Maths
from sources.arxiv.latex.pieces import (
    ITEM,
    LINE,
    PARAGRAPH,
    REFERENCE,
    Caption,
    Division,
    Picture,
    Pieces,
    Target,
    Verbatim,
    one_line,
    words_of,
)
from sources.arxiv.latex.tables import TABULARS, tabular
from sources.arxiv.latex.tree import Branch, Cursor, Node, leaves, split

_FLOAT = re.compile(
    r"(?:wrap|sideways|SC|margin|teaser|floating)?(figure|table)|(algorithm|listing)"
)
_LIST = re.compile(
    r"(?:compact|inpara|as?para)?(?:(enum(?:erate)?)|item(?:ize)?|desc(?:ription)?)|list"
)
_SETTINGS = re.compile(r"=|^[!htbpHc\d\s]*$")
_DRAWINGS = ("tikzpicture", "picture", "pspicture", "circuitikz", "forest", "quantikz", "tikzcd")
_LEFT_OUT = re.compile(r"references|acks?|acknowledge?ments?|(IEEE)?keywords?|IEEEbiography.*")
_ARGUMENTS = {
    **dict.fromkeys(("minipage", "subfigure", "subtable", "adjustbox", "multicols", "spacing"), 1),
    **dict.fromkeys(("wrapfigure", "wraptable", "adjustwidth", "list", "CJK"), 2),
}
_THEOREMS = "theorem lemma proposition corollary definition remark example assumption conjecture"


class Environments:
    def __init__(
        self, pieces: Pieces, render: Callable[[list[Node]], str], floats: Floats, maths: Maths
    ) -> None:
        self._pieces, self._render, self._floats, self._maths = pieces, render, floats, maths
        self._theorems = {name: (name.title(), name) for name in _THEOREMS.split()}
        self._theorems["proof"] = ("Proof", "")

    def new_theorem(self, _: str, cursor: Cursor) -> str:
        starred, name = cursor.star(), cursor.name()
        shared = one_line(self._render(cursor.optional() or []))
        title = re.sub(REFERENCE, "", words_of(self._render(cursor.argument())))
        cursor.optional()
        self._theorems[name] = (title, "" if starred else shared or name)
        return ""

    def declare_theorem(self, _: str, cursor: Cursor) -> str:
        """thmtools' `\\declaretheorem[name=Lemma, sibling=theorem]{lem}`."""
        options = dict(re.findall(r"(\w+) ?= ?([^,]*)", spell(leaves(cursor.optional() or []))))
        name = cursor.name()
        cursor.optional()
        title = options.get("name") or options.get("title") or name.capitalize()
        counter = options.get("sibling") or options.get("numberlike") or name
        self._theorems[name] = (title.strip(), "" if options.get("numbered") == "no" else counter)
        return ""

    def text(self, branch: Branch) -> str:
        name, base, pieces = branch.name, branch.name.rstrip("*"), self._pieces
        if base in LAYOUTS:
            return self._maths.display(name, branch.children)
        if name == "math":
            return self._maths.inline(branch.children)
        if name == ESCAPED_CODE:
            return pieces.mark(Verbatim("code", "".join(map(self._code, branch.children))))
        if _LEFT_OUT.fullmatch(base):
            return ""
        if name in _DRAWINGS:
            return self._drawing(branch.children) or pieces.mark(Picture(None))
        if name == "overpic":
            return self._floats.picture(name, Cursor(branch.children))
        if name in TABULARS:
            if name.startswith(("long", "deluxe", "xl", "super")):
                return self._floats.environment("Table", lambda: self._tabular(branch))
            return self._tabular(branch)
        cursor = Cursor(branch.children)
        if name in self._theorems:
            return self._theorem(name, cursor.optional(), cursor.rest())
        if base == "restatable":
            note, kind, _ = cursor.optional(), cursor.name(), cursor.argument()
            return self._theorem(kind, note, cursor.rest())
        for _ in range(_ARGUMENTS.get(base, 0)):
            while cursor.optional() is not None:
                pass
            cursor.argument()
        # In an unknown environment the option is as likely to be a title.
        options = "".join(leaves(Cursor(cursor.rest()).optional() or []))
        if _SETTINGS.search(options) or _LIST.fullmatch(base) or _FLOAT.fullmatch(base):
            cursor.optional()
        return self._body(base, cursor.rest())

    def _body(self, name: str, nodes: list[Node]) -> str:
        pieces = self._pieces
        if name == "abstract":
            text = self._render(nodes)
            return pieces.mark(Division("abstract")) + text + pieces.mark(Division("body"))
        if name in ("subfigure", "subtable"):
            return self._floats.panel(nodes, [])
        if name == "algorithmic":
            return self._steps(self._render(nodes))
        if name == "algorithm":
            return self._floats.environment("Algorithm", lambda: self._algorithm(nodes))
        if kind := _FLOAT.fullmatch(name):
            return self._floats.environment(
                (kind[1] or kind[2]).title(), lambda: self._render(nodes)
            )
        if kind := _LIST.fullmatch(name):
            return self._list(nodes, numbered=bool(kind[1]))
        if name == "subequations":
            outer = self._floats.anchor
            self._floats.anchor = Target("Equation", str(pieces.counts["Equation"] + 1))
            text = self._render(nodes)
            self._floats.anchor = outer
            return text
        text = self._render(nodes)
        if name in ("document", "CJK"):
            return text
        return f"{PARAGRAPH}{self._floats.box(text)}{PARAGRAPH}"

    def _code(self, node: Node) -> str:
        if isinstance(node, str):
            return node[1:]
        text = self._render([node])
        return words_of(text).replace("\\$", "$") + " " * text.endswith(" ")

    def _tabular(self, branch: Branch) -> str:
        return tabular(branch.name, branch.children, self._pieces, self._render)

    def _drawing(self, nodes: list[Node]) -> str:
        """The files that a drawing annotates."""
        cursor, marks = Cursor(nodes), ""
        for node in cursor:
            if isinstance(node, Branch):
                marks += self._drawing(node.children)
            elif node == "\\includegraphics":
                marks += self._floats.picture("", cursor)
        return marks

    def _theorem(self, name: str, option: list[Node] | None, nodes: list[Node]) -> str:
        title, counter = self._theorems.get(name, (name.capitalize(), name))
        outer = self._floats.anchor
        if counter:
            self._floats.anchor = Target(title, self._pieces.next_number(f"theorem {counter}"))
            title += f" {self._floats.anchor.number}"
        if note := one_line(self._render(option or [])):
            title = note if note.startswith("Proof") else f"{title} ({note})"
        text = self._render(nodes).lstrip(f" \t\n{PARAGRAPH}")
        self._floats.anchor = outer
        return f"{PARAGRAPH}{title}. {text}{PARAGRAPH}"

    def _list(self, nodes: list[Node], numbered: bool) -> str:
        outer = self._floats.anchor
        lead, *items = split(nodes, "\\item")
        text = self._render(lead)
        for number, item in enumerate(items, 1):
            cursor = Cursor(item)
            self._floats.anchor = Target("item", str(number)) if numbered else outer
            term = self._render(cursor.optional() or [])
            # An item keeps its paragraphs together, and the items of a nested list are indented.
            body = self._render(cursor.rest()).replace(PARAGRAPH, " ").replace(ITEM, ITEM * 2)
            body = body.replace(ITEM * 4, ITEM * 3)
            text += f"{ITEM}{f'{number}.' if numbered and not term else '-'} {term} {body}"
        self._floats.anchor = outer
        return f"{PARAGRAPH}{text}{PARAGRAPH}"

    def _algorithm(self, nodes: list[Node]) -> str:
        """algorithm2e puts its steps straight into the float, and ends them with `\\;`."""
        text = self._render(["\\\\" if node == "\\;" else node for node in nodes])
        if self._pieces.find(text, Verbatim):
            return text
        captions, steps = self._pieces.extract(text, Caption)
        return self._pieces.join(captions) + self._steps(steps)

    def _steps(self, text: str) -> str:
        lines = (self._pieces.flatten(line) for line in re.split(f"[{LINE}{PARAGRAPH}]", text))
        return self._pieces.mark(Verbatim("code", "\n".join(filter(None, lines))))
