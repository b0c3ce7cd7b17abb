"""Runs of many small documents against the load server, through the real command."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from threading import Event, Thread

import psutil


def write_recipe(path, recipe):
    lines = []
    for name, tables in recipe.items():
        many = isinstance(tables, list)
        for table in tables if many else [tables]:
            lines.append(f"[[{name}]]" if many else f"[{name}]")
            lines += [f"{key} = {json.dumps(value)}" for key, value in table.items()]
    path.write_text("\n".join(lines))
    return path


def start(recipe_file, out, **options):
    command = [sys.executable, "-m", "interleave", "run", recipe_file, "--out", out]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes | options)


def timed(*arguments) -> dict[str, float]:
    """Of a Python process and its workers. `peak_mb` is the largest's; `sum_mb` is sampled."""
    began, ended, sums = time.monotonic(), Event(), [0]
    command = [sys.executable, *map(str, arguments)]

    def watch(parent):
        while not ended.wait(0.5):
            with suppress(psutil.Error):
                sums.append(sum(x.memory_info().rss for x in (parent, *parent.children(True))))

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        ended.set()
    if status:
        sys.exit(f"failed: {command}")
    return {
        "seconds": round(time.monotonic() - began, 2),
        "cpu": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": usage.ru_maxrss >> 10,
        "sum_mb": max(*sums, usage.ru_maxrss << 10) >> 20,
    }


def shards(folder):
    files = sorted([*folder.glob("shards/*/*.jsonl"), *folder.glob("decisions/*/*.jsonl")])
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
