"""The outline to the blocks and figures of a document."""

import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import Literal

from schemas.chain import Part
from schemas.document import Block, Figure
from sources.arxiv.latex.outline import Item, sequence
from sources.arxiv.latex.pieces import (
    ITEM,
    REFERENCE,
    Display,
    Division,
    Float,
    Heading,
    Picture,
    Pieces,
    Verbatim,
    words_of,
)
from sources.arxiv.latex.references import References

_Kind = Literal["text", "heading", "formula", "list", "table", "code", "figure"]
_LABEL = re.compile(r"Figure \d+")
_MARKED = re.compile("[\ue000-\ue00f]")
_ITEM = re.compile(f"({ITEM}+)([^{ITEM}]*)")
_ADJACENT_MATHS = re.compile(r"\$(?<!\\.)\$")


class Blocks:
    def __init__(
        self, pieces: Pieces, locate: Callable[[str], Path | None], warnings: list[str]
    ) -> None:
        self.references = References(pieces)
        self._pieces, self._locate, self._warnings = pieces, locate, warnings
        self._blocks: list[Block] = []
        self._figures: dict[str, Figure] = {}
        self._levels: list[int] = []

    def build(self, items: list[tuple[Part, Item]]) -> tuple[tuple[Block, ...], tuple[Figure, ...]]:
        self._levels = sorted({item.depth for _, item in items if isinstance(item, Heading)})
        for _, item in items:  # A range also cites the equations between its ends.
            if isinstance(item, str) and item.count(REFERENCE[0]) > 1:
                self.references.resolve(words_of(item))
        for part, item in items:
            self._add(item, part)
        citing: dict[str, list[int]] = {}
        for index, block in enumerate(self._blocks):
            for label in set(_LABEL.findall(block.text)) if block.kind != "figure" else ():
                citing.setdefault(label, []).append(index)
        figures = (
            figure.model_copy(update={"cited_by": tuple(citing.get(label, ()))})
            for label, figure in self._figures.items()
        )
        return tuple(self._blocks), tuple(figures)

    def line(self, text: str) -> str:
        # Two formulas that touch would read as the start of a display.
        return _ADJACENT_MATHS.sub(" ", self.references.resolve(words_of(text))).strip()

    def _add(self, item: Item | Division, part: Part, title: str = "") -> None:
        match item:
            case str() if ITEM in item:
                self._add(item.partition(ITEM)[0], part)
                lines = ("  " * (len(d) - 1) + self.line(text) for d, text in _ITEM.findall(item))
                self._block("list", "\n".join(lines), part)
            case str():
                self._block("text", self.line(item), part)
            case Heading(depth, text):
                level = 1 + sum(each < depth for each in self._levels)
                self._block("heading", self.line(text), part, level)
            case Display():
                self._display(item, part)
            case Verbatim(kind, text):
                # Code stays as it is. Only an algorithm's steps hold marks.
                rows = text.split("\n")
                text = "\n".join(
                    self.line(s) if kind == "table" or _MARKED.search(s) else s for s in rows
                )
                self._block(
                    kind, "\n".join(filter(None, (title, dedent(text).rstrip().lstrip("\n")))), part
                )
            case Float():
                self._float(item, part)

    def _block(self, kind: _Kind, text: str, part: Part, level: int | None = None) -> None:
        if any(map(str.isalnum, text)) or (text and kind != "text"):
            self._blocks.append(Block(kind=kind, text=text, part=part, level=level))

    def _display(self, display: Display, part: Part) -> None:
        """Cut so that each formula holds one cited row, and can end with that row's number."""
        rows = display.rows
        tags = {
            i: target.number
            for i, (_, target) in enumerate(rows)
            if target
            and (
                ("Equation", target.number) in self.references.cited
                or not target.number.isdecimal()
            )
        }
        cuts = [0]
        for previous, row in pairwise(tags):
            while row > previous + 1 and rows[row][0].startswith("&"):
                row -= 1
            cuts.append(row)
        for (start, end), tag in zip(
            pairwise([*cuts, len(rows)]), tags.values() or [""], strict=True
        ):
            formula = " \\\\ ".join(row for row, _ in rows[start:end])
            if end - start > 1 or (display.layout == "aligned" and "&" in formula):
                formula = f"\\begin{{{display.layout}}} {formula} \\end{{{display.layout}}}"
            formula = self.references.resolve(formula + (f" \\tag{{{tag}}}" if tag else ""))
            self._block("formula", f"$${formula}$$", part)

    def _float(self, item: Float, part: Part) -> None:
        target, caption = item.target, self.line(item.caption)
        pictures, content = self._pieces.extract(item.content, Picture)
        rest = list(sequence(content, self._pieces))
        names = [picture.name for picture in pictures if picture.name is not None]
        if target.kind == "Figure":
            words = self.line(" ".join(each for each in rest if isinstance(each, str)))
            if re.search(r"\w{3}", words):
                caption = f"{caption} Text in the figure: {words}".strip()
            rest = [each for each in rest if not isinstance(each, str)]
            title = ""
            if pictures or target.number:
                title = f"Content of {self._figure(target.number, caption, names, part)}:"
            else:
                self._add(words, part)
        else:
            title = f"{target.kind} {target.number}: {caption}".strip() if target.number else ""
            if names:
                label = self._figure("", f"The pictures of {title or 'a table.'}", names, part)
                title = f"{title} Its pictures are {label}.".strip()
            if title and not any(isinstance(each, Verbatim) for each in rest):
                rest.insert(0, Verbatim("table" if target.kind == "Table" else "code", ""))
        for each in rest:
            self._add(each, part, title)

    def _figure(self, number: str, caption: str, names: list[str], part: Part) -> str:
        # Pictures with no number of their own come after the paper's, which keep theirs.
        number = number or self._pieces.next_number("Figure")
        label, figure_id = f"Figure {number}", f"figure-{number}"
        found = {name: self._locate(name) for name in names}
        files = tuple(str(path) for path in found.values() if path)
        if missing := [name for name, path in found.items() if not path]:
            self._warnings.append(f"{label}: not in the paper's folder: {', '.join(missing)}")
        elif not names:
            self._warnings.append(f"{label} is drawn or typeset in TeX, and has no file")
        if earlier := self._figures.get(label):
            caption, files = f"{earlier.caption} {caption}", earlier.files + files
        else:
            self._blocks.append(Block(kind="figure", text=label, part=part, figure=figure_id))
        files = tuple(dict.fromkeys(files))
        self._figures[label] = Figure(id=figure_id, label=label, caption=caption, files=files)
        return label
