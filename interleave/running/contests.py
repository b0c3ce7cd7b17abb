"""From rated answers to `contests.jsonl`: read, screen and split, with no chain paid for."""

import json
from contextlib import aclosing, closing
from pathlib import Path

from gates.licence import licence
from interleave.calls import Calls
from interleave.concurrency import task_group
from interleave.humour.report import OMITTED_FILE, REPORT_FILE, Preparation, omissions, tally
from interleave.humour.safety import Safety
from interleave.publishing.run_folder import claimed
from interleave.recipes.recipe import Recipe
from interleave.running.selection import select
from interleave.storage.ledger import LEDGER_FILE, Ledger
from interleave.terminal.progress import RunProgress
from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.files import write_lines
from schemas.humour import CONTESTS_FILE, Screen, contest_of, with_game
from sources.settings import side_by_side

_CONTESTS_AT_ONCE = 64


async def prepare_contests(recipe: Recipe, out: Path, progress: RunProgress) -> Preparation:
    sources = [each for each in recipe.sources if each.kind == "oogiri"]
    if not sources:
        raise InterleaveError("there is no source of rated answers, such as oogiri:FOLDER")
    ours = (out / name for name in (CONTESTS_FILE, REPORT_FILE))
    if not (out / OMITTED_FILE).exists() and (taken := next(filter(Path.exists, ours), None)):
        raise InterleaveError(f"{taken} would be overwritten, and `prepare` did not write it")
    progress.stage("Reading sources")
    items = [_licensed(each, recipe) for each in select(side_by_side(sources), recipe.limit)]

    with claimed(out), closing(Ledger(out / LEDGER_FILE)) as ledger:
        async with aclosing(Calls(ledger, recipe.budget, out)) as calls:
            safety = Safety(recipe.safety, calls, out, recipe.model, recipe.vision)
            while True:
                sifted = await _sifted(items, safety, progress)
                progress.stage("Waiting for batches")
                if not await calls.next_round():
                    break
        safety.write_ballots()
        report = tally(sifted, safety.screened_by, safety.open_ballots, calls.spend)
        _write(sifted, safety.screened_by, out)
        write_lines(out / REPORT_FILE, [report.model_dump_json(indent=2)])
    return report


def _licensed(item: Document | Unreadable, recipe: Recipe) -> Document | Unreadable:
    if isinstance(item, Unreadable) or (check := licence(item, recipe.screen.licences)).passed:
        return item
    assert item.game, "the source gives only contests"
    return with_game(item, item.game.without_answers("licence", check.reason))


async def _sifted(
    items: list[Document | Unreadable], safety: Safety, progress: RunProgress
) -> list[Document | Unreadable]:
    progress.stage("Screening contests", len(items))
    sifted, waiting = list(items), enumerate(items)

    async def work() -> None:
        for place, item in waiting:
            if isinstance(item, Document):
                sifted[place] = await safety.sift(item)
            progress.advance()

    async with task_group() as group:
        for _ in range(_CONTESTS_AT_ONCE):
            group.create_task(work())
    return sifted


def _write(items: list[Document | Unreadable], screened_by: Screen, out: Path) -> None:
    """The omissions come first, since their file marks the others as ours."""
    omitted = ({"id": item.id} | each.model_dump() for item in items for each in omissions(item))
    write_lines(out / OMITTED_FILE, (json.dumps(row, ensure_ascii=False) for row in omitted))
    kept = (each for each in items if isinstance(each, Document) and each.answer)
    rows = (contest_of(each).model_copy(update={"screened_by": screened_by}) for each in kept)
    write_lines(out / CONTESTS_FILE, (row.model_dump_json() for row in rows))
