"""What each row is: a line of text, a formula, a row of a table, a heading or a signpost."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from sources.pdf import signposts
from sources.pdf.geometry import Box
from sources.pdf.ink import Glyph
from sources.pdf.maths import is_formula
from sources.pdf.rows import Row
from sources.pdf.runs import WIDE, gap, plain
from sources.pdf.tokens import Token, tokenise

Kind = Literal["text", "formula", "table", "code", "heading"]
Lead = Literal["example", "solution", "other", "caption"]

_LARGE = 1.08
_TAG = re.compile(rf"\(({signposts.NUMBER}[a-z]?)\)")
_ITEM = re.compile(r"\(?([a-h]|[ivx]+|\d{1,2})\)|([a-h]|\d{1,2})\. |[•▪◦]")


@dataclass
class Line:
    kind: Kind
    page: int
    column: Box
    box: Box
    """Without the signpost's words, which are no part of the text."""
    baseline: float
    size: float
    words: str
    tokens: list[Token]
    clean: bool
    lead: Lead | None = None
    number: str = ""
    """Of the example, figure or equation."""
    name: str = ""
    title: str = ""
    large: bool = False
    last: bool = False
    """It has the mark that ends an example."""

    @property
    def indent(self) -> float:
        """In em."""
        return (self.box.left - self.column.left) / self.size

    @property
    def centred(self) -> bool:
        return abs(self.box.centre - self.column.centre) < 3 and self.indent > 0.5

    @property
    def item(self) -> bool:
        return bool(_ITEM.match(self.words))

    @property
    def cells(self) -> list[list[Token]]:
        cells: list[list[Token]] = []
        for token in self.tokens:
            if not cells or token.gap > WIDE:
                cells.append([])
            cells[-1].append(token)
        return cells


def read_line(row: Row, page: int, column: Box, body_size: float, fresh: bool) -> Line:
    """`fresh` says that no sentence runs on into this row."""
    line = Line("text", page, column, row.box, row.baseline, row.size, "", [], True)
    glyphs = _without_ending(_without_lead(row.glyphs, line, fresh), line)
    if not glyphs:
        return line
    row = replace(row, glyphs=glyphs)
    line.box, line.words = row.box, plain(glyphs)
    line.tokens, line.clean = tokenise(row)
    if not line.lead:
        line.kind = "table" if row.ruled else _kind(line, glyphs, body_size)
    return line


def _without_lead(glyphs: list[Glyph], line: Line, fresh: bool) -> list[Glyph]:
    words = plain(glyphs)
    leads: dict[Lead, re.Pattern[str]] = {
        "example": signposts.EXAMPLE,
        "solution": signposts.SOLUTION,
        "other": signposts.OTHER_MATTER,
        "caption": signposts.CAPTION,
    }
    for lead, pattern in leads.items():
        if not (match := pattern.match(words)):
            continue
        rest = _after(glyphs, match[0])
        font, fields = glyphs[0].font, match.groupdict()
        stopped = bool(fields.get("stop") or not rest or lead == "caption")
        set_off = bool(rest) and (
            rest[0].font != font or gap(glyphs[-len(rest) - 1], rest[0]) > 0.7
        )
        styled = font.bold or font.italic or words[:4].isupper()
        marked = styled and (stopped or set_off or (font.bold and bool(fields.get("number"))))
        if font.mono or not (marked or (fresh and stopped and words[0].isupper())):
            continue
        line.lead, line.number = lead, fields.get("number") or ""
        line.name = (fields.get("name") or match[0].strip(".: ")).capitalize()
        if lead == "example":
            title = list(takewhile(lambda glyph: glyph.font.bold, rest))
            if bracketed := re.match(r"\([A-Z][^()]{3,}\)[.:]?", plain(rest)):
                title = rest[: len(rest) - len(_after(rest, bracketed[0]))]
            # A statement that is bold throughout is no title, nor is a bold variable.
            ended = (
                len(title) == len(rest)
                or plain(title).endswith((".", ":", ")"))
                or rest[len(title)].text.isupper()
            )
            if len(title) > 3 and ended and not re.search(r"[=?]", plain(title)):
                line.title, rest = plain(title).strip("().:–— "), rest[len(title) :]
        return rest
    return glyphs


def _after(glyphs: list[Glyph], words: str) -> list[Glyph]:
    """The glyphs that follow those which spell `words`. A ligature spells several letters."""
    letters = len(words.replace(" ", ""))
    for place, glyph in enumerate(glyphs):
        if letters <= 0:
            return glyphs[place:]
        letters -= len(glyph.text)
    return []


def _without_ending(glyphs: list[Glyph], line: Line) -> list[Glyph]:
    """Takes off an end mark, or an equation's number at the right margin."""
    if plain(glyphs[-3:]) == "QED":
        return glyphs[:-3]  # It ends each part of a proof, so the example may go on.
    if glyphs and glyphs[-1].text in signposts.END_MARKS:
        line.last = len(glyphs) == 1 or glyphs[-2].text == "." or gap(*glyphs[-2:]) > WIDE
        return glyphs[:-1] if line.last else glyphs
    for start in range(max(len(glyphs) - 12, 1), len(glyphs) - 2):
        apart = gap(glyphs[start - 1], glyphs[start]) > WIDE
        flush = glyphs[-1].box.right > line.column.right - 2 * line.size
        if apart and flush and not line.lead and (tag := _TAG.fullmatch(plain(glyphs[start:]))):
            line.number = tag[1]
            return glyphs[:start]
    return glyphs


def _kind(line: Line, glyphs: Sequence[Glyph], body_size: float) -> Kind:
    letters = [glyph for glyph in glyphs if glyph.text.isalpha() and not glyph.font.maths]
    if all(glyph.font.mono for glyph in glyphs):
        return "code"
    cells = len(line.cells) - line.item
    if len(letters) > 3 and cells < 3 and "=" not in line.words:
        bold = all(glyph.font.bold for glyph in letters)
        line.large = min(glyph.size for glyph in letters) > _LARGE * body_size
        run_in = plain(list(takewhile(lambda glyph: glyph.font.bold, glyphs)))
        titled = (
            run_in[:1].isupper() and len(run_in.split()) > 2 and len(run_in) > len(line.words) / 3
        )
        full = line.box.right > line.column.right - line.size and len(line.words) > 40
        running = full or line.words[0].islower()
        if line.large or ((bold or titled) and not (running or line.words.endswith((".", ",")))):
            return "heading"
    wordy = len(re.findall(r"[a-z]{3,}", line.words)) > 2 * cells
    if cells > 2 and not wordy and "=" not in line.words:
        return "table"
    bare = not line.clean and len(letters) < 4
    displayed = (line.indent > 1.8 or line.centred) and not line.item
    if line.number or (displayed and (bare or is_formula(line.tokens))):
        return "formula"
    return "table" if cells > 1 and not wordy and "=" not in line.words else "text"
