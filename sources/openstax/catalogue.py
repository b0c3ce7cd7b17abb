"""From a location to the folders of the repositories that it names."""

import zipfile
from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError
from sources import git
from sources.catalogue import shelf

REMOTE = "https://github.com/openstax/osbooks-{name}"
INDEX = "META-INF/books.xml"

CATALOGUE = {name: each.commit for name, each in shelf("openstax").items()}
# A ZIP download has a folder round the repository, and Windows unpacks it into one more.
_DEPTHS = ("*", "*/*")
_WHOLE = ("META-INF", INDEX, "collections", "modules")


class Place(NamedTuple):
    """What a location names: whole repositories, or one collection or module of a repository."""

    folder: Path
    repositories: list[Path]
    collection: str | None = None
    """Its path in the repository."""
    module_id: str | None = None


def locate(location: str) -> Place:
    path = _path(location).resolve()
    if (path / INDEX).exists():
        return Place(path, [path])
    found = [index.parents[1] for depth in _DEPTHS for index in path.glob(f"{depth}/{INDEX}")]
    if outermost := [each for each in found if each.parent not in found]:
        return Place(path, sorted(outermost, key=lambda each: each.parts))
    root = next((each for each in path.parents[:3] if (each / INDEX).exists()), None)
    if root and (place := _part_of(root, path)):
        return place
    if path.is_file():
        cause = (
            "unpack it first"
            if zipfile.is_zipfile(path)
            else f"it is in no repository with {INDEX}"
        )
    else:
        cause = f"neither it nor a folder in it has {INDEX}"
    raise InterleaveError(f"{git.without_credentials(location)} holds no OpenStax book: {cause}")


def _part_of(root: Path, path: Path) -> Place | None:
    within = path.relative_to(root)
    if within.as_posix() in _WHOLE:
        return Place(root, [root])
    match within.parts:
        case ["collections", _]:
            return Place(root, [root], collection=within.as_posix())
        case ["modules", module_id] | ["modules", module_id, "index.cnxml"]:
            return Place(root, [root], module_id=module_id)
    return None


def _path(location: str) -> Path:
    if git.is_url(location):
        return git.checkout(location)
    if (path := Path(location).expanduser()).is_dir():
        return path
    for name, revision in CATALOGUE.items():
        if location in (name, name.removesuffix("-bundle")):
            return git.checkout(f"{REMOTE.format(name=name)}#{revision}")
    if location in shelf("cnxml"):
        return git.checkout(shelf("cnxml")[location].url)
    if path.is_file():
        return path
    names = ", ".join(name.removesuffix("-bundle") for name in (*CATALOGUE, *shelf("cnxml")))
    raise InterleaveError(
        f"{git.without_credentials(location)!r} is not a folder, a git URL or a catalogue name; "
        f"the catalogue has {names}"
    )
