"""The books of a repository: their chapters, licence and credit."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from schemas.document import Unreadable
from sources.licences import licence_of_text, strictest
from sources.openstax.catalogue import INDEX
from sources.openstax.cnxml import Element, plain
from sources.openstax.repository import FileError, Repository

_CREATIVE_COMMONS = re.compile(
    r"https?://(?:www\.)?creativecommons\.org/(?:licenses/(by[a-z-]*)|publicdomain/zero)/(\d\.\d)"
)


@dataclass(frozen=True)
class Chapter:
    number: int
    title: str
    modules: tuple[str, ...]


@dataclass(frozen=True)
class Book:
    repository: Repository
    slug: str
    path: str
    """Of its collection file, within the repository."""
    title: str
    authors: str
    by_openstax: bool
    licence: str | None
    modules: tuple[str, ...]
    chapters: tuple[Chapter, ...]

    def attribution(self, licence: str) -> str:
        credit = ", ".join(filter(None, [self.title, self.authors]))
        if not self.by_openstax:
            return f"{credit}. Licence: {licence}."
        return (
            f"{credit}, OpenStax, Rice University. Licence: {licence}. "
            f"Access for free at https://openstax.org/details/books/{self.slug}"
        )


def unreadable(name: str, reason: object) -> Unreadable:
    return Unreadable(id=f"openstax:{name}", source="openstax", reason=str(reason))


def read_books(repository: Repository) -> Iterator[tuple[str, Book | Unreadable]]:
    """Each slug with its book. The slug is empty when the list of books itself is unreadable."""
    try:
        entries = repository.xml(INDEX).findall("{*}book")
        if not entries:
            raise FileError(f"{repository.shown(INDEX)}: it lists no book")
    except FileError as error:
        yield "", unreadable(repository.prefix + INDEX, error)
        return
    for entry in entries:
        slug = entry.get("slug", "")
        try:
            yield slug, _book(repository, slug, f"META-INF/{entry.get('href', '')}")
        except FileError as error:
            yield slug, unreadable(slug, error)


def stated_licence(root: Element) -> str | None:
    """The SPDX id in a collection's or module's metadata; `unknown` for unfamiliar terms."""
    element = root.find("{*}metadata/{*}license")
    if element is None or not (element.get("url") or plain(element)):
        return None
    match = _CREATIVE_COMMONS.match(element.get("url", "").strip())
    if not match:
        return "unknown"
    linked = f"CC-{match[1].upper()}-{match[2]}" if match[1] else f"CC0-{match[2]}"
    return strictest([linked, licence_of_text(plain(element)) or linked])


def _book(repository: Repository, slug: str, path: str) -> Book:
    root = repository.xml(path)
    modules = _modules(root)
    if not modules:
        raise FileError(f"{repository.shown(path)}: the collection lists no module")
    # Units group chapters without taking a number.
    chapters = [
        each
        for each in root.iterfind(".//{*}subcollection")
        if each.find(".//{*}subcollection") is None
    ]
    return Book(
        repository=repository,
        slug=slug,
        path=posixpath.normpath(path),
        title=plain(root.find("{*}metadata/{*}title")) or slug,
        authors=", ".join(filter(None, map(str.strip, root.get("authors", "").split(",")))),
        by_openstax=_has_openstax_preface(repository, modules[0]),
        licence=stated_licence(root),
        modules=modules,
        chapters=tuple(
            Chapter(number, plain(each.find("{*}title")), _modules(each))
            for number, each in enumerate(chapters, 1)
        ),
    )


def _modules(collection: Element) -> tuple[str, ...]:
    return tuple(each.get("document", "") for each in collection.iterfind(".//{*}module"))


def _has_openstax_preface(repository: Repository, module_id: str) -> bool:
    """No metadata names the publisher, and anyone may write a book in this format."""
    try:
        return "about openstax" in plain(repository.module(module_id).root).lower()
    except FileError:
        return False
