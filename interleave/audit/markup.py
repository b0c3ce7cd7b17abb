"""Text as HTML. Maths, inline code and tables are drawn; every other character stays as it is.

Markdown is left alone on purpose: it would swallow the stars and renumber the lists that a model
will be trained on.
"""

import re
from functools import cache
from itertools import groupby

import nh3
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, Keyword, Name

from schemas.maths import MATHS, latex_of

_CODE = r"`[^`\n]+`"
_PIECE = re.compile(rf"({_CODE}|{MATHS.pattern})", re.DOTALL)
_CELL = re.compile(rf"\|((?:{_CODE}|{MATHS.pattern}|\\\||[^|])*)")
_DISPLAYED = "$$", "\\["
_RULE = re.compile(r"[|\s:-]+")
_STOP = re.compile(r"(-[a-z]{1,12})?[.,;:?!)，。；：？！、）]?")
_LONGEST_TEXT = 50_000
# The converter recurses without a limit, and each level of nesting takes one of these marks.
_NESTING = re.compile(r"[\\{^_]")
_MOST_MARKS = 800
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|\w*command|Declare\w+)(?![a-zA-Z])")
_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
_ALIGNMENT = re.compile(r'<mtd style="text-align: (left|right)[^"]*"')
_TAGS = (
    "math mrow mi mn mo mtext mspace msup msub msubsup mfrac msqrt mroot mover munder munderover "
    "mtable mtr mtd mpadded mphantom menclose mstyle mmultiscripts mprescripts"
)
_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy lspace rspace form minsize maxsize "
    "symmetric accent accentunder width notation linethickness largeop movablelimits"
)
_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"*": set(_ATTRIBUTES.split())},
    allowed_classes={"mtd": {"left", "right"}},
)
_LANGUAGES = {
    "py": "python",
    "go": "go",
    "rs": "rust",
    "java": "java",
    "ts": "typescript",
    "cpp": "cpp",
    "yaml": "yaml",
    "json": "json",
    "sh": "bash",
}
_TELLING = {Keyword, Name.Tag, Comment}
_SUFFIX = re.compile(r"\.(\w+):\d")


def prose(text: str) -> Markup:
    if len(text) > _LONGEST_TEXT:
        return escape(text)
    parts = []
    for is_table, group in groupby(text.split("\n"), _is_row):
        lines = list(group)
        parts.append(_table(lines) if is_table and len(lines) > 1 else _inline("\n".join(lines)))
    return Markup().join(parts)


def _is_row(line: str) -> bool:
    return line.startswith("| ") and line.endswith(" |")


def _table(lines: list[str]) -> Markup:
    rows = (
        Markup().join(
            Markup("<td>{}</td>").format(_inline(cell.strip())) for cell in _CELL.findall(line[:-1])
        )
        for line in lines
        if not (_RULE.fullmatch(line) and "---" in line)
    )
    body = Markup().join(Markup("<tr>{}</tr>").format(row) for row in rows)
    return Markup('<div class="wide"><table>{}</table></div>').format(body)


def _inline(text: str) -> Markup:
    words, *rest = _PIECE.split(text)
    parts = []
    for piece, following in zip(rest[::2], rest[1::2], strict=True):
        if piece.startswith("`"):
            drawn = Markup("<code>{}</code>").format(piece[1:-1])
        elif piece.startswith(_DISPLAYED):
            # It breaks the line by itself.
            words, following = words.removesuffix("\n"), following.removeprefix("\n")
            drawn = maths(piece)
        else:
            # A browser would let the stop after a formula, or "-axis", open the next line.
            stop = found[0] if (found := _STOP.match(following)) else ""
            drawn = Markup('<span class="joined">{}{}</span>').format(maths(piece), stop)
            following = following.removeprefix(stop)
        parts += [_plain(words), drawn]
        words = following
    return Markup().join([*parts, _plain(words)])


def _plain(words: str) -> Markup:
    return escape(words.replace("\\$", "$"))


def maths(formula: str) -> Markup:
    """`formula` has its delimiters. One that does not convert is shown as it is written."""
    displayed = formula.startswith(_DISPLAYED)
    latex = _TAG.sub(r"\\qquad\\text{(\1)}", latex_of(formula))
    unconverted = Markup('<code class="tex" title="Not drawn">{}</code>').format(formula)
    if len(_NESTING.findall(latex)) > _MOST_MARKS or _DEFINITION.search(latex):
        return unconverted
    try:
        drawn = _CONVERTER.convert_with_local_state(latex, displaystyle=displayed)
    except LatexError:
        return unconverted
    # The page's policy allows no style attribute.
    clean = Markup(_CLEANER.clean(_ALIGNMENT.sub(r'<mtd class="\1"', drawn)))
    return Markup('<div class="wide">{}</div>').format(clean) if displayed else clean


def code(text: str, origin: str | None) -> Markup:
    if len(text) > _LONGEST_TEXT:
        return escape(text)
    suffix = _SUFFIX.search(origin or "")
    known = _LANGUAGES.get(suffix[1]) if suffix else None
    language = known or max(_LANGUAGES.values(), key=lambda name: _fit(name, text[:600]))
    return Markup(highlight(text, _lexer(language), HtmlFormatter(nowrap=True)))


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


def _fit(language: str, text: str) -> int:
    """Listings do not name their language, and Pygments' own guess is poor on fragments."""
    kinds = [kind for kind, _ in _lexer(language).get_tokens(text)]
    telling = sum(not _TELLING.isdisjoint(kind.split()) for kind in kinds)
    return telling - 3 * kinds.count(Error)
