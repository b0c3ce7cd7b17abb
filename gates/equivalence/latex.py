"""Finds maths that does not parse."""

import re

from math_core import LatexError, LatexToMathML

from schemas.maths import MATHS, latex_of, without_code

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
# The converter recurses without a limit, and each level of nesting takes one of these marks.
_NESTING = re.compile(r"[\\{^_]")
_MOST_MARKS = 800
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|\w*command|Declare\w+)(?![a-zA-Z])")
# Sound LaTeX that the converter lacks, as the nearest that it has.
_RESPELLINGS = [
    (r"(?<!\\)\$[^$]*\$", "x"),
    (r"\\(?:tag\*?|label|[mh]box|textsuperscript)(?![a-zA-Z])", r"\\text"),
    (r"\\(?:ce|pu|mathbbm|smash|math[clr]lap|substack)(?![a-zA-Z])", r"\\mathrm"),
    (r"\\(?:AA|textdegree|euro|tiny|small|footnotesize|[lL]arge)(?![a-zA-Z])", " x"),
    (r"\{(?:split|eqnarray\*?|smallmatrix|alignedat|alignat\*?)\}", "{matrix}"),
    (r"(\\left|\\right) ?[<>]", r"\1|"),
]
_ESCAPES = dict(zip("\a\b\f\v\t\r\n", "abfvtrn", strict=True))
_NEVER_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# A row may well open with the `u` of `\nu` or the `e` of `\ne`.
_MAYBE_ESCAPE = re.compile(r"[\t\r][a-z]+|\n[a-z]{2,}")
_PRICE = r"\d[\d,.]*+(?:[kKMB]|bn)?(?![A-Za-z^_\\{(=])(?! ?[=^\\])"
_STRAY = re.compile(rf"(?<!\\)(?:\$(?!{_PRICE})|\\[()\[\]])")
_COMMAND = re.compile(r"(?<![\\A-Za-z:])\\[A-Za-z]{2,}")


def first_broken(text: str) -> str | None:
    text = without_code(text)
    if found := _NEVER_TEXT.search(text):
        return _lost_backslash(text, found)
    prose = MATHS.sub(lambda span: " " * len(span[0]), text)
    if found := _STRAY.search(prose):
        advice = r"; write a dollar sign as \$" if found[0] == "$" else ""
        return f"{found[0]} has no partner in {_around(text, found)}{advice}"
    for found in _COMMAND.finditer(prose):
        if _is_command(found[0]):
            return f"{found[0]} stands outside $…$ in {_around(text, found)}"
    return next(filter(None, map(_fault, MATHS.findall(text))), None)


def _fault(formula: str) -> str | None:
    latex = latex_of(formula)
    for found in _MAYBE_ESCAPE.finditer(latex):
        if _is_command(f"\\{_ESCAPES[found[0][0]]}{found[0][1:]}"):
            return _lost_backslash(latex, found)
    if re.search(r"(?<!\\)%", latex):
        error: str | None = r"% hides the rest of its line; write \%"
    elif _DEFINITION.search(latex):
        error = "it defines a command; write the maths out"
    elif len(_NESTING.findall(latex)) > _MOST_MARKS:
        error = "it is too long; split it"
    else:
        error = _error(latex)
    return error and f"{_quoted(formula)} does not parse: {error}"


def _error(latex: str) -> str | None:
    for pattern, replacement in _RESPELLINGS:
        latex = re.sub(pattern, replacement, latex)
    try:
        _CONVERTER.convert_with_local_state(latex, displaystyle=True)
    except (LatexError, UnicodeError) as error:
        return str(error).partition(": ")[2]
    return None


def _is_command(name: str) -> bool:
    return not _DEFINITION.match(name) and "Unknown command" not in (_error(name) or "")


def _lost_backslash(text: str, found: re.Match[str]) -> str:
    character = found[0][0]
    shown = f"\\{_ESCAPES[character]}" if character in _ESCAPES else ascii(character)[1:-1]
    place = _around(text, found, shown + found[0][1:])
    return f"a control character stands for the {shown} in {place}; write the backslash itself"


def _around(text: str, found: re.Match[str], middle: str = "") -> str:
    start, end = found.span()
    return _quoted(text[max(start - 30, 0) : start] + (middle or found[0]) + text[end : end + 40])


def _quoted(text: str) -> str:
    line = " ".join(_NEVER_TEXT.sub(" ", text).split())
    return f'"{line}"' if len(line) <= 160 else f'"{line[:160]}…"'
