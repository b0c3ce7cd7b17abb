"""The folder that keeps downloads, unpacked papers and metadata."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    folder = platformdirs.user_cache_path("interleave") / "arxiv" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached(kind: str, key: str, make: Callable[[Path], object]) -> Path:
    """The file or folder that `make` writes, once. Only a finished one gets the final name."""
    path = cache_folder(kind) / hashlib.sha256(key.encode()).hexdigest()[:24]
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent, prefix="partial-") as scratch:
            made = Path(scratch, "made")
            make(made)
            try:
                made.rename(path)
            except OSError:
                if not path.exists():  # Otherwise another process finished the same work first.
                    raise
    return path
