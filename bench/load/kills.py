"""Kills a run of the full mixture 50 times, and compares its shards with an unbroken run's.

Run `python -m bench.load.kills`.
"""

import json
import random
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.common import SAMPLES
from bench.load import mixture
from bench.load.runs import shards, start, write_recipe
from bench.load.server import LoadServer, load_server

_SAMPLES, _REQUESTS, _KILLS, _CONCURRENCY = 460, 1200, 50, 4


def killed_again_and_again(
    server: LoadServer, recipe: Path, out: Path, examples: int, kills: int, chance: random.Random
) -> None:
    """Most kills fall among the requests. Others fall in the start, or as shards are written."""
    for left in range(kills, 0, -1):
        # With no record of a finished run, each start has everything to write again.
        (out / ".finished.json").unlink(missing_ok=True)
        with start(recipe, out) as process:
            if left <= max(1, kills // 8):
                _wait(process, partial(_is_writing, out, time.time()))
                time.sleep(chance.uniform(0, 0.05))
            elif chance.random() < 0.15:
                time.sleep(chance.uniform(0, 2))
            else:
                goal = server.counts()["chats"] + chance.randint(1, examples // kills)
                _wait(process, lambda goal=goal: server.counts()["chats"] >= goal)
                time.sleep(chance.uniform(0, 0.02))
            if process.poll() is not None:
                raise RuntimeError(f"the run ended before its kill: {process.stderr.read()}")
            process.kill()
    with start(recipe, out) as process:
        _, said = process.communicate()
    if process.returncode:
        raise RuntimeError(said)


def _is_writing(out: Path, since: float) -> bool:
    corpus = out / "corpus.sqlite"
    return corpus.exists() and corpus.stat().st_mtime > since


def _wait(process, condition) -> None:
    while process.poll() is None and not condition():
        time.sleep(0.01)


def main():
    with TemporaryDirectory() as scratch:
        mixture.write_sources(SAMPLES, library := Path(scratch, "library"), _SAMPLES)
        tables = mixture.tables(library, _SAMPLES)
        for kills in (0, _KILLS):
            with load_server(0.02) as server:
                settings = server.recipe(library, _CONCURRENCY, **tables)
                recipe = write_recipe(Path(scratch, "r.toml"), settings)
                out = Path(scratch, str(kills))
                killed_again_and_again(server, recipe, out, _REQUESTS, kills, random.Random(0))
                counts = server.counts()
        same = bool(shards(out)) and shards(out) == shards(Path(scratch, "0"))
    figures = {"kills": _KILLS, "same_shards": same, "concurrency": _CONCURRENCY}
    print(json.dumps(figures | {"requests": counts["chats"], "sent_again": counts["repeated"]}))


if __name__ == "__main__":
    main()
