"""Takes in verdicts from sheets, and from other runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from interleave.audit.answers import Answer, read_answers
from interleave.audit.audited import AuditedRun
from interleave.storage.reviews import FILE, MAX_NOTE, Review, read_reviews, save_reviews
from schemas.base import Frozen
from schemas.errors import InterleaveError


class Imported(Frozen):
    added: int = 0
    changed: int = 0
    """They replace an earlier review by the same reviewer."""
    unchanged: int = 0
    blank: int = 0
    """Chains of which no row says anything."""
    outdated: int = 0
    """Of texts that this run does not hold."""
    problems: tuple[str, ...] = ()
    """One for each row that was left out, with its place and the cause."""
    shard_error: str = ""
    """Why the shards could not be brought up to date. Empty if they were."""


def import_reviews(
    run: AuditedRun, files: Sequence[Path], reviewer: str | None, encoding: str | None
) -> Imported:
    answers = [
        answer
        for file in files
        for answer in (
            _stored(file) if file.is_dir() else read_answers(run, file, reviewer, encoding)
        )
    ]
    found, problems = _settled(answers)
    current = {key: review for key, review in found.items() if key[0] in run.by_text}
    if found and not current and not problems:
        raise InterleaveError(
            f"none of the judged texts is in {run.folder}: they are another run's, or a rerun has "
            "changed them"
        )
    stored, counts = read_reviews(run.folder), Counter[str]()
    for (text, name), review in current.items():
        before = stored.get(text, {}).get(name)
        counts["added" if before is None else "unchanged" if before == review else "changed"] += 1
    if current:
        save_reviews(run.folder, ((*key, review) for key, review in current.items()))
    filled = {each.text_hash for each in answers if each.review or each.problem}
    counts["blank"] = len({each.text_hash for each in answers} - filled)
    counts["outdated"] = len(found) - len(current)
    return Imported.model_validate({**counts, "problems": problems})


def _stored(folder: Path) -> Iterator[Answer]:
    if not (folder / FILE).is_file():
        raise InterleaveError(f"{folder} holds no reviews")
    for text, panel in read_reviews(folder).items():
        yield from (Answer(str(folder), text, name, review) for name, review in panel.items())


def _settled(answers: Sequence[Answer]) -> tuple[dict[tuple[str, str], Review], list[str]]:
    """One review for each text and reviewer, and the rows that had to be left out."""
    found: dict[tuple[str, str], Review] = {}
    places: dict[tuple[str, str], str] = {}
    problems = []
    for place, text, name, review, problem in answers:
        if problem:
            problems.append(f"{place}: {problem}")
        if not review:
            continue
        earlier, where = (
            found.setdefault(key := (text, name), review),
            places.setdefault(key, place),
        )
        if joined := _joined(earlier, review):
            found[key] = joined
            continue
        if review.faults and not earlier.faults:
            found[key], places[key] = review, place
            place, where = where, place
        problems.append(f"{place}: {name} judged it otherwise in {where}, which stands")
    return found, problems


def _joined(one: Review, other: Review) -> Review | None:
    """A long chain has several rows, and each may hold a part of its review. None if they clash."""
    note = one.note if other.note in one.note else f"{one.note}\n{other.note}".strip()
    images = one.images | other.images
    is_disputed = {one.verdict, other.verdict} == {"accept", "reject"}
    if is_disputed or images != other.images | one.images or len(note) > MAX_NOTE:
        return None
    reason = (other.reason or one.reason) if one.reason in (None, "other") else one.reason
    return Review(verdict=one.verdict or other.verdict, reason=reason, note=note, images=images)
