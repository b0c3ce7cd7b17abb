"""A formula without its book's macros or colours."""

import re

from sources.arxiv.faults import PaperError
from sources.arxiv.latex.lexer import Lexer
from sources.arxiv.latex.macros import DEFINERS, Macro
from sources.arxiv.latex.stream import Stream
from sources.texts import Refusal

_PRETEXT = r"""
\def\lt{<} \def\gt{>} \def\amp{&} \def\sfrac{\frac} \def\mbox{\text} \def\hbox{\text}
\def\ensuremath#1{#1} \def\xspace{} \def\notag{} \def\nonumber{} \def\label#1{} \def\qedhere{}
\newcommand{\color}[2][]{} \newcommand{\textcolor}[3][]{{#3}} \def\fillinmath#1{\square}
\def\colorbox#1#2{\text{#2}} \def\mathchoice#1#2#3#4{#1} \def\pmb{\boldsymbol} \def\strut{}
\def\cr{\\} \def\root#1\of{\sqrt[#1]} \def\cancelto#1#2{\overset{#1}{\cancel{#2}}}
"""
_COMMAND = re.compile(r"\\[A-Za-z]+")
_MATHS_IN_WORDS = re.compile(r"(?<!\\)\$([^$]*)\$|\\\((.*?)\\\)")
_DOUBLED_BRACES = re.compile(r"(?<!\\)\{ ?(\{[^{}]*(?<!\\)\}) ?\}")
_MAX_EXPANSIONS = 2000


class Macros:
    def __init__(self, definitions: str) -> None:
        self._lexer = Lexer()
        self._macros: dict[str, Macro] = {}
        stream = Stream(self._lexer.tokens(_PRETEXT + definitions))
        while stream.stack:
            if (token := stream.stack.pop()) in DEFINERS:
                self._macros.update(DEFINERS[token](stream))

    def expanded(self, formula: str) -> str:
        if "%" in formula or not self._macros.keys().isdisjoint(_COMMAND.findall(formula)):
            try:
                formula = self._filled(Stream(self._lexer.tokens(formula)))
            except PaperError as error:
                raise Refusal(str(error)) from None
        # A nested dollar would end the formula.
        formula = _MATHS_IN_WORDS.sub(lambda m: f"}}{m[1] or m[2] or ''}\\text{{", formula)
        while (plainer := _DOUBLED_BRACES.sub(r"\1", formula)) != formula:
            formula = plainer
        formula = " ".join(formula.replace("\\text{}", "").split())
        # A closing `\ ` has lost its space, and would escape the dollar.
        return re.sub(r"(?<!\\)((?:\\\\)*)(?:\\ ?)+$(?<!\\\\)", r"\1", formula).strip()

    def _filled(self, stream: Stream) -> str:
        written, expansions = [""], 0
        while stream.stack:
            if macro := self._macros.get(token := stream.stack.pop()):
                if (expansions := expansions + 1) > _MAX_EXPANSIONS:
                    raise Refusal("its macros expand without end")
                stream.push(macro.filled(stream))
            else:
                is_glued = token[0].isalpha() and _COMMAND.fullmatch(written[-1])
                written.append(f" {token}" if is_glued else token)
        return "".join(written)
