"""Cuts a paper or a design into passages, each the source of one chain."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from gates.completeness import NO_FIGURE
from schemas.chain import Dependency
from schemas.counting import counted
from schemas.document import Block, Document

COVERAGE = "paragraphs and figures went into"
"""In the note that every paper has, which warns of nothing."""
_BYTES_A_FIGURE, _USUAL_FIGURES = 2400, 5
_CITING_PARAGRAPHS = 2
_BACKGROUND_BYTES = 2000
_LABEL = re.compile(r"\b(?:Figure|Table) \d+")


class _Piece(NamedTuple):
    block: Block
    headings: tuple[Block, ...]
    size: int


def passages(document: Document, size: int) -> list[Document]:
    """Never empty: a paper that gives no passage comes back with a hole that says why."""
    if not document.is_narrative or document.holes or document.chain:
        return [document]
    pieces = _pieces(document)
    notes = list(document.warnings)
    if document.form == "design":
        groups = list(_sections(pieces, size))
    else:
        shown = {each.id for each in document.figures if each.files}
        groups = list(_diaries(pieces, shown, size))
        taken = len({at for group in groups for at in group})
        notes.append(f"{taken} of its {len(pieces)} {COVERAGE} {counted(len(groups), 'passage')}")
        if lost := [each.label for each in document.figures if each.id not in shown]:
            notes.append(f"left out for lack of a picture file: {', '.join(lost)}")
        if not groups:
            hole = f"{NO_FIGURE}: {'none has a picture file' if lost else 'it has none'}"
            return [document.model_copy(update={"holes": (hole,)})]
    whole = document.model_copy(update={"graph": _figure_graph(document, pieces)})
    made = [_passage(whole, [pieces[at] for at in group], n) for n, group in enumerate(groups, 1)]
    if not made:
        return [document]
    return [made[0].model_copy(update={"warnings": tuple(notes)}), *made[1:]]


def _pieces(document: Document) -> list[_Piece]:
    """In reading order. A paper's figures float, so each goes where it is first cited."""
    body = [(at, each) for at, each in enumerate(document.blocks) if each.part != "problem"]
    figures = {figure.id: figure for figure in document.figures}
    prose = {at for at, block in body if block.kind in ("text", "list")}

    def place(pair: tuple[int, Block]) -> tuple[int, int]:
        at, block = pair
        if block.figure and document.form == "paper":
            return min(prose.intersection(figures[block.figure].cited_by), default=at), 1
        return at, 0

    pieces: list[_Piece] = []
    headings: tuple[Block, ...] = ()
    for _, block in sorted(body, key=place):
        if block.kind == "heading":
            headings = *(each for each in headings if (each.level or 1) < (block.level or 1)), block
            continue
        told = [block.text]
        if figure := figures.get(block.figure or ""):
            told += [figure.caption, figure.markup or figure.description]
        pieces.append(_Piece(block, headings, len("".join(told).encode())))
    return pieces


def _sections(pieces: Sequence[_Piece], size: int) -> Iterator[list[int]]:
    """A design, whole, in passages of about one size that end where sections do."""
    total = sum(piece.size for piece in pieces)
    even = total / max(1, -(-total // size))
    group: list[int] = []
    held = 0
    for _, places in groupby(range(len(pieces)), lambda at: pieces[at].headings):
        section = list(places)
        needed = sum(pieces[at].size for at in section)
        for at in section:
            ends_well = at == section[0] and held > size / 3 and held + needed / 2 > even
            if group and (ends_well or held + pieces[at].size > size):
                yield group
                group, held = [], 0
            group.append(at)
            held += pieces[at].size
    if group:
        yield group


def _diaries(pieces: Sequence[_Piece], shown: set[str], size: int) -> Iterator[list[int]]:
    """A paper's figures, a few at a time, with the text that cites them and then the nearest."""
    citing = defaultdict(list)
    for at, piece in enumerate(pieces):
        for label in set() if piece.block.figure else set(_LABEL.findall(piece.block.text)):
            citing[label].append(at)

    def held(group: set[int]) -> int:
        return sum(pieces[at].size for at in group)

    cores: list[tuple[list[int], set[int]]] = []
    for at, piece in enumerate(pieces):
        if piece.block.figure in shown:
            nearest = sorted(citing[piece.block.text], key=lambda other: abs(other - at))
            core = {at, *nearest[:_CITING_PARAGRAPHS]}
            figures, group = cores[-1] if cores else ([], set())
            moves_on = figures and pieces[figures[-1]].headings[:1] != piece.headings[:1]
            most = max(_USUAL_FIGURES, size // _BYTES_A_FIGURE) * (0.6 if moves_on else 1)
            if figures and len(figures) < most and held(group | core) <= 0.75 * size:
                cores[-1] = [*figures, at], group | core
            else:
                cores.append(([at], core))
    for figures, group in cores:
        labels = {pieces[at].block.text for at in figures}
        labels |= {x for at in group for x in _LABEL.findall(pieces[at].block.text) if "T" in x}
        cited = [at for label in sorted(labels) for at in citing[label]]
        sections = {pieces[at].headings[:1] for at in figures}
        near = [at for at, each in enumerate(pieces) if each.headings[:1] in sections]
        near.sort(key=lambda at: min(abs(at - figure) for figure in figures))
        room = size - held(group)
        for at in (*cited, *near):
            if at not in group and not pieces[at].block.figure and pieces[at].size <= room:
                group.add(at)
                room -= pieces[at].size
        yield sorted(group)


def _passage(document: Document, pieces: Sequence[_Piece], number: int) -> Document:
    """An abstract gives the results away, so it is only background."""
    blocks, room = [], _BACKGROUND_BYTES
    for block in document.blocks:
        if block.part == "problem" and not block.figure and room > 0:
            blocks.append(block.model_copy(update={"part": "background"}))
            room -= len(block.text.encode())
    blocks.append(Block(kind="text", text=document.title or document.id, part="problem"))
    for earlier, piece in zip([None, *pieces], pieces, strict=False):
        new = (each for each in piece.headings if not earlier or each not in earlier.headings)
        blocks += (each.model_copy(update={"part": "solution"}) for each in (*new, piece.block))
    shown = {block.figure for block in blocks}
    figures = (each.model_copy(update={"cited_by": ()}) for each in document.figures)
    changed = {"blocks": tuple(blocks), "figures": tuple(f for f in figures if f.id in shown)}
    return document.model_copy(update=changed | {"id": f"{document.id}#{number}", "warnings": ()})


def _figure_graph(document: Document, pieces: Sequence[_Piece]) -> tuple[Dependency, ...]:
    """From captions and paragraphs that name two figures, and from their order in a section."""
    labels = {figure.id: figure.label for figure in document.figures}
    placed = [(labels[p.block.figure], p.headings[:1]) for p in pieces if p.block.figure]
    rank = {label: at for at, (label, _) in enumerate(placed)}
    found = {
        (earlier, later): Dependency(earlier=earlier, later=later, by="order")
        for (earlier, section), (later, other) in pairwise(placed)
        if section == other
    }
    texts = [f"{each.label} {each.caption}" for each in document.figures]
    for text in texts + [piece.block.text for piece in pieces if piece.block.kind == "text"]:
        for pair in pairwise(sorted(set(_LABEL.findall(text)) & rank.keys(), key=rank.__getitem__)):
            found[pair] = Dependency(earlier=pair[0], later=pair[1], by="reference")
    return tuple(sorted(found.values(), key=lambda each: (rank[each.later], rank[each.earlier])))
