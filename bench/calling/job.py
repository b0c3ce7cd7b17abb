"""The job that each client does, in a process of its own. It imports only the standard library."""

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MODEL = "bench-model"
CONCURRENCY = 128
_WARM_UP = 200
_TEXT = "the block slides down a rough slope with mass of 12 kg so its speed is $v = 3.5$"


def prompts(count: int) -> list[str]:
    """3 kB each, and all different."""
    chance = random.Random(count)
    return [" ".join(chance.choices(_TEXT.split(), k=900))[:3000] for _ in range(count)]


def measure(ask_all: Callable[[str, list[str], Path], int]) -> None:
    """Prints the CPU milliseconds for a request. A first small job pays for imports and set-up."""
    base_url, count = sys.argv[1], int(sys.argv[2])
    for asked in prompts(_WARM_UP), prompts(count):
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            assert ask_all(base_url, asked, Path(folder)) == len(asked)
            spent = time.process_time() - start
    print(json.dumps(spent / count * 1000))
