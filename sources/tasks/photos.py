"""A user's folder of pictures, with their licences and any COCO boxes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import isclose
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from pydantic import BaseModel, ConfigDict, ValidationError

from schemas.document import Unreadable
from schemas.errors import InterleaveError, first_line
from sources.licences import inherited_from, licence_of_text
from sources.paths import files_under, folded, inside
from sources.texts import Refusal, read_text

_SUFFIXES = ".jpg", ".jpeg", ".png", ".webp", ".bmp"
_LEAST_SIDE, _MOST_STRETCH = 200, 2
_MAX_JSON_BYTES = 512 << 20
_ORIENTATION = 0x0112
_TAG_ROOM = 5
"""In percent. A box must be this large to hold a tag, and tags must be this far apart."""


class UnfitPhotoError(Exception):
    """The task would say of the photo what it does not show, so it is made without one."""


class Box(NamedTuple):
    """In percent from the top left."""

    name: str
    corner: complex
    opposite: complex

    @property
    def centre(self) -> complex:
        return (self.corner + self.opposite) / 2

    def holds(self, place: complex) -> bool:
        before, after = place - self.corner, self.opposite - place
        return min(before.real, before.imag, after.real, after.imag) >= 0


class Photo(NamedTuple):
    path: Path
    name: str
    """Within its folder."""
    shape: float
    """Its width over its height."""
    licence: str
    boxes: tuple[Box, ...]
    """Of the things that their name alone picks out."""
    address: str = ""
    """Where it was published, which its licence may ask us to credit."""

    def pixels(self, width: int, height: int) -> NDArray[np.float32]:
        """As it is shown, stretched to that size."""
        try:
            with Image.open(self.path) as image:
                image.draft("RGB", (max(width, height),) * 2)
                shown = ImageOps.exif_transpose(image).convert("RGB").resize((width, height))
        except OSError:
            raise UnfitPhotoError from None
        return np.asarray(shown, np.float32)


class _Record(BaseModel):
    """Some tools write an id as 7 in one list and as "7" in another."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Image(_Record):
    id: str
    file_name: str
    license: str | None = None
    width: float | None = None
    height: float | None = None
    flickr_url: str | None = None


class _Annotation(_Record):
    image_id: str
    category_id: str
    bbox: list[float] | None = None
    iscrowd: bool = False


class _Named(_Record):
    id: str
    name: str | None = None
    url: str | None = None


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Named] = []
    licenses: list[_Named] = []


class _Notes(NamedTuple):
    licence: str | None = None
    things: tuple[tuple[str, _Annotation], ...] = ()
    size: complex = 0
    """That of the picture on which the boxes were drawn, if it is stated."""
    address: str = ""


def read_photos(folder: Path, licence: str | None) -> tuple[list[Photo], list[Unreadable]]:
    if not folder.is_dir():
        raise InterleaveError(f"the pictures for tasks must be a folder, and {folder} is none")
    files = sorted(each for each in files_under(folder) if inside(folder, each.absolute()))
    files = [each for each in files if each.is_file() and not each.name.startswith(".")]
    notes = dict(pair for each in files if each.suffix.lower() == ".json" for pair in _notes(each))
    pictures = [each for each in files if each.suffix.lower() in _SUFFIXES]
    namesakes = Counter(folded(each.name) for each in pictures)
    stated = {
        parent: inherited_from(
            (e for e in (parent, *parent.parents) if e.is_relative_to(folder)), licence
        )
        for parent in {each.parent for each in pictures}
    }
    photos, refused = [], []
    for file in pictures:
        name = file.relative_to(folder).as_posix()
        by_name = notes.get(folded(file.name)) if namesakes[folded(file.name)] == 1 else None
        known = notes.get(str(file)) or by_name or _Notes()
        try:
            size, is_turned = _size(file)
        except Refusal as error:
            reason = f"{name}: {error}"
            refused.append(Unreadable(id=f"tasks:{name}", source="tasks", reason=reason))
            continue
        boxed, shape = known.size or size, size.real / size.imag
        # Boxes follow a picture that was resized, but not one that was cropped or turned.
        fits = not is_turned and isclose(boxed.real / boxed.imag, shape, rel_tol=0.01)
        terms = known.licence or stated[file.parent].licence or "unknown"
        boxes = _boxes(known, boxed) if fits else ()
        photos.append(Photo(file.resolve(), name, shape, terms, boxes, known.address))
    if not photos:
        why = refused[0].reason if refused else f"none ends in {', '.join(_SUFFIXES)}"
        raise InterleaveError(f"{folder} has no picture that tasks can use ({why})")
    return photos, refused


def _size(file: Path) -> tuple[complex, bool]:
    """As it is shown, and whether its EXIF data turns or flips it."""
    try:
        with Image.open(file) as image:
            (width, height), turn = image.size, image.getexif().get(_ORIENTATION, 1)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise Refusal(f"it is not a picture that can be read ({first_line(error)})") from None
    if min(width, height) < _LEAST_SIDE:
        raise Refusal(f"it is under {_LEAST_SIDE} pixels on a side")
    if max(width, height) > _MOST_STRETCH * min(width, height):
        raise Refusal(f"one side is over {_MOST_STRETCH} times the other")
    return complex(height, width) if turn in (5, 6, 7, 8) else complex(width, height), turn > 1


def _notes(file: Path) -> Iterator[tuple[str, _Notes]]:
    """By each picture's path and by its bare name. Other JSON files give nothing."""
    try:
        data = json.loads(read_text(file, _MAX_JSON_BYTES))
        if not (isinstance(data, dict) and {"images", "annotations", "categories"} <= data.keys()):
            return
        coco = _Coco.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise InterleaveError(f"{file} is not in COCO's layout: {where}: {fault['msg']}") from None
    except (Refusal, ValueError) as error:
        raise InterleaveError(f"{file} cannot be read as JSON: {error}") from None
    names = {each.id: normalize("NFC", each.name or "") for each in coco.categories}
    # Labelling tools write one licence that is left blank.
    terms = {
        each.id: licence_of_text(f"{each.url} {each.name} license") or "unknown"
        for each in coco.licenses
        if each.url or each.name
    }
    things = defaultdict(list)
    for each in coco.annotations:
        things[each.image_id].append((" ".join(names.get(each.category_id, "").split()), each))
    for image in coco.images:
        path = file.parent / image.file_name.replace("\\", "/")
        size = complex(image.width, image.height) if image.width and image.height else 0
        licence = terms.get(image.license or "")
        notes = _Notes(licence, tuple(things[image.id]), size, image.flickr_url or "")
        yield from ((str(path), notes), (folded(path.name), notes))


def _boxes(notes: _Notes, size: complex) -> tuple[Box, ...]:
    def percent(x: float, y: float) -> complex:
        return complex(round(100 * x / size.real, 1), round(100 * y / size.imag, 1))

    kinds = Counter(name for name, _ in notes.things)
    every = [
        (Box(name, percent(x, y), percent(x + width, y + height)), each.iscrowd)
        for name, each in notes.things
        if each.bbox and len(each.bbox) == 4
        for x, y, width, height in [each.bbox]
    ]
    kept: list[Box] = []
    for box, is_crowd in every:
        span, whole = box.opposite - box.corner, Box("", -1 - 1j, 101 + 101j)
        # A tag inside two boxes could belong to either thing.
        is_clear = sum(other.holds(box.centre) for other, _ in every) == 1
        is_named = kinds[box.name] == 1 and re.fullmatch(r"[\w '-]+", box.name)
        fits = min(span.real, span.imag) >= _TAG_ROOM and whole.holds(box.corner + span)
        is_apart = all(abs(box.centre - other.centre) > 2 * _TAG_ROOM for other in kept)
        if is_clear and is_named and fits and is_apart and not is_crowd:
            kept.append(box)
    return tuple(kept)
