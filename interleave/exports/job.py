"""One export, from a run's folder to its destination."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from interleave.exports import FORMATS
from interleave.exports.card import attributions, card, models_of
from interleave.exports.destination import Destination
from interleave.exports.escaping import is_control
from interleave.exports.format import Job, Part, Row
from interleave.exports.spool import Entry, Spool, by_class, class_of, cut, shuffled
from interleave.exports.summary import Exported
from interleave.funnel import Report, read_report
from interleave.progress import RunProgress
from interleave.publishing import republish
from interleave.tokens import TrainingTokenizer, public_name
from schemas.errors import InterleaveError
from schemas.mixture import MixtureSettings, mix


def run_export(
    run: Path,
    name: str,
    out: str,
    *,
    images: bool,
    mixture: MixtureSettings,
    licences: Collection[str],
    tokenizer: str | None,
    eos_token: str | None,
    progress: RunProgress,
) -> Exported:
    kind = FORMATS[name]
    read_report(run)
    destination = Destination(out)
    republish(run)
    report = read_report(run)
    tokenizer = tokenizer or report.shard_settings.tokenizer
    encoder = TrainingTokenizer(tokenizer, eos_token, is_control) if kind.tokenised else None

    with destination.staging() as staging:
        job = Job(run, staging, images and kind.has_images, encoder)
        with TemporaryFile(dir=staging) as file:
            spool = Spool(file, report.shard_settings.validation_share)
            progress.stage("Reading", _expected(report, kind.has_images))
            offered, left_out = _gather(kind.rows(job), spool, licences, progress)
            _check(run, offered, left_out)
            chosen = mix(((each.id, each.source, each.tokens) for each in offered), mixture)
            entries = [each for each in offered if each.id in chosen.ids]
            if not entries:
                raise InterleaveError("no row fits in that token budget")
            entries = shuffled(entries, mixture.seed) if kind.shuffled else entries

            progress.stage("Writing", len(entries))
            parts = []
            for part, own in cut(entries):
                (staging / part.folder).mkdir(parents=True, exist_ok=True)
                kind.write(job, part, _rows(spool, own, progress))
                parts.append(part)
        classes = by_class(entries)
        for licence, own in classes.items():
            (staging / licence / "ATTRIBUTION.md").write_bytes(attributions(own).encode())
        if encoder:
            encoder.save_if_local(staging)

        trained = dict.fromkeys(part.licence_class for part in parts if part.split == "train")
        launches = {each: kind.launch(job, each, parts) for each in trained} if kind.launch else {}
        summary = Exported(
            format=name,
            rows=len(entries),
            tokens=sum(part.tokens for part in parts),
            images=sum(part.images for part in parts),
            longest=max(each.tokens for each in entries),
            lacking_images=left_out["lacking"],
            other_licences=left_out["licence"],
            outside_mixture=len(offered) - len(entries),
            tokenizer=public_name(tokenizer),
            sources=chosen.portions,
            parts=tuple(parts),
            commands={licence: launch.command for licence, launch in launches.items()},
            notes=(*chosen.notes, *_notes(left_out["lacking"], parts, mixture)),
        )
        texts = {"README.md": card(summary, kind, report, classes, models_of(run, report))}
        for launch in launches.values():
            texts |= launch.files
        kept = destination.install(staging, texts, summary.model_dump(mode="json"), progress)
    return summary.model_copy(update={"notes": (*summary.notes, *kept)})


def _expected(report: Report, chains_only: bool) -> int:
    counted = (it for it in report.shards if not chains_only or it.path.startswith("shards/"))
    return sum(shard.rows for shard in counted)


def _gather(
    rows: Iterator[Row], spool: Spool, licences: Collection[str], progress: RunProgress
) -> tuple[list[Entry], Counter[str]]:
    entries, counts = [], Counter[str]()
    for row in rows:
        counts["pictures"] += len(row.pictures)
        if class_of(row.about["licence"]) not in licences:
            counts["licence"] += 1
        elif row.lacks_images:
            counts["lacking"] += 1
        else:
            entries.append(spool.add(row))
        progress.advance()
    return entries, counts


def _check(run: Path, entries: Sequence[Entry], counts: Counter[str]) -> None:
    if counts["lacking"] and not (entries and counts["pictures"]):
        raise InterleaveError(
            f"no chain in {run} has all its pictures: run interleave render on it first, "
            "or export with --descriptions-only"
        )
    if not entries:
        wanted = " of those licence classes" if counts["licence"] else ""
        raise InterleaveError(f"{run} has no accepted chains{wanted}")


def _rows(spool: Spool, entries: Sequence[Entry], progress: RunProgress) -> Iterator[Row]:
    for entry in entries:
        progress.advance()
        yield spool.read(entry)


def _notes(lacking: int, parts: Sequence[Part], mixture: MixtureSettings) -> Iterator[str]:
    if lacking:
        yield f"chains left out for a missing picture: {lacking:,}; interleave render tries again"
    classes = dict.fromkeys(part.licence_class for part in parts)
    if len(classes) > 1 and (mixture.shares or mixture.max_tokens):
        yield (
            f"the mixture is of {' and '.join(classes)} together; "
            "to mix one licence class alone, name it with --licence"
        )
    for licence in classes:
        if not any(part.folder == f"{licence}/train" for part in parts):
            yield f"every {licence} row is in the validation split"
