"""Cheap fingerprints of what a result rests on, to tell whether it still holds."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from xxhash import xxh3_128, xxh3_128_hexdigest

from schemas.pictures import archive_of
from sources.licences import terms_files

_NOT_ENTERED = {".git", ".venv", "node_modules", "__pycache__"}


def stamp_of(*parts: object) -> str:
    return xxh3_128_hexdigest(repr(parts).encode())


def file_state(name: str) -> str:
    try:
        found = os.stat(name)  # noqa: PTH116  A Path for each would double the time.
    except (OSError, ValueError):
        return ""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def picture_state(name: str) -> str:
    """A member of a zip changes with the zip."""
    return file_state(name) or file_state(str(archive_of(Path(name)) or ""))


def path_stamp(path: Path, ignoring: Path | None = None) -> str:
    """Changes when a file at or under the path is written, replaced, added or removed."""
    digest = xxh3_128()
    for name in _names(str(path), str(ignoring)):
        digest.update(repr((name, file_state(name))).encode())
    return digest.hexdigest()


def layout_stamp(folder: Path, ignoring: Path, endings: tuple[str, ...]) -> str:
    """Like `path_stamp`, but blind to edits of files with these endings that state no terms."""
    digest = xxh3_128()
    for name in (str(folder), *_names(str(folder), str(ignoring))):
        # An editor that saves by renaming changes its folder's own state.
        if (path := Path(name)).is_dir() and path.name != ".git":
            watched = [*map(str, terms_files(path))]
        else:
            watched = [] if name.endswith(endings) else [name]
        target = path.is_symlink() and path.readlink()
        digest.update(repr((name, target, [*map(file_state, watched)])).encode())
    return digest.hexdigest()


def _names(path: str, ignoring: str) -> Iterator[str]:
    if not Path(path).is_dir():
        yield path
    for parent, folders, names in os.walk(path):
        kept = {name for name in folders if f"{parent}{os.sep}{name}" != ignoring}
        yield from (f"{parent}{os.sep}{name}" for name in sorted({*names, *kept}))
        folders[:] = sorted(kept - _NOT_ENTERED)


@cache
def code_stamp() -> str:
    """Of the code and prompts that make and judge chains, so that an upgrade judges them anew."""
    digest = xxh3_128()
    for package in ("interleave", "gates", "schemas", "sources"):
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.suffix in (".py", ".toml", ".json"):
                digest.update(path.read_bytes())
    return digest.hexdigest()
