"""AsciiDoc's inline markup."""

import re
from html import escape

from sources.design.formats import tags
from sources.texts import Refusal

_MAX_GROWTH = 10_000
_INLINE = re.compile(
    r"`\+?(?P<code>[^`]+?)\+?`"
    r"|image::?(?P<picture>[^\s\[]{1,500})\[(?P<options>[^\]]{0,500})\]"
    r"|(?:stem|latexmath):\[(?P<maths>[^\]]{0,500})\]"
    r"|(?:link:|xref:|mailto:|(?=https?://))(?P<target>[^\s\[]{1,500})\[(?P<text>[^\]]{0,500})\]"
    r"|<<(?P<anchor>[^<>,]+)(?:, *(?P<label>[^<>]+))?>>"
    r"|(?<![\w*])(?P<mark>\*\*?|__?)(?P<stressed>[^\s*_][^*]{0,500}?)(?<!\s)(?P=mark)(?![\w*])"
    r"|footnote:\w*\[[^\]]{0,500}\]|\[\[[\w-]+\]\]| \+$",
    re.M,
)
_BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+", "vbar": "|"}


def expand(text: str, attributes: dict[str, str]) -> str:
    """Fills in `{name}`. Attributes that are made of each other can double at each step."""
    growth = 0

    def value(match: re.Match[str]) -> str:
        nonlocal growth
        found = attributes.get(match[1].lower(), _BUILT_IN.get(match[1], match[0]))
        growth += len(found) - len(match[0])
        if growth > _MAX_GROWTH:
            raise Refusal(f"its attributes expand to over {_MAX_GROWTH:,} characters")
        return found

    return re.sub(r"\{([\w-]+)\}", value, text)


def inline(text: str, attributes: dict[str, str]) -> str:
    return _marked_up(expand(text, attributes), attributes)


def picture(target: str, options: str, attributes: dict[str, str]) -> str:
    target, folder = expand(target, attributes), attributes.get("imagesdir")
    if folder and not re.match(r"/|\w+:", target):
        target = f"{folder}/{target}"
    named = dict(re.findall(r'\b(alt|title)="([^"]*)"', options))
    first = re.match(r'"([^"]*)"|([^,=]*)(?:,|$)', options)
    alt = named.get("alt") or (first and (first[1] or first[2])) or ""
    return tags.picture(target, alt, named.get("title", ""))


def _marked_up(text: str, attributes: dict[str, str]) -> str:
    html, position = [], 0
    for match in _INLINE.finditer(text):
        html += [escape(text[position : match.start()]), _element(match, attributes)]
        position = match.end()
    return "".join(html) + escape(text[position:])


def _element(match: re.Match[str], attributes: dict[str, str]) -> str:
    if match["code"]:
        return f"<code>{escape(match['code'])}</code>"
    if match["picture"]:
        return picture(match["picture"], match["options"], attributes)
    if match["maths"]:
        return tags.maths(match["maths"])
    if match["target"]:
        text = re.sub(r"\^$|, *\w+=.*", "", match["text"]).strip('"')
        shown = _marked_up(text, attributes) or escape(match["target"])
        return f'<a href="{escape(match["target"])}">{shown}</a>'
    if match["anchor"]:
        return f'<a href="#">{escape(match["label"] or match["anchor"])}</a>'
    return _marked_up(match["stressed"], attributes) if match["stressed"] else ""
