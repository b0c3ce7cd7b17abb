"""Reads prepared contests, and keeps the test split out of the training split."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from io import BytesIO
from math import inf, isfinite
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from clot.data.rows import read_rows
from clot.prompts import one_line, shown_picture
from schemas.humour import CONTESTS_FILE, Answer, Contest, plain
from schemas.pictures import picture_bytes


class Splits(NamedTuple):
    train: list[Contest]
    test: list[Contest]
    held_out: frozenset[str]
    """Every answer to a test prompt, by `plain`. No training item may hold one."""


def read_contests(location: Path, left_out: Counter[str], test_only: bool = False) -> Splits:
    """`location` is a contests file or its folder."""
    file = location / CONTESTS_FILE if location.is_dir() else location
    rows = [r for r in read_rows(file, Contest, left_out) if r.split == "test" or not test_only]
    held_out = frozenset(plain(a.text) for row in rows if row.split == "test" for a in row.answers)
    splits: dict[str, list[Contest]] = {"train": [], "test": []}
    ids: set[str] = set()
    tested: set[bytes | str] = set()
    for row in sorted(rows, key=lambda row: row.split != "test"):
        contest = row.model_copy(update={"picture": _absolute(row.picture, file.parent)})
        picture = shown_picture(contest)
        digest = _picture_digest(picture) if picture else b""
        answers = _tidy(row.answers, held_out if row.split == "train" else (), left_out)
        if row.id in ids:
            left_out["prompts with an id that is already taken"] += 1
        elif digest is None or not (picture or (row.task == "T2T" and row.question.strip())):
            left_out["prompts whose picture is missing or unreadable"] += 1
        elif row.split == "train" and (digest or plain(row.question)) in tested:
            left_out["training prompts that are also test prompts"] += 1
        elif not answers:
            left_out["prompts with no answer"] += 1
        else:
            splits[row.split].append(contest.model_copy(update={"answers": answers}))
        ids.add(row.id)
        if row.split == "test":
            tested.add(digest or plain(row.question))
    return Splits(splits["train"], splits["test"], held_out)


def spread(contests: Sequence[Contest], count: int | None, seed: int) -> list[Contest]:
    """A repeatable draw. A larger one holds every smaller one, so its results are reused."""
    return sorted(contests, key=lambda each: sha256(f"{seed} {each.id}".encode()).digest())[:count]


def _absolute(picture: str | None, folder: Path) -> str | None:
    return str((folder / picture).absolute()) if picture else None


def _picture_digest(path: str) -> bytes | None:
    try:
        content = picture_bytes(path)
        Image.open(BytesIO(content)).verify()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return sha256(content).digest()


def _tidy(
    answers: Iterable[Answer], held_out: Collection[str], left_out: Counter[str]
) -> tuple[Answer, ...]:
    """The most liked first, each once and on one line."""
    kept: dict[str, Answer] = {}
    rated = (a if isfinite(a.likes or 0) else Answer(text=a.text) for a in answers)
    for answer in sorted(rated, key=lambda each: inf if each.likes is None else -each.likes):
        key, text = plain(answer.text), one_line(answer.text)
        if not key or key in kept:
            left_out["empty or repeated answers"] += 1
        elif key in held_out:
            left_out["training answers that also answer a test prompt"] += 1
        else:
            kept[key] = answer if text == answer.text else Answer(text=text, likes=answer.likes)
    return tuple(kept.values())
