"""Takes in verdicts from sheets, and from other runs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from interleave.audit.audited import AuditedRun
from interleave.audit.images import markable_images
from interleave.audit.reviews import (
    FILE,
    MAX_NOTE,
    REASONS,
    Mark,
    Review,
    folded,
    read_reviews,
    reviewer_name,
    save_reviews,
)
from interleave.audit.sheets import ANSWERS, FINGERPRINT_LEAD, FORMULA_LEAD
from interleave.audit.tables import Row, column_name, plain, read_table
from schemas.base import Frozen
from schemas.errors import InterleaveError

_VERDICTS = {
    **dict.fromkeys(("accept", "accepted", "a", "yes", "y", "ok", "keep", "true"), "accept"),
    **dict.fromkeys(("reject", "rejected", "r", "no", "n", "false"), "reject"),
    **dict.fromkeys(("", "skip", "skipped")),
}
_REASONS = {plain(reason): reason for reason in REASONS}
_NOTHING = re.compile(r"[-–—]*|#?n/?a|none|null|nan|\\n", re.IGNORECASE)
_FINGERPRINT = re.compile(rf"{FINGERPRINT_LEAD}([0-9a-f]{{32}})")
_QUOTED_FORMULA = re.compile(f"^'(?={FORMULA_LEAD})")

_Entry = tuple[str, str, Review]


class Imported(Frozen):
    added: int = 0
    changed: int = 0
    """They replace an earlier review by the same reviewer."""
    unchanged: int = 0
    blank: int = 0
    outdated: int = 0
    """Of texts that this run does not hold."""
    problems: tuple[str, ...] = ()
    """One for each row that was left out, with its place and the cause."""
    shard_error: str = ""
    """Why the shards could not be brought up to date. Empty if they were."""


def import_reviews(run: AuditedRun, files: Sequence[Path], reviewer: str | None) -> Imported:
    counts, problems = Counter[str](), []
    found: dict[tuple[str, str], tuple[Review, str]] = {}
    for place, entry in (each for file in files for each in _entries(run, file, reviewer)):
        if isinstance(entry, str):
            problems.append(f"{place}: {entry}")
        elif entry is None:
            counts["blank"] += 1
        elif entry[0] not in run.by_text:
            counts["outdated"] += 1
        else:
            text, name, review = entry
            earlier, where = found.setdefault((text, name), (review, place))
            if earlier != review:
                stands = place if review.faults and not earlier.faults else where
                problems.append(f"{place}: {name} judged it otherwise in {where}; {stands} stands")
                found[text, name] = (review if stands == place else earlier), stands
    if counts["outdated"] and not found and not problems:
        raise InterleaveError(
            f"none of the judged texts is in {run.folder}: they are another run's, or a rerun has "
            "changed them"
        )
    stored = read_reviews(run.folder)
    for (text, name), (review, _) in found.items():
        before = stored.get(text, {}).get(name)
        counts["added" if before is None else "unchanged" if before == review else "changed"] += 1
    if found:
        save_reviews(run.folder, ((*key, review) for key, (review, _) in found.items()))
    return Imported.model_validate({**counts, "problems": problems})


def _entries(
    run: AuditedRun, file: Path, reviewer: str | None
) -> Iterator[tuple[str, _Entry | str | None]]:
    """Each place, with its review, or what is wrong with it, or None if it is blank."""
    if file.is_dir():
        if not (file / FILE).is_file():
            raise InterleaveError(f"{file} holds no reviews")
        for text, panel in read_reviews(file).items():
            yield from ((str(file), (text, name, review)) for name, review in panel.items())
        return
    rows = [(place, _answers(row)) for place, row in read_table(file)]
    names = {folded(row["reviewer"]) for _, row in rows} - {""}
    # People write their name once, in the first row.
    default = reviewer or (next(iter(names)) if len(names) == 1 else None)
    if not (default or names) and any(row[name] for _, row in rows for name in ANSWERS):
        raise InterleaveError(f"{file} does not say whose verdicts it holds; give --reviewer NAME")
    for place, row in rows:
        if any(row[name] for name in ANSWERS):
            try:
                yield place, _entry(run, row, default)
            except InterleaveError as error:
                yield place, str(error)
        elif row["fingerprint"]:
            yield place, None


def _answers(row: Row) -> Row:
    cells = {name: row.get(column_name(name), "") for name in (*ANSWERS, "reviewer", "fingerprint")}
    return {
        name: "" if _NOTHING.fullmatch(cell) else _QUOTED_FORMULA.sub("", cell)
        for name, cell in cells.items()
    }


def _entry(run: AuditedRun, row: Row, reviewer: str | None) -> _Entry | None:
    if not (fingerprint := _FINGERPRINT.fullmatch(folded(row["fingerprint"]))):
        raise InterleaveError("its fingerprint is missing or altered")
    if "\N{REPLACEMENT CHARACTER}" in "".join(row.values()):
        raise InterleaveError('it is not UTF-8; save the sheet as .xlsx or as "CSV UTF-8"')
    if not (name := row["reviewer"] or reviewer):
        raise InterleaveError("it names no reviewer; give --reviewer NAME")
    word, why, note = plain(row["verdict"]), plain(row["reason"]), row["note"]
    if word in _REASONS and not why:
        word, why = "reject", word
    if word not in _VERDICTS or (row["verdict"] and not word):
        raise InterleaveError(f"the verdict {row['verdict'][:40]!r} is neither accept nor reject")
    verdict = _VERDICTS[word] or ("reject" if why in _REASONS else None)
    if verdict == "accept" and why in _REASONS:
        raise InterleaveError(f"it accepts the chain, yet gives the reason {why}")
    if row["reason"] and why not in _REASONS:
        note = f"{row['reason']} {note}".strip()
    if len(note) > MAX_NOTE:
        raise InterleaveError(f"its note is over {MAX_NOTE:,} characters")
    review = {
        "verdict": verdict,
        "reason": _REASONS.get(why, "other") if verdict == "reject" else None,
        "note": note,
        "images": _marks(run, fingerprint[1], row),
    }
    found = Review.model_validate(review)
    return (fingerprint[1], reviewer_name(name), found) if found != Review() else None


def _marks(run: AuditedRun, text: str, row: Row) -> dict[str, Mark]:
    marks: dict[str, Mark] = {}
    for mark in get_args(Mark):
        # A spreadsheet takes "1,2" for a decimal, and may write 1 as "1.0".
        cell = re.sub(r"[.,]0+$", "", folded(row[f"{mark} images"]))
        for key in filter(None, re.split(r"[\s,;.&+]+|and", cell)):
            if marks.setdefault(key, mark) != mark:
                raise InterleaveError(f"image {key[:20]!r} is both {marks[key]} and {mark}")
    if not marks or text not in run.by_text:
        return {}
    known = [image.key for image in markable_images(run.outcome(run.by_text[text]))]
    if unknown := [key for key in marks if key not in known]:
        numbers = ", ".join(filter(str.isdigit, known)) or "none"
        raise InterleaveError(f"the chain has no image {unknown[0][:20]!r}; it has: {numbers}")
    return marks
