"""The sample jokes, model-written replies for them, and small sources made on the spot."""

import json
import tomllib
from functools import cache
from itertools import count
from pathlib import Path

import sources

FOLDER = Path(__file__).parents[2] / "samples" / "humour"
REPLIES = tomllib.loads((Path(__file__).parents[1] / "replies/jokes.toml").read_text("utf-8"))


def read(location, **settings):
    return list(sources.read(source(location, **settings)))


def source(location, **settings):
    return sources.SourceSettings(kind="oogiri", location=str(location), **settings)


@cache
def samples():
    return {each.id.removeprefix("oogiri:"): each for each in read(FOLDER)}


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return path


def names_in(split):
    """Picture ids that fall in this split."""
    from sources.oogiri.grouping import is_test

    return (name for n in count() if is_test(name := f"p{n}", 0.05) == (split == "test"))


def reply_to(text):
    """The writer's. It skips a joke for which none was written."""
    quoted = {f"ANSWER {json.dumps(answer, ensure_ascii=False)}": answer for answer in REPLIES}
    return next((REPLIES[quoted[it]] for it in quoted if it in text), "[SKIP] I see no link.")
