"""The Cloud Guessing Game: name the shape that a cloud was made in."""

from pathlib import Path
from random import Random

from clot.data.quiz import Quiz, shuffled
from clot.games.words import UNRELATED
from clot.prompts import WORDING
from schemas.errors import InterleaveError

_SUFFIXES = {".png", ".jpg", ".jpeg", ".webp"}
_QUESTIONS_A_PICTURE, _OPTIONS = 3, 4


def pictures_by_shape(folder: Path) -> list[tuple[str, Path]]:
    """From `SHAPE/ANY.png` and `SHAPE.png`."""
    found = [
        (file.stem if file.parent == folder else file.parent.name, file)
        for file in sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")])
        if file.suffix.lower() in _SUFFIXES and file.is_file()
    ]
    if not found:
        raise InterleaveError(f"{folder} holds no pictures named SHAPE.png or SHAPE/ANY.png")
    return found


def cloud_quizzes(folder: Path, seed: int) -> list[Quiz]:
    quizzes = []
    for name, file in pictures_by_shape(folder):
        shape = name.replace("_", " ").lower()
        group = file.relative_to(folder).as_posix()
        random = Random(f"{seed} {group}")
        for _ in range(_QUESTIONS_A_PICTURE):
            wrong = random.sample([word for word in UNRELATED if word != shape], _OPTIONS - 1)
            options, gains = shuffled([(shape, 1), *((word, 0) for word in wrong)], random)
            quizzes.append(
                Quiz(
                    group=group,
                    task="CGG",
                    language="en",
                    kind="clouds",
                    text=WORDING["games"]["clouds"],
                    picture=str(file.absolute()),
                    options=options,
                    gains=gains,
                )
            )
    return quizzes
