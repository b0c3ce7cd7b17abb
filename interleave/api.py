"""The Python API. Each command of the command line calls one of these."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from gates.gain.thresholds import Calibration
from gates.settings import GateSettings
from interleave.corpus import read_corpus
from interleave.exports import FORMATS
from interleave.files import write_lines
from interleave.funnel import Report, read_report
from interleave.ledger import LEDGER_FILE, Ledger, RecordedScorer
from interleave.models import ScorerSettings, open_scorer
from interleave.progress import run_progress
from interleave.recipe import Recipe, load_recipe, starter_recipe
from interleave.selection import select
from interleave.toml_files import validated
from schemas.chain import Chain
from schemas.document import Document, Unreadable
from schemas.errors import InterleaveError
from schemas.outcome import Outcome, Status
from sources import parse_source

Inputs = Recipe | str | Path | Sequence[str | Path]
"""A recipe, a recipe's file, or one or more `KIND:LOCATION` sources."""


def run(
    inputs: Inputs,
    out: str | Path,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    books: Sequence[str] = (),
    chapters: Sequence[str | int] = (),
    progress: bool = False,
) -> Report:
    """Makes shards in `out`, or resumes making them. Arguments override the recipe."""
    from interleave.pipeline import run_pipeline

    served = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    recipe = _recipe(inputs, limit, books, chapters, served)
    with run_progress(progress) as display:
        job = run_pipeline(recipe, Path(out), display)
        if not _in_event_loop():
            return asyncio.run(job)
        with ThreadPoolExecutor(1) as thread:  # A notebook's own loop is already running here.
            return thread.submit(asyncio.run, job).result()


def extract(
    inputs: Inputs,
    out: str | Path,
    *,
    limit: int | None = None,
    books: Sequence[str] = (),
    chapters: Sequence[str | int] = (),
    progress: bool = False,
) -> tuple[int, list[Unreadable]]:
    """Writes documents as JSON Lines, whatever their licence. Returns their count and the rest."""
    recipe = _recipe(inputs, limit, books, chapters, {})
    unreadable = []
    with run_progress(progress) as display:
        display.stage("Reading sources")

        def rows() -> Iterator[str]:
            for item in select(recipe.admitting(), recipe.limit):
                display.advance()
                if isinstance(item, Document):
                    yield item.model_dump_json()
                else:
                    unreadable.append(item)

        return write_lines(Path(out), rows()), unreadable


def check(
    chains: str | Path,
    out: str | Path,
    *,
    recipe: Recipe | str | Path | None = None,
    progress: bool = False,
) -> tuple[int, int, list[str]]:
    """Gates `{"id", "text"}` rows. Returns how many were read and accepted, and the errors."""
    from gates.gain.gate import InformationGain
    from gates.judge import Judge
    from interleave.checking import check_file

    if Path(chains).resolve() == Path(out).resolve():
        raise InterleaveError(f"{out} is the input; write the verdicts to another file")
    settings = _unchanged_recipe(recipe) if recipe else None
    scorer = open_scorer(settings.scorer if settings else ScorerSettings())
    threshold = (settings.gates if settings else GateSettings()).threshold(scorer.identity)
    accepted, errors = 0, []
    with run_progress(progress) as display, closing(Ledger(Path(":memory:"))) as ledger:
        display.stage("Checking chains")
        judge = Judge(InformationGain(RecordedScorer(scorer, ledger), threshold))

        def rows() -> Iterator[str]:
            nonlocal accepted
            for row in check_file(Path(chains), judge):
                accepted += row.accepted
                errors.extend([row.reason] * row.error)
                display.advance()
                yield row.model_dump_json()

        return write_lines(Path(out), rows()), accepted, errors


def calibrate(
    inputs: Inputs,
    out: str | Path,
    *,
    scorer: str | None = None,
    images: int = 100,
    false_accept_rate: float = 0.05,
    progress: bool = False,
) -> Calibration:
    """Writes `calibration.json` and a plot. `inputs` may name a run's folder, a recipe, or both."""
    from interleave import calibration

    if not (0 <= false_accept_rate < 1 and images > 0):
        raise InterleaveError("the false-accept rate must be from 0 to under 1, and images over 0")
    named = [inputs] if isinstance(inputs, Recipe | str | Path) else list(inputs)
    runs = [each for each in named if not isinstance(each, Recipe) and Path(each).is_dir()]
    rest = [each for each in named if each not in runs and not isinstance(each, Recipe)]
    recipe = inputs if isinstance(inputs, Recipe) else _unchanged_recipe(rest) if rest else None
    settings = recipe.scorer if recipe else ScorerSettings()
    opened = open_scorer(settings.model_copy(update=_given(name=scorer)))
    opened.check()
    made: Iterator[tuple[Document | Unreadable | None, Chain | None]]
    if recipe and not runs:
        made = ((item, None) for item in select(recipe.sources, recipe.limit))
    else:
        made = ((each.document, each.chain) for folder in runs for each in outcomes(folder))
    Path(out).mkdir(parents=True, exist_ok=True)
    with run_progress(progress) as display, closing(Ledger(Path(out, LEDGER_FILE))) as ledger:
        display.stage("Reading images")
        pool = calibration.real_images((d, chain) for d, chain in made if isinstance(d, Document))
        cases = calibration.with_controls(list(pool), images)
        scores = calibration.score_cases(cases, RecordedScorer(opened, ledger), display)
    fakes = {name: each for name, each in scores.items() if name != calibration.REAL}
    result = calibration.calibrated(
        scores[calibration.REAL], fakes, opened.identity, false_accept_rate
    )
    calibration.save(result, scores, Path(out))
    return result


def init(path: str | Path = "recipe.toml") -> Path:
    """Writes a commented recipe. It never overwrites a file."""
    if Path(path).exists():
        raise InterleaveError(f"{path} already exists")
    write_lines(Path(path), [starter_recipe()])
    return Path(path)


def report(folder: str | Path) -> Report:
    return read_report(Path(folder))


def outcomes(folder: str | Path, status: Status | None = None) -> Iterator[Outcome]:
    with read_corpus(Path(folder)) as corpus:
        yield from corpus.outcomes(status)


def show(folder: str | Path, id: str | None = None) -> Outcome:
    """One document's chain and verdicts. Without an id, the first accepted one."""
    with read_corpus(Path(folder)) as corpus:
        if id:
            return corpus.find(id)
        if first := next(corpus.outcomes("accepted"), None):
            return first
    raise InterleaveError(f"{folder} has no accepted chain; `interleave report` says why")


def export(folder: str | Path, format: str, out: str | Path) -> int:
    """Returns the number of chains written."""
    if format not in FORMATS:
        raise InterleaveError(f"unknown format {format}; the formats are: {', '.join(FORMATS)}")
    return FORMATS[format](Path(folder), Path(out))


def _recipe(
    inputs: Inputs,
    limit: int | None,
    books: Sequence[str],
    chapters: Sequence[str | int],
    model: dict[str, str | None],
) -> Recipe:
    data = _unchanged_recipe(inputs).model_dump(exclude_unset=True)
    data |= _given(limit=limit)
    data["model"] = data.get("model", {}) | _given(**model)
    chosen = _given(books=books or None, chapters=chapters or None)
    data["sources"] = [source | chosen for source in data["sources"]]
    return validated(data, Recipe, "options")


def _unchanged_recipe(inputs: Inputs) -> Recipe:
    if isinstance(inputs, Recipe):
        return inputs
    names = [str(inputs)] if isinstance(inputs, str | Path) else [str(each) for each in inputs]
    if any(name.lower().endswith(".toml") or Path(name).is_file() for name in names):
        if len(names) > 1:
            raise InterleaveError("give either one recipe or sources, not both")
        return load_recipe(Path(names[0]))
    return validated({"sources": [parse_source(name) for name in names]}, Recipe, "options")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
