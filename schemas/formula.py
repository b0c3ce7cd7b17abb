"""The maths parser. A tree keeps the written form, and what has two readings is refused."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from schemas.notation import FUNCTION, narrow

_MAX_TOKENS = 300
_MAX_DEPTH = 16
_NUMBER = r"\d*\.\d*\\(?:overline|bar)\{\d+\}|\d+\.\d+|\.\d+|\d+"
_SYMBOL = r"(?:d(?=[xyzt])|Δ ?)?[^\W\d_](?:_(?:\{[^{}]*\}|\w))?'*"
_TOKEN = re.compile(rf"{_NUMBER}|\\[A-Za-z]+|{FUNCTION}|{_SYMBOL}|\S")
_BRACKETS = {"(": ")]", "[": ")]", "{": "}", "⟨": "⟩", "⦃": "⦄"}
_ENDS = frozenset([*"+-*/,)]}⟩⦄∪", ""])


class Unreadable(ValueError):
    """The text is beyond what can be checked."""


class Node(NamedTuple):
    kind: str
    args: tuple["Node", ...] = ()
    text: str = ""
    """A number's digits, a symbol's or function's name, or a list's brackets."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for argument in self.args:
            yield from argument.walk()

    def has(self, *kinds: str) -> bool:
        return any(node.kind in kinds for node in self.walk())

    def has_decimals(self) -> bool:
        return any("." in node.text for node in self.walk())

    def symbols(self) -> frozenset[str]:
        return frozenset(node.text for node in self.walk() if node.kind == "symbol")

    def unsigned(self) -> "Node":
        return self.args[0] if self.kind == "negative" else self

    def terms(self) -> tuple["Node", ...]:
        return self.args if self.kind == "sum" else (self,)


def number(digits: str) -> Node:
    return Node("number", text=digits)


def negative(node: Node) -> Node:
    return Node("negative", (node,))


def is_integer(node: Node) -> bool:
    return node.kind == "number" and node.text.isdigit()


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """Reads the output of `normalise`."""
    # LaTeX gives a bare digit to each argument: `\frac12`, `\log_28`.
    text = re.sub(r"\\frac ?(\d) ?(\d)", r"\\frac{\1}{\2}", narrow(text))
    text = re.sub(r"log ?_(?!10[ (])(\d)", r"log_{\1}", text)
    tokens = _TOKEN.findall(text)
    if len(tokens) > _MAX_TOKENS:
        raise Unreadable("too long")
    parser = _Parser(tokens)
    tree = parser.union()
    if parser.peek():
        raise Unreadable(f"unexpected {parser.peek()}")
    return tree


def _joined(kind: str, nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Node(kind, tuple(nodes))


def _is_function(token: str) -> bool:
    return re.fullmatch(FUNCTION, token) is not None


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]
        self._depth = 0
        self._in_bars = False

    def peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def _accept(self, token: str) -> bool:
        return self.peek() == token and bool(self._take())

    def union(self) -> Node:
        members = [self._sum()]
        while self._accept("∪"):
            members.append(self._sum())
        return _joined("union", members)

    def _sum(self) -> Node:
        terms = [self._term()]
        while self.peek() in ("+", "-"):
            terms.append(self._term())
        return _joined("sum", terms)

    def _term(self) -> Node:
        minus = not self._accept("+") and self._accept("-")
        term = self._signed_run()
        for _ in range(_MAX_DEPTH):
            if self._accept("*"):
                term = Node("product", (term, self._signed_run()))
            elif self._accept("/"):
                below = self._signed_run(alone=True)
                term = Node("fraction", (term, below))
            else:
                break
        return negative(term) if minus else term

    def _signed_run(self, alone: bool = False) -> Node:
        minus = self._accept("-")
        factors = self._run()
        if alone and len(factors) > 1:
            raise Unreadable("1/2x has two readings")
        run = _joined("product", factors)
        return negative(run) if minus else run

    def _run(self, in_argument: bool = False) -> list[Node]:
        """Factors side by side. In `sin 2x cos y`, the argument ends at the next function."""
        factors = [self._power()]
        while (token := self.peek()) not in _ENDS and not (token == "|" and self._in_bars):
            if in_argument and (_is_function(token) or token in "(["):
                break
            last, factor = factors[-1], self._power()
            if last.kind == "number" and token[-1].isdigit():
                raise Unreadable("two numbers side by side")
            whole_numbers = token == r"\frac" and all(map(is_integer, (last, *factor.args)))
            if whole_numbers and factor.kind == "fraction":
                factors[-1] = Node("mixed", (last, factor))
            else:
                factors.append(factor)
        return factors

    def _power(self) -> Node:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Unreadable("nested too deeply")
        base = self._atom()
        if self.peek() in ("!", "°", "%"):
            base = Node("call", (base,), self._take())
        if self._accept("^"):
            minus = self._accept("-")
            exponent = self._power()
            base = Node("power", (base, negative(exponent) if minus else exponent))
        self._depth -= 1
        return base

    def _atom(self) -> Node:
        token = self._take()
        if token in _BRACKETS:
            return self._bracketed(token)
        if token == "|":
            outer, self._in_bars = self._in_bars, True
            inner, self._in_bars = self._sum(), outer
            if self._accept("|"):
                return Node("call", (inner,), "abs")
        elif token == r"\frac":
            return Node("fraction", (self._argument(), self._argument()))
        elif token == "sqrt":
            index = self._argument() if self.peek() == "[" else number("2")
            return Node("root", (self._argument(), index))
        elif _is_function(token):
            return self._call(token)
        elif token in ("π", "e", "i", "∞"):
            return Node("constant", text=token)
        elif re.fullmatch(_NUMBER, token):
            return number(token)
        elif re.fullmatch(_SYMBOL, token):
            return self._named(re.sub(r"[{} ]", "", token))
        raise Unreadable(f"unexpected {token}")

    def _named(self, name: str) -> Node:
        """`f(x + 1)` and `F(0)` apply a function, while `a(x + 1)` multiplies."""
        ahead = "".join(self._tokens[:-5:-1])
        if self.peek() == "(" and (name[0] in "fg" or re.match(r"\(-?(?:[\d.]+|\w)\)", ahead)):
            return Node("unknown", (self._argument(),), name)
        return Node("symbol", text=name)

    def _argument(self) -> Node:
        if self.peek() not in _BRACKETS and not self.peek().isalnum():
            raise Unreadable("missing argument")
        if _is_function(self.peek()):
            return self._power()
        return self._atom()

    def _bracketed(self, opener: str) -> Node:
        outer, self._in_bars = self._in_bars, False
        members = [self._sum()]
        while self._accept(","):
            members.append(self._sum())
        self._in_bars = outer
        closer = self._take()
        if not closer or closer not in _BRACKETS[opener]:
            raise Unreadable("unclosed bracket")
        if len(members) == 1 and opener + closer in ("()", "[]", "{}"):
            return members[0]
        return Node("list", tuple(members), opener + closer)

    def _call(self, name: str) -> Node:
        base = self._argument() if name == "log" and self._accept("_") else None
        exponent = self._argument() if self._accept("^") else None
        if exponent == negative(number("1")):
            name, exponent = f"arc{name}", None
        if self.peek() in ("(", "["):
            argument = self._argument()
        else:
            argument = self._power() if self.peek() == "|" else _joined("product", self._run(True))
            if self.peek() == "/" and not _is_function("".join(self._tokens[-2:-1])):
                raise Unreadable("sin x/2 has two readings")
        call = Node("call", (argument, base) if base else (argument,), name)
        return Node("power", (call, exponent)) if exponent else call
