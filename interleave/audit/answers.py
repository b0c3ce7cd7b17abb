"""What the rows of a verdict sheet mean, however people filled them in."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, get_args

from interleave.audit.audited import AuditedRun
from interleave.audit.images import markable_images
from interleave.audit.sheets import ANSWERS, FINGERPRINT_LEAD, FORMULA_LEAD
from interleave.audit.tables import Row, plain, read_table
from interleave.storage.reviews import MAX_NOTE, REASONS, Mark, Review, folded, reviewer_name
from schemas.errors import InterleaveError

_ACCEPTING = "accept accepted a yes y ok okay keep good pass approve approved true ✓ ✔ ✅"
_REJECTING = "reject rejected r no n drop bad fail false ✗ ✘ ❌"
_VERDICTS = {
    **dict.fromkeys(_ACCEPTING.split(), "accept"),
    **dict.fromkeys(_REJECTING.split(), "reject"),
    **dict.fromkeys(("", "skip", "skipped")),
}
_REASONS = {plain(reason): reason for reason in REASONS}
_NOTHING = re.compile(r"[-–—]*|#?n/?a|none|null|nan|\\n", re.IGNORECASE)
_FINGERPRINT = re.compile(rf"{FINGERPRINT_LEAD}([0-9a-f]{{32}})")
_REVISION = re.compile(r"(r[0-9a-z]{1,20})-([0-9]{1,12})")
_QUOTED_FORMULA = re.compile(f"^'(?={FORMULA_LEAD})")


class Answer(NamedTuple):
    place: str
    text_hash: str
    reviewer: str = ""
    review: Review | None = None
    """None for a row that is blank, or has a problem."""
    problem: str = ""
    document: str = ""
    origin: str = ""
    """The file's hash, a run's folder, or the browser whose offline page wrote the row."""
    revision: int = 0


def read_rows(file: Path, encoding: str | None) -> list[tuple[str, Row]]:
    """Each row with its place. A cell such as `n/a` or `nan` is blank."""
    table = read_table(file, (*ANSWERS, "reviewer", "fingerprint", "id", "revision"), encoding)
    # But Nan is a name, unless the file fills its blank answers with the same.
    fillers = {row[name] for _, row in table for name in ANSWERS}
    rows = [(place, {name: _typed(cell) for name, cell in row.items()}) for place, row in table]
    for (_, typed), (_, row) in zip(table, rows, strict=True):
        if (name := typed["reviewer"]).isalpha() and name not in fillers:
            row["reviewer"] = name
    return rows


def read_answers(
    run: AuditedRun, file: Path, rows: Sequence[tuple[str, Row]], reviewer: str | None
) -> Iterator[Answer]:
    names = {folded(row["reviewer"]) for _, row in rows} - {""}
    # People write their name once, in the first row.
    default = reviewer or (next(iter(names)) if len(names) == 1 else None)
    if not (default or names) and any(is_filled(row) for _, row in rows):
        raise InterleaveError(f"{file} does not say whose verdicts it holds; give --reviewer NAME")
    digest = sha256(file.read_bytes()).hexdigest()[:32]
    for place, row in rows:
        fingerprint = _FINGERPRINT.fullmatch(folded(row["fingerprint"]))
        text = fingerprint[1] if fingerprint else ""
        # The offline page numbers a row that was ever filled in, so a blank one was undone.
        numbered = _REVISION.fullmatch(folded(row["revision"]))
        origin, revision = (numbered[1], int(numbered[2])) if numbered else (digest, 0)
        if is_filled(row) or numbered:
            try:
                name, review = _signed_review(run, text, row, default)
            except InterleaveError as error:
                yield Answer(place, text, problem=str(error))
            else:
                said = review if numbered or review != Review() else None
                yield Answer(place, text, name, said, "", row["id"], origin, revision)
        elif text:
            yield Answer(place, text)


def _typed(cell: str) -> str:
    return "" if _NOTHING.fullmatch(cell) else _QUOTED_FORMULA.sub("", cell)


def is_filled(row: Row) -> bool:
    return any(row[name] for name in ANSWERS)


def _signed_review(
    run: AuditedRun, text: str, row: Row, reviewer: str | None
) -> tuple[str, Review]:
    if not text:
        raise InterleaveError("its fingerprint is missing or altered")
    if not (name := row["reviewer"] or reviewer):
        raise InterleaveError("it names no reviewer; give --reviewer NAME")
    if "\N{REPLACEMENT CHARACTER}" in "".join([name, *(row[each] for each in ANSWERS)]):
        raise InterleaveError(
            "it is not UTF-8; save the sheet as .xlsx, or give --encoding, such as cp1252"
        )
    review = Review.model_validate(_verdict(row) | {"images": _marks(run, text, row)})
    return reviewer_name(name), review


def _verdict(row: Row) -> dict[str, object]:
    # A tick is no letter, and may come with a selector for its style.
    word = plain(row["verdict"]) or row["verdict"].rstrip("\ufe0f")
    why, note = plain(row["reason"]), row["note"]
    if word in _REASONS and not why:
        word, why = "reject", word
    if word not in _VERDICTS:
        raise InterleaveError(f"the verdict {row['verdict'][:40]!r} is neither accept nor reject")
    verdict = _VERDICTS[word] or ("reject" if why in _REASONS else None)
    if verdict == "accept" and why in _REASONS:
        raise InterleaveError(f"it accepts the chain, yet gives the reason {why}")
    if row["reason"] and why not in _REASONS:
        if not word:
            raise InterleaveError(f"it gives the reason {row['reason'][:40]!r}, but no verdict")
        note = f"{row['reason']} {note}".strip()
    if len(note) > MAX_NOTE:
        raise InterleaveError(f"its note is over {MAX_NOTE:,} characters")
    reason = _REASONS.get(why, "other") if verdict == "reject" else None
    return {"verdict": verdict, "reason": reason, "note": note}


def _marks(run: AuditedRun, text: str, row: Row) -> dict[str, Mark]:
    marks: dict[str, Mark] = {}
    for mark in get_args(Mark):
        # A spreadsheet takes "1,2" for a decimal, and may write 1 as "1.0".
        cell = re.sub(r"[.,]0+$", "", folded(row[f"{mark} images"]))
        for key in filter(None, re.split(r"[\s,;.&+]+|and", cell)):
            if marks.setdefault(key, mark) != mark:
                raise InterleaveError(f"image {key[:20]!r} is both {marks[key]} and {mark}")
    if not marks or text not in run.by_text:
        return {key: mark for key, mark in marks.items() if key in map(str, range(1, 1000))}
    known = [image.key for image in markable_images(run.outcome(run.by_text[text]))]
    if unknown := [key for key in marks if key not in known]:
        numbers = ", ".join(filter(str.isdigit, known)) or "none"
        raise InterleaveError(f"the chain has no image {unknown[0][:20]!r}; it has: {numbers}")
    return marks
