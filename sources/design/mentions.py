"""Which definitions a paragraph names or links. In doubt, none."""

import re
from collections.abc import Iterator
from pathlib import Path

from sources.design.definitions import Definition, definitions_of
from sources.design.grammars import SUFFIXES
from sources.design.pieces import Link, Piece
from sources.design.repository import Repository
from sources.texts import Refusal

_NAME = re.compile(r"[*&]?(?P<path>[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(?P<call>\(.*\))?")
_SEPARATOR = re.compile(r"\.|::|#")
# Outside backticks, only what cannot be a word or a product: `OrderStateMachine`, `pay_order()`.
_MENTION = re.compile(
    r"`(?P<quoted>[^`]+)`|(?<![\w./-])(?P<bare>(?:[A-Z][a-z]+){3,}\b|[a-z]+_\w+\(\))", re.A
)
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z]")
_TYPE_WORD = "(?:class|struct|interface|trait|enum|type|类|结构体|接口)"


def meant(
    piece: Piece, repository: Repository, document: Path, words: set[str]
) -> Iterator[Definition]:
    """`words` are those of the whole document."""
    if not piece.is_prose:
        return
    for link in piece.links:
        linked = _linked(link, repository, document)
        yield from linked if len(linked) == 1 else ()
    # A name that links to another project means that project's definition.
    foreign = {each.text for each in piece.links if not repository.address(each.target)}
    for mention in _MENTION.finditer(piece.text):
        if mention[0] not in foreign and (found := _mentioned(mention, repository, words)):
            yield found


def _mentioned(
    mention: re.Match[str], repository: Repository, words: set[str]
) -> Definition | None:
    written = _NAME.fullmatch(mention["quoted"] or mention["bare"])
    if not written:
        return None
    *_, qualifier, name = "", *_SEPARATOR.split(written["path"])
    is_call, is_compound = bool(written["call"]), bool(_COMPOUND.search(name))
    if not (qualifier or is_call or is_compound or name[0].isupper()):
        return None
    named = definitions_of(repository).named(name, qualifier)
    found = [each for each in named if each.kind != "field"]
    if len(found) != 1:
        return None
    definition, is_also_field = found[0], len(named) > 1
    if definition.kind == "type":
        return definition if _is_clear_type(definition, mention.string, is_also_field) else None
    if is_also_field and not is_call:
        return None
    is_code = is_call or (mention["quoted"] and is_compound)
    knows_owner = not definition.owner or definition.owner in words
    return definition if qualifier or (is_code and knows_owner) else None


def _linked(link: Link, repository: Repository, document: Path) -> list[Definition]:
    address = repository.address(link.target)
    if address is None or Path(address.path).suffix not in SUFFIXES:
        return []
    try:
        file = repository.find(address.path, document)
    except Refusal:
        return []
    if file.suffix not in SUFFIXES:
        return []
    in_file = definitions_of(repository).in_file(repository.relative(file))
    defined = [each for each in in_file if each.kind != "field"]
    name = _NAME.fullmatch(link.text.strip("`"))
    last = _SEPARATOR.split(name["path"])[-1] if name else ""
    named = [each for each in defined if each.name == last]
    line = re.search(r"#L(\d{1,7})", link.target)
    if not line:
        return named or [each for each in defined if _squashed(each.name) == _squashed(file.stem)]
    # Line numbers hold only for the commit that they were written against.
    if len(named) == 1 or not (repository.commit or "-").startswith(address.revision or ""):
        return named
    return [each for each in defined if each.first <= int(line[1]) <= each.last][-1:]


def _is_clear_type(definition: Definition, paragraph: str, is_also_field: bool) -> bool:
    """A plain word such as `Node` may be a concept, a state, or another project's type."""
    name = definition.name
    has_own_file = _squashed(Path(definition.path).stem) in (name.lower(), f"{name.lower()}s")
    return bool(
        _COMPOUND.search(name)
        or (has_own_file and not is_also_field)
        or re.search(rf"{name}` ?{_TYPE_WORD}|{_TYPE_WORD} ?`{name}`", paragraph)
    )


def _squashed(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()
