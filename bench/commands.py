"""Each command and its Python call, on a small input and on one 25 times as large.

Loopback servers take every model's role, so these are Interleave's own costs. `ratio` is the Python
calls' CPU time over the commands': near 1, both cost the same.
"""

import csv
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from bench.common import SAMPLES
from bench.load.runs import timed, write_recipe
from bench.load.server import MODEL, load_server
from tests.servers import completion, mock_server

SIZES = 40, 1000
ROWS_FOR_EACH_TAKEN = 20
ZOOM = '[IMAGE] draw({"on":1,"marks":["zoom 0,0 50,50"]})'


def by_command(name, *arguments, **options):
    flags = [each for key, value in options.items() for each in (_flag(key), value)]
    return timed("-m", "interleave", name, *arguments, *flags)


def by_call(name, *arguments, **options):
    given = [repr(str(each)) for each in arguments]
    given += [
        f"{key}={each if isinstance(each, int) else str(each)!r}" for key, each in options.items()
    ]
    return timed(
        "-c", f"import interleave; interleave.{name.replace('-', '_')}({', '.join(given)})"
    )


def _flag(key):
    return f"--{key.replace('_', '-')}"


def zooming(request):
    """Zooms once into a problem's picture, and then answers."""
    first, *rest = request["messages"]
    return completion("Answer: 1" if rest or "image_url" not in str(first) else ZOOM)


def write_table(path, count):
    """Word problems of random words, so that none is another's duplicate."""
    random = Random(0)
    words = ["".join(random.choices("aeioubdklmnprst", k=6)) for _ in range(5000)]
    with path.open("w", newline="") as file:
        (table := csv.writer(file)).writerow(["question", "solution", "answer", "license"])
        for _ in range(count):
            a, b = random.sample(range(2, 999), 2)
            posed, worked = (" the ".join(random.choices(words, k=k)) for k in (25, 50))
            question = f"A {posed} has {a} and gains {b}. How many has it?"
            table.writerow([question, f"The {worked}. So {a} + {b} = {a + b}.", a + b, "MIT"])
    return path


def jobs(folder, size, writer_url, solver):
    """In a user's order. Each is a label, a command, its arguments and its options."""
    writer = {"model": MODEL, "base_url": writer_url}
    solving = {"model": solver.model, "base_url": solver.base_url, "style": "inline"}
    if size == min(SIZES):
        yield "init", "init", [folder / "recipe.toml"], {}
        yield "run a book", "run", [f"openstax:{SAMPLES}"], writer | {"out": folder / "book"}
        yield "solve", "solve", ["What is 2 + 2?"], solving | {"out": folder / "solution"}

    table = f"table:{write_table(folder / 'problems.csv', size * ROWS_FOR_EACH_TAKEN)}"
    taken = writer | {"limit": size}
    yield "estimate a table", "estimate", [table], taken
    yield "run a table", "run", [table], taken | {"out": folder / "table"}

    run = folder / "tasks"
    tables = {"sources": [{"kind": "tasks", "location": "all"}], "review": {"min_acceptance": 0}}
    recipe = write_recipe(folder / "tasks.toml", tables)
    yield "estimate tasks", "estimate", [recipe], {"limit": size}
    yield "run tasks", "run", [recipe], {"out": run, "limit": size}
    yield "run tasks again", "run", [recipe], {"out": run, "limit": size}
    yield "report", "report", [run], {}
    yield "render", "render", [run], {}
    yield "review-export", "review-export", [run], {"out": folder / "batch.csv"}
    _judge(folder / "batch.csv")
    yield "review-import", "review-import", [run, folder / "batch.csv"], {"reviewer": "bench"}
    yield "review-summary", "review-summary", [run], {"out": folder / "summary.html"}
    for name in "trl", "grpo", "verl":
        yield f"export {name}", "export", [run], {"format": name, "out": folder / name}
    control = {"format": "trl", "control": "shuffled", "out": folder / "control"}
    yield "export a control", "export", [run], control

    scored = solving | {"limit": size // 5, "out": folder / "evaluation"}
    yield "evaluate tasks", "evaluate", ["tasks:all"], scored
    yield "evaluate a table", "evaluate", [table], scored


def _judge(sheet):
    """Rejects the first chain, and accepts the others."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        prints = dict.fromkeys(row["fingerprint"] for row in csv.DictReader(file))
    rows = (f"{each},{'accept' if place else 'reject'}" for place, each in enumerate(prints))
    sheet.write_text("\n".join(["fingerprint,verdict", *rows]))


def measure(size, way):
    found = {}
    with TemporaryDirectory() as folder, load_server() as writer, mock_server(zooming) as solver:
        for label, name, arguments, options in jobs(Path(folder), size, writer.base_url, solver):
            found[label] = way(name, *arguments, **options)
            print(size, way.__name__, label, found[label], flush=True)
    return found


def main():
    results = {
        way.__name__: {size: measure(size, way) for size in SIZES} for way in (by_command, by_call)
    }
    command, call = (
        sum(cost["cpu"] for costs in sizes.values() for cost in costs.values())
        for sizes in results.values()
    )
    helped = min(timed("-m", "interleave", "--help")["cpu"] for _ in range(5))
    print(json.dumps(results | {"--help": helped, "ratio": round(call / command, 2)}))


if __name__ == "__main__":
    main()
