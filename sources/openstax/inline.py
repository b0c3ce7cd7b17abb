"""Running text: emphasis, scripts and maths become prose with LaTeX."""

import re
from functools import lru_cache

from lxml import etree

from sources.openstax.cnxml import MATHML, Element, name_of, plain
from sources.openstax.draft import BREAK, Draft, Link
from sources.openstax.fragments import with_hyphen
from sources.openstax.mathml import MathError, to_latex
from sources.openstax.repository import Module
from sources.openstax.spacing import tidy
from sources.textbook.piece import CLOSE, LINK, MATHS, OPEN

_CHARACTERS = str.maketrans(
    {"$": r"\$"}
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufeff", "")
    | {chr(ord("ⓐ") + offset): f" ({chr(ord('a') + offset)}) " for offset in range(26)}
)
_LETTER = "A-Za-zΑ-ω"
_VARIABLES = re.compile(rf"([(−–-]?)([{_LETTER}]{{1,3}}[′']?)([.,;:?)–-]*)")
_SHORT_WORDS = re.compile(
    "a[mnst]|b[ey]|do|go|he|i[fnst]|m[ey]|no|o[fnr]|so|to|u[ps]|we|[cmk]m|kg|vs|pH"
    "|[a-z]*[aeiou][a-z]*(?<=...)|why|try|dry|fly|sky|[a-z]th",
    re.I,
)
_PADDING = re.compile(r" (?=[-+=])|(?<=[-+=]) |(?<=\d) (?=[A-Za-z]\b)")
_TOKEN = re.compile(r"(\d+(?:\.\d+)?)|([A-Za-z]{3,}(?: [A-Za-z]+)*)|([^\W\d_])|(\S)")
_SPECIAL = re.compile(f"[{''.join(map(chr, _CHARACTERS))}]")
_STOPS = ".,;:?"
_STOP_IN_MATHS = re.compile(rf"(?<!\\)(?<!\\right)(?<![., {OPEN}]) ?([{_STOPS}]){CLOSE}")


def escape(text: str | None) -> str:
    if not text:
        return ""
    is_special = "$" in text if text.isascii() else _SPECIAL.search(text)
    return text.translate(_CHARACTERS) if is_special else text


def split_stop(maths: str) -> tuple[str, str]:
    """A formula, and the punctuation at its end, which belongs to the sentence around it."""
    stop = maths[-2] in _STOPS and _STOP_IN_MATHS.search(maths, len(maths) - 3)
    return (maths[: stop.start()] + CLOSE, stop[1]) if stop else (maths, "")


class Inline:
    def __init__(self, draft: Draft, module: Module) -> None:
        self.draft = draft
        self.module = module

    def content(self, element: Element) -> str:
        text = escape(element.text)
        for child in element[:]:
            text += self.render(child) + escape(child.tail)
        return text

    def line(self, element: Element | None) -> str:
        return "" if element is None else tidy(self.content(element).replace(BREAK, " "))

    def render(self, element: Element) -> str:
        match kind := name_of(element):
            case "math":
                return self.maths(element)
            case "newline":
                return BREAK
            case "space":
                return " "
            case "emphasis":
                return self._emphasis(element)
            case "sub" | "sup":
                return self._script(element, "_" if kind == "sub" else "^")
            case "link":
                return self._link(element)
            case "code":
                return f"`{escape(plain(element))}`"
            case "footnote" | "label":
                return ""
            case "media" | "image":
                self.draft.holes.append("a picture stands inside a title, caption or phrase")
                return ""
            case "para" | "item" | "title":
                return f" {self.content(element)} "
        return self.content(element)

    def maths(self, element: Element) -> str:
        try:
            latex = to_latex(element)
        except MathError as error:
            self.draft.holes.append(f"the formula {plain(element)[:60]!r} is unreadable: {error}")
            return " [unreadable formula] "
        if not latex:
            return " "
        maths, stop = split_stop(OPEN + latex + CLOSE)
        return (OPEN + with_hyphen(maths[1:-1]) + CLOSE if " - " in latex else maths) + stop

    def _emphasis(self, element: Element) -> str:
        text = self.content(element)
        word, scripted, scripts = text.strip().partition(OPEN)
        match = _VARIABLES.fullmatch(word)
        if not match or (scripted and not scripts.startswith(("_", "^"))):
            return text
        before, letters, after = match.groups()
        effect = element.get("effect", "bold")
        if effect == "italics" and (scripted or not _SHORT_WORDS.fullmatch(letters)):
            latex = _latex(letters, words=False)
        elif effect == "bold" and len(word) == 1 and not (element.tail or "")[:1].isalpha():
            latex = rf"\mathbf{{{_latex(letters, words=False)}}}"
        else:
            return text
        return text.replace(word, f"{before}{OPEN}{latex}{CLOSE}{after}", 1)

    def _script(self, element: Element, sign: str) -> str:
        text = self.content(element).replace(BREAK, " ")
        if LINK.search(text) or text.strip() in ("", "st", "nd", "rd", "th", "®", "™", "°"):
            return text
        fragments = MATHS.split(text.strip())
        fragments[::2] = [_latex(each.replace(r"\$", "$"), words=True) for each in fragments[::2]]
        latex = _PADDING.sub("", " ".join(filter(None, fragments)))
        script = sign + (latex if len(latex) == 1 else f"{{{latex}}}")
        return OPEN + script + CLOSE + " " * text[-1].isspace()

    def _link(self, element: Element) -> str:
        text = self.content(element)
        if element.get("target-id") or element.get("document"):
            return self.draft.link(Link(element, self.module, tidy(text.replace(BREAK, " "))))
        url = element.get("url", "")
        if url.startswith("#") or not (text.strip() or url):
            self.draft.holes.append(f"content is embedded from outside the book: {url}")
            return ""
        return text if text.strip() else escape(url)


@lru_cache(maxsize=4096)
def _latex(text: str, words: bool) -> str:
    """Goes by way of MathML, so that a symbol is spelt the same in prose as in a formula."""
    math = etree.Element(MATHML + "math")
    for number, word, letter, sign in _TOKEN.findall(text if words else "\n".join(text)):
        tag = "mn" if number else "mtext" if word else "mi" if letter else "mo"
        etree.SubElement(math, MATHML + tag).text = number or word or letter or sign
    return to_latex(math)
