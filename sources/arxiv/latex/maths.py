"""Formulas, written back as LaTeX that needs nothing from the paper's preamble."""

import re

from sources.arxiv.latex.lexer import CODE, INLINE_CODE, LITERAL, commands
from sources.arxiv.latex.pieces import REFERENCE, Display, Pieces, Target
from sources.arxiv.latex.tree import GROUP, INLINE_MATHS, Branch, Cursor, Node, split

LAYOUTS = {
    **dict.fromkeys(("equation", "displaymath", "multline", "dmath"), "gathered"),
    **dict.fromkeys(("align", "eqnarray", "flalign", "alignat", "IEEEeqnarray"), "aligned"),
    "gather": "gathered",
}
_TEXT = commands(
    """text mbox hbox textrm textnormal textit textbf textsf texttt textsc textsl emph
    intertext shortintertext"""
)
_STYLED = ("\\textit", "\\textbf", "\\textsf", "\\texttt")
_DROPPED = ("\\par", "\\xspace", "\\nonumber", "\\notag")
_NOT_IN_TAG = re.compile(rf"\\[a-zA-Z]+|[{{}}]|{REFERENCE}")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")


class Maths:
    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._labels: list[str] = []
        self._tag = ""

    def inline(self, nodes: list[Node]) -> str:
        formula = self._formula(nodes)
        return f"${formula}$" if formula else ""

    def display(self, name: str, nodes: list[Node]) -> str:
        base = name.rstrip("*")
        if base in ("alignat", "IEEEeqnarray"):
            cursor = Cursor(nodes)
            cursor.argument()
            nodes = cursor.rest()
        by_row = LAYOUTS[base] == "aligned" or base == "gather"
        rows = []
        self._labels = []
        for row in split(nodes, "\\\\") if by_row else [nodes]:
            self._tag = ""
            formula = self._formula(_one_alignment(row) if base.endswith("eqnarray") else row)
            if not by_row and "\\\\" in row:
                formula = f"\\begin{{gathered}} {formula} \\end{{gathered}}"
            unnumbered = name[-1] == "*" or base == "displaymath"
            unnumbered |= "\\nonumber" in row or "\\notag" in row
            target = None
            if self._tag or (formula and not unnumbered):
                target = Target("Equation", self._tag or self._pieces.next_number("Equation"))
                self._pieces.labels |= dict.fromkeys(self._labels, target)
                self._labels = []
            if formula:
                rows.append((formula, target))
        return self._pieces.mark(Display(rows, LAYOUTS[base])) if rows else ""

    def _formula(self, nodes: list[Node]) -> str:
        # A closing `\ ` would lose its space, and then escape the dollar.
        return re.sub(r"(?<!\\)((?:\\\\)*)\\$", r"\1", " ".join(self._latex(nodes).split())).strip()

    def _latex(self, nodes: list[Node]) -> str:
        written = [""]
        cursor = Cursor(nodes)
        for node in cursor:
            latex = self._branch(node) if isinstance(node, Branch) else self._token(node, cursor)
            if latex[:1].isalpha() and _ENDS_IN_COMMAND.search(written[-1]):
                latex = " " + latex
            if latex:
                written.append(latex)
        return "".join(written)

    def _branch(self, branch: Branch) -> str:
        inner = self._latex(branch.children)
        if branch.name == GROUP:
            doubled = [getattr(each, "name", "") for each in branch.children] == [GROUP]
            return inner if doubled else f"{{{inner}}}"
        if branch.name == INLINE_MATHS:
            return inner
        name = "aligned" if branch.name == "split" else branch.name
        return f"\\begin{{{name}}}{inner}\\end{{{name}}}"

    def _token(self, token: str, cursor: Cursor) -> str:
        if token[0] in (LITERAL, INLINE_CODE, CODE):
            return "\\texttt{" + re.sub(r"([$&%#_{}])", r"\\\1", token[1:]) + "}"
        if token[0] != "\\":
            return token
        if token in _TEXT:
            return self._text(token if token in _STYLED else "\\text", cursor.argument())
        if token == "\\ensuremath":
            return self._latex(cursor.argument())
        if token == "\\label":
            self._labels.append(cursor.name())
        elif token == "\\tag":
            cursor.star()
            self._tag = _NOT_IN_TAG.sub("", self._formula(cursor.argument())).strip()
        elif token in ("\\ref", "\\eqref", "\\cref"):
            return f"\\text{{{self._pieces.refer(cursor.name(), token[1:])}}}"
        elif token not in _DROPPED:
            return token
        return ""

    def _text(self, command: str, nodes: list[Node]) -> str:
        """Maths within words is lifted out, since a nested dollar would end the formula."""
        written: list[str] = []
        words: list[Node] = []
        cursor = Cursor([*nodes, Branch(INLINE_MATHS)])
        for node in cursor:
            if node == "\\ensuremath":
                node = Branch(INLINE_MATHS, cursor.argument())
            if isinstance(node, Branch) and node.name == GROUP and _holds_maths(node):
                cursor.stack += node.children[::-1]
            elif isinstance(node, Branch) and node.name == INLINE_MATHS:
                written += [f"{command}{{{self._latex(words)}}}"] if words else []
                written += [f"{{{self._latex(node.children)}}}"] if node.children else []
                words = []
            else:
                words.append(node)
        return "".join(written) if len(written) == 1 else "{" + "".join(written) + "}"


def _holds_maths(branch: Branch) -> bool:
    return any(
        node == "\\ensuremath"
        if isinstance(node, str)
        else node.name == INLINE_MATHS or _holds_maths(node)
        for node in branch.children
    )


def _one_alignment(row: list[Node]) -> list[Node]:
    """eqnarray's `a &=& b` is `a &= b` in `aligned`."""
    second = [i for i, node in enumerate(row) if node == "&"][1:2]
    return [node for i, node in enumerate(row) if i not in second]
