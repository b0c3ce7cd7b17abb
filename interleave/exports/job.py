"""One export, from a run's folder to its destination."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from math import ceil
from pathlib import Path
from tempfile import TemporaryFile

from interleave.exports.card import attributions, card
from interleave.exports.destination import Destination
from interleave.exports.format import Format, Job, Launch, Part, Row
from interleave.exports.options import Options
from interleave.exports.runs import refuse_mismatch, twins
from interleave.exports.spool import Entry, Spool, by_class, class_of, cut, shuffled
from interleave.exports.summary import Exported
from interleave.models.tokens import public_name
from interleave.publishing.publish import republish
from interleave.terminal.progress import RunProgress
from schemas.errors import InterleaveError
from schemas.licence import LicenceClass
from schemas.mixture import Mixture, mix
from sources.lots import lot

_ILLEGIBLE = "pictures too wide or too many for this trainer to read"
_LEFT_OUT = {
    "no control": "they lack what this control is made from",
    "no answer": "they have no answer that can be checked",
}


def run_export(
    run: Path, out: str, options: Options, progress: RunProgress, others: Sequence[Path] = ()
) -> Exported:
    kind, destination = options.kind, Destination(out)
    runs = [run, *others]
    report, *_ = reports = list(map(republish, runs))
    refuse_mismatch(runs, reports)
    tokenizer = options.tokenizer or report.shard_settings.tokenizer
    with_images = kind.has_images and not options.descriptions_only

    with destination.staging() as staging:
        job = Job(
            run,
            report,
            staging,
            with_images,
            tokenizer,
            options.eos_token,
            options.with_decisions,
            options.row_per_reply,
            options.chosen_style,
            options.control,
        )
        with TemporaryFile(dir=staging) as file:
            spool = Spool(file, report.shard_settings.validation_share)
            offered, counts = list[Entry](), job.counts
            left_out = twins(runs, report.shard_settings.validation_share)
            for folder, own in zip(runs, reports, strict=True):
                taken = {each.id for each in offered}
                each_job = replace(job, run=folder, report=own)
                offered += _gather(each_job, options, spool, progress, left_out[folder], taken)
            _refuse_empty(offered, counts, " and ".join(map(str, runs)))
            if kind.has_chains:
                offered = _in_proportion(offered, counts)
            mixture, entries = _choose(offered, options)
            counts["unjudged"] = sum(each.judged_by == "nobody" for each in entries)
            parts = _write(job, kind, spool, entries, progress)
        launches = _launches(job, kind, parts)
        summary = Exported(
            format=options.format,
            style=options.chosen_style,
            control=options.control,
            rows=len(entries),
            tokens=sum(part.tokens for part in parts),
            images=sum(part.images for part in parts),
            longest=max(each.tokens for each in entries),
            unjudged=counts["unjudged"],
            lacking_images=counts["lacking images"],
            illegible=counts["illegible"],
            other_licences=counts["other licence"],
            outside_mixture=len(offered) - len(entries) + counts["thinned"],
            tokenizer=public_name(tokenizer),
            sources=mixture.portions,
            parts=tuple(parts),
            commands={licence: launch.command for licence, launch in launches.items()},
            notes=(
                *mixture.notes,
                *_notes(counts, parts, options),
                *(note for each in launches.values() for note in each.notes),
            ),
        )
        texts = {"README.md": card(summary, kind, dict(zip(runs, reports, strict=True)), entries)}
        for launch in launches.values():
            texts |= launch.files
        kept = destination.install(staging, texts, summary.model_dump(mode="json"), progress)
    return summary.model_copy(update={"notes": (*summary.notes, *kept)})


def _gather(
    job: Job,
    options: Options,
    spool: Spool,
    progress: RunProgress,
    twinned: Set[str],
    taken: Set[str],
) -> list[Entry]:
    """Spools the rows that may be exported, and counts the others. `taken` are ids in use."""
    folders = ("shards/", "decisions/") if job.with_decisions else "shards/"
    expected = sum(shard.rows for shard in job.report.shards if shard.path.startswith(folders))
    progress.stage("Reading", expected)
    entries, counts = [], job.counts
    for row in options.kind.rows(job):
        counts["pictures"] += len(row.pictures)
        if (name := row.about["id"]) in taken:
            row = row._replace(about=row.about | {"id": f"{len(taken)}~{name}"})
        # A decision sample's id, and a reply's, is its chain's and a number.
        if twinned & {name, chain := _without_reply(name), re.sub(r"#\d+$", "", chain)}:
            counts["twins"] += 1
        elif not options.admits(class_of(row.about["licence"])):
            counts["other licence"] += 1
        elif row.lacks_images:
            counts["lacking images"] += 1
        elif row.is_illegible:
            counts["illegible"] += 1
        elif (entry := spool.add(row)).split == "train" or not options.chains_to_train_on:
            entries.append(entry)
        # A chain's later replies were not counted in advance.
        if not job.row_per_reply or row.about["id"].endswith("@1"):
            progress.advance()
    return entries


def _refuse_empty(entries: Sequence[Entry], counts: Counter[str], runs: str) -> None:
    if counts["lacking images"] and not (entries and counts["pictures"]):
        raise InterleaveError(
            f"no chain in {runs} has all its pictures: run interleave render on it first, "
            "or export with --descriptions-only"
        )
    if counts["illegible"] and not entries:
        raise InterleaveError(f"every chain in {runs} has {_ILLEGIBLE}: use another format")
    for cause, why in _LEFT_OUT.items():
        if counts[cause] and not entries:
            raise InterleaveError(f"every chain in {runs} is left out, as {why}")
    if not entries:
        wanted = " of those licence classes" if counts["other licence"] else ""
        raise InterleaveError(f"{runs} has no accepted chains{wanted}")


def _in_proportion(entries: list[Entry], counts: Counter[str]) -> list[Entry]:
    """Where most pictures are missing, as after `render --limit`, the chains that need none would
    crowd out the rest, and teach a model never to draw. They are thinned alike."""
    if not counts["lacking images"]:
        return entries
    pictured = {_without_reply(each.id) for each in entries if each.images}
    share = len(pictured) / (len(pictured) + counts["lacking images"])
    if share >= 0.5:
        return entries
    bare = sorted({_without_reply(each.id) for each in entries} - pictured, key=lot)
    dropped = set(bare[ceil(share * len(bare)) :])
    counts["thinned"] = len(dropped)
    return [each for each in entries if _without_reply(each.id) not in dropped]


def _without_reply(id: str) -> str:
    return re.sub(r"@\d+$", "", id)


def _choose(offered: Sequence[Entry], options: Options) -> tuple[Mixture, list[Entry]]:
    mixture = mix(((each.id, each.source, each.tokens) for each in offered), options.mixture)
    if not (entries := [each for each in offered if each.id in mixture.ids]):
        raise InterleaveError("no row fits in that token budget")
    return mixture, shuffled(entries, options.seed) if options.kind.shuffled else entries


def _write(
    job: Job, kind: Format, spool: Spool, entries: Sequence[Entry], progress: RunProgress
) -> list[Part]:
    def rows(own: Sequence[Entry]) -> Iterator[Row]:
        for entry in own:
            progress.advance()
            yield spool.read(entry)

    progress.stage("Writing", len(entries))
    parts = []
    for licence, found in by_class(entries).items():
        for part, own in cut(licence, found):
            (job.staging / part.folder).mkdir(parents=True, exist_ok=True)
            kind.write(job, part, rows(own))
            parts.append(part)
        (job.staging / licence / "ATTRIBUTION.md").write_bytes(attributions(found).encode())
    if kind.tokenised:
        job.tokenizer.save_if_local(job.staging)
    return parts


def _launches(job: Job, kind: Format, parts: Sequence[Part]) -> dict[LicenceClass, Launch]:
    trained = dict.fromkeys(part.licence_class for part in parts if part.split == "train")
    return {each: kind.launch(job, each, parts) for each in trained} if kind.launch else {}


def _notes(counts: Counter[str], parts: Sequence[Part], options: Options) -> Iterator[str]:
    if lacking := counts["lacking images"]:
        yield f"chains left out for a missing picture: {lacking:,}; interleave render tries again"
    if counts["thinned"]:
        yield (
            f"chains without pictures left out with them: {counts['thinned']:,}; they would "
            "outnumber those that draw"
        )
    if counts["twins"]:
        yield f"rows left out as twins of an earlier run's: {counts['twins']:,}"
    if counts["illegible"]:
        yield f"chains left out for {_ILLEGIBLE}: {counts['illegible']:,}"
    for cause, why in _LEFT_OUT.items():
        if counts[cause]:
            yield f"chains left out as {why}: {counts[cause]:,}"
    if counts["in prose"]:
        yield (
            f"chains that ask for a picture in prose: {counts['in prose']:,}; a source's own "
            "figure or a scene has no spec, so interleave solve cannot draw it"
        )
    if options.control and not options.max_tokens:
        yield "for equal tokens, give this export and the one it is compared with one --max-tokens"
    if counts["bare papers"]:
        yield (
            f"passages of papers that no model wrote whole: {counts['bare papers']:,}; their text "
            "may state results that the prompt lacks, and --share SOURCE=0 leaves them out"
        )
    if counts["unjudged"]:
        yield (
            f"rows that no critic has read: {counts['unjudged']:,}; they may keep their sources' "
            "mistakes and needless figures. Run with a model to have chains written and judged"
        )
    classes = dict.fromkeys(part.licence_class for part in parts)
    if len(classes) > 1 and (options.shares or options.max_tokens):
        yield (
            f"the mixture is of {' and '.join(classes)} together; "
            "to mix one licence class alone, name it with --licence"
        )
    for licence in classes:
        if not any(part.folder == f"{licence}/train" for part in parts):
            yield f"every {licence} row is in the validation split"
