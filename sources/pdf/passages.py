"""Joins lines into paragraphs, formulas and tables, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sources.pdf.geometry import around
from sources.pdf.layout import Illustration
from sources.pdf.lines import Kind, Line
from sources.pdf.maths import formula, inline
from sources.pdf.tokens import Token

# In em.
_LEADING = 1.38
_TOUCHING = 0.5
_TYPEWRITER_WIDTH = 0.55
_CAPTION_REACH = 5
_SENTENCE_END = re.compile(r"[.?!:][)”\"]?$")


@dataclass(eq=False)
class Passage:
    lines: list[Line] = field(default_factory=list)

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def kind(self) -> Kind:
        kinds = [line.kind for line in self.lines]
        if "text" in kinds:
            return "text"
        return max(kinds, key=kinds.count)

    @property
    def words(self) -> str:
        """As printed, without LaTeX."""
        return " ".join(line.words for line in self.lines).strip()

    @property
    def clean(self) -> bool:
        several = len(self.lines) > 1
        aligned = (
            _is_grid(self.lines)
            if self.kind == "table"
            else not (several and self.kind == "formula")
        )
        return aligned and all(line.clean for line in self.lines)

    def text(self, vocabulary: Counter[str]) -> str:
        if self.kind == "code":
            margin = min(line.indent for line in self.lines)
            return "\n".join(
                " " * round((line.indent - margin) / _TYPEWRITER_WIDTH) + line.words
                for line in self.lines
            )
        if self.kind == "table" and all(line.clean for line in self.lines):
            return "\n".join(" | ".join(map(inline, line.cells)) for line in self.lines)
        tokens = _unbroken(self.lines, vocabulary)
        if not self.clean:
            return (
                "".join(" " * t.spaced + t.text for t in _flat(tokens)).strip().replace("$", r"\$")
            )
        return formula(tokens) if self.kind == "formula" else inline(tokens)


def find_passages(
    items: Iterable[Line | Illustration], vocabulary: Counter[str]
) -> list[Passage | Illustration]:
    """A figure that interrupts a paragraph comes after it. Captions go to their figures."""
    found: list[Passage | Illustration] = []
    current: Passage | None = None
    caption: Passage | None = None
    for item in items:
        if isinstance(item, Illustration):
            found.append(item)
        elif caption and _is_below(caption.lines[-1], item) and _continues(caption, item):
            caption.lines.append(item)
        elif item.lead == "caption":
            found.append(caption := Passage([item]))
        elif current and _continues(current, item):
            current.lines.append(item)
            caption = None
        else:
            found.append(current := Passage([item]))
            caption = None
    return [each for place, each in enumerate(found) if not _captions(found, place, vocabulary)]


def _is_below(before: Line, line: Line) -> bool:
    return (before.page, before.column) == (line.page, line.column)


def _continues(passage: Passage, line: Line) -> bool:
    before = passage.lines[-1]
    if line.lead or before.last:
        return False
    below, kinds = _is_below(before, line), {passage.kind, line.kind}
    clearance = before.box.down(line.box) / line.size
    close = line.baseline - before.baseline < _LEADING * line.size or clearance < 0.3
    if kinds <= {"formula", "table"}:
        # The storeys of one formula, or the rows of one table.
        stacked = not (before.clean and line.clean) and clearance < _TOUCHING
        return below and (stacked or ("table" in kinds and clearance < 1.1))
    if kinds == {"code"}:
        return True
    if kinds == {"heading"}:
        return below and close and before.size == line.size
    if below and clearance < 0.1 and not (before.clean and line.clean) and "heading" not in kinds:
        return True
    if kinds != {"text"} or not before.words:
        return False
    ended = bool(_SENTENCE_END.search(before.words))
    room = before.column.right - before.box.right
    short = (
        room > line.tokens[0].right - line.tokens[0].left + 2 * line.size if line.tokens else True
    )
    if line.item and (ended or short):
        return False
    if not below:
        return not ended and (not short or line.words[:1].islower())
    # A word processor pushes apart the lines that hold a formula.
    close = close or (not (ended or short) and clearance < 1)
    indented = line.box.left - before.box.left > 0.8 * line.size and not before.lead
    if short and (ended or not line.words[:1].islower()):
        return False
    return close and not (ended and indented and not passage.first.item)


def _captions(
    found: Sequence[Passage | Illustration], place: int, vocabulary: Counter[str]
) -> bool:
    """Gives the passage to the figure above or below it, if it is that figure's caption."""
    passage = found[place]
    if not isinstance(passage, Passage):
        return False
    first, box = passage.first, around(line.box for line in passage.lines)
    if first.lead == "caption":
        beside = [*found[max(place - 2, 0) : place][::-1], *found[place + 1 : place + 2]]
    elif first.centred and passage.kind == "text" and not first.lead:
        beside = [*found[max(place - 1, 0) : place]]
    else:
        return False
    for figure in beside:
        if not isinstance(figure, Illustration) or figure.number or figure.caption:
            continue
        if figure.page == first.page and figure.box.near(box, _CAPTION_REACH * first.size):
            figure.number = first.number
            if passage.clean:
                figure.caption = passage.text(vocabulary)
            else:
                figure.box = around([figure.box, box])
            return True
    return False


def _is_grid(lines: Sequence[Line]) -> bool:
    """Every row has the same columns, so that no cell can slip into another."""
    rows = [line.cells for line in lines]
    return all(len(row) == len(rows[0]) for row in rows) and all(
        max(cell[0].left for cell in column) < min(cell[-1].right for cell in column)
        for column in zip(*rows, strict=True)
    )


def _flat(tokens: Iterable[Token]) -> list[Token]:
    return [each for token in tokens for each in (token, *token.below, *token.above)]


def _unbroken(lines: Sequence[Line], vocabulary: Counter[str]) -> list[Token]:
    """A hyphen at a line's end stays if the book spells the word so, or uses both halves alone."""
    tokens: list[Token] = []
    for line in lines:
        if not line.tokens:
            continue
        first = replace(line.tokens[0], gap=0.3)
        if len(tokens) > 1 and tokens[-1].text in "-‐" and not tokens[-1].spaced:
            first.gap = 0
            head, tail = tokens[-2].text.lower(), first.text.lower()
            # The broken word itself put each half in the vocabulary once.
            compound = vocabulary[f"{head}-{tail}"] or min(vocabulary[head], vocabulary[tail]) > 1
            whole = vocabulary[head + tail] > vocabulary[f"{head}-{tail}"] or not compound
            if whole and len(head) > 1 and head.isalpha() and first.text.islower():
                first = replace(first, text=tokens[-2].text + first.text, gap=tokens[-2].gap)
                del tokens[-2:]
        tokens += [first, *line.tokens[1:]]
    return tokens
