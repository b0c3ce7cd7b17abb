"""How far `estimate` is from full runs, without a pilot and with one.

Run `python -m bench.estimates`. The load server's replies take every path of a run, but their
lengths and yield are made up, so only the pilot's figures say much.
"""

import asyncio
import json
import random
import tempfile
import time
from pathlib import Path
from threading import Semaphore

import numpy as np

import interleave
from bench.common import SAMPLES, books
from bench.load.server import body_for
from interleave.estimating.guesses import Figures
from interleave.estimating.summarising import summarise
from interleave.estimating.survey import survey
from interleave.running.screening import Screen
from interleave.storage.corpus import read_corpus
from interleave.terminal.progress import run_progress
from tests.roles import text_of
from tests.servers import mock_server

PILOT, RESAMPLES = 100, 100
CONCURRENCY, SLOTS, TOKENS_A_SECOND = 32, 24, 130
PRICES = {"input_price": 2, "cached_input_price": 0.5, "output_price": 10}
JOBS = {
    "physics": (
        "osbooks-university-physics-bundle",
        {"books": ["university-physics-volume-1"]},
        {},
    ),
    "algebra, quota": (
        "osbooks-prealgebra-bundle",
        {"books": ["prealgebra-2e"]},
        {"openstax": 100},
    ),
}
_slots = Semaphore(SLOTS)


def replay(request: dict):
    """Its tokenizer is not ours, and it caches each system message."""
    body = body_for(request)
    usage = body["usage"]
    usage["prompt_tokens_details"] = {"cached_tokens": len(text_of(request, 0)) // 3}
    with _slots:
        time.sleep(usage["completion_tokens"] / TOKENS_A_SECOND)
    return 200, {}, body


def errors(estimate, truth: dict[str, float]) -> dict[str, float]:
    return {
        name: getattr(estimate, name).likely / (value or 1) - 1 for name, value in truth.items()
    }


def resample(recipe, run: Path, truth: dict[str, float]) -> None:
    """Other pilots, drawn from the full run's outcomes."""
    with run_progress(False) as progress, read_corpus(run) as corpus:
        found = asyncio.run(survey(recipe, Screen(recipe), progress, 0))
        made = [
            Figures(
                0, o.prompt_tokens, o.completion_tokens, o.cost, 0, 0, 0, o.status == "accepted"
            )
            for o in corpus.outcomes()
            if o.prompt_tokens
        ]
    chance, [shelf] = random.Random(0), found.shelves.values()
    shelf.critiques.clear()  # These outcomes include their planted faults.
    for size in (each for each in (30, PILOT, 2 * PILOT) if each < len(made)):
        estimates = []
        for _ in range(RESAMPLES):
            places = chance.sample(range(len(made)), size)
            shelf.measured = {place: made[place] for place in places}
            estimates.append(summarise(recipe, found, None))
        for name in ("tokens", "cost", "accepted"):
            spans = [getattr(each, name) for each in estimates]
            off = np.abs([span.likely / (truth[name] or 1) - 1 for span in spans])
            inside = np.mean([span.low <= truth[name] <= span.high for span in spans])
            print(
                f"  pilots of {size}, {name}: median error {np.median(off):.1%}, "
                f"{np.mean(off <= 0.15):.0%} within 15%, {inside:.0%} of intervals hold it"
            )


def measure(name: str, recipe, folder: Path) -> tuple[float, float]:
    guessed = interleave.estimate(recipe)
    piloted = interleave.estimate(recipe, folder / "pilot", pilot=PILOT)
    started = time.monotonic()
    report = interleave.run(recipe, folder / "run")
    truth = {
        "tokens": report.prompt_tokens + report.completion_tokens,
        "cost": report.cost,
        "accepted": report.accepted,
        "seconds": time.monotonic() - started,
    }
    requests, seconds = report.spent.requests, truth["seconds"]
    print(f"{name}: {requests} requests, {report.accepted} chains, {seconds:.0f} s")
    for label, estimate in ("no pilot", guessed), (f"pilot of {PILOT}", piloted):
        shown = ", ".join(f"{key} {value:+.1%}" for key, value in errors(estimate, truth).items())
        print(f"  {label}: {shown}", flush=True)
    resample(recipe, folder / "run", truth)
    return abs(errors(guessed, truth)["cost"]), abs(errors(piloted, truth)["cost"])


def main() -> None:
    shelf, results = books(), []
    jobs = JOBS if shelf else {"the sample book": (SAMPLES, {}, {})}
    with mock_server(replay) as chat:
        for name, (location, narrowing, quotas) in jobs.items():
            source = {
                "kind": "openstax",
                "location": str((shelf or Path()) / location),
                **narrowing,
            }
            model = {"name": chat.model, "base_url": chat.base_url, "concurrency": CONCURRENCY}
            tables = {"sources": [source], "quotas": quotas, "model": model | PRICES}
            with tempfile.TemporaryDirectory() as folder:
                results.append(
                    measure(name, interleave.Recipe.model_validate(tables), Path(folder))
                )
    guessed, piloted = np.mean(results, axis=0)
    figures = {
        "guess_error": guessed,
        "pilot_error": piloted,
        "ratio": guessed / max(piloted, 0.001),
    }
    print(json.dumps({key: round(value, 3) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
