"""reStructuredText through docutils, with Sphinx's directives and roles read by their shape."""

import re
from html import escape
from itertools import count
from textwrap import dedent

from docutils import nodes
from docutils.core import publish_doctree

from sources.design.formats import tags
from sources.design.pieces import Page
from sources.texts import Refusal

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "warning_stream": False,
}
_TAGS = {
    "paragraph": "p",
    "literal": "code",
    "bullet_list": "ul",
    "enumerated_list": "ol",
    "list_item": "li",
    "definition_list": "dl",
    "term": "dt",
    "definition": "dd",
    "field_list": "dl",
    "field_name": "dt",
    "field_body": "dd",
    "table": "table",
    "row": "tr",
    "figure": "figure",
    "caption": "figcaption",
    "line": "p",
    "title": "p",
    "rubric": "p",
    "attribution": "p",
    "superscript": "sup",
    "subscript": "sub",
}
_SILENT = (nodes.comment, nodes.substitution_definition, nodes.footnote_reference, nodes.label)
_PEP_HEADER = re.compile(r"PEP: .*\n(?:.+\n)+")
_DIRECTIVE = re.compile(
    r"\.\. +(?:\|[^|]+\| +)?([\w:-]+?) ?::(.*)((?:\n[ \t]+:[\w-]+:.*)*)((?s:.*))"
)
_ROLE = re.compile(r":([\w:.+-]+):`[~!]?(.*?)(?:\s*<([^<>]*)>)?`", re.S)
_CODE = ("code", "code-block", "sourcecode", "productionlist", "doctest", "testcode")
_DIAGRAMS = ("graphviz", "mermaid", "uml", "plantuml", "d2", "ditaa", "aafig")
_UNREAD = ("toctree", "index", "highlight", "raw", "todo", "currentmodule", "module", "contents")
_PROSE_ROLES = ("doc", "term", "abbr", "guilabel", "menuselection", "dfn")
_OPTION = re.compile(r":([\w-]+): *(.*)")

Targets = dict[str, tuple[str, str]]
"""A figure's number and any element's title, by label."""


def parse(text: str) -> Page:
    fields = {}
    if header := _PEP_HEADER.match(text):
        pairs = re.findall(r"(?m)^([\w-]+):(.*(?:\n[ \t].*)*)", header[0])
        fields = {key.lower(): " ".join(value.split()) for key, value in pairs}
        fields["title"] = f"PEP {fields['pep']}: {fields.get('title', '')}"
        text = text[header.end() :]
    return Page(_document(text, {}), fields)


def _document(text: str, targets: Targets) -> str:
    tree = publish_doctree(text, settings_overrides=_SETTINGS)
    for message in (*tree.findall(nodes.system_message), *tree.transform_messages):
        if "line-length-limit" in message.astext():
            raise Refusal("a line, or what a substitution expands to, is over 10,000 characters")
    return _html(tree, 0, targets or _targets(tree))


def _targets(tree: nodes.document) -> Targets:
    """Sphinx numbers the figures that have a caption. Each that is cited by number gets it."""
    targets: Targets = {}
    labels: list[str] = []
    figures = count(1)
    is_numbered = ":numref:" in tree.astext()
    for node in tree.findall(nodes.Element):
        if isinstance(node, nodes.target):
            labels += [*node["names"], node.get("refid", "")]
            continue
        # Docutils remarks on a directive that it lacks, before it hands back the source.
        if any(each.get("type") == "INFO" for each in (node, node.parent or node)):
            continue
        title, name, is_figure = _named(node)
        if is_figure and title and is_numbered:
            own = re.match(r"(?i)fig(?:ure|\.) ?(\d+)", title)
            number = str(next(figures))
            node["number"], number = ("", own[1]) if own else (number, number)
        else:
            number = ""
        for label in (*labels, *node["names"], name) if title else ():
            targets.setdefault(nodes.make_id(label), (number, title))
        labels = []
    return targets


def _named(node: nodes.Element) -> tuple[str, str, bool]:
    """Its title or caption, its `:name:`, and whether it is a figure."""
    if isinstance(node, nodes.system_message):
        source = node.next_node(nodes.literal_block)
        match = source and _DIRECTIVE.fullmatch(source.astext())
        options = dict(_OPTION.findall(match[3])) if match else {}
        is_drawn = bool(match and match[1].lower() in (*_DIAGRAMS, "graph", "digraph"))
        return options.get("caption", ""), options.get("name", ""), is_drawn
    titles = (each for each in node.children if isinstance(each, nodes.title | nodes.caption))
    picture = node.next_node(nodes.image) if isinstance(node, nodes.figure) else None
    name = " ".join(picture["names"]) if picture else ""
    return next((each.astext() for each in titles), ""), name, picture is not None


def _lead(figure: nodes.Element | None) -> str:
    return f"Figure {figure['number']}: " if figure and figure.get("number") else ""


def _html(node: nodes.Node, depth: int, targets: Targets) -> str:
    if not isinstance(node, nodes.Element):
        return escape(node.astext())
    if isinstance(node, _SILENT) or "contents" in node["classes"]:
        return ""
    if isinstance(node, nodes.system_message):
        source = node.next_node(nodes.literal_block)
        return _directive(source.astext(), _lead(node), targets) if source else ""
    if isinstance(node, nodes.problematic):
        return _role(node.astext(), targets)
    if isinstance(node, nodes.literal_block | nodes.doctest_block):
        return tags.code(node.astext(), node["classes"][-1] if node["classes"] else "")
    if isinstance(node, nodes.math | nodes.math_block):
        return tags.maths(node.astext(), display=isinstance(node, nodes.math_block))
    if isinstance(node, nodes.image):
        return tags.picture(node["uri"], node.get("alt", ""))
    depth += isinstance(node, nodes.section)
    inner = "".join(_html(child, depth, targets) for child in node.children)
    if isinstance(node, nodes.caption):
        inner = _lead(node.parent) + inner
    if isinstance(node, nodes.entry):
        return tags.cell(inner, 1 + node.get("morecols", 0), 1 + node.get("morerows", 0))
    tag = _TAGS.get(node.tagname or "", "span")
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        tag = f"h{min(depth, 6)}"
    elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.table):
        tag = "caption"
    elif isinstance(node, nodes.reference):
        return f'<a href="{escape(node.get("refuri", "#"))}">{inner}</a>'
    return f"<{tag}>{inner}</{tag}>" if tag != "span" else inner


def _directive(source: str, lead: str, targets: Targets) -> str:
    """Docutils hands back the source of a directive that it lacks, or is told not to run."""
    match = _DIRECTIVE.fullmatch(source)
    if not match:
        # A table or a title that is drawn wrongly is still the author's text.
        return "" if source.startswith("..") else tags.code(source)
    name, argument, body = match[1].lower(), match[2].strip(), dedent(match[4]).strip("\n")
    options = dict(_OPTION.findall(match[3]))
    caption = lead + options.get("caption", "")
    if name in ("include", "literalinclude", "mdinclude") or options.keys() & {"file", "url"}:
        raise Refusal(f"its `{name}` directive includes another file, which is never done")
    if name in _CODE:
        return tags.code(body, argument, caption)
    if name in ("graph", "digraph"):
        return tags.code(f"{name} {argument} {{\n{body}\n}}", "dot", caption)
    if name in _DIAGRAMS and body:
        return tags.code(body, name, caption)
    if name in (*_DIAGRAMS, "image", "figure", "thumbnail", "drawio-image", "drawio-figure"):
        picture = tags.picture(argument, options.get("alt", ""))
        return tags.figure(picture, _document(body, targets) if body else escape(caption))
    if name == "math":
        return tags.maths(body or argument, display=True)
    if name in _UNREAD or name.startswith("auto"):
        return ""
    return _document(f"{argument}\n{body}" if name == "seealso" else body, targets)


def _role(source: str, targets: Targets) -> str:
    match = _ROLE.fullmatch(source)
    if not match:
        return "" if re.fullmatch(r"\[[#*\d]\w*\]_", source) else escape(source.strip("`_"))
    role, text = match[1], escape(match[2] or match[3] or "")
    if role in ("pep", "rfc"):
        return text if match[3] else f"{role.upper()} {text.partition('#')[0]}"
    if role.split(":")[-1] in ("ref", "numref"):
        return escape(_reference(match, targets))
    return text if role.split(":")[-1] in _PROSE_ROLES else f"<code>{text}</code>"


def _reference(role: re.Match[str], targets: Targets) -> str:
    """What Sphinx prints. Only figures have numbers here, so the rest go by their titles."""
    label, words = (role[3], role[2]) if role[3] else (role[2], "")
    number, title = targets.get(nodes.make_id(label), ("", label))
    if not role[1].endswith("numref"):
        return words or (title if title == label else f"“{title}”")
    if not number:
        return f"“{title}”"
    words = re.sub(r"%s|\{number\}", number, words or "Figure %s")
    return words.replace("{name}", title)
