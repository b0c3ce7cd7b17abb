"""Cuts a paper or a design into passages, a few figures and the text that argues from them."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mode

from gates.completeness import NO_FIGURE
from interleave.restructure.cutter import Cutter
from interleave.restructure.graph import figure_graph
from interleave.restructure.paragraphs import (
    NUMBERED,
    Paragraph,
    paragraphs,
    reading_order,
    without_asides,
)
from schemas.counting import counted
from schemas.document import Block, Document, Figure
from schemas.humour import with_game

# A shorter description is a title, which shows a reader of the text nothing.
_SHORTEST_BYTES = 70
_SUMMARY_CHARACTERS = 700
_LISTED = 5
_COVERAGE = "paragraphs and figures went into"


def passages(document: Document, characters: int, can_see: bool) -> list[Document]:
    """Never empty: a document that gives no passage comes back with a hole that says why."""
    if document.game and not can_see and not all(each.description for each in document.figures):
        reason = "its picture needs a [vision] model, or a description column"
        return [with_game(document, document.game.without_answers("undescribed", reason))]
    if not document.is_narrative or document.holes:
        return [document]
    unfit = {each.id: why for each in document.figures if (why := _unfit(each, document, can_see))}
    blocks = reading_order(document)
    pieces = paragraphs(document, blocks, {each.id for each in document.figures} - unfit.keys())
    whole = document.model_copy(update={"graph": figure_graph(blocks, document.figures)})
    cutter = Cutter(whole, pieces, characters)
    chosen = list(cutter.groups())
    taken = {at for group in chosen for at in group}
    shown = {pieces[at].blocks[0].figure for at in taken}
    reasons = {
        each.label: unfit.get(each.id) or cutter.obstacles.get(each.label, "has no place")
        for each in document.figures
        if each.id not in shown
    }
    if not chosen:
        hole = f"{NO_FIGURE}: {_listed(reasons) or 'it has none'}"
        return [document.model_copy(update={"holes": (hole,)})]
    held = f"{len(taken)} of its {len(pieces)} {_COVERAGE} {counted(len(chosen), 'passage')}"
    notes = [*document.warnings, held]
    if reasons:
        notes.append(f"{counted(len(reasons), 'figure')} left out: {_listed(reasons)}")
    made = [_passage(whole, [pieces[at] for at in group], n) for n, group in enumerate(chosen, 1)]
    return [made[0].model_copy(update={"warnings": tuple(notes)}), *made[1:]]


def is_coverage(warning: str) -> bool:
    """Every long document has this note, so it warns of nothing."""
    return _COVERAGE in warning


def _listed(reasons: dict[str, str]) -> str:
    alike = defaultdict(list)
    for label, why in list(reasons.items())[:_LISTED]:
        alike[why].append(label)
    said = (
        f"{first} {why}" + f", like {', '.join(others)}" * bool(others)
        for why, (first, *others) in alike.items()
    )
    return "; ".join(said) + "; …" * (len(reasons) > _LISTED)


def _unfit(figure: Figure, document: Document, can_see: bool) -> str | None:
    if not figure.files and (document.form == "paper" or not figure.markup):
        return "has no picture file"
    described = len(max(figure.caption, figure.description, key=len).encode()) >= _SHORTEST_BYTES
    if not described and not (can_see and figure.files):
        return "has no description" + " (a [vision] model would write one)" * bool(figure.files)
    return None


def _passage(document: Document, pieces: Sequence[Paragraph], number: int) -> Document:
    blocks = _opening(document, mode(piece.headings for piece in reversed(pieces)))
    for previous, piece in zip([pieces[0], *pieces], pieces, strict=False):
        if document.form == "design" and piece.headings != previous.headings:
            blocks += [
                Block(kind="heading", text=f"{each}:", part="solution")
                for each in piece.headings[-1:]
            ]
        blocks += piece.blocks
    shown = {block.figure for block in blocks}
    figures = [_placed(each, blocks) for each in document.figures if each.id in shown]
    changed = {"blocks": tuple(blocks), "figures": tuple(figures), "warnings": ()}
    return document.model_copy(update=changed | {"id": f"{document.id}#{number}"})


def _placed(figure: Figure, blocks: Sequence[Block]) -> Figure:
    prose = ((at, block.text) for at, block in enumerate(blocks) if not block.figure)
    cited_by = tuple(at for at, text in prose if figure.label in NUMBERED.findall(text))
    caption = without_asides(figure.caption)
    return figure.model_copy(update={"cited_by": cited_by, "caption": caption})


def _opening(document: Document, headings: Sequence[str]) -> list[Block]:
    """An abstract gives the results away, so only the model reads it."""
    topic = " › ".join(dict.fromkeys(each for each in (document.title, *headings[-2:]) if each))
    summary = [b for b in document.blocks if b.part == "problem" and b.kind in ("text", "list")]
    opens = document.form == "design" and summary and len(summary[0].text) <= _SUMMARY_CHARACTERS
    stated = summary[:1] if opens and not summary[0].text.endswith((":", "：")) else []
    return [
        *(each.model_copy(update={"part": "background"}) for each in summary[len(stated) : 3]),
        Block(kind="text", text=topic or document.id, part="problem"),
        *stated,
    ]
