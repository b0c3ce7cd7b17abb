"""A document as the writer and the critic read it."""

from collections.abc import Sequence
from itertools import groupby

from schemas.document import Block, Document, Figure

_PROBLEM = "context", "problem"


def whole(document: Document) -> str:
    return _shown(document, document.blocks)


def problem(document: Document) -> str:
    """For a writer that must not see the answer."""
    return _shown(document, [block for block in document.blocks if block.part in _PROBLEM])


def quotable(document: Document) -> list[Block]:
    """Block 1 comes first."""
    return [block for block in document.blocks if block.kind in ("code", "table")]


def figures_in(shown: str, document: Document) -> list[Figure]:
    """Those that stand in a text made here, so that a hidden one's pixels stay hidden too."""
    return [each for each in document.figures if f"\n({each.label})" in f"\n{shown}"]


def figure_line(figure: Figure) -> str:
    known = {
        "Caption": figure.caption,
        "Seen" if figure.described_by == "vision" else "Alt text": figure.description,
    }
    if figure.markup and not figure.files:  # Its description only retells the markup.
        known = {"Caption": figure.caption, "Drawn by": f"\n{figure.markup}"}
    return " ".join([f"({figure.label})", *(f"{k}: {text}" for k, text in known.items() if text)])


def _shown(document: Document, blocks: Sequence[Block]) -> str:
    figures = {figure.id: figure for figure in document.figures}
    numbers = {id(block): number for number, block in enumerate(quotable(document), start=1)}
    headings = {"problem": "TOPIC", "solution": "PASSAGE"} if document.is_narrative else {}
    lines = []
    for part, group in groupby(blocks, lambda block: block.part):
        lines.append(headings.get(part, part.upper()))
        for block in group:
            if block.figure:
                lines.append(figure_line(figures[block.figure]))
            elif block.kind == "code":
                code = (f"{n}|{line}" for n, line in enumerate(block.text.split("\n"), start=1))
                lines += [f"(Block {numbers[id(block)]})", *code]
            elif block.kind == "table":
                lines += [f"(Block {numbers[id(block)]})", block.text]
            else:
                lines.append(f"# {block.text}" if block.kind == "heading" else block.text)
    return "\n".join(lines)
