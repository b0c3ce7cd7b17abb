"""Writing so that a kill, or a second process that writes the same, leaves nothing half done."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


def write_whole(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = file.with_name(f".{uuid4().hex}.partial")
    scratch.write_bytes(content)
    scratch.replace(file)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Yields a scratch folder, which becomes `folder` if the block ends well."""
    scratch = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    yield scratch
    scratch.rename(folder)
