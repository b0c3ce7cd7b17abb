"""One writer to a folder at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from schemas.errors import InterleaveError


@contextmanager
def exclusive(lock_file: Path, job: str, folder: Path | str) -> Iterator[None]:
    """Refuses at once if another `job` holds the lock. A killed holder leaves it free."""
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise InterleaveError(f"another {job} is using {folder}") from None
    except OSError as error:
        raise InterleaveError(f"cannot write to {folder}: {error.strerror}") from error
    with lock:
        yield
