"""Runs of many small documents against the load server, through the real command."""

import json
import subprocess
import sys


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


def shards(folder):
    files = sorted([*folder.glob("shards/*/*.jsonl"), *folder.glob("decisions/*/*.jsonl")])
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
