"""What site generators add to Markdown: MDX components, shortcodes and more."""

import re
from typing import Any

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from sources.design.formats import tags

# Strict Markdown allows no space in an address, but authors write them and some sites show them.
SPACED_PICTURE = re.compile(
    r"""!\[([^\]\n]{0,500})\]\(([^()\n"<>]{1,500}\.\w{3,4}(?:\?\S*)?)(?:\s+"([^"]*)"|\s+=\S+)?\)"""
)
# `[comment]: # words` and `[name]: ../a page.md` are meant to show nothing.
_DEFINITION = re.compile(r"\[[^\]^][^\]]*\]: +(?:#|<>|(?:\.{0,2}/|https?://).*\.\w{2,4}(?:#\S*)?$)")
_SHORTCODE = re.compile(r"\{\{[<%]\s*(/?[\w-]+)([^{}]*)[>%]\}\}")
_COMPONENT = re.compile(r"</?[A-Z][\w.]*(?:\s(?:\{[^{}]*\}|[^<>])*+)?/?>|\{/\*.*?\*/\}", re.S)
_SOURCE = re.compile(r"""\b(?:src|img)=\{?(?:(?:require|useBaseUrl)\()?(?:["']([^"']+)|(\w+))""")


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
    match = _COMPONENT.match(state.src, state.pos, state.posMax)
    return bool(match and _emit(state, silent, match, as_picture(match[0], state.env)))


def component_lines(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A tag on lines of its own, whose closing `>` would otherwise open a quotation."""
    match = _COMPONENT.match(state.src, state.bMarks[first] + state.tShift[first])
    last = first + match[0].count("\n") if match else end
    if not match or last >= end or state.src[match.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        state.push("html_block", "", 0).content = as_picture(match[0], state.env)
        state.line = last + 1
    return True


def as_picture(attributes: str, env: Any) -> str:
    source = _SOURCE.search(attributes)
    if not source:
        return ""
    named = dict(re.findall(r'\b(alt|caption|title)="([^"]*)"', attributes))
    target = source[1] or env["imports"].get(source[2], source[2])
    return tags.picture(target, named.get("alt", ""), named.get("caption", named.get("title", "")))
