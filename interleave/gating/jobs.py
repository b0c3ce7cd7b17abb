"""Opens the scorer or the critic that `check` needs, and writes the rows."""

import logging
from contextlib import aclosing, closing
from functools import partial
from pathlib import Path

from gates.gain.gate import InformationGain
from interleave.calls import Calls
from interleave.calls.draining import DrainingChat, drained
from interleave.gating.checking import Checked, Judge, by_critic, by_score, check_file
from interleave.models import ModelSettings, open_scorer
from interleave.recipes.recipe import Recipe
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.terminal.progress import RunProgress
from interleave.writing.asking import Model, Prompts
from schemas.counting import counted
from schemas.errors import PostponedError
from schemas.files import replacing
from schemas.locks import exclusive

Counts = tuple[int, int, list[str]]
"""The rows read, those accepted, and why some could not be checked."""

_log = logging.getLogger(__name__)
# Rows that may finish behind a slow one, for each request that the model can work on.
_BACKLOG = 8


async def check_by_score(chains: Path, out: Path, recipe: Recipe, progress: RunProgress) -> Counts:
    scorer = open_scorer(recipe.scorer)
    gain = InformationGain(scorer, recipe.gates.threshold(scorer.identity))
    scorer.check()
    _log.warning("No model is named, so a score judges the images. It catches only crude fakes.")
    judge = by_score(gain, recipe.gates.own_gates())
    counts, _ = await _write_rows(chains, out, judge, "score", 1, progress)
    return counts


async def check_by_critic(
    chains: Path, out: Path, critic: ModelSettings, recipe: Recipe, progress: RunProgress
) -> Counts:
    """Its replies stay in a folder beside `out`, so that the same command resumes."""
    prompts, folder = Prompts(recipe.writer.prompts), out.with_name(f"{out.name}.ledger")
    with (
        exclusive(folder / ".lock", "check", folder),
        closing(Ledger(folder / LEDGER_FILE)) as ledger,
    ):
        async with aclosing(Calls(ledger, recipe.budget, folder)) as calls:
            chat, useless = DrainingChat(calls.chat(critic)), partial(calls.useless, critic)
            model = Model(chat.complete, attempts=recipe.writer.attempts, useless=useless)
            judge = by_critic(model, prompts, recipe.gates.own_gates())
            at_once = _BACKLOG * chat.concurrency
            async with drained([chat], progress):
                # One round does it, unless replies come in batches.
                while True:
                    counts, waiting = await _write_rows(
                        chains, out, judge, "critic", at_once, progress
                    )
                    progress.stage("Waiting for batches")
                    if not await calls.next_round(progress.reach):
                        break
    if waiting and (cause := waiting[0].waiting):
        summary = f"{counted(len(waiting), 'chain')} of {counts[0]:,} waiting"
        raise PostponedError(cause, f"{summary}: {waiting[0].reason}")
    return counts


async def _write_rows(
    chains: Path, out: Path, judge: Judge, name: str, at_once: int, progress: RunProgress
) -> tuple[Counts, list[Checked]]:
    """Also gives the rows that wait for a batch or for more budget."""
    progress.stage("Checking chains")
    rows, accepted, errors, waiting = 0, 0, list[str](), list[Checked]()
    with replacing(out) as scratch, scratch.open("wb") as file:

        def write(row: Checked) -> None:
            nonlocal rows, accepted
            file.write(f"{row.model_copy(update={'judge': name}).model_dump_json()}\n".encode())
            rows, accepted = rows + 1, accepted + row.accepted
            if row.waiting:
                waiting.append(row)
            elif row.error:
                errors.append(row.reason)
            progress.advance()

        await check_file(chains, judge, write, at_once)
    return (rows, accepted, errors), waiting
