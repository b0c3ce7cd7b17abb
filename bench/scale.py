"""The job that `init` writes, against the load server, at two sizes, and what follows a run.

`python bench/scale.py` uses 230 and 2,300 samples; `python bench/scale.py 11500 115000` takes
about an hour. Each size has its share of the generated tasks too, about four to a sample.
`ratio` is the small run's CPU per sample over the large one's: 1 is linear.
"""

import json
import sys
from argparse import ArgumentParser
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import SAMPLES, books
from bench.load import mixture
from bench.load.runs import timed, write_recipe
from bench.load.server import load_server

_RENDERED = 200


def measure(samples: int, folder: Path) -> dict[str, dict]:
    library, out = folder / "library", folder / "run"
    # Apart, because a child's peak memory starts at its parent's.
    writer = Process(target=mixture.write_sources, args=(books() or SAMPLES, library, samples))
    writer.start()
    writer.join()
    found = {}

    def record(name, *arguments):
        server.forget()
        found[name] = timed("-m", "interleave", *arguments) | {"requests": server.counts()["chats"]}
        print(samples, name, found[name], flush=True)

    with load_server() as server:
        tables = mixture.tables(library, samples)
        recipe = write_recipe(folder / "recipe.toml", server.recipe(library, 32, **tables))
        record("run", "run", recipe, "--out", out)
        report = json.loads((out / "report.json").read_text(encoding="utf-8"))
        found["made"] = {name: each["accepted"] for name, each in report["sources"].items()}
        found["made"] |= {"decisions": 2 * report["decisions"]["pairs"]}
        found["made"] |= {"tokens": sum(each["tokens"] for each in report["shards"])}
        print(samples, found["made"], "short by", report["shortfalls"], flush=True)
        record("rerun", "run", recipe, "--out", out)
        record("report", "report", out)
        _edit(library / "papers/00001/main.tex", "\\section", "shows it.", "shows it well.")
        record("rerun after a paper is edited", "run", recipe, "--out", out)
        _edit(library / "books/modules/m0x0/index.cnxml", "<example", " the ", " just the ")
        record("rerun after a module is edited", "run", recipe, "--out", out)
        record("export", "export", out, "--format", "jsonl", "--out", folder / "export")
        record(f"render of {_RENDERED}", "render", out, "--limit", _RENDERED)
    if report["shortfalls"] or found["rerun"]["requests"]:
        sys.exit("a quota is not met, or the rerun called the server")
    return found


def _edit(file: Path, after: str, old: str, new: str) -> None:
    head, tail = file.read_text(encoding="utf-8").split(after, 1)
    assert old in tail
    file.write_text(head + after + tail.replace(old, new, 1), encoding="utf-8")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=(230, 2_300))
    parser.add_argument("--keep", type=Path, help="a new folder for the sources and the runs")
    given, results = parser.parse_args(), {}
    for samples in sorted(given.sizes):
        with TemporaryDirectory() as scratch:
            results[samples] = measure(samples, Path(given.keep or scratch, str(samples)))
    each_sample = [each["run"]["cpu"] / samples for samples, each in results.items()]
    print(json.dumps(results | {"ratio": round(each_sample[0] / each_sample[-1], 2)}))


if __name__ == "__main__":
    main()
