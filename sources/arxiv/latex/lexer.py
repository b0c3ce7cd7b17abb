"""Source text to tokens, without comments.

A token is a string: a command, one of `{}$&~[]`, a parameter, a run of plain text, or text that
was verbatim, which starts with a marker. pylatexenc's walker is not used here: it cannot expand
macros between reading two tokens, and it alone is slower than pandoc.
"""

import re
from collections.abc import Iterable
from itertools import chain

# Private-use characters. They are removed from the source, so that a paper cannot forge them.
LITERAL, INLINE_CODE, CODE = "\ue010", "\ue011", "\ue012"
_RESERVED = re.compile("[\ue000-\ue01f\x00-\x08\x0b\x0c\x0e-\x1f]")
NOT_TEXT = frozenset("\\{}$&~[]#" + LITERAL + INLINE_CODE + CODE)
"""The first characters of every token that is not a run of text."""

ESCAPED_CODE = "escaped code"
"""An environment of `CODE` tokens, with a group for each escape to LaTeX between them."""

_CODE_ENVIRONMENTS = ("verbatim", "Verbatim", "BVerbatim", "lstlisting", "minted", "spverbatim")
_HIDDEN_ENVIRONMENTS = ("comment", "CCSXML", "filecontents", "thebibliography")
_NEW_CODE = re.compile(r"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting)\s*\{(\w+)")
_NEW_MINTED = re.compile(r"\\newmint(ed|inline)\s*(?:\[(\w+)\])?\s*\{(\w+)\}")
_NEW_HIDDEN = re.compile(r"\\excludecomment\s*\{(\w+)\}")
_NEW_INLINE = re.compile(
    r"\\(?:newcommand\*?|def)\s*\{?\\([a-zA-Z]+)\}?\s*"
    r"\{\\(?:mintinline(?:\[[^\]]*\])?\{\w+\}|lstinline(?:\[[^\]]*\])?|verb)\s*\}"
)
_ESCAPE_INSIDE = re.compile(
    r"escapeinside\s*=\s*(?:\{([^{}]+)\}\{([^{}]+)\}|\{?([^\w\s])([^\w\s]))"
)
_COMMAND_CHARACTERS = r"(\\[{}]|\\[a-zA-Z]+(?:\{[^{}]*\})*)"
_OPTIONS = r"(?:\[(?:[^\[\]{}]|\{[^{}]*\}){0,500}+\])?"
_BRACED = r"(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,300}+\}){0,300}+\}){0,500}+"


class Lexer:
    def __init__(self, sources: Iterable[str] = ()) -> None:
        """`sources` are searched for the verbatim commands and environments that they declare."""
        code, hidden, inline = [*_CODE_ENVIRONMENTS], [*_HIDDEN_ENVIRONMENTS], ["lstinline"]
        self._escape, self._command_characters = "", False
        for text in sources:
            self._escape = self._escape or _escape_pattern(text)
            self._command_characters |= "commandchars" in text
            code += _NEW_CODE.findall(text)
            hidden += _NEW_HIDDEN.findall(text)
            inline += _NEW_INLINE.findall(text)
            for kind, name, language in _NEW_MINTED.findall(text):
                names, ending = (code, "code") if kind == "ed" else (inline, "inline")
                names.append(name or language + ending)
        self._hidden = hidden
        self._pattern = re.compile(
            rf"""(?P<text>(?:[^\\{{}}$&~\#%\[\]\n]++|\n(?![ \t]*+\n))++)
            |(?P<sign>[{{}}$&~\[\]]|\#++\d?)
            |(?P<paragraph>\n\s*+)
            |(?P<comment>%[^\n]*+(?:\n[ \t]*+(?!\n))?)
            |\\begin\s*\{{(?P<name>(?:{"|".join(code + hidden)})\*?)\}}[ \t]*{_OPTIONS}
                (?:\{{[^{{}}\n]*\}})?(?P<block>.*?)(?:\\end\s*\{{(?P=name)\}}|\Z)
            |(?<!command)(?<!\\def)
                \\(?:[vV]erb\*?|(?:{"|".join(inline)}){_OPTIONS}|mintinline{_OPTIONS}\{{\w+\}})
                (?!.\#\d)(?:\{{(?P<braced>{_BRACED})\}}
                |(?P<bar>[^a-zA-Z\s{{}}\[\\])(?P<barred>[^\n]{{0,500}}?)(?P=bar))
            |(?P<link>\\(?:url|href|nolinkurl))\{{(?P<url>(?:[^{{}}\\\#]|\\[_%&\#~]|\#(?!\d))*+)\}}
            |(?P<word>\\@*+[a-zA-Z][a-zA-Z@]*+)[ \t]*+(?:\n(?![ \t]*+\n)[ \t]*+)?
            |(?P<symbol>\\[^\n]?)""",
            re.S | re.X,
        )

    def tokens(self, source: str) -> list[str]:
        tokens: list[str] = []
        for match in self._pattern.finditer(_RESERVED.sub("", source)):
            kind = match.lastgroup or ""
            token = match[kind]
            if kind in ("text", "sign", "word"):
                tokens.append(token)
            elif kind == "symbol":
                tokens.append(token if token[1:].strip() else "\\ ")
            elif kind == "paragraph":
                tokens.append("\\par")
            elif kind in ("braced", "barred"):
                tokens += self._inline_code(match[0], token)
            elif kind == "url":
                tokens += [match["link"], "{", LITERAL + token.replace("\\", ""), "}"]
            elif kind == "block" and match["name"].rstrip("*") not in self._hidden:
                tokens += self._code(match["name"], token)
        return tokens

    def _inline_code(self, command: str, code: str) -> list[str]:
        escapes = self._escape and not command.startswith("\\verb")
        parts = re.split(self._escape, code) if escapes else [code]
        if len(parts) == 1:
            return [INLINE_CODE + code]
        runs = (self.tokens(part) if i % 2 else [LITERAL + part] for i, part in enumerate(parts))
        return ["\\lstinline", "{", *chain.from_iterable(runs), "}"]

    def _code(self, name: str, code: str) -> list[str]:
        escape = "" if name == "verbatim" else self._escape
        if self._command_characters and name not in ("verbatim", "minted", "lstlisting"):
            escape = _COMMAND_CHARACTERS
        parts = re.split(escape, code) if escape else [code]
        if len(parts) == 1:
            return [CODE + code]
        tokens = ["\\begin", "{", ESCAPED_CODE, "}"]
        for i, part in enumerate(parts):
            tokens += ["{", *self.tokens(part), "}"] if i % 2 else [CODE + part]
        return [*tokens, "\\end", "{", ESCAPED_CODE, "}"]


def _escape_pattern(text: str) -> str:
    if not (match := _ESCAPE_INSIDE.search(text)):
        return ""
    opening, closing = (re.escape(each.replace("\\", "")) for each in filter(None, match.groups()))
    return rf"{opening}([^\n]*?){closing}" if opening and closing else ""


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def spell(tokens: Iterable[str]) -> str:
    """The name, label or path that the tokens spell."""
    letters = (
        token[1:] if token in ("\\_", "\\&", "\\#", "\\%", "\\ ") else token
        for token in tokens
        if token not in ("{", "}", "\\relax", "\\protect", "\\xspace")
    )
    return " ".join(_RESERVED.sub("", "".join(letters)).split())
