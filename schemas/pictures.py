"""A picture's bytes: of a file, of a zip's member as in `images.zip/1.jpg`, or of new pixels."""

import errno
import os
import zlib
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 64 << 20


def picture_bytes(path: str | Path) -> bytes:
    """Whatever is wrong with the file, it raises an `OSError`."""
    file = Path(path)
    archive = archive_of(file)
    if archive is None:
        _check_size(file.stat().st_size, file)
        return file.read_bytes()
    try:
        opened = _opened(archive, archive.stat().st_mtime_ns, os.getpid())
        member = opened.getinfo(file.relative_to(archive).as_posix())
        _check_size(member.file_size, file)
        with opened.open(member) as stream:
            return stream.read(MAX_BYTES)
    except KeyError:
        raise FileNotFoundError(2, "No such file in the archive", str(path)) from None
    except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
        raise OSError(errno.EIO, f"The archive is damaged or locked ({error})", str(path)) from None


def to_png(image: "Image") -> bytes:
    """Without the metadata of the file that it came from."""
    image.info.clear()
    image.save(file := BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def archive_of(path: Path) -> Path | None:
    nearest = next((each for each in path.parents if each.exists()), None)
    return nearest if nearest and nearest.is_file() else None


def _check_size(size: int, file: Path) -> None:
    if size > MAX_BYTES:
        cause = f"is giant ({size >> 20} MB; the limit is {MAX_BYTES >> 20})"
        raise OSError(errno.EFBIG, cause, str(file))


@lru_cache(4)
def _opened(archive: Path, changed: int, process: int) -> ZipFile:
    """Opened again after a change, and after a fork, which would share the file's position."""
    return ZipFile(archive)
