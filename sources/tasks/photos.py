"""A user's folder of pictures, with their licences and any COCO boxes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from pydantic import BaseModel, ValidationError

from schemas.document import Unreadable
from schemas.errors import InterleaveError, first_line
from sources.licences import licence_files, licence_of_folder, licence_of_text
from sources.paths import inside
from sources.texts import Refusal, read_text

_SUFFIXES = ".jpg", ".jpeg", ".png", ".webp", ".bmp"
_LEAST_SIDE, _MOST_STRETCH = 200, 2
_MAX_JSON_BYTES = 512 << 20
_ORIENTATION = 0x0112
_TAG_ROOM = 5
"""In percent. A box must be this large to hold a tag, and tags must be this far apart."""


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


class _Image(BaseModel):
    id: int | str
    file_name: str
    license: int | str | None = None


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float] | None = None
    iscrowd: bool = False


class _Named(BaseModel):
    id: int | str
    name: str = ""
    url: str = ""


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Named] = []
    licenses: list[_Named] = []


class _Notes(NamedTuple):
    licence: str | None = None
    things: tuple[tuple[str, _Annotation], ...] = ()


def read_photos(folder: Path, licence: str | None) -> tuple[list[Photo], list[Unreadable]]:
    if not folder.is_dir():
        raise InterleaveError(f"the pictures for tasks must be a folder, and {folder} is none")
    files = sorted(each for each in folder.rglob("*") if inside(folder, each.absolute()))
    files = [each for each in files if each.is_file() and not each.name.startswith(".")]
    notes = dict(pair for each in files if each.suffix.lower() == ".json" for pair in _notes(each))
    stated = licence_of_folder(folder) if licence_files(folder) else licence
    pictures = [each for each in files if each.suffix.lower() in _SUFFIXES]
    namesakes = Counter(each.name for each in pictures)
    photos, refused = [], []
    for file in pictures:
        name = file.relative_to(folder).as_posix()
        by_name = notes.get(file.name) if namesakes[file.name] == 1 else None
        known = notes.get(str(file)) or by_name or _Notes()
        try:
            size, is_turned = _size(file)
        except Refusal as error:
            reason = f"{name}: {error}"
            refused.append(Unreadable(id=f"tasks:{name}", source="tasks", reason=reason))
            continue
        # Boxes on a turned picture may be meant either way round.
        boxes = () if is_turned else _boxes(known, size)
        terms = known.licence or stated or "unknown"
        photos.append(Photo(file.resolve(), name, size.real / size.imag, terms, boxes))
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
    names = {each.id: each.name for each in coco.categories}
    terms = {each.id: licence_of_text(f"{each.url} {each.name}") for each in coco.licenses}
    things = defaultdict(list)
    for each in coco.annotations:
        things[each.image_id].append((" ".join(names.get(each.category_id, "").split()), each))
    for image in coco.images:
        licence = (terms[image.license] or "unknown") if image.license in terms else None
        path = file.parent / image.file_name.replace("\\", "/")
        notes = _Notes(licence, tuple(things[image.id]))
        yield from ((str(path), notes), (path.name, notes))


def _boxes(notes: _Notes, size: complex) -> tuple[Box, ...]:
    def percent(x: float, y: float) -> complex:
        return complex(round(100 * x / size.real, 1), round(100 * y / size.imag, 1))

    kinds = Counter(name for name, _ in notes.things)
    every = [
        (Box(name, percent(x, y), percent(x + width, y + height)), each.iscrowd)
        for name, each in notes.things
        for x, y, width, height in filter(None, [each.bbox])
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
