"""From a location to each book's main file, and to what its publication file says."""

import re
from pathlib import Path
from typing import NamedTuple, TypeAlias

from lxml import etree

from schemas.errors import InterleaveError
from sources import git
from sources.catalogue import shelf
from sources.paths import existing, files_under
from sources.texts import Refusal, check_size

Element: TypeAlias = etree._Element

MANIFEST = "project.ptx"
MAX_BYTES = 16 << 20
_OPENS_BOOK = re.compile(rb"<(?:pretext|mathbook)[\s>]")
_MARGIN = 3
"""How many folders may lie between a main file and its manifest."""


class Project(NamedTuple):
    root: Path
    """No path leaves it."""
    main: Path
    publication: Path | None = None


def parsed(file: Path) -> Element:
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        check_size(file.stat().st_size, MAX_BYTES)
        return etree.fromstring(file.read_bytes(), parser)
    except OSError as error:
        raise Refusal(f"it cannot be read: {error.strerror}") from None
    except etree.XMLSyntaxError as error:
        raise Refusal(f"it is not well-formed XML: {error.msg}") from None


def locate(location: str) -> list[Project]:
    path = git.checkout(location) if git.is_url(location) else Path(location).expanduser()
    if location in shelf("pretext") and not path.exists():
        path = git.checkout(shelf("pretext")[location].url)
    shown, path = git.without_credentials(location), path.resolve()
    if not path.exists():
        raise InterleaveError(
            f"{shown} is not a file, a folder, a git URL or a catalogue name; "
            f"the catalogue has {', '.join(shelf('pretext'))}"
        )
    above = [each for each in path.parents[:_MARGIN] if (each / MANIFEST).is_file()]
    try:
        if path.is_file():
            project = _of_manifest(above[0] / MANIFEST, above[0]) if above else None
            if path.name != MANIFEST:
                project = project._replace(main=path) if project else Project(path.parent, path)
            found = [project]
        else:
            manifests = [each for each in files_under(path) if each.name == MANIFEST]
            folders = {each.parent for each in manifests}
            outer = [each for each in manifests if folders.isdisjoint(each.parents[1:])]
            found = [_of_manifest(each, _home(each, path, len(outer))) for each in outer]
            if not outer and above:
                project = _of_manifest(above[0] / MANIFEST, above[0])
                found = [project] if project and project.main.is_relative_to(path) else []
            found = found if any(found) else [_largest(path)]
    except Refusal as error:
        raise InterleaveError(f"{shown}: {error}") from None
    if not any(found):
        raise InterleaveError(f"{shown} holds no PreTeXt book: no file has <pretext> at its root")
    return [each for each in found if each]


def _home(manifest: Path, folder: Path, books: int) -> Path:
    """A book's licence file may stand above its manifest. Each of several has its own folder."""
    return folder if books == 1 else folder / manifest.relative_to(folder).parts[0]


def _of_manifest(manifest: Path, root: Path) -> Project | None:
    """The first target that has a source. The others are most often the same book again."""
    try:
        project = parsed(manifest)
    except Refusal as error:
        raise Refusal(f"{manifest.parent.name}/{MANIFEST}: {error}") from None

    def named(target: Element, kind: str, usual: str) -> Path | None:
        if project.get("ptx-version"):
            path = Path(project.get(kind, kind), target.get(kind, usual))
        else:
            path = Path((target.findtext(kind) or f"{kind}/{usual}").strip())
        found = existing(root, manifest.parent / path)
        return found if found and found.is_file() else None

    for target in project.iter("target"):
        if main := named(target, "source", "main.ptx"):
            return Project(root, main, named(target, "publication", "publication.ptx"))
    return None


def _largest(root: Path) -> Project | None:
    """Without a manifest: the file that opens a book and includes the most."""
    mains, publications = [], []
    for file in (
        each for each in files_under(root) if each.suffix.lower() in (".ptx", ".xml", ".mbx")
    ):
        real = existing(root, file)
        if not real or not real.is_file() or real.stat().st_size > MAX_BYTES:
            continue
        text = re.sub(rb"(?s)<!--.*?-->", b"", real.read_bytes())
        if _OPENS_BOOK.search(text):
            mains.append((text.count(b":include "), len(text), real))
        elif b"<publication" in text and b"<directories" in text:
            publications.append(real)
    return Project(root, max(mains)[2], next(iter(publications), None)) if mains else None
