"""Where a repository defines each of its types and functions."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tree_sitter import Node, QueryCursor

from sources.design.grammars import SUFFIXES, grammar_for, possibly_defined
from sources.design.repository import MAX_BYTES, Repository, own_files
from sources.texts import Refusal, read_text

_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(tests?|testing|testdata|__tests__|e2e|mocks?|fakes?|fixtures|examples?|dist)/"
    r"|(^|/)(test_|mock_|zz_)[^/]*$|([_.](tests?|spec|pb2|pb|min|mock)|[a-z]Test)\.\w+$"
)
_GENERATED = re.compile(r"DO NOT EDIT|@generated")
_WRAPPERS = ("decorated_definition", "template_declaration", "export_statement")
_PREFACE = ("comment", "line_comment", "block_comment", "attribute_item")


@dataclass(frozen=True, slots=True)
class Definition:
    path: str
    name: str
    owner: str
    """The type that it is a member of."""
    kind: str
    """`type`, `function` or `field`."""
    first: int
    last: int
    """Lines count from 1, and take in the comment above."""

    def answers_to(self, name: str, qualifier: str) -> bool:
        """`Order.pay` names its type, and `orders.create` its file or folder."""
        if name != self.name or not qualifier:
            return name == self.name
        places = [self.owner] if self.owner else Path(self.path).with_suffix("").parts[-2:]
        return qualifier in places


class Definitions:
    """Parses only the files that hold a name that is asked for, and each of them once."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._parsed: dict[str, list[Definition]] = {}
        self._files_by_word: dict[str, list[str]] = defaultdict(list)
        for file in own_files(repository.root):
            path = repository.relative(file) if file.suffix in SUFFIXES else ""
            if path and not _NOT_THE_PRODUCT.search(path) and not file.is_symlink():
                for word in possibly_defined(self._text(path), file.suffix):
                    self._files_by_word[word].append(path)

    def named(self, name: str, qualifier: str) -> list[Definition]:
        """Stops at the second type or function, since the name is then in doubt."""
        found: list[Definition] = []
        for path in self._files_by_word.get(name, ()):
            if path in self._parsed or qualifier in path or qualifier in self._text(path):
                found += (each for each in self.in_file(path) if each.answers_to(name, qualifier))
            if sum(each.kind != "field" for each in found) > 1:
                break
        return found

    def in_file(self, path: str) -> list[Definition]:
        if path not in self._parsed:
            self._parsed[path] = _parse(path, self._text(path))
        return self._parsed[path]

    def _text(self, path: str) -> str:
        """The path is known to lead through no link, and proving that again is slow."""
        file = self._repository.root / path
        try:
            text = read_text(file, MAX_BYTES) if file.is_file() else ""
        except Refusal:
            return ""
        return "" if _GENERATED.search(text, 0, 2000) else text


@lru_cache(maxsize=1)
def definitions_of(repository: Repository) -> Definitions:
    """Repositories are read one after another, so only the last one's index is kept."""
    return Definitions(repository)


def _parse(path: str, text: str) -> list[Definition]:
    parser, query = grammar_for(Path(path).suffix)
    tree = parser.parse(text.encode())
    found = []
    for _, captures in QueryCursor(query).matches(tree.root_node):
        kind = next(each for each in ("type", "function", "field", "scope") if each in captures)
        found.append((captures[kind][0], kind, captures))
    found.sort(key=lambda each: (each[0].start_byte, -each[0].end_byte))
    definitions = []
    enclosing: list[tuple[int, str, str]] = []
    for node, kind, captures in found:
        enclosing = [each for each in enclosing if each[0] > node.start_byte]
        *owners, name = _words(captures["name"][0]) or [""]
        owners += _words(captures["owner"][0]) if "owner" in captures else []
        owners = owners or [each[2] for each in enclosing]
        is_local = any(each[1] == "function" for each in enclosing)
        is_constructor = owners[-1:] == [name]
        if kind != "scope" and not (is_local or is_constructor or node.has_error):
            owner = owners[-1] if owners else ""
            definitions.append(Definition(path, name, owner, kind, *_lines(node)))
        enclosing.append((node.end_byte, kind, name))
    return definitions


def _words(node: Node) -> list[str]:
    """`*Cache[K]` is `Cache`, and `Cache<K>::get` is `Cache` and `get`."""
    return re.findall(r"\w+", re.sub(r"[<\[].*[>\]]", "", (node.text or b"").decode()))


def _lines(node: Node) -> tuple[int, int]:
    while (parent := node.parent) and (
        parent.type in _WRAPPERS
        or (parent.type == "type_declaration" and parent.start_point[0] == node.start_point[0])
    ):
        node = parent
    top = node
    while (above := top.prev_sibling) and above.type in _PREFACE:
        before = above.prev_named_sibling
        trails = before is not None and _last_row(before) == above.start_point[0]
        if trails or _last_row(above) < top.start_point[0] - 1:
            break
        top = above
    return top.start_point[0] + 1, _last_row(node) + 1


def _last_row(node: Node) -> int:
    """Some grammars take the line's end into a comment."""
    row, column = node.end_point
    return row - (column == 0)
