"""Auditing a run. The page's libraries load only when they are needed."""

import getpass
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from interleave.storage.reviews import reviewer_name
from interleave.terminal.progress import run_progress
from schemas.errors import InterleaveError
from schemas.files import one_or_many, user_path, write_lines
from schemas.outcome import Outcome

if TYPE_CHECKING:
    from interleave.audit.audited import AuditedRun
    from interleave.audit.ballots import Tally
    from interleave.audit.comparison import Comparison
    from interleave.audit.importing import Imported
    from interleave.audit.summary import ReviewSummary
    from interleave.storage.corpus import Summary


def review(
    folder: str | Path,
    *,
    port: int = 8765,
    host: str = "127.0.0.1",
    reviewer: str | None = None,
    size: int | None = None,
    seed: int | None = None,
    rejected: bool = False,
    held: bool = False,
    ballot: str | None = None,
    open_browser: bool = False,
    progress: bool = False,
) -> None:
    """Prints the page's address, and serves it until interrupted. Port 0 takes a free one."""
    import webbrowser

    from interleave.audit.ballots import BallotDesk
    from interleave.audit.desk import ChainDesk
    from interleave.audit.keeper import ShardKeeper
    from interleave.audit.server import Server

    if ballot and (rejected or held or size is not None or seed is not None):
        raise InterleaveError("a ballot has no batch: leave out --size, --seed, --rejected, --held")
    name = reviewer_name(reviewer) if reviewer else ""
    with suppress(ImportError, KeyError, OSError):  # Without a login name, the page asks.
        name = name or getpass.getuser()
    with ExitStack() as stack:
        if ballot:
            routes = BallotDesk(user_path(folder), ballot, name).routes
            server = stack.enter_context(Server(routes, host, port))
        else:
            run, start = _audited(folder, size, seed), _queue(rejected, held)
            if held:
                _chains(run, start)
            stack.enter_context((keeper := ShardKeeper(run.folder)).working(progress))
            routes = ChainDesk(run, name, start, keeper).routes
            server = stack.enter_context(Server(routes, host, port))
            run.remember()
        with suppress(KeyboardInterrupt):
            print(f"Review at {server.url} (Ctrl-C stops; each verdict is saved)", flush=True)
            if open_browser:
                webbrowser.open(server.url)
            server.serve_forever()


def review_summary(
    folder: str | Path, *, out: str | Path | None = None, progress: bool = False
) -> "ReviewSummary":
    """Also brings the shards up to date. `out` names an HTML file for the plots."""
    from interleave.audit.keeper import refresh_shards
    from interleave.audit.summary import summarise

    summary = summarise(_audited(folder), refresh_shards(user_path(folder), progress))
    _write_page(out, "summary", summary=summary)
    return summary


def review_compare(
    before: str | Path, after: str | Path, *, out: str | Path | None = None
) -> "Comparison":
    from interleave.audit.comparison import compare

    comparison = compare(_audited(before), _audited(after))
    _write_page(out, "comparison", comparison=comparison)
    return comparison


def review_tally(folder: str | Path, ballot: str) -> "Tally":
    from interleave.audit.ballots import tally

    return tally(user_path(folder), ballot)


def review_export(
    folder: str | Path,
    out: str | Path,
    *,
    reviewer: str | None = None,
    size: int | None = None,
    seed: int | None = None,
    rejected: bool = False,
    held: bool = False,
    progress: bool = False,
) -> int:
    """Writes the batch as .html, .xlsx or .csv, and returns its size."""
    from interleave.audit.sheets import write_batch

    run = _audited(folder, size, seed)
    chains = _chains(run, _queue(rejected, held))
    with run_progress(progress) as display:
        display.stage("Writing the batch", len(chains))

        def outcomes() -> Iterator[Outcome]:
            for chain in chains:
                yield run.outcome(chain)
                display.advance()

        write_batch(run, outcomes(), reviewer_name(reviewer) if reviewer else "", user_path(out))
    run.remember()
    return len(chains)


def review_import(
    folder: str | Path,
    files: str | Path | Sequence[str | Path],
    *,
    reviewer: str | None = None,
    encoding: str | None = None,
    withdraw: bool = False,
    progress: bool = False,
) -> "Imported":
    """`files` are sheets, or other runs' folders. `reviewer` is who filled a sheet in.

    `encoding` is for CSV files that are not Unicode. With `withdraw`, a row that accepts a chain
    takes back its reviewer's stored rejection.
    """
    from interleave.audit.importing import import_reviews
    from interleave.audit.keeper import refresh_shards

    paths = [*map(user_path, one_or_many(files))]
    imported = import_reviews(_audited(folder), paths, reviewer, encoding, withdraw)
    return imported.model_copy(update={"shard_error": refresh_shards(user_path(folder), progress)})


def _audited(folder: str | Path, size: int | None = None, seed: int | None = None) -> "AuditedRun":
    from interleave.audit.audited import AuditedRun
    from interleave.config.toml_files import given

    return AuditedRun(user_path(folder), **given(size=size, seed=seed))


def _queue(rejected: bool, held: bool) -> str:
    if rejected and held:
        raise InterleaveError("give --rejected or --held, not both")
    return "rejected" if rejected else "held" if held else "batch"


def _chains(run: "AuditedRun", queue: str) -> "list[Summary]":
    batch = run.gate_rejects if queue == "rejected" else run.batch
    if not (chains := run.held() if queue == "held" else batch.chains):
        raise InterleaveError(f"{run.folder} has no {queue.replace('batch', 'accepted')} chain")
    return chains


def _write_page(out: str | Path | None, template: str, **values: object) -> None:
    from interleave.audit.views import is_plots, page, render

    if not out:
        return
    if (path := user_path(out)).suffix.lower() != ".html":
        raise InterleaveError(f"{out}: the name must end in .html")
    if path.exists() and not (path.is_file() and is_plots(path.read_bytes())):
        raise InterleaveError(f"{out} exists, and is not a page of plots; choose another name")
    write_lines(path, [page(template, (), {}, render(template, **values)).html])
