"""Opens the scorer or the critic that `check` needs, and writes the rows."""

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
from schemas.files import replacing
from schemas.locks import exclusive

Tally = tuple[int, int, list[str]]
"""The rows read, those accepted, and why some could not be checked."""

# Rows that may finish behind a slow one, for each request that the model can work on.
_BACKLOG = 8


async def check_by_score(chains: Path, out: Path, recipe: Recipe, progress: RunProgress) -> Tally:
    scorer = open_scorer(recipe.scorer)
    gain = InformationGain(scorer, recipe.gates.threshold(scorer.identity))
    scorer.check()
    return await _write_rows(chains, out, by_score(gain, recipe.gates.own_gates()), 1, progress)


async def check_by_critic(
    chains: Path, out: Path, critic: ModelSettings, recipe: Recipe, progress: RunProgress
) -> Tally:
    """Its replies stay in a folder beside `out`, so that the same command resumes."""
    prompts, folder = Prompts(recipe.writer.prompts), out.with_name(f"{out.name}.ledger")
    with (
        exclusive(folder / ".lock", "check", folder),
        closing(Ledger(folder / LEDGER_FILE)) as ledger,
    ):
        async with aclosing(Calls(ledger, recipe.budget, folder)) as calls:
            chat, useless = DrainingChat(calls.chat(critic)), partial(calls.useless, critic)
            model = Model(chat.complete, attempts=recipe.writer.attempts, useless=useless)
            judge, at_once = (
                by_critic(model, prompts, recipe.gates.own_gates()),
                _BACKLOG * chat.concurrency,
            )
            async with drained([chat], progress):
                # One round does it, unless replies come in batches.
                while True:
                    tally = await _write_rows(chains, out, judge, at_once, progress)
                    progress.stage("Waiting for batches")
                    if not await calls.next_round(progress.reach):
                        return tally


async def _write_rows(
    chains: Path, out: Path, judge: Judge, at_once: int, progress: RunProgress
) -> Tally:
    progress.stage("Checking chains")
    rows, accepted, errors = 0, 0, list[str]()
    with replacing(out) as scratch, scratch.open("wb") as file:

        def write(row: Checked) -> None:
            nonlocal rows, accepted
            file.write(f"{row.model_dump_json()}\n".encode())
            rows, accepted = rows + 1, accepted + row.accepted
            errors.extend([row.reason] * row.error)
            progress.advance()

        await check_file(chains, judge, write, at_once)
    return rows, accepted, errors
