"""Tells design documents from the rest, by their place, name, title and headings."""

import re
from pathlib import PurePosixPath

_KINDS = (
    r"designs?|rfcs?|rfds?|adrs?|proposals?|decisions?|enhancements|architecture|blueprints?"
    r"|[a-z]{1,3}eps|[cjkpt]ep|[a-z]ips"
)
_DESIGN_NAME = re.compile(
    rf"(?<![a-z])(?!steps|deps|[tz]ips)({_KINDS})(?![a-z])|设计|架构|提案|方案"
)
_DESIGN_FOLDER = re.compile(r"specs|concepts?|internals")
_HOUSEKEEPING = re.compile(
    r"(change(s|log)|history|news|release[-_ ]?notes|contribut(ing|ors)|code[-_]of[-_]conduct"
    r"|licen[cs]e|copying|notice|authors?|maintainers|owners|security|support|governance|summary"
    r"|(issue|pull_request)_template|agents|claude)([-_.](v?\d.*|zh|cn|en|zh[-_]cn))?"
)
_GUIDE = re.compile(r"(readme|_?index|install\w*|usage|faq|quick.?start|getting.started)([-_.].*)?")
_TEMPLATE = re.compile(
    rf"((0+|x+|n+|y+[-md]*|{_KINDS}|spec|doc|record)[-_. ]+)*(template|模板)([-_.](0+|zh|cn|en))?"
    r"|.*[-_ ](spec|rfc|adr|proposal|design|doc)[-_ ]template"
)
_HEADING = re.compile(r"^(?:#{1,4}|={1,4}) +(.{1,200})|^(\S.{0,200})\n[-=~^*]{3,} *$", re.M)
_SECTIONS = [
    re.compile(pattern)
    for pattern in (
        r"\b(motivation|rationale|problem (statement|description))\b|动机|背景|意义",
        r"\b(non-?)?goals\b|\bobjectives?\b|目标",
        r"\b(proposal|proposed \w+|decision)\b|方案|决策",
        r"\b(design|architecture|specification)\b|设计|架构",
        r"\b(alternatives?|considered options|prior art)\b|备选|替代|对比分析",
        r"\b(drawbacks|consequences|trade-?offs|risks)\b|风险|影响面",
        r"\b(unresolved|open) (questions|issues)\b|未解决",
        r"^(abstract|status|context)$|摘要",
    )
]
_DRAWN = re.compile(r"^ *(```+ *|\.\. |\[)(mermaid|plantuml|puml|uml|graphviz|dot|d2)\b", re.M)


def is_housekeeping(path: PurePosixPath) -> bool:
    """`SECURITY.md` is a policy, but `design/security.md` is a design."""
    is_named_so = _HOUSEKEEPING.fullmatch(path.stem.lower()) is not None
    return is_named_so and (
        path.stem.isupper() or not _DESIGN_NAME.search(path.parent.name.lower())
    )


def is_guide(path: PurePosixPath) -> bool:
    return _GUIDE.fullmatch(path.stem.lower()) is not None


def is_template(path: PurePosixPath) -> bool:
    name = path.parent.name if is_guide(path) else path.stem
    return _TEMPLATE.fullmatch(name.lower()) is not None


def is_placed_as_design(path: PurePosixPath) -> bool:
    """The path starts with the repository's name. A README speaks for its folder."""
    parts = [each.lower() for each in (*path.parent.parts, path.stem)]
    if is_guide(path):
        # The README of `rfcs/` lists them, and the README of `rfcs/0042-cache/` is one.
        is_one = len(parts) > 2 and re.search(r"\d|architecture|.design", parts[-2])
        parts = parts[:-1] if is_one else parts[:-2]
    return any(_DESIGN_NAME.search(each) or _DESIGN_FOLDER.fullmatch(each) for each in parts)


def reads_as_design(path: PurePosixPath, text: str) -> bool:
    headings = [(each[1] or each[2]).strip().lower() for each in _HEADING.finditer(text)]
    signs = sum(any(map(section.search, headings)) for section in _SECTIONS)
    if is_guide(path):
        return signs >= 4
    titles = [*re.findall(r"(?m)^title: (.*)", text[:1000].lower()), *headings][:1]
    is_titled_so = any(map(_DESIGN_NAME.search, titles))
    return is_titled_so or signs + 2 * bool(_DRAWN.search(text)) >= 3
