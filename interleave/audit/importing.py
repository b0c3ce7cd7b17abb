"""Takes in verdicts from sheets, and from other runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from interleave.audit.answers import Answer, is_filled, read_answers, read_rows
from interleave.audit.audited import AuditedRun
from interleave.audit.desk import desk_name
from interleave.publishing.rejections import judged_documents
from interleave.storage.reviews import (
    FILE,
    MAX_NOTE,
    Change,
    Panel,
    Review,
    folded,
    read_reviews,
    save_reviews,
)
from schemas.base import Frozen
from schemas.errors import InterleaveError


class Imported(Frozen):
    added: int = 0
    changed: int = 0
    """They amend an earlier review by the same reviewer."""
    unchanged: int = 0
    superseded: int = 0
    """They came in before, or a later download did, and the review has changed since."""
    blank: int = 0
    """Chains of which no row says anything."""
    outdated: int = 0
    """Of texts that this run does not hold."""
    held: int = 0
    """Chains of the run that now wait to be judged again."""
    reviewers: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """One for each row that was left out, with its place and the cause."""
    shard_error: str = ""
    """Why the shards could not be brought up to date. Empty if they were."""


def import_reviews(
    run: AuditedRun,
    files: Sequence[Path],
    reviewer: str | None,
    encoding: str | None,
    withdraw: bool,
) -> Imported:
    answers = _answers(run, files, reviewer, encoding)
    found, problems = _settled(answers)
    ids = {each.id for each in run.summaries}
    known = ids | {text for text, _ in judged_documents(run.folder)}
    current = [each for each in found if each.text_hash in run.by_text]
    # The rejection of a text that has since changed still holds its document out.
    earlier = [
        each
        for each in found
        if each.text_hash not in run.by_text and known & {each.document, each.text_hash}
        if each.text_hash in known or (each.review and each.review.faults)
    ]
    if found and not (current or earlier or problems):
        raise InterleaveError(
            f"none of the judged texts is in {run.folder}: they are another run's, or a rerun has "
            "changed them"
        )
    stored, counts, taken = read_reviews(run.folder), Counter[str](), current + earlier
    changes = [_change(run, each, stored if withdraw else None) for each in taken]
    results = save_reviews(run.folder, changes) if changes else []
    for answer, change, (was, now, is_old) in zip(taken, changes, results, strict=True):
        is_overruled = change.after.accepts and now.faults
        if is_overruled and not is_old:
            problems.append(
                f"{answer.place}: {answer.reviewer} has rejected this chain, which stands; "
                "--withdraw lets the row take that back"
            )
        elif answer.text_hash in run.by_text:
            is_outrun = is_old and change.after.accepts not in (None, now.accepts)
            same = "superseded" if is_outrun else "unchanged"
            counts[same if was == now else "added" if was == Review() else "changed"] += 1
    filled = {each.text_hash for each in answers if each.review or each.problem}
    return Imported.model_validate(
        {
            **counts,
            "blank": len({each.text_hash for each in answers} - filled),
            "outdated": len(found) - len(current),
            "held": len(run.held()),
            "reviewers": sorted({each.reviewer for each in taken}),
            "problems": problems,
        }
    )


def _change(run: AuditedRun, answer: Answer, withdrawn: Mapping[str, Panel] | None) -> Change:
    """A row cannot have seen the stored reviews, unless the user says that it withdraws them."""
    text, name, after = answer.text_hash, answer.reviewer, answer.review or Review()
    document = run.by_text[text].id if text in run.by_text else answer.document
    if withdrawn is not None and after.verdict:
        seen = withdrawn.get(text, {}).get(name, Review()).model_copy(update={"note": ""})
        return Change(text, name, after, seen, document)
    return Change(text, name, after, None, document, answer.origin, answer.revision)


def _answers(
    run: AuditedRun, files: Sequence[Path], reviewer: str | None, encoding: str | None
) -> list[Answer]:
    sheets = {file: read_rows(file, encoding) for file in files if not file.is_dir()}
    answers = [answer for file in files if file.is_dir() for answer in _stored(file)]
    filled = [row for rows in sheets.values() for _, row in rows if is_filled(row)]
    names = {folded(row["reviewer"]) for row in filled} | {each.reviewer for each in answers}
    if reviewer and "" not in names and names - {folded(reviewer)}:
        # Every row has a name, so the option can only mean that someone else filled the sheet in.
        if len(files) > 1 or len(names) > 1 or answers:
            raise InterleaveError(
                f"these verdicts are signed by {', '.join(sorted(names))}; leave out --reviewer, "
                f"or import only the sheet that {reviewer} filled in"
            )
        for _, row in sheets[files[0]]:
            row["reviewer"] = ""
    for file, rows in sheets.items():
        answers += read_answers(run, file, rows, reviewer)
    return answers


def _stored(folder: Path) -> Iterator[Answer]:
    if not (folder / FILE).is_file():
        raise InterleaveError(f"{folder} holds no reviews")
    documents, origin = dict(sorted(judged_documents(folder))), desk_name(folder)
    for text, panel in read_reviews(folder).items():
        for name, review in panel.items():
            yield Answer(str(folder), text, name, review, "", documents.get(text, ""), origin)


def _settled(answers: Sequence[Answer]) -> tuple[list[Answer], list[str]]:
    """One answer for each text and reviewer in a file, and the rows that had to be left out."""
    found: dict[tuple[str, str, str, int], Answer] = {}
    problems = []
    for answer in answers:
        if answer.problem:
            problems.append(f"{answer.place}: {answer.problem}")
        if not (review := answer.review):
            continue
        key = answer.text_hash, answer.reviewer, answer.origin, answer.revision
        first = found.setdefault(key, answer)
        assert first.review, "only answers with a review are kept"
        if joined := _joined(first.review, review):
            found[key] = first._replace(review=joined)
            continue
        if review.faults and not first.review.faults:
            found[key], answer = answer, first
        problems.append(
            f"{answer.place}: {answer.reviewer} judged it otherwise in {found[key].place}, "
            "which stands"
        )
    return sorted(found.values(), key=lambda each: each.revision), problems


def _joined(one: Review, other: Review) -> Review | None:
    """A long chain has several rows, and each may hold a part of its review. None if they clash."""
    note = one.note if other.note in one.note else f"{one.note}\n{other.note}".strip()
    images = one.images | other.images
    is_disputed = {one.verdict, other.verdict} == {"accept", "reject"}
    if is_disputed or images != other.images | one.images or len(note) > MAX_NOTE:
        return None
    reason = (other.reason or one.reason) if one.reason in (None, "other") else one.reason
    return Review(verdict=one.verdict or other.verdict, reason=reason, note=note, images=images)
