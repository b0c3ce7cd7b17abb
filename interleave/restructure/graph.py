"""Which of a document's figures build on which."""

from collections.abc import Sequence
from itertools import pairwise

from gates.text.pictures import LABEL
from schemas.chain import Dependency
from schemas.document import Block, Figure


def figure_graph(blocks: Sequence[Block], figures: Sequence[Figure]) -> tuple[Dependency, ...]:
    """From captions and paragraphs that name two figures, and from their order in a section."""
    labels = {figure.id: figure.label for figure in figures}
    sections: list[list[str]] = [[]]
    for block in blocks:
        if block.level == 1:
            sections.append([])
        if block.figure:
            sections[-1].append(labels[block.figure])
    rank = {label: at for at, label in enumerate(label for each in sections for label in each)}
    found = {
        pair: Dependency(earlier=pair[0], later=pair[1], by="order")
        for section in sections
        for pair in pairwise(section)
    }
    texts = [f"{each.label} {each.caption}" for each in figures]
    for text in texts + [block.text for block in blocks if block.kind == "text"]:
        for pair in pairwise(sorted(set(LABEL.findall(text)) & rank.keys(), key=rank.__getitem__)):
            found[pair] = Dependency(earlier=pair[0], later=pair[1], by="reference")
    return tuple(sorted(found.values(), key=lambda each: (rank[each.later], rank[each.earlier])))
