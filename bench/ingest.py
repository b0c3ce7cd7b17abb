"""CPU seconds of full OpenStax extraction against a bare lxml parse of the same files."""

import json
import time
from collections import Counter

from lxml import etree

import sources
from bench.common import SAMPLES, books
from schemas.document import Document

# A small book is read again until the clock has something to measure.
MIN_SECONDS = 2.0


def seconds_per_pass(work):
    start, passes = time.process_time(), 0
    while (spent := time.process_time() - start) < MIN_SECONDS:
        result = work()
        passes += 1
    return spent / passes, result


def main():
    folder = books() or SAMPLES
    files = sorted([*folder.rglob("index.cnxml"), *folder.rglob("*.collection.xml")])
    settings = sources.parse_source(f"openstax:{folder}")

    def parse():
        for file in files:
            etree.parse(file)

    def extract():
        rows = sources.read(settings)
        return Counter(row.form if isinstance(row, Document) else "unreadable" for row in rows)

    # The parse runs on both sides of the extraction, since a busy machine's speed drifts.
    before, _ = seconds_per_pass(parse)
    ours, counts = seconds_per_pass(extract)
    after, _ = seconds_per_pass(parse)
    bare = (before + after) / 2
    figures = {"parse_cpu_s": bare, "extract_cpu_s": ours, "ratio": bare / ours}
    rounded = {name: round(value, 4) for name, value in figures.items()}
    print(json.dumps({"files": len(files), **counts, **rounded}))


if __name__ == "__main__":
    main()
