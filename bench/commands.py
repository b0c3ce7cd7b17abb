"""Each command and its Python call, on the samples and on real sources, against the load server.

The real input is a spread of 1,000 documents from the books, papers and designs, or of as many as
the argument says. `ratio` is the Python calls' time over the commands': near 1, both cost the same.
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import SAMPLES, books
from bench.load.runs import timed, write_recipe
from bench.load.server import load_server

SMALL = {"openstax": SAMPLES, "arxiv": SAMPLES / "../paper", "design": SAMPLES / "../design"}


def by_command(name, *arguments, **options):
    flags = [each for key, value in options.items() for each in (f"--{key}", value)]
    return timed("-m", "interleave", *name.split(), *arguments, *flags)


def by_call(name, *arguments, **options):
    given = [repr(str(each)) for each in arguments]
    given += [
        f"{key}={each if isinstance(each, int) else str(each)!r}" for key, each in options.items()
    ]
    function = name.split()[-1].replace("-", "_")
    return timed("-c", f"import interleave; interleave.{function}({', '.join(given)})")


def jobs(folder, recipe, jokes):
    """In a user's order. Each is a label, a command, its arguments and its options."""
    run = folder / "run"
    yield "samples", "samples", [folder / "samples"], {}
    yield "init", "init", [folder / "recipe.toml"], {}
    yield "extract", "extract", [recipe], {"out": folder / "documents.jsonl"}
    yield "estimate", "estimate", [recipe], {}
    yield "run", "run", [recipe], {"out": run}
    yield "run, finished", "run", [recipe], {"out": run}
    yield "report", "report", [run], {}
    yield "show", "show", [run], {}
    yield "render", "render", [run], {}
    yield "render, finished", "render", [run], {}
    for name in "batch.html", "batch.xlsx", "batch.csv":
        yield f"review-export {name}", "review-export", [run], {"out": folder / name}
    _judge(folder / "batch.csv")
    yield "review-import", "review-import", [run, folder / "batch.csv"], {"reviewer": "bench"}
    yield "review-summary", "review-summary", [run], {"out": folder / "summary.html"}
    yield "review-compare", "review-compare", [run, run], {}
    for name in "chains", "jsonl", "megatron", "trl":
        yield f"export {name}", "export", [run], {"format": name, "out": folder / name}
    chains = next(run.glob("shards/open/train-*.jsonl"))
    yield "check", "check", [chains], {"out": folder / "checked.jsonl", "recipe": recipe}
    yield "calibrate", "calibrate", [recipe], {"out": folder / "calibration"}
    yield "clot prepare", "clot prepare", [jokes], {"out": folder / "contests"}


def _judge(sheet):
    """Rejects the first chain, and accepts the others."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        prints = dict.fromkeys(row["fingerprint"] for row in csv.DictReader(file))
    rows = (f"{each},{'accept' if place else 'reject'}" for place, each in enumerate(prints))
    sheet.write_text("\n".join(["fingerprint,verdict", *rows]))


def measure(server, locations, humour, limit):
    found = {}
    for way in by_command, by_call:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            sources = [
                {"kind": kind, "location": str(location), "licence": "MIT"}
                | ({"forms": ["example"]} if kind == "openstax" else {})
                for kind, location in locations.items()
            ]
            tables = server.recipe(folder, 32, sources=sources, review={"min_acceptance": 0})
            recipe = write_recipe(folder / "bench.toml", tables)
            recipe.write_text(f"limit = {limit}\n{recipe.read_text()}")
            jokes = {"sources": [{"kind": "oogiri", "location": str(humour), "licence": "MIT"}]}
            jokes = write_recipe(folder / "jokes.toml", jokes | {"safety": {"enabled": False}})
            for label, name, arguments, options in jobs(folder, recipe, jokes):
                cost = found.setdefault(label, {})[way.__name__] = way(name, *arguments, **options)
                print(label, way.__name__, cost, flush=True)
    return found


def main():
    limit = int(sys.argv[1]) if sys.argv[1:] else 1000
    with load_server() as server:
        results = {"small": measure(server, SMALL, SAMPLES / "../humour", limit)}
        if folder := books():
            real = {
                "openstax": folder,
                "arxiv": folder / "../papers",
                "design": folder / "../designs",
            }
            results["real"] = measure(server, real, folder / "../humour/caption-contest", limit)
    costs = [cost for size in results.values() for cost in size.values()]
    command, call = (
        sum(each[way]["seconds"] for each in costs) for way in ("by_command", "by_call")
    )
    helped = min(timed("-m", "interleave", "--help")["seconds"] for _ in range(5))
    print(json.dumps(results | {"--help": helped, "ratio": round(call / command, 2)}))


if __name__ == "__main__":
    main()
