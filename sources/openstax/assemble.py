"""One example or exercise becomes a Document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from schemas.document import Document, Figure
from sources.openstax import givens
from sources.openstax.body import render_item
from sources.openstax.draft import SUMMARISED, Draft
from sources.openstax.items import Item
from sources.openstax.links import Linker
from sources.openstax.prose import with_prose_outside
from sources.openstax.repository import FileError, Module, Repository
from sources.textbook.answer import final_answer, whole_answer
from sources.textbook.labels import labelled
from sources.textbook.naming import citing
from sources.textbook.piece import LINK, Piece, finish, with_dollars
from sources.textbook.pointers import PRINTED_NUMBER, may_point_elsewhere

# An exercise's solution up to this length is an answer, not working.
_ANSWER_ONLY = 300
_LONE_MARKER = re.compile(r"\([a-z]\)")
_PART_MARKER = re.compile(r"(?<!\S)(?:\([a-h]\)|[a-h]\.)(?!\S)")
_WORD = re.compile(r"(?<![\\{A-Za-z])[^\W\d_]{3}|\\text\{ ?[A-Za-z]{2}|\?")


def assemble(
    item: Item,
    module: Module,
    repository: Repository,
    provenance: dict[str, str],
    warnings: list[str],
) -> Document:
    draft = Draft(warnings=list(warnings))
    title, pieces = render_item(draft, module, item)
    cited: list[tuple[str, Piece]] = []
    if draft.links or may_point_elsewhere(pieces):
        linker = Linker(draft, repository, module, item, pieces)
        linker.follow_all()
        pieces, cited = linker.placement.pieces, linker.cited
        title = LINK.sub(lambda link: draft.links[int(link[1])].text or "the text", title)
    labels: dict[Piece, str] = {}
    if cited or "figure" in [piece.kind for piece in pieces]:
        pieces, labels = labelled(givens.screened(pieces, cited, draft, module), cited)
    for piece in pieces:
        if "\\text" in piece.text and piece.kind in ("text", "list", "table"):
            piece.text = with_prose_outside(piece.text)
    solution_length = sum([len(piece.text) for piece in pieces if piece.part == "solution"])
    answer_only = item.form == "exercise" and solution_length <= _ANSWER_ONLY
    pieces = _joined(pieces, answer_only)
    draft.holes += list(_gaps(pieces, draft, title))

    # Plain dictionaries, so that one call validates the document with all its blocks.
    blocks = [
        {"kind": "figure", "text": labels[piece], "part": piece.part, "figure": _id(labels[piece])}
        if piece.kind == "figure"
        else {"kind": piece.kind, "text": finish(piece), "part": piece.part}
        for piece in pieces
    ]
    figures = [
        _figure(piece, label, blocks, repository, draft)
        for piece, label in labels.items()
        if piece.kind == "figure"
    ]
    answer = None
    if SUMMARISED not in draft.warnings:  # Any of the missing pictures may hold the result.
        is_whole = answer_only or _is_all_answer(item, pieces)
        answer = whole_answer(pieces) if is_whole else final_answer(pieces)
    return Document.model_validate(
        {
            **provenance,
            "attribution": provenance["attribution"] + _credits(labels),
            "form": item.form,
            "title": with_dollars(title),
            "blocks": blocks,
            "figures": figures,
            "answer": answer,
            "holes": tuple(dict.fromkeys(draft.holes)),
            "warnings": tuple(dict.fromkeys(draft.warnings)),
        }
    )


def _is_all_answer(item: Item, pieces: list[Piece]) -> bool:
    """A long solution to an exercise is still only an answer if it is in parts or a paragraph."""
    work = [each for each in pieces if each.part == "solution"]
    if item.form != "exercise":
        return False
    return len(work) == 1 or len(_PART_MARKER.findall(" ".join(each.text for each in work))) > 1


def _gaps(pieces: list[Piece], draft: Draft, title: str) -> Iterator[str]:
    parts = {piece.part for piece in pieces}
    for part in ("problem", "solution"):
        # A part that is one undescribed picture is already reported.
        if not draft.holes and part not in parts:
            yield f"the book marks no {part}"
    if "problem" in parts and not title and not _sets_task(pieces):
        yield "the book prints maths without saying what to do with it"
    for piece in pieces:
        if piece.part in ("problem", "solution") and (cited := PRINTED_NUMBER.search(piece.text)):
            yield f"it cites {cited[0]} of the printed book without a link"


def _sets_task(pieces: list[Piece]) -> bool:
    for piece in pieces:
        if piece.part == "problem" and (piece.kind == "figure" or _WORD.search(piece.text)):
            return True
    return False


def _joined(pieces: list[Piece], answer_only: bool) -> list[Piece]:
    """Only the steps of a solution need a block each: other lists and short answers are one."""
    work_kinds = {"list", "text"} if answer_only else set()
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if not last or last.part != piece.part:
            joined.append(piece)
        elif (
            piece.kind == "text"
            and last.kind != "figure"
            and _LONE_MARKER.fullmatch(last.text)
            and piece.text[0] != "("
        ):
            joined[-1] = replace(piece, text=f"{last.text} {piece.text}")
        elif {last.kind, piece.kind} <= (work_kinds if piece.part == "solution" else {"list"}):
            last.text += "\n" + piece.text
        else:
            joined.append(piece)
    return joined


def _credits(labels: dict[Piece, str]) -> str:
    """A third party's credit leaves the caption, but must travel with its picture."""
    return "".join(
        [f" ({label}, {piece.credit})" for piece, label in labels.items() if piece.credit]
    )


def _id(label: str) -> str:
    return label.lower().replace(" ", "-")


def _figure(
    piece: Piece, label: str, blocks: list[dict[str, str]], repository: Repository, draft: Draft
) -> Figure:
    files = []
    for path in piece.pictures:
        try:
            files.append(str(repository.file(path)))
        except FileError as error:
            draft.warnings.append(str(error))
    return Figure(
        id=_id(label),
        label=label,
        caption=with_dollars(piece.text),
        description=piece.description,
        files=tuple(files),
        cited_by=citing(label, ("" if "figure" in each else each["text"] for each in blocks)),
    )
