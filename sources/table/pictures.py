"""A cell's pictures as files. Those that a table embeds go into the user's cache."""

import json
from base64 import b64decode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import platformdirs

from schemas.document import Figure
from schemas.pictures import picture_bytes
from sources.gallery import Gallery
from sources.paths import existing, inside
from sources.table.locations import Location
from sources.texts import Refusal

# How PNG, JPEG, GIF and WebP files start, in base 64.
_ENCODED = "iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR"


def each_picture(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell.replace("'", '"'))
    return [each for each in (cell if isinstance(cell, list) else [cell]) if each]


def numbered(number: int, **fields: Any) -> Figure:
    return Figure(id=f"figure-{number}", label=f"Figure {number}", **fields)


class Pictures:
    def __init__(self, location: Location) -> None:
        self._location, self._gallery = location, Gallery(location.root)
        self._cache = platformdirs.user_cache_path("interleave") / "pictures"

    def figure(self, number: int, cell: Any, table: Path, own_folder: str = "") -> Figure:
        """Its hash tells two problems with the same words apart before any model has looked."""
        if isinstance(cell, dict):  # As Hugging Face stores it.
            cell = cell.get("bytes") or cell.get("path") or cell.get("url") or ""
        if isinstance(cell, str) and cell.startswith(("data:", *_ENCODED)):
            try:
                cell = b64decode(cell.rpartition(",")[2])
            except ValueError:
                raise Refusal("its picture is not whole base 64") from None
        if isinstance(cell, bytes):
            file = self._kept(cell, digest := sha256(cell).hexdigest())
        else:
            file = self._named(name := str(cell).strip().replace("\\", "/"), table, own_folder)
            try:
                digest = sha256(picture_bytes(file)).hexdigest()
            except OSError as error:
                raise Refusal(f"its picture {name} cannot be read: {error.strerror}") from None
        return numbered(number, files=(file,), sha256=(digest,))

    def _named(self, name: str, table: Path, own_folder: str) -> str:
        root = self._location.root
        if "://" in name:
            raise Refusal("its picture is a web address, and none is fetched; save it as a file")
        for start in (table.parent, root) if self._location.url else ():
            if (real := inside(root, start / name)) is not None:
                self._location.fetch(real)
        for each in (f"{own_folder}/{name}", name) if own_folder else (name,):
            if (real := existing(root, table.parent / each)) and real.is_file():
                return str(real)
            if found := self._gallery.find(each, table):
                return found
        raise Refusal(f"its picture {name[:200]} is not in the table's folder")

    def _kept(self, picture: bytes, digest: str) -> str:
        if not (file := self._cache / digest[:2] / digest).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            (partial := file.with_name(uuid4().hex)).write_bytes(picture)
            partial.replace(file)
        return str(file)
