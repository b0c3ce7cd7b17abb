"""What site generators add to Markdown: MDX components, shortcodes and more."""

import re
from typing import Any

from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline

from sources.design.formats import tags

# Strict Markdown allows no space in an address, but authors write them and some sites show them.
SPACED_PICTURE = re.compile(
    r"""!\[([^\]\n]{0,500})\]\(([^()\n"<>]{1,500}\.\w{3,4}(?:\?\S*)?)(?:\s+"([^"]*)"|\s+=\S+)?\)"""
)
# `[comment]: # words` and `[name]: ../a page.md` are meant to show nothing.
_DEFINITION = re.compile(r"\[[^\]^][^\]]*\]: +(?:#|<>|(?:\.{0,2}/|https?://).*\.\w{2,4}(?:#\S*)?$)")
_SHORTCODE = re.compile(r"\{\{[<%]\s*(/?[\w-]+)([^{}]*)[>%]\}\}")
_EXPRESSION = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,500}+\}){0,500}+\}){0,2000}+\}"
_ATTRIBUTES = rf"""(?:\s(?:{_EXPRESSION}|="[^"\n]*"|='[^'\n]*'|[^<>])*+)?/?>"""
# An element of HTML is JSX if one of its attributes is an expression.
_ELEMENT = rf"<(?P<element>[a-z]\w*)(?=\s[^<>]*?=\{{){_ATTRIBUTES}"
_JSX = {
    False: re.compile(_ELEMENT),
    True: re.compile(rf"</?[A-Z][\w.]*{_ATTRIBUTES}|\{{/\*.*?\*/\}}|{_ELEMENT}", re.S),
}
"""By whether the file is MDX. Docusaurus reads plain Markdown files as MDX too."""
_SOURCE = re.compile(
    r"""\b(?:(?:src|img)=|light:)[\s{]*(?:(?:require|useBaseUrl|withBase)\(\s*)*"""
    r"""(?:["'`]([^"'`]+)|(\w+))"""
)
_WORDS = re.compile(r"""\b(alt|caption|title)=\{?(["'`])(.*?)\2""", re.S)
_UNQUOTED = re.compile(r"<([A-Za-z]\w*)[\w ]*>[ \t]*[^\s<]")


def _emit(state: StateInline, silent: bool, match: re.Match[str], html: str) -> bool:
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = match.end()
    return True


def spaced_picture(state: StateInline, silent: bool) -> bool:
    match = SPACED_PICTURE.match(state.src, state.pos, state.posMax)
    return bool(
        match and _emit(state, silent, match, tags.picture(match[2], match[1], match[3] or ""))
    )


def windows_picture(state: StateInline, silent: bool) -> bool:
    """Markdown would take a backslash in `..\\..\\a.png` for an escape, and drop it."""
    match = SPACED_PICTURE.match(state.src, state.pos, state.posMax)
    is_windows = match and "/" not in match[2] and re.search(r"\\[.A-Za-z\d]", match[2])
    return bool(is_windows) and spaced_picture(state, silent)


def loose_definition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    start = state.bMarks[first] + state.tShift[first]
    if not _DEFINITION.match(state.src, start, state.eMarks[first]):
        return False
    if not silent:
        state.line = first + 1
    return True


def shortcode(state: StateInline, silent: bool) -> bool:
    """Hugo's `{{< figure src="..." >}}` is a picture, and its other shortcodes are layout."""
    match = _SHORTCODE.match(state.src, state.pos, state.posMax)
    return bool(match and _emit(state, silent, match, as_picture(match[2], state.env)))


def component(state: StateInline, silent: bool) -> bool:
    match = _JSX[state.env["mdx"]].match(state.src, state.pos, state.posMax)
    return bool(match and _emit(state, silent, match, _as_html(match, state.env)))


def component_lines(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A tag on lines of its own, whose closing `>` would otherwise open a quotation."""
    match = _JSX[state.env["mdx"]].match(state.src, state.bMarks[first] + state.tShift[first])
    last = first + match[0].count("\n") if match else end
    if not match or last >= end or state.src[match.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        state.push("html_block", "", 0).content = _as_html(match, state.env)
        state.line = last + 1
    return True


def closed_html_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """`<script> is its name` opens a sentence, and no block that would swallow the rest."""
    tag = _UNQUOTED.match(state.src, state.bMarks[first] + state.tShift[first])
    is_word = tag and tag[1].lower() not in state.env["markup"]
    return not is_word and html_block(state, first, end, silent)


def without_jsx(html: str, env: Any) -> str:
    return _JSX[False].sub(lambda match: _as_html(match, env), html)


def _as_html(jsx: re.Match[str], env: Any) -> str:
    if jsx["element"] in (None, "img"):
        return as_picture(jsx[0], env)
    return "" if jsx[0].endswith("/>") else f'<{jsx["element"]} class="">'


def as_picture(attributes: str, env: Any) -> str:
    source = _SOURCE.search(attributes)
    if not source:
        return ""
    named = {name: words for name, _, words in _WORDS.findall(attributes)}
    target = source[1] or env["imports"].get(source[2], source[2])
    return tags.picture(target, named.get("alt", ""), named.get("caption", named.get("title", "")))
