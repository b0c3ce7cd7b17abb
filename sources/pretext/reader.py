"""PreTeXt books in, Documents out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from xxhash import xxh3_64_hexdigest

from schemas.counting import counted
from schemas.document import Block, Document, Figure, Item, Unreadable
from schemas.errors import InterleaveError
from sources import pieces
from sources.credentials import without_secrets
from sources.pretext.book import ID, Book, words
from sources.pretext.links import DIVISIONS, Linker, form_of
from sources.pretext.parts import divided, is_solved, items_in
from sources.pretext.projects import Element, Project, locate
from sources.pretext.render import EXAMPLES, Renderer
from sources.settings import SourceSettings
from sources.textbook.answer import final_answer, whole_answer
from sources.textbook.labels import labelled
from sources.textbook.naming import citing, slug
from sources.textbook.piece import LINK, Piece, finish, with_dollars
from sources.texts import Refusal

_ELSEWHERE = "webwork[not(*)]"


def read(settings: SourceSettings) -> Iterator[pieces.Piece | Unreadable]:
    projects = locate(settings.location)
    if len(projects) > 1:
        return (each for project in projects for each in _among_others(project, settings))
    try:
        return _sections(Book(projects[0], settings.drafts), settings)
    except Refusal as error:
        raise InterleaveError(f"{projects[0].main}: {error}") from None


def _among_others(
    project: Project, settings: SourceSettings
) -> Iterator[pieces.Piece | Unreadable]:
    try:
        yield from _sections(Book(project, settings.drafts), settings)
    except Refusal as error:
        name = project.main.relative_to(project.root.parent).as_posix()
        yield _unreadable(name, f"{name}: {error}")


def _unreadable(name: str, reason: str) -> Unreadable:
    return Unreadable(id=f"pretext:{name}", source="pretext", reason=reason)


def _sections(book: Book, settings: SourceSettings) -> Iterator[pieces.Piece | Unreadable]:
    name, licence = slug(book.title), book.licence() or settings.licence or "unknown"
    terms = {"source": "pretext", "licence": licence, "attribution": book.attribution(licence)}
    yield from (_unreadable(f"{name}:{file}", reason) for file, reason in book.faults)
    if book.unlisted and not settings.drafts:
        chapters = f"{counted(len(book.unlisted), 'chapter')}, such as {book.unlisted[0].name}"
        reason = f"{book.title} does not include {chapters}; set drafts = true to read them"
        yield _unreadable(f"{name}:drafts", reason)
    sections: dict[Element, list[tuple[str, str]]] = {}
    elsewhere, seen = 0, Counter[str]()
    tree = book.root.getroottree()
    for item in items_in(book.root):
        if form_of(item) not in settings.forms:
            continue
        if is_solved(item) or item.tag in EXAMPLES:
            own = item.get(ID) or item.get("label") or xxh3_64_hexdigest(words(item).encode())
            seen[own] += 1
            own += f"~{seen[own]}" if seen[own] > 1 else ""
            section = next(item.iterancestors(*DIVISIONS), book.root)
            sections.setdefault(section, []).append((own, tree.getpath(item)))
        elif item.xpath(_ELSEWHERE):
            elsewhere += 1
    if elsewhere:
        reason = f"{book.title} only names {counted(elsewhere, 'WeBWorK problem')}, kept elsewhere"
        yield _unreadable(f"{name}:webwork", reason)
    for number, (section, items) in enumerate(sections.items(), 1):
        title = slug(words(section.find("title")))
        provenance = terms | {"section": f"pretext:{name}:{title}"}
        parse = partial(_read_section, book, name, items, provenance)
        yield pieces.Piece(
            f"pretext:{name}:{number}", book.file_of(section), parse, book.project.root
        )


def _read_section(
    book: Book, name: str, items: list[tuple[str, str]], provenance: dict[str, str]
) -> Iterator[Item]:
    for own, path in items:
        item = book.root.xpath(path)[0]
        origin = f"{book.project.root.name}/{book.file_of(item)}#{own}"
        try:
            fields = provenance | {"id": f"pretext:{name}:{own}", "origin": origin}
            yield without_secrets(Document.model_validate(fields | _content(item, book)))
        except Refusal as error:
            yield _unreadable(f"{name}:{own}", f"{origin}: {error}")
        except Exception as error:  # Markup that nobody foresaw costs one document, not the run.
            yield _unreadable(f"{name}:{own}", f"{origin}: {type(error).__name__}: {error}")


def _content(item: Element, book: Book) -> dict[str, Any]:
    renderer = Renderer(book)
    parts = divided(item, renderer)
    linker = Linker(renderer, item, parts.pieces())
    linker.follow_all()
    found, labels = labelled(linker.placement.pieces, linker.cited)
    if parts.answered and parts.is_answered:
        answer = whole_answer(parts.answered)
    else:
        answer = final_answer(found) if not parts.answered else None
    blocks = [
        Block(kind="figure", text=labels[each], part=each.part, figure=slug(labels[each]))
        if each.kind == "figure"
        else Block(kind=each.kind, text=finish(each), part=each.part)
        for each in _joined(found)
    ]
    texts = ["" if each.figure else each.text for each in blocks]
    figures = [
        Figure(
            id=slug(label),
            label=label,
            caption=with_dollars(each.text),
            description=with_dollars(LINK.sub("", each.description)),
            files=each.pictures,
            markup=each.markup,
            cited_by=citing(label, texts),
        )
        for each, label in labels.items()
        if each.kind == "figure"
    ]
    return {
        "form": form_of(item),
        "title": with_dollars(LINK.sub("", renderer.line(item.find("title")))),
        "blocks": blocks,
        "figures": figures,
        "answer": answer,
        "holes": tuple(dict.fromkeys(renderer.holes)),
        "warnings": tuple(dict.fromkeys(renderer.warnings)),
    }


def _joined(found: list[Piece]) -> list[Piece]:
    """The items of a list are one block."""
    joined: list[Piece] = []
    for piece in found:
        if joined and (joined[-1].kind, joined[-1].part, piece.kind) == (
            "list",
            piece.part,
            "list",
        ):
            joined[-1] = replace(piece, text=f"{joined[-1].text}\n{piece.text}")
        else:
            joined.append(piece)
    return joined
