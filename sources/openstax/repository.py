"""The files of one repository. Nothing outside its folder is ever opened."""

import os
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

from lxml import etree

from sources.openstax.cnxml import CNXML, Element, plain, title
from sources.paths import inside

# The largest real module is under 1 MB.
MAX_BYTES = 16 * 2**20
_FOR_TEACHERS = etree.XPath(
    "descendant::*/@class[contains(., 'teacher') or contains(., 'instructor')]/.."
)


class FileError(Exception):
    """A file that cannot be used. The message names it, relative to its repository."""


@dataclass(frozen=True, eq=False)
class Module:
    id: str
    path: str
    root: Element
    has_file: Callable[[str], bool]
    """Asked of a path relative to the repository."""
    directions: dict[Element, list[str]] = field(default_factory=dict)
    """The lines of each plain paragraph that exercises share, so that it is rendered once."""
    instructions: dict[Element, list[Element]] = field(default_factory=dict)
    """The text above each exercise that covers it, found for all its siblings at once."""

    @cached_property
    def title(self) -> str:
        return plain(title(self.root))

    def element(self, element_id: str) -> Element | None:
        """Nearly every link leads to a numbered element, and those are a few among thousands."""
        found = self._numbered.get(element_id)
        return self._all.get(element_id) if found is None else found

    @cached_property
    def _numbered(self) -> dict[str | None, Element]:
        return self._by_id("figure", "table", "equation", "example", "note", "section")

    @cached_property
    def _all(self) -> dict[str | None, Element]:
        return self._by_id("*")

    def _by_id(self, *names: str) -> dict[str | None, Element]:
        """The first wins where a book repeats an id."""
        found = list(self.root.iter(*(CNXML + each for each in names)))
        return {each.get("id"): each for each in reversed(found)}


class Repository:
    def __init__(self, folder: Path, prefix: str) -> None:
        self.folder = folder.resolve()
        self.prefix = prefix
        """The way from the source's folder to this one, for messages and origins."""
        # Links mostly lead to nearby modules, and a whole bundle's trees take gigabytes.
        self.module = lru_cache(maxsize=12)(self._module)
        self._real = cache(self._resolved)

    def __reduce__(self) -> tuple[object, ...]:
        return Repository, (self.folder, self.prefix)

    def file(self, path: str) -> Path:
        """The real path of an existing file, given relative to the repository."""
        folder, name = os.path.split(os.path.normpath(path))
        parent = self._real(folder)
        try:
            real = parent / name if parent else None
            if real and (name == ".." or real.is_symlink()):
                real = inside(self.folder, real)
            if real is None:
                raise FileError(f"{self.shown(path)}: the path leaves the book, so it is not read")
            if not real.is_file():
                raise FileError(f"{self.shown(path)}: the file is missing")
        except OSError as error:
            raise FileError(f"{self.shown(path)}: the path cannot be followed") from error
        return real

    def has_file(self, path: str) -> bool:
        try:
            self.file(path)
        except FileError:
            return False
        return True

    def _resolved(self, folder: str) -> Path | None:
        return inside(self.folder, Path(folder))

    def shown(self, path: str) -> str:
        return self.prefix + posixpath.normpath(path)

    def xml(self, path: str) -> Element:
        """Without the text for teachers, so that no later step can let it through."""
        shown = self.shown(path)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            file = self.file(path)
            if file.stat().st_size > MAX_BYTES:
                raise FileError(f"{shown}: the file is larger than {MAX_BYTES >> 20} MB")
            content = file.read_bytes()
            root = etree.fromstring(content, parser)
        except OSError as error:
            raise FileError(f"{shown}: {error.strerror}") from error
        except etree.XMLSyntaxError as error:
            raise FileError(f"{shown}: broken XML: {' '.join(error.msg.split())}") from error
        dtd = root.getroottree().docinfo.internalDTD
        if dtd is not None and (dtd.entities() or next(root.iter(etree.Entity), None) is not None):
            raise FileError(f"{shown}: it uses an XML entity, and entities are never expanded")
        # Searching the bytes is faster than searching the tree. UTF-16 has a NUL in each letter.
        if b"teacher" in content or b"instructor" in content or b"\0" in content:
            for element in _FOR_TEACHERS(root):
                element.tag = "teacher"
            etree.strip_elements(root, "teacher", with_tail=False)
        return root

    def _module(self, module_id: str) -> Module:
        path = f"modules/{module_id}/index.cnxml"
        if not re.fullmatch(r"\w[\w.-]*", module_id):
            raise FileError(f"{self.prefix}{path}: the module id is empty or leaves the book")
        root = self.xml(path)
        if root.tag != CNXML + "document":
            raise FileError(f"{self.prefix}{path}: it is not a CNXML document")
        return Module(module_id, path, root, self.has_file)
