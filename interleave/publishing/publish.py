"""What leaves a run: accepted chains that no reviewer has rejected, as shards with their report."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from filelock import FileLock

from interleave.models.tokens import token_counter
from interleave.publishing.decisions import Decisions, Offer, earlier_samples, offers_of
from interleave.publishing.rejections import read_rejections, review_verdict
from interleave.publishing.report import REPORT_FILE, Counted, Replaced, Report, Tally, read_report
from interleave.publishing.run_folder import locked, stored_recipe
from interleave.recipes.recipe import Recipe
from interleave.storage.corpus import Corpus, read_corpus
from interleave.storage.ledger import Spend
from interleave.storage.replay import Facts, Replay, read_replay
from interleave.storage.shards import Line, Shard, shard_row, write_shards
from interleave.storage.stamps import stamp_of
from schemas.files import write_lines
from schemas.outcome import Outcome


def shipped(folder: Path) -> Iterator[Outcome]:
    with read_corpus(folder) as corpus:
        yield from map(corpus.at, shipped_places(folder, corpus))


def shipped_places(folder: Path, corpus: Corpus) -> list[int]:
    spurned = spurned_places(folder, corpus)
    return [place for place in corpus.places("accepted") if place not in spurned]


def publish(
    folder: Path,
    recipe: Recipe,
    spent: Spend,
    unsought_questions: Sequence[str],
    waiting: Sequence[str],
    replaced: Replaced | None = None,
) -> Report:
    """The caller holds the folder's lock."""

    def write(lines: Iterable[Line], name: str) -> list[Shard]:
        return write_shards(lines, folder / name, recipe.shards)

    with read_corpus(folder) as corpus, read_replay(folder) as replay:
        facts = recipe, spent, unsought_questions, waiting
        earlier = partial(earlier_samples, folder)
        report = report_of(corpus, replay, *facts, spurned_places(folder, corpus), write, earlier)
    return _written(folder, report.model_copy(update={"replaced": replaced}))


def entry_of(outcome: Outcome) -> Facts:
    """All that publishing takes from it: its counts, its line in a shard, and its samples."""
    line = tuple(Line.of(shard_row(outcome))) if outcome.status == "accepted" else None
    return tuple(Counted.of(outcome)), line, [*map(tuple, offers_of(outcome))]


def report_of(
    corpus: Corpus,
    replay: Replay | None,
    recipe: Recipe,
    spent: Spend,
    unsought_questions: Sequence[str],
    waiting: Sequence[str],
    spurned: dict[int, str] | None = None,
    write: Callable[[Iterable[Line], str], list[Shard]] = lambda lines, name: _unwritten(lines),
    earlier: Callable[[], set[str]] = set,
) -> Report:
    """`write` gets the lines of each folder of shards, on the same pass through the corpus."""
    spurned, tally, decisions = spurned or {}, Tally(), Decisions(corpus, recipe, earlier)
    entries = replay.entries() if replay else ((at, entry_of(x)) for at, x in corpus.placed())

    def lines() -> Iterator[Line]:
        for place, (counted, line, offers) in entries:
            if place in spurned and line:
                tally.add(Counted.of(corpus.at(place).ended_by(review_verdict(spurned[place]))))
                continue
            tally.add(Counted._make(counted))
            for offer in offers if place not in spurned else ():
                decisions.offer(place, Offer._make(offer))
            if line:
                yield Line._make(line)

    count = token_counter(recipe.shards.tokenizer)
    if replay:
        count = partial(replay.tokens, tokenizer=recipe.shards.tokenizer_stamp(), count=count)
    shards = write(lines(), "shards") + write(map(Line.of, decisions.rows(count)), "decisions")
    return tally.report(
        recipe.quotas,
        decisions.summary(),
        waiting,
        model=recipe.model.name,
        scorer=recipe.scorer.name,
        spent=spent,
        unsought_questions=unsought_questions,
        reviews=stamp_of(spurned),
        shard_settings=recipe.shards,
        shards=shards,
    )


def _unwritten(lines: Iterable[Line]) -> list[Shard]:
    deque(lines, maxlen=0)  # They are still counted.
    return []


def republish(folder: Path) -> Report:
    """Rewrites the shards and the report, if the rejections have changed."""
    if report := _current_report(folder):
        return report
    # A review, an export and a training's processes take turns. A run is not waited for.
    with FileLock(folder / ".republish.lock"):
        if report := _current_report(folder):
            return report
        with locked(folder):
            report = read_report(folder)
            # If this is cut short, the report must match no set of rejections.
            _written(folder, report.model_copy(update={"reviews": ""}))
            return publish(
                folder,
                stored_recipe(folder),
                report.spent,
                report.unsought_questions,
                report.planted.waiting,
                report.replaced,
            )


def unchanged_report(folder: Path) -> Report:
    """For a run that had nothing to do."""
    idle = {"spent": Spend(), "replaced": None}
    return _written(folder, read_report(folder).model_copy(update=idle))


def _current_report(folder: Path) -> Report | None:
    with read_corpus(folder) as corpus:
        report = read_report(folder)
        return report if report.reviews == stamp_of(spurned_places(folder, corpus)) else None


def _written(folder: Path, report: Report) -> Report:
    write_lines(folder / REPORT_FILE, [report.model_dump_json(indent=2)])
    return report


def spurned_places(folder: Path, corpus: Corpus) -> dict[int, str]:
    """The place of each chain that reviewers keep out, and why."""
    rejections = read_rejections(folder)
    found = corpus.summaries() if rejections.texts else ()
    return {e.place: code for e in found if (code := rejections.code(e.id, e.text_hash))}
