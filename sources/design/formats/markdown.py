"""Markdown and MDX, as GitHub and the usual site generators read them."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import chain
from typing import Any

import yaml
from markdown_it import MarkdownIt, rules_block
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from sources.design.formats import site_syntax, tags
from sources.design.pieces import Page

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:#.*\n|\n)*\w[\w-]*(?: [\w-]+){0,3} *[:=](?s:.*?))\n\1[ \t]*\n"
)
_ELEMENTS = frozenset(
    re.findall(
        r"\w+",
        "a abbr b big blockquote br caption center code col colgroup dd del details div dl dt em"
        " figcaption figure font h1 h2 h3 h4 h5 h6 hr i iframe img ins kbd li mark nav ol p picture"
        " pre s samp section small source span strike strong sub summary sup table tbody td tfoot"
        " th thead tr tt u ul var video",
    )
)
_TAG = re.compile(r"</?([A-Za-z][\w.:-]*)(?:\s[^<>]*)?/?>")
_MARKUP_ATTRIBUTE = re.compile(r" (href|class|style)=", re.I)
_HIDDEN = re.compile(r"<!--.*?(-->|\Z)|<(script|style|svg)\b.*?(</\2>|\Z)", re.S | re.I)
_SITE_SYNTAX = re.compile(
    r"^:::+[\w-]*|\{#[\w-]+\}$|\{:[^{}]*\}|\{ ?width=[^{}]*\}|^\[\[?_?TOC_?\]\]?$"
    r"|^\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]|\{%[^{}]*%\}"
)
_IMPORT = re.compile(r"""(?:import|const)\s+(\w+)\s*(?:from\s|=\s*require\()\s*['"]([^'"]+)['"]""")
_MYST_PICTURE = re.compile(r"\{(?:figure|image)\}\s+(\S+)")
_NEVER_CLOSED = ("br", "hr")
_OFTEN_UNCLOSED = ("p", "li", "td", "th", "tr", "dd", "dt")

Env = dict[str, Any]


def parse(text: str, mdx: bool = False) -> Page:
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields, text = _fields(front[2]), text[front.end() :]
    text = re.sub(r"(?m)^(#+)\xa0", r"\1 ", text)  # As typed on a Mac, or copied from a page.
    # The tags that are markup, and not words, where they open a line.
    markup = {*re.findall(r"</(\w+)>", text.lower()), *_NEVER_CLOSED, *_OFTEN_UNCLOSED}
    env = {"mdx": mdx, "markup": markup, "imports": dict(_IMPORT.findall(text))}
    if re.search(r"(?:!?\[){200}", text):
        raise RecursionError  # The parser tries each bracket as a link, at great length.
    parser = _parser(mdx)
    tokens = parser.parse(text, env)
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        raise RecursionError  # The parser would drop the rest without a word.
    for token in tokens:
        if mdx and token.type == "inline" and re.match(r"import .*['\"]|export \w", token.content):
            token.children = []
    _quote_unclosed_tags(tokens)
    return Page(parser.renderer.render(tokens, parser.options, env), fields)


def _quote_unclosed_tags(tokens: list[Token]) -> None:
    """In `SELECT * FROM <table>` the tag is a word, since nothing closes it."""
    unclosed: dict[str, list[Token | None]] = {}
    for block in tokens:
        children = block.children or [block]
        for place, token in enumerate(children):
            for tag in _TAG.finditer(token.content) if token.type.startswith("html") else ():
                name = tag[1].lower()
                opened = unclosed.setdefault(name, [])
                if tag[0].startswith("</"):
                    del opened[-1:]
                elif name not in _NEVER_CLOSED and not tag[0].endswith("/>"):
                    is_bare = token.type == "html_inline" and "=" not in tag[0]
                    is_spaced = place and children[place - 1].content.endswith(" ")
                    is_word = is_bare and (is_spaced or name not in _OFTEN_UNCLOSED)
                    opened.append(token if is_word else None)
    for word in filter(None, chain.from_iterable(unclosed.values())):
        word.type = "text"


def _fields(front_matter: str) -> dict[str, str]:
    """Only plain values and lists of them, so that YAML aliases cannot multiply."""
    try:
        loaded = yaml.load(re.sub(r"(?m)^(\w+) *= ", r"\1: ", front_matter), yaml.BaseLoader)
    except yaml.YAMLError:  # As in `author: @ada`, which sites forgive.
        loaded = dict(re.findall(r"""(?m)^(\w[\w -]*): *["']?(.*?)["']? *$""", front_matter))
    return {
        key.lower(): ", ".join(
            each for each in (value if isinstance(value, list) else [value]) if type(each) is str
        )
        for key, value in (loaded.items() if isinstance(loaded, dict) else ())
    }


@cache
def _parser(mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 60}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.block.ruler.after("reference", "loose_definition", site_syntax.loose_definition)
    parser.inline.ruler.before("image", "windows_picture", site_syntax.windows_picture)
    parser.inline.ruler.after("image", "spaced_picture", site_syntax.spaced_picture)
    parser.inline.ruler.before("emphasis", "shortcode", site_syntax.shortcode)
    parser.block.ruler.before("table", "component", site_syntax.component_lines)
    parser.inline.ruler.before("autolink", "component", site_syntax.component)
    ended = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", site_syntax.closed_html_block, {"alt": ended})
    if mdx:
        parser.disable(["code", "html_block"])
    else:  # An indented line is code, whatever it holds.
        parser.block.ruler.before("component", "indented", rules_block.code)
    rules = {
        "fence": _code,
        "code_block": _code,
        "html_block": _html,
        "html_inline": _html,
        "image": _picture,
        "text": _text,
        "math_inline": _inline_maths,
        "math_inline_double": _display_maths,
        "math_block": _display_maths,
        "math_block_label": _display_maths,
        "footnote_ref": _nothing,
        "footnote_anchor": _nothing,
    }
    for name, rule in rules.items():
        parser.add_render_rule(name, _render_rule(rule))
    return parser


def _render_rule(rule: Any) -> Any:
    return lambda _renderer, tokens, index, _options, env: rule(tokens[index : index + 2], env)


def _code(tokens: Sequence[Token], env: Env) -> str:
    if picture := _MYST_PICTURE.match(tokens[0].info):
        options = dict(re.findall(r"(?m)^:([\w-]+): *(.*)", tokens[0].content))
        caption = re.sub(r"(?m)^:[\w-]+:.*|(?s:\A---.*?^---)", "", tokens[0].content)
        return tags.figure(tags.picture(picture[1], options.get("alt", "")), escape(caption))
    language = re.match(r"[\s{.]*([\w+#-]*)", tokens[0].info)
    name, text = language[1] if language else "", tokens[0].content
    return tags.maths(text, display=True) if name == "math" else tags.code(text, name)


def _html(tokens: Sequence[Token], env: Env) -> str:
    def known(tag: re.Match[str]) -> str:
        # `<name>` and `vector<T>` are text that the author forgot to quote.
        is_element = tag[1].lower() in _ELEMENTS and (len(tag[1]) > 1 or tag[1].islower())
        return tag[0] if is_element or _MARKUP_ATTRIBUTE.search(tag[0]) else escape(tag[0])

    token = tokens[0]
    if token.type == "html_inline" and not token.content.startswith("<!--"):
        return _TAG.sub(known, token.content)
    # A block that opens with a comment or a tag still shows the pictures written below it.
    html = site_syntax.SPACED_PICTURE.sub(
        lambda match: tags.picture(match[2], match[1], match[3] or ""),
        site_syntax.without_jsx(_HIDDEN.sub("", token.content), env),
    )
    html = _TAG.sub(known, html)
    return f"{html}<hr>" if token.type == "html_block" and "<" not in html else html


def _picture(tokens: Sequence[Token], env: Env) -> str:
    token = tokens[0]
    return tags.picture(str(token.attrs["src"]), token.content, str(token.attrs.get("title", "")))


def _text(tokens: Sequence[Token], env: Env) -> str:
    return escape(_SITE_SYNTAX.sub("", tokens[0].content))


def _inline_maths(tokens: Sequence[Token], env: Env) -> str:
    latex = tokens[0].content
    # In `$HOME/$USER` the second dollar opens a word, so neither is maths.
    if len(tokens) > 1 and tokens[1].type == "text" and re.match(r"[A-Za-z{(]", tokens[1].content):
        return escape(f"${latex}$")
    return tags.maths(latex.strip("`"))


def _display_maths(tokens: Sequence[Token], env: Env) -> str:
    return tags.maths(tokens[0].content, display=True)


def _nothing(tokens: Sequence[Token], env: Env) -> str:
    return ""
