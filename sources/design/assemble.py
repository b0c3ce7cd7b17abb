"""One file in, one Document out."""

from dataclasses import replace

from schemas.document import Block, Document, Figure
from sources.credentials import holds_credentials, without_secrets
from sources.design.code import Accompaniment
from sources.design.figures import labelled, with_captions
from sources.design.formats import PARSERS
from sources.design.header import take_header
from sources.design.locations import Candidate
from sources.design.outline import with_summary, without_boilerplate
from sources.design.page import pieces_of
from sources.design.pictures import resolved
from sources.design.pieces import Piece
from sources.design.terms import excerpt_of_design, licence_of_design
from sources.notices import with_terms
from sources.textbook.naming import slug
from sources.texts import Refusal


def assemble(name: str, candidate: Candidate, text: str, declared: str | None) -> Document:
    repository, file = candidate.repository, candidate.file
    page = PARSERS[file.suffix.lower()](text)
    pieces = pieces_of(page.html)
    inherited = repository.terms(file.parent, declared)
    ruling = licence_of_design(text, page.fields, pieces, inherited)
    licence, warnings = ruling.licence, []
    if declared not in (None, licence):
        warnings.append(f"the declared licence is ignored: the files state {licence}")

    pieces = [new for each in pieces if (new := resolved(each, repository, file))]
    title, authors, pieces = take_header(pieces, page.fields)
    pieces = with_summary(with_captions(without_boilerplate(pieces)))
    if not any(piece.is_prose for piece in pieces):
        raise Refusal("it holds no prose, apart from headings and boilerplate")
    code = Accompaniment(repository, file, licence, declared)
    pieces, figures = labelled(code.added_to([*map(_screened, pieces)]))
    warnings += [piece.description for piece in pieces if piece.kind == "gap"]

    title = title or file.stem
    credit = ", ".join(filter(None, [f"“{title}”", authors, repository.name]))
    others = sorted(code.licences - {licence})
    terms = f"{licence}; code: {', '.join(others)}" if others else licence
    document = Document(
        id=name,
        source="design",
        section=f"design:{slug(title)}",
        form="design",
        title=title,
        licence=licence,
        attribution=f"{credit}. Licence: {terms}.",
        origin=repository.public_url(repository.relative(file)) or candidate.shown,
        blocks=tuple(_block(piece, figures.get(index)) for index, piece in enumerate(pieces)),
        figures=tuple(figures.values()),
        warnings=(*warnings, *code.warnings),
    )
    return next(with_terms([without_secrets(document)], ruling, excerpt_of_design(text)))


def _screened(piece: Piece) -> Piece:
    """Code must stay verbatim, so it goes whole. So does a picture that shows a credential."""
    if (piece.kind == "code" and holds_credentials(piece.text)) or holds_credentials(piece.markup):
        return Piece("gap", description="A code block is left out: it holds credentials.")
    if piece.kind == "picture" and holds_credentials(piece.description):
        return replace(piece, kind="gap", description="A picture is left out: it has credentials.")
    return piece


def _block(piece: Piece, figure: Figure | None) -> Block:
    if figure:
        return Block(kind="figure", text=figure.label, part="solution", figure=figure.id)
    if piece.kind == "gap" or piece.kind == "picture":
        return Block(kind="figure", text=piece.description, part="solution")
    return Block(
        kind=piece.kind,
        text=piece.text,
        part="problem" if piece.in_summary else "solution",
        level=piece.level or None,
        origin=piece.origin,
    )
