"""Which modules a user's choice of books and chapters comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from schemas.document import Unreadable
from schemas.errors import InterleaveError
from sources.openstax.books import Book, Chapter, read_books, unreadable
from sources.openstax.catalogue import INDEX, Place, locate
from sources.openstax.repository import Repository
from sources.settings import SourceSettings


@dataclass
class Selected:
    """A module to read once, however many books share it."""

    module_id: str
    home: Book
    """The first book that holds it, selected or not, so that ids ignore the selection."""
    books: list[Book] = field(default_factory=list)
    """The selected books that hold it."""

    @property
    def name(self) -> str:
        return f"{self.home.slug}:{self.module_id}"


def select(settings: SourceSettings) -> list[Selected | Unreadable]:
    place = locate(settings.location)
    shelf = _shelf(place)
    slugs = [slug for slug, _ in shelf if slug]
    for slug in settings.books:
        if slug not in slugs:
            lost = [
                book.reason for name, book in shelf if not name and isinstance(book, Unreadable)
            ]
            valid = f"the books are {', '.join(slugs) or 'unknown'}"
            raise InterleaveError("; ".join([f"there is no book {slug!r}", valid, *lost]))
    wanted = [book for slug, book in shelf if not settings.books or slug in settings.books]
    books = [
        book for book in wanted if isinstance(book, Book) and place.collection in (None, book.path)
    ]
    _check_chapters(books, settings.chapters)

    modules: dict[tuple[Repository, str], Selected] = {}
    for _, each in shelf:
        if isinstance(each, Book):
            for module_id in each.modules:
                modules.setdefault((each.repository, module_id), Selected(module_id, each))
    for book in books:
        for module_id in _chosen_modules(book, settings.chapters):
            if place.module_id in (None, module_id):
                modules[book.repository, module_id].books.append(book)
    broken = [book for book in wanted if isinstance(book, Unreadable)]
    chosen = [module for module in modules.values() if module.books]
    if not (broken or chosen):
        raise InterleaveError(f"{settings.location} is in none of the selected books of {INDEX}")
    return [*broken, *chosen]


def _shelf(place: Place) -> list[tuple[str, Book | Unreadable]]:
    shelf: list[tuple[str, Book | Unreadable]] = []
    for path in place.repositories:
        prefix = "" if path == place.folder else f"{path.relative_to(place.folder).as_posix()}/"
        for slug, book in read_books(Repository(path, prefix)):
            if slug and slug in dict(shelf):
                book = unreadable(prefix + slug, f"{prefix}{slug}: an earlier book has this slug")
            shelf.append((slug, book))
    return shelf


def _matches(chapter: Chapter, choice: int | str) -> bool:
    return str(choice).strip().casefold() in (str(chapter.number), chapter.title.casefold())


def _chosen_modules(book: Book, choices: Sequence[int | str]) -> Sequence[str]:
    if not choices:
        return book.modules
    chosen = [each for each in book.chapters if any(_matches(each, one) for one in choices)]
    return [module_id for chapter in chosen for module_id in chapter.modules]


def _check_chapters(books: list[Book], choices: Sequence[int | str]) -> None:
    for choice in choices:
        if books and not any(_chosen_modules(book, [choice]) for book in books):
            valid = "; ".join(
                f"{book.slug} has "
                + (", ".join(f"{each.number} {each.title!r}" for each in book.chapters) or "none")
                for book in books
            )
            raise InterleaveError(f"there is no chapter {choice!r}; {valid}")
