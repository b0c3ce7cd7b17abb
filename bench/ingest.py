"""CPU seconds of full OpenStax extraction against a bare lxml parse of the same modules."""

import json
import time
from collections import Counter

from lxml import etree

import sources
from bench.common import SAMPLES, books

# The two take turns by this many modules, since a shared machine's speed drifts within seconds.
TURN = 20
# A small book is read again until the clock has something to measure.
MIN_SECONDS = 2.0


def timed(seconds, name, work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    seconds[name] += time.process_time() - start
    return result


def parse(files):
    for file in files:
        etree.parse(file)


def extract(modules):
    return Counter(getattr(row, "form", "unreadable") for each in modules for row in each.parse())


def one_pass(folder, seconds):
    settings = sources.parse_source(f"openstax:{folder}")
    modules = timed(seconds, "extract", lambda: list(sources.find(settings)))
    counts = Counter(modules=len(modules))
    for start in range(0, len(modules), TURN):
        turn = modules[start : start + TURN]
        timed(seconds, "parse", parse, [folder / each.shown for each in turn])
        counts += timed(seconds, "extract", extract, turn)
    return counts


def main():
    seconds, passes = Counter(), 0
    while seconds["extract"] < MIN_SECONDS:
        counts = one_pass(books() or SAMPLES, seconds)
        passes += 1
    figures = {f"{name}_cpu_s": round(spent / passes, 4) for name, spent in seconds.items()}
    ratio = round(seconds["parse"] / seconds["extract"], 4)
    print(json.dumps({**counts, **figures, "ratio": ratio}))


if __name__ == "__main__":
    main()
