"""Keeps the paths that a document names within its folder."""

from pathlib import Path


def inside(root: Path, path: Path) -> Path | None:
    """The real path, or None if it leaves `root` or cannot be followed. It need not exist.

    A relative path is taken from `root`.
    """
    try:
        real_root = root.resolve()
        real = (real_root / path).resolve()
    except (OSError, RuntimeError, ValueError):  # A loop of symlinks, or a NUL in the name.
        return None
    return real if real.is_relative_to(real_root) else None
