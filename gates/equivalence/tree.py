"""Maths as a tree that keeps its written form, since a drill is judged on form."""

from collections.abc import Iterator
from typing import NamedTuple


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
