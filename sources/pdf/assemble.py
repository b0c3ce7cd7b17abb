"""One example as a Document that stands alone, or says in its holes why it does not."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from schemas.chain import Part
from schemas.document import Block, Document, Figure, Provenance
from sources.pdf.crops import Cropper
from sources.pdf.examples import Element, Example
from sources.pdf.layout import Illustration
from sources.pdf.passages import Passage
from sources.pdf.signposts import NUMBER
from sources.textbook.answer import final_answer
from sources.textbook.naming import citing
from sources.textbook.piece import CLOSE, Piece, finish, with_dollars

_MENTION = re.compile(
    rf"\b(?i:figures?|figs?\.) ?({NUMBER})((?:(?:,| and| or) {NUMBER}\b(?! [a-z]*\d))*)"
)
_EQUATION = re.compile(rf"\b(?i:equations?|eqn?s?\.|formulas?) ?\(?({NUMBER}[a-z]?)\)?")
_ELSEWHERE = re.compile(
    rf"\b(?i:(example|problem|exercise|table)s? \(?({NUMBER})"
    r"|(previous|preceding|last|above|earlier|same \w+ as (in )?the) (\w+ )?(example|problem)s?\b"
    r"|(example|problem) above)"
)
_THIRD_PARTY = re.compile(r"excluded from our Creative Commons|removed due to copyright")
_MOST_PAGES = 4

Placed = list[tuple[Part, Element]]


@dataclass(frozen=True)
class Assembler:
    elements: Sequence[Element]
    """Of the whole PDF, since a figure may float far from the example that cites it."""
    vocabulary: Counter[str]
    cropper: Cropper

    def document(self, example: Example, provenance: Provenance, warnings: list[str]) -> Document:
        placed = self._with_figures(example)
        pictures = [each for _, each in placed if isinstance(each, Illustration)]
        numbers = {each.number: n for n, each in enumerate(pictures, 1) if each.number}
        cited = {tag for _, each in placed for tag in _EQUATION.findall(_words(each))}
        pieces, blocks = [], []
        for part, element in placed:
            if isinstance(element, Illustration):
                piece = Piece("figure", _renumbered(element.caption, numbers), part)
                extra = {"figure": f"figure-{pictures.index(element) + 1}"}
            else:
                piece = self._piece(element, part, numbers, cited)
                extra = {} if element.clean else {"crop": self.cropper.passage(element.lines)}
            pieces.append(piece)
            text = piece.text if "crop" in extra else finish(piece)
            blocks.append(
                Block.model_validate({"kind": piece.kind, "text": text, "part": part} | extra)
            )
        if not example.marked:
            warnings = [*warnings, "no heading marks the solution: it is what follows the question"]
        return Document(
            **provenance.model_dump(),
            form="example",
            title=example.opening.title,
            blocks=tuple(blocks),
            figures=tuple(self._figure(each, n, blocks) for n, each in enumerate(pictures, 1)),
            answer=_answer(pieces, blocks),
            holes=tuple(dict.fromkeys(_holes(example, placed))),
            warnings=tuple(warnings),
        )

    @cached_property
    def _mentioned(self) -> set[str]:
        return {number for each in self.elements for number in _mentions(each)}

    @cached_property
    def _illustrations(self) -> list[Illustration]:
        return [each for each in self.elements if isinstance(each, Illustration)]

    def _with_figures(self, example: Example) -> Placed:
        """A cited figure follows its first mention. One that only others cite is theirs."""
        own: Placed = [("problem", each) for each in example.problem]
        own += [("solution", each) for each in example.solution]
        placed: Placed = []
        for part, element in own:
            if isinstance(element, Illustration):
                if not element.number or element.number not in self._mentioned:
                    placed.append((part, element))
            elif element.words:
                placed.append((part, element))
                for number in _mentions(element):
                    figure = self._nearest(number, element.first.page)
                    if figure and all(figure is not other for _, other in placed):
                        placed.append((part, figure))
        return placed

    def _nearest(self, number: str, page: int) -> Illustration | None:
        """Some books start their numbers again in each chapter."""
        named = (each for each in self._illustrations if each.number == number)
        return min(named, key=lambda figure: abs(figure.page - page), default=None)

    def _piece(
        self, passage: Passage, part: Part, numbers: dict[str, int], cited: set[str]
    ) -> Piece:
        text = _renumbered(passage.text(self.vocabulary), numbers)
        tag = next((line.number for line in passage.lines if line.kind == "formula"), "")
        if passage.kind == "formula" and passage.clean and tag in cited:
            text = rf"{text[:-1]} \tag{{{tag}}}{CLOSE}"
        return Piece(passage.kind, text, part)

    def _figure(self, picture: Illustration, number: int, blocks: Sequence[Block]) -> Figure:
        name, label = f"figure-{number}", f"Figure {number}"
        labels = with_dollars("; ".join(picture.labels))
        return Figure(
            id=name,
            label=label,
            caption=next(block.text for block in blocks if block.figure == name),
            description=f"Labels: {labels}" if labels else "",
            files=(self.cropper.figure(picture.page, picture.box),),
            cited_by=citing(label, ("" if each.figure else each.text for each in blocks)),
        )


def _words(element: Element) -> str:
    return element.words if isinstance(element, Passage) else ""


def _numbers(match: re.Match[str]) -> list[str]:
    """Only `Figures` starts a list: in `Figure 2, 3 forces act`, the 3 is no figure."""
    plural = re.match(r"(?i)fig(ure)?s", match[0])
    return [match[1], *(re.findall(NUMBER, match[2]) if plural else [])]


def _mentions(element: Element) -> list[str]:
    return [number for match in _MENTION.finditer(_words(element)) for number in _numbers(match)]


def _renumbered(text: str, numbers: dict[str, int]) -> str:
    def rewrite(match: re.Match[str]) -> str:
        printed = _numbers(match)
        if not all(number in numbers for number in printed):
            return match[0]
        labels = " and ".join(f"Figure {numbers[number]}" for number in printed)
        return labels + (match[2] if len(printed) == 1 else "")

    return _MENTION.sub(rewrite, text)


def _answer(pieces: Sequence[Piece], blocks: Sequence[Block]) -> str | None:
    """None unless the text is sound from the answer's first line to the end."""
    answer = final_answer(pieces)
    sound = "\n".join(block.text for block in takewhile(lambda x: not x.crop, reversed(blocks)))
    return answer if answer and all(line in sound for line in answer.split("\n")) else None


def _holes(example: Example, placed: Placed) -> Iterator[str]:
    passages = [(part, each) for part, each in placed if isinstance(each, Passage)]
    lines = [line for _, passage in passages for line in passage.lines]
    figures = {each.number for _, each in placed if isinstance(each, Illustration)}
    tags = {line.number for line in lines if line.kind == "formula"}
    if lines and lines[-1].page - lines[0].page >= _MOST_PAGES:
        yield f"it runs over more than {_MOST_PAGES} pages, so its end was probably missed"
    if _words(example.solution[-1]).endswith(":"):
        yield "its solution stops at a colon, so its end was probably cut off"
    for part, passage in passages:
        if passage.first.lead == "caption":
            yield f"the picture of Figure {passage.first.number} was not found"
        if _THIRD_PARTY.search(passage.words):
            yield "it holds material that the PDF's licence does not cover"
        for number in sorted(set(_mentions(passage)) - figures):
            yield f"the book's Figure {number} was not found"
        for number in sorted(set(_EQUATION.findall(passage.words)) - tags):
            yield f"it uses equation {number}, which is outside it"
        for match in _ELSEWHERE.finditer(passage.words):
            is_table = (match[1] or "").lower() == "table"
            if is_table and any(each.kind == "table" for _, each in passages):
                continue
            if is_table or match[2] != example.opening.number:
                yield f"its {part} leans on “{match[0]}”, which is outside it"
