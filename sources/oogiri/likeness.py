"""Proves that pictures decode, and knows one again after it was resized or saved anew."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import chain

import numpy as np
from PIL import Image, UnidentifiedImageError

from schemas.pictures import picture_bytes
from sources.isolation import PROCESSES, DecodeError, isolated
from sources.pdf.limits import check_pixels

_SIDE, _WAVES = 64, 16
_COSINES = np.cos(np.outer(np.arange(_WAVES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
# Of 256. Unrelated pictures differ in about half.
_MOST_CHANGED_BITS = 48
_LEAST_SIDE, _LEAST_CONTRAST = 8, 8
_BATCH, _SECONDS = 256, 60


def fingerprints(files: Sequence[str]) -> dict[str, bytes | str]:
    """For each file its perceptual hash, or why it is no picture."""
    batches = (files[start : start + _BATCH] for start in range(0, len(files), _BATCH))
    with ThreadPoolExecutor(PROCESSES) as threads:
        return dict(zip(files, chain.from_iterable(threads.map(_guarded, batches)), strict=True))


def alike(prints: Collection[bytes], others: Collection[bytes]) -> dict[bytes, bytes]:
    """Those of `prints` that show the same as one of `others`, each with that one."""
    listed = list(prints)
    words = np.frombuffer(b"".join(listed), np.uint64).reshape(-1, _WAVES**2 // 64).T.copy()
    twins = {}
    for other in others:
        changed = np.bitwise_count(words ^ np.frombuffer(other, np.uint64)[:, None])
        for place in np.flatnonzero(changed.sum(0, dtype=np.uint16) <= _MOST_CHANGED_BITS):
            twins[listed[place]] = other
    return twins


def _guarded(files: Sequence[str]) -> list[bytes | str]:
    try:
        return isolated(_SECONDS, _each, files)
    except DecodeError as error:
        return [str(error)] if len(files) == 1 else [_guarded([file])[0] for file in files]


def _each(files: Sequence[str]) -> list[bytes | str]:
    found: list[bytes | str] = []
    for file in files:
        try:
            found.append(_fingerprint(picture_bytes(file)))
        except UnidentifiedImageError:
            found.append("does not decode (it is no PNG, JPEG, GIF or WebP)")
        except (OSError, DecodeError) as error:
            found.append(getattr(error, "strerror", None) or str(error))
    return found


def _fingerprint(data: bytes) -> bytes:
    image: Image.Image = Image.open(BytesIO(data), formats=("JPEG", "PNG", "GIF", "WEBP"))
    check_pixels(*image.size)
    if min(image.size) < _LEAST_SIDE:
        raise DecodeError(f"is only {image.width} by {image.height} pixels")
    image.draft("L", (_SIDE, _SIDE))
    if image.has_transparency_data:
        page = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(page, image.convert("RGBA"))
    grey = image.convert("F")
    if np.ptp(np.asarray(grey)) < _LEAST_CONTRAST:
        raise DecodeError("is blank")
    small = np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    waves = _COSINES @ small @ _COSINES.T
    return np.packbits(waves > np.median(waves)).tobytes()
