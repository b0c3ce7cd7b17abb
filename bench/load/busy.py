"""How busy a whole run keeps a 128-slot server whose replies take 0 to 10 seconds.

Run `python -m bench.load.busy`. It counts from the first request to the last.
"""

import json
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from bench.common import SAMPLES, books
from bench.load.library import write_library
from bench.load.runs import start, write_recipe
from bench.load.server import load_server

_EXAMPLES, _SLOTS, _SECONDS = 2000, 128, 5


def main():
    samples = []
    with TemporaryDirectory() as scratch, load_server(_SECONDS) as server:
        library = write_library(books() or SAMPLES, Path(scratch, "library"), _EXAMPLES)
        recipe = write_recipe(Path(scratch, "r.toml"), server.recipe(library, _SLOTS))
        with start(recipe, Path(scratch, "run")) as process:
            while process.poll() is None:
                samples.append(server.counts())
                time.sleep(0.1)
    chats = samples[-1]["chats"]
    busy = mean(each["busy"] for each in samples if 0 < each["chats"] < chats) / _SLOTS
    print(json.dumps({"requests": chats, "busy": round(busy, 3)}))


if __name__ == "__main__":
    main()
