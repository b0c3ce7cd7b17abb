"""Follows the paths that a document names, and keeps them within its folder."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

# Windows also drops a space or a dot from the end of a name, other than `.` and `..`.
_FORBIDDEN = re.compile(r'[:*?"<>|\x01-\x1f]| (?=/|$)|(?<=[^/])(?<!^\.)(?<!/\.)\.(?=/|$)')
_DEVICE = re.compile(r"(?<![^/])(con|prn|aux|nul|com\d|lpt\d)(?= *(?:[./]|$))", re.I)

LINKED_FOLDER = "is a link to a folder, and those are not followed; name it as a source of its own"


def inside(root: Path, path: Path) -> Path | None:
    """The real path, or None if it leaves `root` or cannot be followed. It need not exist.

    A relative path is taken from `root`.
    """
    try:
        real_root = root.resolve()
        # On Windows, merely resolving `//host/share` would log in to that host.
        if path.drive.lower() not in ("", real_root.drive.lower(), root.absolute().drive.lower()):
            return None
        real = (real_root / path).resolve()
    except (OSError, RuntimeError, ValueError):  # A loop of symlinks, or a NUL in the name.
        return None
    return real if real.is_relative_to(real_root) else None


def existing(root: Path, path: Path) -> Path | None:
    """What `path` names within `root` on its author's Windows or macOS, which ignore case."""
    real = inside(root, path)
    try:
        if real is None or real.exists():
            return real
        folder = existing(root, real.parent) if real.parent != real else None
        entries = sorted(folder.iterdir()) if folder else []
        name = folded(real.name)
        twin = next((each for each in entries if folded(each.name) == name), None)
        found = inside(root, twin) if twin else None
        return found if found and found.exists() else None
    except (OSError, RecursionError):  # The name is too long, or a file stands for a folder.
        return None


def files_under(
    folder: Path, is_skipped: Callable[[str], object] = lambda name: name.startswith(".")
) -> Iterator[Path]:
    """In a repeatable order, with each link to a folder whose files would otherwise be missed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if not is_skipped(each))
        yield from (Path(parent, name) for name in sorted(names))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            real = inside(folder, link.absolute())
            if real is None or any(map(is_skipped, real.relative_to(folder.resolve()).parts)):
                yield link


def is_linked_folder(path: Path) -> bool:
    return path.is_symlink() and path.is_dir()


def folded(name: str) -> str:
    """The same for names that differ in case, or in how macOS stores accents."""
    return unicodedata.normalize("NFC", name).casefold()


def shown_path(path: PurePath) -> str:
    """A file's name may hold bytes that no JSON can."""
    return os.fsencode(path.as_posix()).decode(errors="replace")


def portable(name: str) -> str:
    """A relative path with `/` between its parts, respelled so that Windows can store it."""
    escaped = _FORBIDDEN.sub(lambda match: f"%{ord(match[0]):02X}", name.replace("\\", "/"))
    return _DEVICE.sub(r"\1_", escaped)
