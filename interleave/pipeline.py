"""The main job, from sources to shards. Running it again resumes it."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gates.duplicates import Duplicates
from gates.judge import step_gates
from interleave import corpus as corpus_file
from interleave import funnel
from interleave.corpus import Corpus, rebuild_corpus
from interleave.files import write_lines
from interleave.ledger import Ledger, RecordedChat, RecordedScorer
from interleave.models import open_chat, open_scorer
from interleave.progress import RunProgress
from interleave.recipe import Recipe
from interleave.restructure.planner import Planner
from interleave.selection import select
from interleave.shards import shard_files, write_shards
from interleave.stages import ChainMaker, ended_by, screen
from interleave.tokens import token_counter
from schemas.errors import InterleaveError
from schemas.tagged import to_tagged

_LEDGER = "ledger.sqlite"


async def run_pipeline(recipe: Recipe, out: Path, progress: RunProgress) -> funnel.Report:
    with (
        _own(out),
        closing(Ledger(out / _LEDGER)) as ledger,
        rebuild_corpus(out) as corpus,
        ThreadPoolExecutor(1) as gate_thread,
    ):
        async with aclosing(RecordedChat(open_chat(recipe.model), ledger)) as chat:
            planner = Planner(chat, recipe.plan)
            scorer = RecordedScorer(open_scorer(recipe.scorer), ledger)
            gates = step_gates(recipe.gates, scorer, planner.examples)
            _screen(recipe, corpus, progress)
            maker = ChainMaker(planner, gates, token_counter(recipe.shards.tokenizer), gate_thread)
            # Twice the model's concurrency, so that it has work while other chains are gated.
            await _make_chains(maker, corpus, 2 * chat.concurrency, progress)
        progress.stage("Writing shards")
        _drop_twin_chains(corpus, Duplicates(recipe.gates.duplicate_jaccard))
        shards = write_shards(corpus.outcomes("accepted"), out, recipe.shards)
        report = funnel.tally(
            corpus.outcomes(), recipe.model.name, chat.spend, recipe.shards, shards
        )
        write_lines(out / funnel.FILE, [report.model_dump_json(indent=2)])
    return report


@contextmanager
def _own(out: Path) -> Iterator[None]:
    ours = [out / funnel.FILE, out / corpus_file.FILE, *shard_files(out)]
    if not (out / _LEDGER).exists() and (taken := [path for path in ours if path.exists()]):
        raise InterleaveError(f"{taken[0]} would be overwritten, and {out} is not a run folder")
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise InterleaveError(f"another run is using {out}") from None
    with lock:
        yield


def _screen(recipe: Recipe, corpus: Corpus, progress: RunProgress) -> None:
    """Reads everything before the first request, so that a bad location costs nothing."""
    progress.stage("Reading sources")
    seen = Duplicates(recipe.gates.duplicate_jaccard)
    for place, item in enumerate(select(recipe.sources, recipe.limit)):
        outcome = screen(item, recipe.gates, seen)
        corpus.put(place, outcome)
        progress.advance(None if outcome.status == "accepted" else outcome)


async def _make_chains(
    maker: ChainMaker, corpus: Corpus, workers: int, progress: RunProgress
) -> None:
    places = corpus.places("accepted")
    progress.stage("Making chains", len(places))
    waiting = iter(places)

    async def work() -> None:
        for place in waiting:
            document = corpus.at(place).document
            assert document, "screening keeps the document"
            outcome = await maker.make(document)
            corpus.put(place, outcome)
            progress.advance(outcome)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def _drop_twin_chains(corpus: Corpus, seen: Duplicates) -> None:
    """In source order, so that the survivor does not depend on which reply came first."""
    for place in corpus.places("accepted"):
        outcome = corpus.at(place)
        assert outcome.chain, "an accepted outcome has a chain"
        check = seen.offer(outcome.id, to_tagged(outcome.chain.steps))
        if not check.passed:
            corpus.put(place, ended_by(outcome, check))
