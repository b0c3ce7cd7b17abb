"""One spelling for a formula, whether it came as LaTeX, Unicode or plain text.

Letters known to be maths become full-width, so that the `m` of `$5m$` is never a metre and the
`at` of `$v = at$` is never a word. The parser turns them back.
"""

import re
import string
import unicodedata

from schemas.maths import MATHS, NUMBER, flatten, latex_of

FUNCTION = r"(?:arc)?(?:sin|cos|tan|sec|csc|cot)h?|ln|log|exp|sqrt|abs"

_UNITS = r"[A-Za-z]+(?:\^\d)?(?:\s*\*\s+[A-Za-z]+(?:\^\d)?)*"
_WIDE = {ord(letter): ord(letter) + 0xFEE0 for letter in string.ascii_letters}
_TEXT = re.compile(r"\\(?:text(?:rm|bf|it)?|mathrm|operatorname|mbox)\s*\{([^{}]*)\}")
_LETTERS = re.compile(rf"(\\[A-Za-z]+|{FUNCTION})|[A-Za-z]")
_SUBSCRIPT = re.compile(r"_(?:\{[^{}]*\}|[A-Za-z]+(?![A-Za-z]))")
_MATRIX = re.compile(
    r"\\begin\{[bp]matrix\}(.*?)\\end\{[bp]matrix\}"
    r"|(?:\\left)?[\[(]\s*\\begin\{(?:array\}\{[^{}]*|matrix)\}(.*?)\\end\{\w+\}\s*(?:\\right)?[\])]",
    re.DOTALL,
)
_BEFORE = [
    (r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\})*)\}", r"\1"),
    (r"(?<!\\)\\[()\[\]]", "$"),
    (r"\\\$", "¤"),
    (r"[¼-¾⅐-⅞]", r" \g<0>"),
    (r"[ⓐ-ⓩ]", r" (\g<0>) "),
    (r"\\(?:Rightarrow|Longrightarrow|implies)|⟹", "⇒"),
    # `\bar{x}` names a mean or a centre, as `x_{bar}` would. Over digits the bar repeats them.
    (r"\\(?:bar|overline) ?(?:\{([A-Za-z])\}|(?<= )([A-Za-z]))(?!_)", r"\1\2_{bar}"),
    ("î", "i"),
    ("ĵ", "j"),
    (r"º|˚|\\degree", "°"),
    (r"\\(?:left|right)\.|\\(?:[bB]igg?[lr]?|hat|widehat|overrightarrow)(?![a-z])", ""),
    (r"^\s*\*\*|\*\*(?=[\s.:]*$)|(?<=\s)\*\*(?=\S)|(?<=\S)\*\*(?=\s)|\u0302", ""),
    (r"\\mathbb\s*\{?R\}?|ℝ", "(-∞,∞)"),
    (r"(?<=\d)(?:\\,|\u2009|\u202f|,\\!)(?=\d{3}(?!\d))", ","),
]
_SYMBOLS = {
    r"\\langle|〈|〈": "⟨",
    r"\\rangle|〉|〉": "⟩",
    r"\\\{|\\lbrace": "⦃",
    r"\\\}|\\rbrace": "⦄",
    r"\\cup|(?<=[)\]])\s*[UＵ]\s*(?=[(\[])": "∪",
    r"\\(?:emptyset|varnothing)|⦃\s*⦄|Ø": "∅",
    r"\\in(?![a-z])": "∈",
    r"\\(?:mid|[lr]?vert)|∣": "|",
    r"\\hbar": "ħ",
    r"\\mp": "∓",
    r"\\(?:leqslant)|<=": "≤",
    r"\\(?:geqslant)|>=": "≥",
    r"(?<=\s)!=": "≠",
    r"\+/-": "±",
    r"⁄": "/",
    r"\*\*": "^",
    r"[′’]|\^\{?\\prime\}?": "'",
    r"[&~]": " ",
    r"(?<![A-Za-z])pi(?![A-Za-z])": "π",
    r"\btheta\b": "θ",
    r"\binf(?:inity)?\b": "∞",
}
_AFTER = [
    *_SYMBOLS.items(),
    (rf"\\({FUNCTION})", r" \1 "),
    (r"\blog(2|10)(?=\()", r"log_{\1}"),
    (r"√|sqrt", " sqrt "),
    (r"(?<=\d)[eE]([-+]?\d+)(?![\w.]*[^\W_])", r"*10^{\1}"),
    (r"(?<=\d)\{\}(?=°)", ""),
    (r"(?<=\d) ?x ?(?=10\^)", "*"),
    (r"(?<![\d.^/_])(\d+) +(\d+)/(\d+)", r"\1\\frac{\2}{\3}"),
    (rf"(?:(-) ?)?¤\s*(-?)\s*((?:{NUMBER})(?: (?:[mb]|tr)illion| thousand)?)", r"\1\2\3 dollars"),
    (r"(?<=\d) ?万亿", "*10^{12}"),
    (r"(?<=\d) ?亿", "*10^8"),
    (r"(?<=\d) ?万", "*10^4"),
    (r"(?<=\d)\s+thousand\b", "*10^3"),
    (r"(?<=\d)\s+million\b", "*10^6"),
    (r"(?<=\d)\s+billion\b", "*10^9"),
    (r"(?<=\d)\s+trillion\b", "*10^{12}"),
    (r"(?<![A-Za-z])([μkMm])\s+(?=Ω)|(μ)\s+(?=[A-Za-z])", r"\1\2"),
    (r"\\frac\{\s+([A-Za-z]+(?:\^\d)?)\s*\}\{\s+([A-Za-z]+(?:\^\d)?)\s*\}", r" \1/\2"),
    (rf"\\frac\{{\s+({_UNITS})\s*\}}\{{\s+({_UNITS})\s*\}}", r" \1/(\2)"),
    (r"[^\S\n]+", " "),
]
# In `(1,200)` the comma parts two coordinates. In `(1,000)` it cannot.
_THOUSANDS = re.compile(
    r"((?<!/)[(\[⟨]\s*-?\d{1,3},[1-9]\d\d\s*[)\]⟩](?!/))|(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
)


def normalise(text: str, trust_markup: bool = True) -> str:
    """With `trust_markup`, a letter between dollars or among LaTeX commands is a variable."""
    for pattern, replacement in _BEFORE:
        text = re.sub(pattern, replacement, text)
    text = _MATRIX.sub(_as_rows, text)
    if text.count("$") == 1 or not re.search(r"\$(?!\d)", text):
        text = text.replace("$", "¤")
    if "$" not in text and "\\" in text:
        text = f"${text}$"
    pieces, end = [], 0
    for span in MATHS.finditer(text):
        pieces += [flatten(text[end : span.start()]), _maths(latex_of(span[0]), trust_markup)]
        end = span.end()
    text = "".join([*pieces, flatten(text[end:])])
    text = _SUBSCRIPT.sub(lambda match: match[0].replace(" ", "").translate(_WIDE), text)
    for pattern, symbol in _AFTER:
        text = re.sub(pattern, symbol, text)
    return _THOUSANDS.sub(lambda match: match[1] or match[0].replace(",", ""), text).strip()


def narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _maths(latex: str, trust_markup: bool) -> str:
    latex = re.sub(r"_(\\(?:text|mathrm)\{[^{}]*\})", r"_{\1}", latex.replace("\n", " "))
    pieces = [flatten(piece) for piece in _TEXT.split(latex)]
    if trust_markup:
        pieces[::2] = (_LETTERS.sub(_widen, piece) for piece in pieces[::2])
    pieces[1::2] = (f" {piece}" for piece in pieces[1::2])
    return "".join(pieces)


def _widen(match: re.Match[str]) -> str:
    return match[1] or match[0].translate(_WIDE)


def _as_rows(matrix: re.Match[str]) -> str:
    rows = (row for row in (matrix[1] or matrix[2] or "").split(r"\\") if row.strip())
    return f"[{','.join('[' + row.replace('&', ',') + ']' for row in rows)}]"
