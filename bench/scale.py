"""The full job's mixture against the load server, at two sizes, and what follows a run.

`python bench/scale.py` uses 1,150 and 11,500 samples; `python bench/scale.py 11500 115000` takes
about an hour. `ratio` is the small run's CPU per sample over the large one's: 1 is linear.
"""

import json
import sys
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import SAMPLES, books
from bench.load import mixture
from bench.load.runs import timed, write_recipe
from bench.load.server import load_server


def measure(samples: int, folder: Path) -> dict[str, dict]:
    library, out = folder / "library", folder / "run"
    # Apart, because a child's peak memory starts at its parent's.
    writer = Process(target=mixture.write_sources, args=(books() or SAMPLES, library, samples))
    writer.start()
    writer.join()
    found = {}

    def record(name, *arguments):
        found[name] = timed("-m", "interleave", *arguments)
        print(samples, name, found[name], flush=True)

    with load_server() as server:
        tables = mixture.tables(library, samples)
        recipe = write_recipe(folder / "recipe.toml", server.recipe(library, 32, **tables))
        record("run", "run", recipe, "--out", out)
        asked = server.counts()
        report = json.loads((out / "report.json").read_text(encoding="utf-8"))
        counts = {name: report[name] for name in ("documents", "accepted", "shortfalls")}
        print(samples, counts, flush=True)
        record("rerun", "run", recipe, "--out", out)
        if server.counts() != asked:
            sys.exit("the rerun called the server")
        next(library.glob("papers/*/main.tex")).touch()
        record("rerun after a source is touched", "run", recipe, "--out", out)
        if server.counts() != asked:
            sys.exit("that rerun called the server")
    record("report", "report", out)
    return found | {"counts": counts | asked}


def main():
    results = {}
    for samples in map(int, sys.argv[1:] or (1_150, 11_500)):
        with TemporaryDirectory() as scratch:
            results[samples] = measure(samples, Path(scratch))
    each_sample = [each["run"]["cpu"] / samples for samples, each in results.items()]
    print(json.dumps(results | {"ratio": round(each_sample[0] / each_sample[-1], 2)}))


if __name__ == "__main__":
    main()
