"""One file in, one Document out."""

from schemas.document import Block, Document, Figure
from sources.design.code import Accompaniment
from sources.design.credentials import screened
from sources.design.figures import labelled, with_captions
from sources.design.formats import PARSERS
from sources.design.header import stated_licence, take_header
from sources.design.locations import Candidate
from sources.design.outline import with_summary, without_boilerplate
from sources.design.page import pieces_of
from sources.design.pictures import resolved
from sources.design.pieces import Piece
from sources.texts import Refusal


def assemble(name: str, candidate: Candidate, text: str, declared: str | None) -> Document:
    repository, file = candidate.repository, candidate.file
    page = PARSERS[file.suffix.lower()](text)
    licence = stated_licence(text, page.fields, repository.licence(file.parent))
    warnings = []
    if licence and declared not in (None, licence):
        warnings.append(f"the declared licence is ignored: the files state {licence}")
    licence = licence or declared or "unknown"

    pieces = [new for each in pieces_of(page.html) if (new := resolved(each, repository, file))]
    title, authors, pieces = take_header(pieces, page.fields)
    pieces = with_summary(with_captions(without_boilerplate(pieces)))
    if not any(piece.is_prose for piece in pieces):
        raise Refusal("it holds no prose, apart from headings and boilerplate")
    clean = list(map(screened, pieces))
    if redacted := sum(new.is_prose and new != old for old, new in zip(pieces, clean, strict=True)):
        warnings.append(f"Credentials are left out of {redacted} of its paragraphs.")
    code = Accompaniment(repository, file, licence, declared)
    pieces, figures = labelled(code.added_to(clean))
    warnings += [piece.description for piece in pieces if piece.kind == "gap"]

    title = title or file.stem
    credit = ", ".join(filter(None, [f"“{title}”", authors, repository.name]))
    others = sorted(code.licences - {licence})
    terms = f"{licence}; code: {', '.join(others)}" if others else licence
    return Document(
        id=name,
        source="design",
        section=name,
        form="design",
        title=title,
        licence=licence,
        attribution=f"{credit}. Licence: {terms}.",
        origin=repository.public_url(repository.relative(file)) or candidate.shown,
        blocks=tuple(_block(piece, figures.get(index)) for index, piece in enumerate(pieces)),
        figures=tuple(figures.values()),
        warnings=(*warnings, *code.warnings),
    )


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
