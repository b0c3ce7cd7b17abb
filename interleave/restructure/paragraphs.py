"""A long document as the pieces that a passage takes or leaves whole."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from gates.text.pictures import LABEL, PART
from schemas.document import Block, Document

NUMBERED = re.compile(r"\b(?:Figure|Table|Equation) \d+")
_DEFINES = re.compile(r"^(Table \d+):|\\tag\{(\d+)\}")
_ASIDE = re.compile(
    rf" ?\((?:[Ss]ee(?: also)? |cf\. |e\.g\.,? )?{PART}\)"
    rf"|(?:^|(?<=\.) )(?:See|Also see) (?:also )?{PART}[^.$]*\.(?= |$)"
    rf"|(?<!\bis)(?<!\bare)(?<!\bbe)(?<!\bwas)(?<!\bwere)(?:,? as)? (?:described|discussed|outlined"
    rf"|defined|introduced|presented|explained) in {PART}(?! and|[-–]|\.?\d)"
    rf"|(?<!ed) (?:from|of) {PART}(?! and|[-–]|\.?\d)"
)


def without_asides(text: str) -> str:
    """Removes "(see Section 3)" and its kin, which a passage cannot follow."""
    return _ASIDE.sub("", text)


@dataclass
class Paragraph:
    """With the formulas, lists and code that its sentences run into. A figure stands alone."""

    blocks: list[Block]
    headings: tuple[str, ...]
    cites: set[str] = field(default_factory=set)
    defines: set[str] = field(default_factory=set)
    wants: set[str] = field(default_factory=set)
    """Equations and tables that a caption names. They come along where there is room."""
    size: int = 0
    usable: bool = True

    @property
    def is_figure(self) -> bool:
        return self.blocks[0].kind == "figure"

    def leans_on(self, step: int) -> bool:
        """Whether it points at what stands before it (-1) or after it (1)."""
        edge = self.blocks[0 if step < 0 else -1]
        pointer = r"\babove\b|上[述图面]" if step < 0 else r"\bbelow\b|[:：]$|[如以]下"
        return edge.kind == "text" and bool(re.search(pointer, edge.text))


def reading_order(document: Document) -> list[Block]:
    """A paper's figures float, so each is put after the paragraph that first cites it."""
    body = [(at, block) for at, block in enumerate(document.blocks) if block.part != "problem"]
    if document.form != "paper":
        return [block for _, block in body]
    prose = {at for at, block in body if block.kind in ("text", "list")}
    first = {
        each.id: min(prose.intersection(each.cited_by), default=None) for each in document.figures
    }
    floats = defaultdict(list)
    for _, block in body:
        if block.figure and first[block.figure] is not None:
            floats[first[block.figure]].append(block)
    ordered: list[Block] = []
    waiting: list[Block] = []
    for at, block in body:
        if not _continues(block):
            ordered += waiting
            waiting = []
        if not block.figure or first[block.figure] is None:
            ordered.append(block)
        waiting += floats[at]
    return ordered + waiting


def paragraphs(
    document: Document, blocks: Sequence[Block], shown: Collection[str]
) -> list[Paragraph]:
    """`shown` has the ids of the figures that a chain can show."""
    figures = {figure.id: figure for figure in document.figures}
    introduces = defaultdict(set)
    for cited in document.figures:
        for at in cited.cited_by:
            introduces[id(document.blocks[at])].add(cited.label)
    found: list[Paragraph] = []
    headings: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            headings = [each for each in headings if (each.level or 1) < (block.level or 1)]
            headings.append(block)
            continue
        path = tuple(each.text for each in headings)
        last = found[-1] if found and found[-1].headings == path else None
        if not (last and _continues(block) and not last.is_figure):
            found.append(Paragraph([], path))
        paragraph = found[-1]
        text = without_asides(block.text) if block.kind == "text" else block.text
        paragraph.blocks.append(block.model_copy(update={"text": text, "part": "solution"}))
        if figure := figures.get(block.figure or ""):
            paragraph.defines.add(figure.label)
            paragraph.cites = set(LABEL.findall(figure.caption))
            paragraph.wants = set(NUMBERED.findall(figure.caption))
            paragraph.size += len(figure.caption) + len(figure.description)
        elif block.kind != "code":
            paragraph.cites |= {*NUMBERED.findall(text), *introduces[id(block)]}
            paragraph.defines |= {
                table or f"Equation {tag}" for table, tag in _DEFINES.findall(text)
            }
        paragraph.size += len(text)
        if block.kind == "figure" and block.figure not in shown:
            paragraph.usable = False
            # The paragraph before a design's picture nearly always leads into it.
            if last and not last.is_figure and document.form == "design":
                last.usable = False
    return found


def _continues(block: Block) -> bool:
    if block.kind == "text":
        return block.text[:1].islower()
    return block.kind in ("formula", "list", "code") or (
        block.kind == "table" and not _DEFINES.match(block.text)
    )
