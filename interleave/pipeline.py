"""The main job, from sources to shards. Running it again resumes it."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from gates.gain.gate import InformationGain
from gates.judge import Judge
from interleave import corpus as corpus_file
from interleave import funnel
from interleave.chain_maker import ChainMaker
from interleave.corpus import Corpus, rebuild_corpus
from interleave.decisions import Decisions
from interleave.files import write_lines
from interleave.ledger import LEDGER_FILE, Ledger, RecordedChat, RecordedScorer, Spend
from interleave.models import open_chat, open_scorer, open_vision
from interleave.progress import RunProgress
from interleave.recipe import Recipe
from interleave.restructure.passages import passages
from interleave.restructure.planner import Planner
from interleave.run_folder import store_recipe
from interleave.screening import Screen
from interleave.selection import select
from interleave.shards import shard_files, shard_row, write_shards
from interleave.tokens import CountTokens, token_counter
from schemas.errors import InterleaveError

_GATE_THREADS = 4


async def run_pipeline(recipe: Recipe, out: Path, progress: RunProgress) -> funnel.Report:
    if any(folder.resolve() == out.resolve() for folder in recipe.screen.earlier_runs):
        raise InterleaveError(f"screen.earlier_runs names this run's own folder, {out}")
    with _own(out), closing(Ledger(out / LEDGER_FILE)) as ledger, rebuild_corpus(out) as corpus:
        # Everything is read before the first request, so that a mistake there costs nothing.
        progress.stage("Reading sources")
        screen = Screen(recipe.screen, recipe.exercises)
        split = partial(
            passages, characters=recipe.plan.passage_characters, can_see=bool(recipe.vision)
        )
        for place, item in enumerate(select(recipe.admitting(), recipe.limit, split)):
            corpus.put(place, outcome := screen.before_model(item))
            progress.advance(None if outcome.status == "accepted" else outcome)
            await asyncio.sleep(0)  # Lets Ctrl-C in.
        count_tokens = token_counter(recipe.shards.tokenizer)

        spend = await _make_chains(recipe, corpus, ledger, count_tokens, progress)

        progress.stage("Writing shards")
        for place in corpus.places("accepted"):
            if (outcome := screen.after_model(corpus.at(place))).status != "accepted":
                corpus.put(place, outcome)
        decisions = Decisions(corpus, recipe.shards.validation_share)
        rows = map(shard_row, corpus.outcomes("accepted"))
        report = funnel.tally(
            corpus.outcomes(),
            model=recipe.model.name,
            scorer=recipe.scorer.name,
            spent=spend,
            decisions=decisions.summary(),
            unsought_questions=screen.unsought_questions,
            shard_settings=recipe.shards,
            shards=write_shards(rows, out / "shards", recipe.shards)
            + write_shards(decisions.rows(count_tokens), out / "decisions", recipe.shards),
        )
        store_recipe(out, recipe)
        write_lines(out / funnel.FILE, [report.model_dump_json(indent=2)])
    return report


@contextmanager
def _own(out: Path) -> Iterator[None]:
    ours = [out / funnel.FILE, out / corpus_file.FILE, *shard_files(out / "shards")]
    ours += shard_files(out / "decisions")
    if not (out / LEDGER_FILE).exists() and (taken := [path for path in ours if path.exists()]):
        raise InterleaveError(f"{taken[0]} would be overwritten, and {out} is not a run folder")
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise InterleaveError(f"another run is using {out}") from None
    with lock:
        yield


async def _make_chains(
    recipe: Recipe, corpus: Corpus, ledger: Ledger, count_tokens: CountTokens, progress: RunProgress
) -> Spend:
    planner = Planner(recipe.plan)
    scorer = open_scorer(recipe.scorer)
    gain = InformationGain(RecordedScorer(scorer, ledger), recipe.gates.threshold(scorer.identity))
    judge = Judge(gain, planner.examples, recipe.exercises.keep_unverified)
    await asyncio.to_thread(scorer.check)
    places = corpus.places("accepted")
    progress.stage("Making chains", len(places))
    waiting = iter(places)

    async def work(maker: ChainMaker) -> None:
        for place in waiting:
            corpus.put(place, outcome := await maker.make(corpus.at(place)))
            progress.advance(outcome)

    threads, spend = ThreadPoolExecutor(_GATE_THREADS), Spend()
    chat = RecordedChat(open_chat(recipe.model), ledger, spend)
    vision = RecordedChat(open_vision(recipe.vision), ledger, spend) if recipe.vision else None
    maker = ChainMaker(
        chat, planner, judge, recipe.gates.direct_test, count_tokens, threads, vision
    )
    try:
        async with (
            aclosing(chat),
            aclosing(vision) if vision else nullcontext(),
            asyncio.TaskGroup() as group,
        ):
            # Twice the model's concurrency, so that it has work while other chains are gated.
            for _ in range(2 * chat.concurrency):
                group.create_task(work(maker))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        threads.shutdown(cancel_futures=True)
    return spend
