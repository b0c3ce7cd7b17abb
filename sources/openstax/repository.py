"""The files of one repository. Nothing outside its folder is ever opened."""

import os
import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from lxml import etree

from sources.openstax.cnxml import CNXML, Element, plain, title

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

    @cached_property
    def title(self) -> str:
        return plain(title(self.root))

    @cached_property
    def elements(self) -> dict[str | None, Element]:
        """By id. The first wins where a book repeats one."""
        return {each.get("id"): each for each in reversed(list(self.root.iter(CNXML + "*")))}


class Repository:
    def __init__(self, folder: Path, prefix: str) -> None:
        self.folder = folder.resolve()
        self.prefix = prefix
        """The way from the source's folder to this one, for messages and origins."""
        # Links mostly lead to nearby modules, and a whole bundle's trees take gigabytes.
        self.module = lru_cache(maxsize=12)(self._module)
        self._real = cache(lambda folder: (self.folder / folder).resolve())

    def file(self, path: str) -> Path:
        """The real path of an existing file, given relative to the repository."""
        shown = self.prefix + os.path.normpath(path)
        try:
            folder, name = os.path.split(path)
            real: Path = self._real(folder) / name
            if name == ".." or real.is_symlink():
                real = real.resolve()
            if not real.is_relative_to(self.folder):
                raise FileError(f"{shown}: the path leaves the book, so it is not read")
            if not real.is_file():
                raise FileError(f"{shown}: the file is missing")
        except (OSError, RuntimeError) as error:  # A loop of symlinks raises either.
            raise FileError(f"{shown}: the path cannot be followed") from error
        return real

    def xml(self, path: str) -> Element:
        shown = self.prefix + os.path.normpath(path)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            with self.file(path).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise FileError(f"{shown}: the file is larger than {MAX_BYTES >> 20} MB")
            root = etree.fromstring(content, parser)
        except OSError as error:
            raise FileError(f"{shown}: {error.strerror}") from error
        except etree.XMLSyntaxError as error:
            raise FileError(f"{shown}: broken XML: {' '.join(error.msg.split())}") from error
        dtd = root.getroottree().docinfo.internalDTD
        if dtd is not None and (dtd.entities() or next(root.iter(etree.Entity), None) is not None):
            raise FileError(f"{shown}: it uses an XML entity, and entities are never expanded")
        return root

    def _module(self, module_id: str) -> Module:
        path = f"modules/{module_id}/index.cnxml"
        if not re.fullmatch(r"\w[\w.-]*", module_id):
            raise FileError(f"{self.prefix}{path}: the module id is empty or leaves the book")
        root = self.xml(path)
        if root.tag != CNXML + "document":
            raise FileError(f"{self.prefix}{path}: it is not a CNXML document")
        _remove_teacher_text(root)
        return Module(module_id, path, root)


def _remove_teacher_text(root: Element) -> None:
    """Cut as the module is loaded, so that no later step can let it through."""
    for element in _FOR_TEACHERS(root):
        element.tag = "teacher"
    etree.strip_elements(root, "teacher", with_tail=False)
