"""Reading a picture that is a file, or a member of a zip, as in `images.zip/images/1.jpg`."""

from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile


def picture_bytes(path: str | Path) -> bytes:
    file = Path(path)
    archive = next((each for each in file.parents if each.is_file()), None)
    if archive is None:
        return file.read_bytes()
    try:
        return _opened(archive).read(file.relative_to(archive).as_posix())
    except KeyError:
        raise FileNotFoundError(2, "No such file in the archive", str(path)) from None


_opened = lru_cache(4)(ZipFile)
