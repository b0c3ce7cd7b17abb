"""Words and maths laid out as outlines, so that their exact size is known before painting."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from threading import Lock
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from interleave.drawing.errors import SpecError
from interleave.drawing.fonts import EM, font_named, outline_of
from interleave.drawing.formulas import Array
from schemas.maths import MATHS, latex_of

_MAX_NESTING = 5
_MAX_EMS = 60
_MISSING = 0xA4
"""What mathtext draws in place of a glyph that it lacks."""
_BARE_MATHS = re.compile(r"[A-Za-z]'?|.*\\[A-Za-z].*|(?!.*[A-Za-z]{3} ).*\b\d*[^\W\d_][_^].*")
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
_WORD = re.compile(rf"[{_WIDE}][，。、；：！？）]?|[^ {_WIDE}]+| ")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")
_SPELLINGS = [
    (r"\\(le|ge|ne)(?![a-zA-Z])", r"\\\1q"),
    (r"\\lt(?![a-z])", "<"),
    (r"\\gt(?![a-z])", ">"),
    (r"\\tfrac", r"\\frac"),
    (r"\\(d?frac) ?(\w) ?(\w)", r"\\\1{\2}{\3}"),
    (r"\\(sqrt|mathbf|mathrm|mathcal|overline) ?(\w|\\[a-zA-Z]+)", r"\\\1{\2}"),
    (r"\\(?:displaystyle|limits|[bB]igg?[lr]?)(?![a-z])", ""),
    (r"\\[lr]vert", "|"),
    (r"\\boxed", ""),
    (r"(?<![{\\]) (or|and) (?![^{}]*\})", r"\\;\\mathrm{\1}\\;"),
    # Mathtext cannot strike out. Two glyphs that are never drawn mark where to do it.
    (
        r"\\[bx]?cancel\{((?:[^{}]|\{[^{}]*\})*)\}",
        r"{\\hspace{-0.25}{\\ulcorner}\\hspace{-0.25}\1\\hspace{-0.25}{\\urcorner}\\hspace{-0.25}}",
    ),
    (r"\\implies", r"\\Rightarrow"),
    (r"\\textrm", r"\\text"),
    (r"\\textbf", r"\\mathbf"),
    (r"\^\\circ|\^\{\\circ\}", "°"),
    (r"(?<!\\)%", r"\\%"),
    (r"'|\^\\prime|\^\{\\prime\}", r"{\\hspace{0.08}\\prime}"),
    (r"(?<=[\w})]) ?(\\(?:sin|cos|tan|sec|csc|cot|ln|log|arc))", r"\\,\1"),
    # Mathtext would space these signs as if they subtracted.
    (r"(^|[(\[,=<>]|\\[lg]eq|\\approx|\\to)\s*([-+]|\\pm)(?![a-z]{2})", r"\1{\2}"),
]
_PARSER = MathTextParser("path")
# The parser, the fonts and matplotlib's settings all hold state.
_LOCK = Lock()


class Lettering(NamedTuple):
    """In ems. The first baseline starts at the origin."""

    glyphs: tuple[Path, ...]
    advance: float
    low: complex
    high: complex


def pieces(text: str) -> list[tuple[bool, str]]:
    """The text cut into words and maths. Each piece says whether it is maths."""
    parts = re.split(f"({MATHS.pattern})", re.sub(r"^\$+ *([^$]+?) *\$+$", r"$\1$", text))
    if len(parts) == 1:
        return [("$" not in text and bool(_BARE_MATHS.fullmatch(text)), text)]
    return [
        (True, latex_of(part).strip()) if place % 2 else (False, part)
        for place, part in enumerate(parts)
        if part
    ]


@lru_cache(maxsize=4096)
def letter(text: str, by_hand: bool = False, widest: float = 1e9) -> Lettering:
    """Wraps at `widest` ems, and centres the lines."""
    lines: list[list[tuple[list[Path], float]]] = [[]]
    with _LOCK:
        for is_maths, piece in pieces(text):
            for word in [piece] if is_maths else _WORD.findall(piece.replace(r"\$", "$")):
                glyphs, advance = (_maths if is_maths else _word)(word, by_hand)
                may_break = lines[-1] and (not lines[-1][-1][0] or re.match(f"[{_WIDE}]", word))
                if glyphs and may_break and sum(each[1] for each in lines[-1]) + advance > widest:
                    lines.append([])
                lines[-1].append((glyphs, advance))
    placed, widths = [], [sum(advance for _, advance in line) for line in lines]
    for row, line in enumerate(lines):
        x = (max(widths) - widths[row]) / 2
        for glyphs, advance in line:
            placed += [_moved(glyph, 1, x, -1.2 * row) for glyph in glyphs]
            x += advance
    if not placed:
        raise SpecError(f'the label "{text}" draws nothing')
    corners: Array = np.concatenate(
        [np.asarray(glyph.vertices)[glyph.codes != Path.CLOSEPOLY] for glyph in placed]
    )
    if np.ptp(corners, axis=0).max() > _MAX_EMS:
        raise SpecError(f'"{text}" is too large to draw: shorten it')
    return Lettering(tuple(placed), max(widths), complex(*corners.min(0)), complex(*corners.max(0)))


def _moved(glyph: Path, scale: float, x: float, y: float) -> Path:
    return Path(np.asarray(glyph.vertices) * scale + (x, y), glyph.codes)


def _word(word: str, by_hand: bool) -> tuple[list[Path], float]:
    glyphs, x = [], 0.0
    for character in re.sub(r"^-(?=[\d.])", "−", word):
        fonts = map(font_named, ["hand"] * by_hand + ["STIXGeneral", "DejaVuSans", "cjk"])
        font = next((font for font in fonts if font.get_char_index(ord(character))), None)
        if font is None or _RIGHT_TO_LEFT.match(character):
            raise SpecError(f"no font here can set {character!r}: write the label without it")
        outline, advance = outline_of(font, font.get_char_index(ord(character)))
        glyphs += [_moved(each, 1, x, 0) for each in outline]
        x += advance
    return glyphs, x


def _maths(written: str, by_hand: bool) -> tuple[list[Path], float]:
    if wide := re.search(f"[{_WIDE}]+", written):
        raise SpecError(f'put "{wide[0]}" outside the $ signs: maths cannot hold it')
    opened = re.findall(r"[{}]|\\left|\\right", written)
    if max(accumulate(1 if each in r"{\left" else -1 for each in opened), default=0) > _MAX_NESTING:
        raise SpecError(f"${written}$ is nested too deeply: simplify it")
    source = written
    for pattern, spelling in _SPELLINGS:
        source = re.sub(pattern, spelling, source)
    settings = {"mathtext.default": "normal", "mathtext.fallback": "stixsans"}
    if by_hand:
        family = font_named("hand").family_name
        settings |= {f"mathtext.{face}": family for face in ("rm", "it", "bf", "sf", "cal")}
    font = FontProperties(size=EM, math_fontfamily="custom" if by_hand else "stix")
    try:
        with _applied(settings):
            width, _, _, laid, bars = _PARSER.parse(f"${source}$", 72, font)
    except (ValueError, RecursionError) as error:
        reason = re.sub(r"^\w+: |,? +(found |\(at char).*", "", str(error).strip().splitlines()[-1])
        raise SpecError(f"cannot typeset ${written}$ ({reason}): use plainer LaTeX") from None
    if any(code == _MISSING for _, _, code, *_ in laid):
        raise SpecError(f"no font here has every symbol of ${written}$: use plainer ones")
    glyphs: list[Path] = []
    struck_from = 0
    for face, size, code, index, x, y in laid:
        if chr(code) == "⌜":
            struck_from = len(glyphs)
        elif chr(code) == "⌝":
            glyphs += _strike(glyphs[struck_from:])
        else:
            glyphs += [
                _moved(each, size / EM, x / EM, y / EM) for each in outline_of(face, index)[0]
            ]
    for x, y, length, thickness in bars:
        bar = Affine2D().scale(length, thickness).translate(x, y).scale(1 / EM)
        glyphs.append(Path.unit_rectangle().transformed(bar))
    return glyphs, width / EM


@contextmanager
def _applied(settings: dict[Any, str]) -> Iterator[None]:
    """`rc_context` copies every one of matplotlib's settings first, which is slow."""
    before = {name: matplotlib.rcParams[name] for name in settings}
    matplotlib.rcParams.update(settings)
    try:
        yield
    finally:
        matplotlib.rcParams.update(before)


def _strike(glyphs: list[Path]) -> list[Path]:
    if not glyphs:
        return []
    (left, bottom), (right, top) = (
        Path.make_compound_path(*glyphs).get_extents().padded(0.04).get_points()
    )
    corners = [(left, bottom), (right, top), (right, top + 0.05), (left, bottom + 0.05)]
    return [Path([*corners, corners[0]], closed=True)]
