"""The tree's text and commands to a string of words and marks."""

import re
from collections.abc import Callable
from string import ascii_uppercase

from sources.arxiv.latex import characters
from sources.arxiv.latex.bibliography import Bibliography
from sources.arxiv.latex.environments import Environments
from sources.arxiv.latex.floats import Floats
from sources.arxiv.latex.lexer import CODE, INLINE_CODE, LITERAL, NOT_TEXT, commands, spell
from sources.arxiv.latex.maths import Maths
from sources.arxiv.latex.pieces import (
    CITATION,
    LINE,
    PARAGRAPH,
    Division,
    Heading,
    Pieces,
    Target,
    Verbatim,
    words_of,
)
from sources.arxiv.latex.references import of_another_paper
from sources.arxiv.latex.tree import GROUP, INLINE_MATHS, Branch, Cursor, Node, leaves

_DEPTHS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_CITE = re.compile(r"\\(?:[cC]ite[a-zA-Z]*|(?:paren|text|auto|foot|new|short|online|Text)cite)")
_FONT = re.compile(r"\\(?:text(?:bf|it|rm|sf|tt|sc|sl|up|md|normal)|emph|underline|[mhv]box|text)")
_ICON = re.compile(r"\\fa[A-Z]")
_MATHS_FONT = re.compile(r"\\(?:math[a-z]+|boldsymbol)")
_SIGNS = {"~": " ", "&": " ", "{": "", "}": ""}


class Renderer:
    def __init__(self, bibliography: Bibliography) -> None:
        self.pieces = Pieces()
        self.title = ""
        self.authors: list[str] = []
        self.unknown_commands: set[str] = set()
        self.unknown_citations: set[str] = set()
        self._bibliography = bibliography
        self._maths = Maths(self.pieces)
        self._floats = Floats(self.pieces, self.text)
        self._environments = Environments(self.pieces, self.text, self._floats, self._maths)
        self._sections = [0] * len(_DEPTHS)
        self._in_appendix = False
        handlers: dict[str, Callable[[str, Cursor], str]] = {
            " ".join(_DEPTHS): self._heading,
            "ref eqref cref subref pageref": self._reference,
            "par \\ tabularnewline item and xspace": self._space,
            "title author abstract appendix": self._front_matter,
            "footnote url lstinline ensuremath multicolumn label": self._wrapper,
            "newtheorem": self._environments.new_theorem,
            "declaretheorem": self._environments.declare_theorem,
            "tikz": self._inline_drawing,
            "includegraphics": self._floats.picture,
            "caption captionof subcaption": self._floats.caption,
            "subfloat": self._floats.subfloat,
            "ContinuedFloat": self._floats.continued,
        }
        self._commands = {name: f for names, f in handlers.items() for name in commands(names)}

    def text(self, nodes: list[Node]) -> str:
        written = []
        cursor = Cursor(nodes)
        for node in cursor:
            if isinstance(node, Branch):
                written.append(self._branch(node))
            elif node[0] not in NOT_TEXT:
                written.append(characters.punctuate(node))
            elif node[0] == "\\":
                written.append(self._commands.get(node, self._other)(node, cursor))
            elif node[0] == CODE:
                written.append(self.pieces.mark(Verbatim("code", node[1:])))
            elif node[0] in (INLINE_CODE, LITERAL):
                literal = node[1:].replace("$", "\\$")
                written.append(f"`{literal}`" if node[0] == INLINE_CODE else literal)
            else:
                written.append(_SIGNS.get(node, node))
        return "".join(written)

    def _branch(self, branch: Branch) -> str:
        if branch.name == GROUP:
            return self.text(branch.children)
        if branch.name == INLINE_MATHS:
            return self._maths.inline(branch.children)
        if branch.name in ("appendix", "appendices"):
            return self._appendix() + self.text(branch.children)
        return self._environments.text(branch)

    def _other(self, command: str, cursor: Cursor) -> str:
        if _FONT.fullmatch(command) or _ICON.match(command):
            return ""
        if _CITE.fullmatch(command):
            return self._citation(command, cursor)
        if command == "\\ding":
            return characters.dingbat(cursor.name())
        if command in characters.ACCENTS:
            return characters.accented(command, self.text(cursor.argument()).replace("ı", "i"))
        if _MATHS_FONT.fullmatch(command):
            return self._maths.inline([command, Branch(GROUP, cursor.argument())])
        if (symbol := characters.symbol(command)) is not None:
            return symbol
        self.unknown_commands.add(command)
        cursor.star()
        cursor.optional()
        following = cursor.stack[-1] if cursor.stack else "\\par"
        if isinstance(following, Branch) and (following.children or following.name != GROUP):
            return ""
        # Alone in a sentence, a class's command is nearly always a name, as \Kepler is.
        is_word = isinstance(following, Branch) or following[0] != "\\" or following == "\\ "
        return command[1:] + self._space("\\xspace", cursor) if is_word else ""

    def _space(self, command: str, cursor: Cursor) -> str:
        if command == "\\xspace":
            following = cursor.peek()
            return "" if isinstance(following, str) and following[:1] in ".,;:!?'-)]/" else " "
        if command == "\\\\":
            cursor.row_break()
        return LINE if command in ("\\\\", "\\tabularnewline") else PARAGRAPH

    def _wrapper(self, command: str, cursor: Cursor) -> str:
        cursor.optional()
        if command == "\\label":
            self._floats.label(cursor.name())
            return ""
        if command == "\\multicolumn":
            cursor.argument(), cursor.argument()
        argument = cursor.argument()
        if command == "\\ensuremath":
            return self._maths.inline(argument)
        if command == "\\url":
            return spell(leaves(argument)).replace("$", "\\$")
        text = self.pieces.flatten(self.text(argument))
        return {"\\footnote": f" (Footnote: {text})", "\\lstinline": f"`{text}`"}.get(command, text)

    def _inline_drawing(self, _: str, cursor: Cursor) -> str:
        """Nearly always a number in a circle, which is the text of its last node."""
        cursor.optional()
        groups: list[Node] = [each for each in cursor.group() or [] if isinstance(each, Branch)]
        label = self.text(groups[-1:])
        return f"({label})" if words_of(label) else label

    def _heading(self, command: str, cursor: Cursor) -> str:
        depth = _DEPTHS.index(command[1:])
        starred = cursor.star()
        cursor.optional()
        if not starred and 0 < depth < _DEPTHS.index("paragraph"):
            self._sections[depth:] = [self._sections[depth] + 1] + [0] * (len(_DEPTHS) - depth - 1)
            numbers = ".".join(map(str, self._sections[1 : depth + 1])).removeprefix("0.")
            first, dot, rest = numbers.partition(".")
            kind = "Chapter" if command == "\\chapter" else "Section"
            if self._in_appendix:
                kind, first = "Appendix", ascii_uppercase[(int(first) - 1) % 26]
            self._floats.anchor = Target(kind, first + dot + rest)
        return self.pieces.mark(Heading(depth, self._line(cursor.argument())))

    def _reference(self, command: str, cursor: Cursor) -> str:
        cursor.star()
        names = cursor.name()
        labels = names.split(",") if command == "\\cref" else [names]
        *others, last = (self.pieces.refer(label.strip(), command[1:]) for label in labels)
        return f"{', '.join(others)} and {last}" if others else last

    def _citation(self, command: str, cursor: Cursor) -> str:
        cursor.star()
        notes = [
            self._line(each) for each in (cursor.optional(), cursor.optional()) if each is not None
        ]
        before, after = ["", "", *notes][-2:]
        if command == "\\citetext":
            return f"({self._line(cursor.argument())})"
        keys = [key for each in cursor.name().split(",") if (key := each.strip().replace("$", ""))]
        if not keys:
            return ""
        self.unknown_citations.update(key for key in keys if not self._bibliography.work(key))
        before, after = (of_another_paper(n) for n in (before, after))
        return CITATION + self._bibliography.cite(command, keys, before, after)

    def _front_matter(self, command: str, cursor: Cursor) -> str:
        if command == "\\appendix":
            return self._appendix()
        cursor.star()
        cursor.optional()
        argument = cursor.argument()
        if command == "\\title":
            self.title = self.title or self._line(_without_notes(argument))
        elif command == "\\author":
            self.authors.append(self.text(_without_notes(argument)))
        else:
            # Astronomy & Astrophysics splits its abstract over five arguments.
            for more in iter(cursor.group, None):
                argument = [*argument, " ", *more]
            return self._environments.text(Branch("abstract", argument))
        return ""

    def _appendix(self) -> str:
        if not self._in_appendix:
            self._in_appendix, self._sections = True, [0] * len(_DEPTHS)
        return self.pieces.mark(Division("appendix"))

    def _line(self, nodes: list[Node]) -> str:
        return words_of(self.pieces.flatten(self.text(nodes)))


def _without_notes(nodes: list[Node]) -> list[Node]:
    cursor = Cursor(nodes)
    return [node for node in cursor if node != "\\footnote" or not cursor.argument()]
