"""One book as a single tree, with its terms and its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from uuid import uuid4

from lxml import etree

from sources.licences import inherited_from, licence_of_text, strictest
from sources.notices import apart_from_credits, notices_in
from sources.paths import existing
from sources.pieces import revived
from sources.pretext.maths import Macros
from sources.pretext.projects import MAX_BYTES, Element, Project, parsed
from sources.texts import Refusal, read_text

ID = "{http://www.w3.org/XML/1998/namespace}id"
_FILE = "{interleave}file"
_INCLUDE = "{http://www.w3.org/2001/XInclude}include"
_MAX_FILES = 20_000
_MAX_BOOK_BYTES = 128 << 20
_MAX_DEPTH = 30
_SUFFIXES = ".svg", ".png", ".jpg", ".jpeg", ".pdf"


def words(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


class Book:
    def __init__(self, project: Project, drafts: bool = False) -> None:
        self.project, self._drafts, self._token = project, drafts, uuid4()
        self.faults: list[tuple[str, str]] = []
        """Each file that could not be included, and why."""
        self._files = self._bytes = 0
        self.root = self._assembled(project.main, ())
        if self.root.tag not in ("pretext", "mathbook"):
            raise Refusal("it is no book's main file, which has <pretext> at its root")
        self.unlisted = self._unlisted()
        """The chapters beside the main file that it does not include."""
        if drafts:
            self.root[-1].extend(self._assembled(each, ()) for each in self.unlisted)
        self._external, self._generated = self._published()
        self.by_id = {
            x.get(key): x for x in self.root.iter() for key in ("label", ID) if x.get(key)
        }
        self.macros = Macros("\n".join("".join(x.itertext()) for x in self.root.iter("macros")))
        self.title = words(self.root.find("*/title")) or project.root.name

    def __reduce__(self) -> tuple[object, ...]:
        return revived, (self._token, Book, self.project, self._drafts)

    def file_of(self, element: Element) -> str:
        return next(filter(None, (x.get(_FILE) for x in (element, *element.iterancestors()))))

    def picture(self, source: str) -> str | None:
        """An author's own file. Without an ending, any of the usual ones."""
        return self._first(Path(folder, source) for folder in (self._external, ""))

    def generated(self, kind: str, name: str) -> str | None:
        return self._first(Path(x, name) for x in (f"{self._generated}/{kind}", "images"))

    def licence(self) -> str | None:
        """The strictest that it states. A repository's counts beside them if it is for prose."""
        own = []
        for statement in self.root.xpath("//shortlicense | //minilicense"):
            said = " ".join([words(statement), *(x.get("href", "") for x in statement.iter("url"))])
            if named := licence_of_text(said):
                own.append(named)
            elif statement.tag == "shortlicense" and said.strip():
                own.append("unknown")
        paragraphs = self.root.xpath("//frontmatter//colophon//p[not(ancestor::shortlicense)]")
        notices = notices_in(x for p in paragraphs for x in apart_from_credits(words(p)))
        own += (x.licence for x in notices if x.is_sure)
        own = own or [x.licence for x in notices if x.is_doubt and not x.holders]
        folders = (x for x in self.project.main.parents if x.is_relative_to(self.project.root))
        if beside := inherited_from(folders, strictest(own) if own else None).licence:
            own += [beside] if not own or beside.startswith(("CC-", "GFDL")) else []
        return strictest(own) if own else None

    def attribution(self, licence: str) -> str:
        names = self.root.xpath("//titlepage/author/personname | //bibinfo/author/personname")
        authors = ", ".join(dict.fromkeys(map(words, names)))
        holder = words(self.root.find(".//copyright/holder"))
        address = self.root.xpath("string((//website/address | //website/url/@href)[1])").strip()
        credit = ", ".join(filter(None, [self.title, authors]))
        rights = f" © {holder.rstrip('.')}." if holder else ""
        return f"{credit}.{rights} Licence: {licence}. {address}".strip()

    def _unlisted(self) -> list[Path]:
        listed, chapters = {each.get(_FILE) for each in self.root.iter()}, []
        for file in sorted(self.project.main.parent.iterdir()):
            real = existing(self.project.root, file) if file.suffix in (".ptx", ".xml") else None
            if real and real.relative_to(self.project.root).as_posix() not in listed:
                with suppress(Refusal):
                    chapters += [real] if parsed(real).tag == "chapter" else []
        return chapters

    def _first(self, paths: Iterator[Path]) -> str | None:
        for path in paths:
            for suffix in ("", *_SUFFIXES):
                found = existing(self.project.root, self.project.main.parent / f"{path}{suffix}")
                if found and found.is_file():
                    return str(found)
        return None

    def _published(self) -> tuple[str, str]:
        """Drops the parts of other versions, and gives the two folders of pictures."""
        folders: dict[str, str] = {}
        trees = [self.root]
        with suppress(Refusal):
            trees += [parsed(self.project.publication)] if self.project.publication else []
        for tree in trees:
            for each in tree.xpath("docinfo/directories | source/directories"):
                folders |= each.attrib
            for version in tree.xpath("source/version[@include]"):
                for part in self.root.xpath("*//*[@component] | *[@component]"):
                    if part.get("component") not in version.get("include").split():
                        _replace(part, "")
        return folders.get("external", "../assets"), folders.get("generated", "../generated-assets")

    def _assembled(self, file: Path, within: tuple[Path, ...]) -> Element:
        tree = parsed(file)
        tree.set(_FILE, name := file.relative_to(self.project.root).as_posix())
        for include in list(tree.iterdescendants(_INCLUDE)):
            href = unquote(include.get("href", "")).replace("\\", "/")
            try:
                _replace(include, self._included(include, file.parent / href, (*within, file)))
            except Refusal as error:
                self.faults.append((f"{name}:{href}", f"{name} includes {href}: {error}"))
                _replace(include, etree.Element("missing", href=href))
        return tree

    def _included(self, include: Element, path: Path, within: tuple[Path, ...]) -> Element | str:
        file = existing(self.project.root, path)
        if not file or not file.is_file():
            raise Refusal("it is not in the book's folder")
        if file in within or len(within) > _MAX_DEPTH:
            raise Refusal("it includes itself")
        self._files, self._bytes = self._files + 1, self._bytes + file.stat().st_size
        if self._files > _MAX_FILES or self._bytes > _MAX_BOOK_BYTES:
            raise Refusal(f"the book is past {_MAX_FILES:,} files or {_MAX_BOOK_BYTES >> 20} MB")
        if include.get("parse") == "text":
            return read_text(file, MAX_BYTES)
        tree = self._assembled(file, within)
        if (pointer := include.get("xpointer")) is None:
            return tree
        if not (pointed := [each for each in tree.iter() if each.get(ID) == pointer]):
            raise Refusal(f"it has no element with the id {pointer}")
        pointed[0].set(_FILE, tree.get(_FILE, ""))
        return pointed[0]


def _replace(old: Element, new: Element | str) -> None:
    parent, before = old.getparent(), old.getprevious()
    assert parent is not None, "the root is never replaced"
    if not isinstance(new, str):
        new.tail = old.tail
        parent.replace(old, new)
        return
    if before is None:
        parent.text = f"{parent.text or ''}{new}{old.tail or ''}"
    else:
        before.tail = f"{before.tail or ''}{new}{old.tail or ''}"
    parent.remove(old)
