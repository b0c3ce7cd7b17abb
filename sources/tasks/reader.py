"""`tasks:all` or `tasks:navigation,jigsaw`: an endless stream of finished chains."""

import json
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from hashlib import file_digest, sha256
from importlib import import_module
from itertools import chain, count, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

from schemas.chain import Chain
from schemas.document import Document, Figure, Unreadable
from schemas.errors import InterleaveError
from sources.pieces import Interrupted, Packed, Piece
from sources.settings import SourceSettings
from sources.tasks.families import FAMILIES, TAKE_PHOTOS
from sources.tasks.photos import Photo, UnfitPhotoError, read_photos
from sources.tasks.script import Script, Solved

T = TypeVar("T", Document, Packed)

DEFAULT_COUNT = 1000
LICENCE = "CC0-1.0"
_USERS_PICTURE = "a picture that its user supplied"
_PIECE = 100
_MOST_REPEATS = 5000
"""After so many in a row, the chosen families and levels are taken to have nothing new."""


class Task(NamedTuple):
    """All that an item depends on."""

    family: str
    level: int
    language: str
    seed: int
    number: int
    photo: Photo | None = None

    @property
    def id(self) -> str:
        return f"tasks:{self.family}-{self.level}-{self.language}:{self.seed}-{self.number}"


def read(settings: SourceSettings) -> Iterator[Piece | Unreadable]:
    """`distinct` ends the stream."""
    families = families_in(settings.location)
    languages = [each for each in dict.fromkeys(settings.languages) if each in ("en", "zh")]
    if not languages:
        raise InterleaveError('tasks are written in "en" and "zh", and languages names neither')
    photos, refused = list[Photo](), list[Unreadable]()
    if settings.pictures:
        photos, refused = read_photos(settings.pictures, settings.licence)
    tasks = _tasks(families, list(dict.fromkeys(settings.levels)), languages, settings.seed, photos)
    size = min(_PIECE, (settings.recipe_limit or DEFAULT_COUNT) // 8 + 1)
    root = (settings.pictures or Path(__file__).parent / "families" / "__init__.py").resolve()
    batches = iter(lambda: tuple(islice(tasks, size)), ())
    pieces = (Piece(each[0].id, "tasks", partial(_documents, each), root) for each in batches)
    return chain(refused, pieces)


def distinct(items: Iterable[T | Unreadable], settings: SourceSettings) -> Iterator[T | Unreadable]:
    """As many as are wanted, and each instance once, whatever its wording and language."""
    wanted, seen, repeats = settings.recipe_limit or DEFAULT_COUNT, set[str](), 0
    for item in items:
        is_new = isinstance(item, Unreadable) or item.origin not in seen
        if is_new:
            yield item
        if is_new and not isinstance(item, Unreadable):
            seen.add(item.origin)
            repeats = 0
        else:
            # A lost piece counts too, or a fault in every piece would never end.
            repeats += _PIECE if isinstance(item, Interrupted) else not isinstance(item, Unreadable)
        if len(seen) == wanted or repeats >= _MOST_REPEATS:
            return


def families_in(location: str) -> list[str]:
    names = location.lower().replace(",", " ").split()
    for name in names or [location]:
        if name not in (*FAMILIES, "all"):
            hint = "".join(
                f"; did you mean {each}?" for each in get_close_matches(name, FAMILIES, 1)
            )
            raise InterleaveError(
                f"there is no task family {name!r}{hint or '.'} Name all, or some of "
                + ", ".join(FAMILIES)
            )
    return list(FAMILIES if "all" in names else dict.fromkeys(names))


def _tasks(
    families: Sequence[str],
    levels: Sequence[int],
    languages: Sequence[str],
    seed: int,
    photos: Sequence[Photo],
) -> Iterator[Task]:
    """Families take turns, each through its levels and languages, so any prefix is an even mix."""
    for index in count():
        for family in families:
            # The first chain of all is a middling one, in the first language.
            rounds, at = divmod(turn := index + FAMILIES.index(family), len(levels))
            level = levels[(at + len(levels) // 2) % len(levels)]
            language = languages[(turn if len(levels) % 2 else rounds + at) % len(languages)]
            lot = Random(f"{seed} {family} {index}") if photos and family in TAKE_PHOTOS else None
            yield Task(family, level, language, seed, index, lot.choice(photos) if lot else None)


def _documents(tasks: Sequence[Task]) -> Iterator[Document]:
    return map(generate, tasks)


def generate(task: Task) -> Document:
    family, photo = task.family, task.photo
    rng = Random(f"{task.seed} {family} {task.level} {task.number}")
    script = Script(rng, Random(rng.getrandbits(64)), task.level, task.language == "zh", photo)
    try:
        solved: Solved = import_module(f"sources.tasks.families.{family}").make(script)
    except UnfitPhotoError:
        return generate(task._replace(photo=None))
    steps, text_only = script.finish(solved.answer)
    instance = f"{family}/{sha256(json.dumps(solved.state).encode()).hexdigest()[:16]}"
    terms: dict[str, Any] = {
        "section": f"tasks:{instance}",
        "origin": instance,
        "licence": LICENCE,
        "attribution": "Generated by Interleave",
    }
    if photo:
        with photo.path.open("rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
        figure = Figure(id="photo", label=photo.name, files=(str(photo.path),), sha256=(digest,))
        # All the tasks on one photo share a split.
        terms = {
            "section": f"tasks:photo/{digest[:16]}",
            "origin": f"{photo.name}#{instance}",
            "licence": photo.licence,
            "attribution": f"Generated by Interleave on {photo.address or _USERS_PICTURE}",
            "figures": (figure,),
        }
    made = Chain(
        steps=steps,
        answer=solved.answer,
        language=task.language,
        family=family,
        difficulty=task.level,
        text_only=text_only,
        check=json.dumps(solved.check, ensure_ascii=False, separators=(",", ":")),
    )
    title = f"{family}, level {task.level}"
    return Document(
        id=task.id, source="tasks", form="task", title=title, blocks=(), chain=made, **terms
    )
