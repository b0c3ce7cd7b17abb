"""A run of N documents of real size against the load server, at two sizes, and what follows it.

`python bench/scale.py` uses 1,150 and 11,500 documents; `python bench/scale.py 11500 115000` takes
about an hour. `ratio` is the small run's CPU per document over the large one's: 1 is linear.
"""

import json
import sys
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import SAMPLES, books
from bench.load.library import write_library
from bench.load.runs import timed, write_recipe
from bench.load.server import load_server


def measure(documents: int, folder: Path) -> dict[str, dict]:
    library, out = folder / "library", folder / "run"
    # Apart, because a child's peak memory starts at its parent's.
    (writer := Process(target=write_library, args=(books() or SAMPLES, library, documents))).start()
    writer.join()
    found = {}

    def record(name, *arguments):
        found[name] = timed("-m", "interleave", *arguments)
        print(documents, name, found[name], flush=True)

    with load_server() as server:
        recipe = write_recipe(folder / "recipe.toml", server.recipe(library, 32))
        record("run", "run", recipe, "--out", out)
        asked = server.counts()
        record("rerun", "run", recipe, "--out", out)
        if server.counts() != asked:
            sys.exit("the rerun called the server")
        next(library.glob("modules/*/index.cnxml")).touch()
        record("rerun after a source is touched", "run", recipe, "--out", out)
        if server.counts() != asked:
            sys.exit("that rerun called the server")
    record("report", "report", out)
    report = json.loads((out / "report.json").read_text(encoding="utf-8"))
    return found | {"counts": {name: report[name] for name in ("documents", "accepted")} | asked}


def main():
    results = {}
    for documents in map(int, sys.argv[1:] or (1_150, 11_500)):
        with TemporaryDirectory() as scratch:
            results[documents] = measure(documents, Path(scratch))
    small, *_, large = (each["run"]["cpu"] / documents for documents, each in results.items())
    print(json.dumps(results | {"ratio": round(small / large, 2)}))


if __name__ == "__main__":
    main()
