"""Runs of many small documents against the load server, through the real command."""

import json
import os
import subprocess
import sys
import time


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
    """Of a Python process, and the workers that it waited for."""
    began = time.monotonic()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return {
        "seconds": round(time.monotonic() - began, 2),
        "cpu": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": usage.ru_maxrss >> 10,
    }


def shards(folder):
    files = sorted([*folder.glob("shards/*/*.jsonl"), *folder.glob("decisions/*/*.jsonl")])
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
