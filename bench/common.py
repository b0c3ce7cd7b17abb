"""What the benchmarks share: the real books, and the rows of bench/data."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

import sources
from schemas.document import Document

DATA = Path(__file__).with_name("data")
SAMPLES = Path(__file__).parents[1] / "samples" / "textbook"


def real_data(name: str) -> Path | None:
    default = user_cache_path("interleave-test-data")
    folder = Path(os.environ.get("INTERLEAVE_TEST_DATA", default), name)
    return folder if folder.is_dir() else None


def books() -> Path | None:
    return real_data("openstax")


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def documents(folder: Path, *forms: str) -> dict[str, Document]:
    settings = sources.SourceSettings(kind="openstax", location=str(folder), forms=forms)
    return {each.id: each for each in sources.read(settings) if isinstance(each, Document)}


@cache
def examples() -> dict[str, Document]:
    folder = books() or sys.exit("set INTERLEAVE_TEST_DATA to a folder that holds openstax/")
    return documents(folder, "example")


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]
