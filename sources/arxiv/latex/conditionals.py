"""Chooses branches. A test that needs a typesetter, such as a page number, counts as false."""

import operator
import re
from collections.abc import Callable, Mapping

from sources.arxiv.faults import PaperError
from sources.arxiv.latex.lexer import commands, spell
from sources.arxiv.latex.macros import NO_VALUE, TRUE, Macro
from sources.arxiv.latex.stream import Stream

_MAX_UNCLOSED = 50
_TRUE = ("\\iftrue", "\\ifpdf", "\\ifpdftex", "\\ifhmode")
_COMPARISON = re.compile(r"\s*(-?\d{1,9})\s*([<=>])\s*(-?\d{1,9})\s*")
_ORDER = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
# These take their branches as arguments, and have no \fi.
BRACED_TESTS = commands(
    """ifthenelse iftoggle ifbool ifdef ifundef ifstrempty ifblank ifstrequal
    @ifstar @ifnextchar @ifundefined @ifpackageloaded IfBooleanTF IfBooleanT IfBooleanF
    IfValueTF IfValueT IfValueF IfNoValueTF IfNoValueT IfNoValueF"""
)


def is_conditional(token: str) -> bool:
    return token.startswith("\\if") and token != "\\iff" and token not in BRACED_TESTS


class Conditionals:
    def __init__(self, macros: Mapping[str, Macro], expand: Callable[[list[str]], list[str]]):
        self.flags: dict[str, bool] = dict.fromkeys(_TRUE, True)
        self._macros = macros
        self._expand = expand
        self._unclosed = 0

    def enter(self, token: str, stream: Stream) -> None:
        """Leaves the chosen branch next in the stream."""
        if token == "\\ifmmode":
            branch, end = self.skip(stream)
            if end == "\\else":
                self.skip(stream)
            stream.push(["\\ensuremath", "{", *branch, "}"])
        elif not self._holds(token, stream):
            self.skip(stream)

    def skip(self, stream: Stream) -> tuple[list[str], str]:
        """The tokens up to this conditional's `\\else` or `\\fi`, and which of them it was."""
        skipped: list[str] = []
        depth = 0
        while stream.stack:
            token = stream.stack.pop()
            if token in ("\\fi", "\\else") and not depth:
                return skipped, token
            if token == "\\fi":
                depth -= 1
            elif is_conditional(token) and token not in self._macros:
                depth += skipped[-1:] != ["\\newif"]
            skipped.append(token)
        # With no \fi it was some package's ordinary command, and nothing may be lost to it.
        self._unclosed += 1
        if self._unclosed > _MAX_UNCLOSED:
            raise PaperError(f"over {_MAX_UNCLOSED} of its conditionals have no \\fi")
        stream.push(skipped)
        return [], ""

    def choose(self, token: str, stream: Stream) -> None:
        holds = self._braced_test(token, stream)
        one_sided = token[-1] in "TF" and not token.endswith("TF")
        first, second = stream.argument(), [] if one_sided else stream.argument()
        if token == "\\@ifstar":
            holds = stream.take("*")
        elif token == "\\@ifnextchar":
            sign, first, second = spell(first), second, stream.argument()
            holds = stream.peek().lstrip().startswith(sign)
        elif one_sided and token[-1] == "F":
            holds = not holds
        stream.push(first if holds else second)

    def _holds(self, token: str, stream: Stream) -> bool:
        if token == "\\ifdefined":
            return stream.single() in self._macros
        if token == "\\ifx":
            return self._meaning(stream.single()) == self._meaning(stream.single())
        if token == "\\if":
            return self._value([stream.single()]) == self._value([stream.single()])
        if token == "\\ifnum":
            return self._compares(stream)
        return self.flags.get(token, False)

    def _compares(self, stream: Stream) -> bool:
        test = ""
        for _ in range(4):
            token = stream.stack.pop() if stream.stack else "\\relax"
            if token[0] == "\\" and token not in self._macros:
                stream.push([token])
                break
            test += "".join(self._expand([token]))
            if match := _COMPARISON.match(test):
                stream.push([test[match.end() :] or " "])
                return bool(_ORDER[match[2]](int(match[1]), int(match[3])))
        return False

    def _braced_test(self, token: str, stream: Stream) -> bool:
        if token in ("\\@ifstar", "\\@ifnextchar"):
            return False
        test = stream.argument()
        match token[1:]:
            case "ifthenelse":
                return self._ifthen(Stream(test))
            case "iftoggle" | "ifbool":
                return self.flags.get(f"\\if{spell(test)}", False)
            case "ifdef" | "ifundef" | "@ifundefined":
                return ("\\" + spell(test).lstrip("\\") in self._macros) == (token == "\\ifdef")
            case "ifstrempty" | "ifblank":
                return not spell(test)
            case "ifstrequal":
                return spell(test) == spell(stream.argument())
        if "Value" in token:
            return (test == [NO_VALUE]) == ("NoValue" in token)
        return test == [TRUE]

    def _ifthen(self, test: Stream) -> bool:
        match test.single():
            case "\\not" | "\\NOT":
                return not self._ifthen(Stream(test.argument()) if test.peek() == "{" else test)
            case "\\boolean":
                return self.flags.get(f"\\if{spell(test.argument())}", False)
            case "\\equal":
                return self._value(test.argument()) == self._value(test.argument())
            case "\\isempty":
                return not self._value(test.argument())
        return False

    def _meaning(self, token: str) -> Macro | str:
        if token in ("\\empty", "\\@empty"):
            return Macro(())
        return self._macros.get(token, "undefined" if token.startswith("\\") else token)

    def _value(self, tokens: list[str]) -> str:
        return spell(self._expand(tokens))
