"""OpenStax books in, Documents out."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from heapq import nsmallest
from itertools import chain

from schemas.document import Document, Unreadable
from sources.licences import strictest
from sources.lots import limit_lot
from sources.openstax.assemble import assemble
from sources.openstax.books import Book, stated_licence, unreadable
from sources.openstax.cnxml import CNXML, Element, classes, plain, title
from sources.openstax.items import ITEM_TAGS, Item, find_items
from sources.openstax.repository import FileError, Module
from sources.openstax.selection import Selected, select
from sources.pieces import Piece
from sources.settings import SourceSettings
from sources.textbook.naming import slug


def read(settings: SourceSettings) -> Iterator[Piece | Unreadable]:
    selection = select(settings)
    if settings.recipe_limit:
        return _spread(selection, settings, settings.recipe_limit)
    return (each if isinstance(each, Unreadable) else _piece(each, settings) for each in selection)


def _spread(
    selection: list[Selected | Unreadable], settings: SourceSettings, limit: int
) -> Iterator[Piece | Unreadable]:
    """Listing the items takes a tenth of the time that assembling them does."""
    listed: dict[int, list[tuple[bool, bytes, str]]] = {}
    for place, each in enumerate(selection):
        if isinstance(each, Selected):
            with suppress(FileError):  # The module's piece reports it.
                module = each.home.repository.module(each.module_id)
                listed[place] = [
                    (item.form == "exercise", limit_lot(f"openstax:{name}"), name)
                    for name, item in _named_items(each, module, settings)
                ]
    kept = {name for *_, name in nsmallest(limit, chain.from_iterable(listed.values()))}
    for place, each in enumerate(selection):
        if isinstance(each, Unreadable):
            yield each
        elif place not in listed:
            yield _piece(each, settings)
        elif names := kept.intersection(name for *_, name in listed[place]):
            yield _piece(each, settings, names)


def _piece(selected: Selected, settings: SourceSettings, only: set[str] | None = None) -> Piece:
    repository = selected.home.repository
    return Piece(
        f"openstax:{selected.name}",
        f"{repository.prefix}modules/{selected.module_id}/index.cnxml",
        partial(_read_module, selected, settings, only),
        repository.folder,
        opens_afresh=("",),
    )


def _read_module(
    selected: Selected, settings: SourceSettings, only: set[str] | None
) -> Iterator[Document | Unreadable]:
    repository = selected.home.repository
    try:
        module = repository.module(selected.module_id)
    except FileError as error:
        yield unreadable(selected.name, error)
        return
    book, licence = _terms(selected.books, module, settings.licence)
    attribution = book.attribution(licence)
    warnings = []
    if settings.licence not in (None, licence):
        warnings.append(f"the declared licence is ignored: the book states {licence}")
    section = _section(module.title, module)
    reviewed = _reviewed(module)
    for name, item in _named_items(selected, module, settings):
        if only and name not in only:
            continue
        origin = f"{repository.prefix}{module.path}#{item.id}"
        provenance = {
            "id": f"openstax:{name}",
            "source": "openstax",
            "section": reviewed.get(item.element, section),
            "licence": licence,
            "attribution": attribution,
            "origin": origin,
        }
        try:
            yield assemble(item, module, repository, provenance, warnings)
        except Exception as error:  # Markup that nobody foresaw costs one document, not the run.
            yield unreadable(name, f"{origin}: {type(error).__name__}: {error}")


def _named_items(
    selected: Selected, module: Module, settings: SourceSettings
) -> Iterator[tuple[str, Item]]:
    seen = Counter[str]()
    for item in find_items(module):
        seen[item.id] += 1
        if item.form in settings.forms:
            repeat = f"~{seen[item.id]}" if seen[item.id] > 1 else ""
            yield f"{selected.name}:{item.id}{repeat}", item


def _terms(books: list[Book], module: Module, declared: str | None) -> tuple[Book, str]:
    """The strictest licence among the books and the module, and the book to credit with it."""
    own = stated_licence(module.root)
    offers = [(book, book.licence or own or declared or "unknown") for book in books]
    if own:
        offers.append((books[0], own))
    licence = strictest(name for _, name in offers)
    return next(offer for offer in offers if offer[1] == licence)


def _section(heading: str, module: Module) -> str:
    """Named by title, because sister books reprint a section under a new module id."""
    return f"openstax:{slug(heading) or module.id}"


def _reviewed(module: Module) -> dict[Element, str]:
    """A chapter's review sits in its last module, under the titles of the sections reviewed."""
    sections: dict[Element, str] = {}
    for review in module.root.iterfind(f"{CNXML}content/{CNXML}section"):
        if "review-exercises" in classes(review):
            for group in review.iterchildren(CNXML + "section"):
                section = _section(plain(title(group)) or module.title, module)
                sections |= dict.fromkeys(group.iter(*ITEM_TAGS), section)
    return sections
