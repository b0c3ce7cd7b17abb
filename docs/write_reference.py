"""Writes the two recipe references from the settings' types: `make reference`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from interleave.config.settings_tree import Table, bare, tables
from interleave.recipes.clot_recipe import WholeRecipe
from interleave.recipes.recipe import Recipe

NOTICE = "<!-- Generated from the settings' types by `make reference`. Edit those, not this. -->"
RECIPE = """# Recipe reference

Every setting of `run`, `estimate`, `extract`, `calibrate`, `render` and `clot prepare`.
[Make shards](shards.md#2-write-a-recipe) has an example. Only `[[sources]]` is required."""
CLOT_RECIPE = """# CLoT recipe reference

Every setting of [`clot run`](clot.md) and its stages, and of [training](training.md#settings).
Each table is optional."""

HEAD = "| Key | Value | Default | Meaning |\n|---|---|---|---|"
WORTH_SHARING = 4
WORDS = {str: "text", int: "integer", float: "number", bool: "true or false", Path: "path"}
BOUNDS = {"exclusiveMinimum": ">", "minimum": "≥", "exclusiveMaximum": "<", "maximum": "≤"}


def pages() -> dict[Path, str]:
    return {
        Path(__file__).with_name("recipe.md"): page(RECIPE, Recipe),
        Path(__file__).with_name("clot-recipe.md"): page(CLOT_RECIPE, WholeRecipe),
    }


def page(opening: str, shape: type[BaseModel]) -> str:
    parts, run_recipes = [NOTICE, opening], set()
    listed: dict[str, dict[str, str]] = {}
    for table in tables(shape):
        if table.path[:1] in run_recipes:
            continue
        name, rows = ".".join(table.path), dict(_rows(table))
        if table.field:
            parts += [f"## {name}", f"`{table.header}` {table.field.description or ''}".strip()]
        if table.path and table.shape is Recipe:
            run_recipes.add(table.path)
            parts[-1] += " It holds a [whole recipe](recipe.md)."
            continue
        shared = {other: [k for k in rows if rows[k] == listed[other].get(k)] for other in listed}
        likest, keys = max(shared.items(), key=lambda pair: len(pair[1]), default=("", []))
        listed[name] = rows
        if len(keys) >= WORTH_SHARING:
            link = f"[{likest}](#{likest.replace('.', '')})"
            lacking = [key for key in listed[likest] if key not in rows]
            if len(lacking) < len(keys):
                but = f", except {_named(lacking)}" if lacking else ""
                parts.append(f"It takes the keys of {link}{but}.")
            else:
                parts.append(f"It takes these keys of {link}: {_named(keys)}.")
            rows = {key: row for key, row in rows.items() if key not in keys}
        if rows:
            parts.append("\n".join([HEAD, *rows.values()]))
    return "\n\n".join(parts) + "\n"


def _named(keys: list[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)


def _rows(table: Table) -> Iterator[tuple[str, str]]:
    for name, field in table.keys.items():
        if not field.description:
            raise ValueError(f"{table.header} {name} has no description")
        cells = f"`{name}`", _kind(field.annotation) + _bounds(field), _default(field)
        meaning = re.sub(r"[|$<]", r"\\\g<0>", field.description.removesuffix("."))
        yield name, f"| {' | '.join(cells)} | {meaning}. |"


def _kind(annotation: Any) -> str:
    kind = bare(annotation)
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return ", ".join(map(_toml, arguments))
    if origin in (Union, UnionType):
        return " or ".join(_kind(each) for each in arguments if each is not type(None))
    if origin in (tuple, list):
        return f"list of {_kind(arguments[0])}"
    return "table" if dict in (origin, kind) else WORDS[kind]


def _bounds(field: FieldInfo) -> str:
    schema = TypeAdapter(field.rebuild_annotation()).json_schema()
    found = [
        f"{sign} {each[key]:g}"
        for each in schema.get("anyOf", [schema])
        for key, sign in BOUNDS.items()
        if key in each
    ]
    return f" {', '.join(found)}" if found else ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if value is None else _toml(value)


def _toml(value: object) -> str:
    plain = to_jsonable_python(value)
    return f"`{json.dumps(plain, ensure_ascii=False, separators=(', ', ' = '))}`"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
