"""Reads a user's TOML file into a typed record, with errors that name the file and the key."""

import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError

from interleave.config.settings_tree import bare, is_table, tables
from schemas.errors import InterleaveError
from schemas.files import Record

PATH_OR_NAME = {
    *("location", "metadata_snapshot", "name", "tokenizer"),
    *("text_encoder", "english_classifier", "picture_encoder"),
    *("model", "describer", "rewriter", "vectors", "diffusion", "controlnet"),
}
"""The keys that hold either a path, or a name on the Hub or in a catalogue."""

_SINGLE_QUOTES = "write a path with backslashes in 'single quotes'"
_SYNTAX_HINTS = {
    r'"[^"]*\\': _SINGLE_QUOTES,
    "[“”‘’]": "replace its curly quotes with straight ones",
    r"[^\S \t]": "it holds a no-break or wide space",
    "^```": "remove the Markdown fence",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"=\s*\d+(,\d+)+\s*(#|$)": "write a number without commas, as in 115000 or 0.5",
    r"=\s*(#|$)": "give the key a value, or remove the line",
    r"=\s*(?!true|false)[^\s\d\"'\[{+-]": "put text in quotes",
}


def load_toml(path: Path, shape: type[Record]) -> Record:
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = _as_meant(tomllib.loads(text), shape)
    except OSError as error:
        raise InterleaveError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InterleaveError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InterleaveError(f"{path}: not valid TOML: {error}{_hint(error, text)}") from error
    except (ValueError, RecursionError) as error:
        raise InterleaveError(f"{path}: {error}") from error
    return validated(data, shape, str(path))


def validated(data: Mapping[str, Any], shape: type[Record], origin: str) -> Record:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        # A mistyped key also makes the real one go missing; the first says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            parts = [f"unknown key {key}{_suggestion(first['loc'], shape)}"]
        else:
            parts = [key, first["msg"].removeprefix("Value error, ")]
        raise InterleaveError(": ".join(filter(None, [origin, *parts]))) from None


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _as_meant(value: Any, kind: Any, key: str = "") -> Any:
    """Forgives what has one reading: letter case, `-` for `_`, and one item in place of a list."""
    kind = bare(kind)
    if get_origin(kind) is tuple and get_args(kind)[-1] is Ellipsis:
        items = value if isinstance(value, list) else [value]
        return [_as_meant(each, get_args(kind)[0], key) for each in items]
    if isinstance(value, dict) and is_table(kind):
        return _table_as_meant(value, kind)
    if isinstance(value, str) and get_origin(kind) is Literal:
        return next((each for each in get_args(kind) if _plain(each) == _plain(value)), value)
    # TOML reads "C:\books\new" without complaint, as a backspace and a line break.
    is_path = isinstance(value, str) and (kind is Path or key in PATH_OR_NAME)
    if is_path and re.search("[\b\t\n\f\r]", value):
        raise ValueError(f"{key} holds a control character; {_SINGLE_QUOTES}")
    return value


def _table_as_meant(table: dict[str, Any], shape: type[BaseModel]) -> dict[str, Any]:
    meant: dict[str, Any] = {}
    names = {
        alias: name
        for name, each in shape.model_fields.items()
        for alias in getattr(each.validation_alias, "choices", ())
    }
    for typed, value in table.items():
        field = shape.model_fields.get(key := names.get(_plain(typed), _plain(typed)))
        if not field:
            meant[typed] = value
        elif key in meant:
            raise ValueError(f"{key} is set twice")
        else:
            meant[key] = _as_meant(value, field.annotation, key)
    return meant


def _plain(word: object) -> str:
    return re.sub("[- ]", "_", str(word).strip().lower())


def _hint(error: tomllib.TOMLDecodeError, text: str) -> str:
    """The line itself is not shown, since a URL in it may hold a password."""
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    return next((f"; {hint}" for sign, hint in _SYNTAX_HINTS.items() if re.search(sign, line)), "")


def _suggestion(place: tuple[int | str, ...], shape: type[BaseModel]) -> str:
    *path, key = (each for each in place if isinstance(each, str))
    known = {table.path: table for table in tables(shape)}
    if homes := [table for table in known.values() if _plain(key) in table.keys]:
        names = [f"under {each.header}" if each.path else "above the first table" for each in homes]
        return f"; it belongs {' or '.join(names)}"
    here = known.get(tuple(path))
    close = get_close_matches(_plain(key), here.shape.model_fields, n=1) if here else []
    return f"; did you mean {close[0]}?" if close else ""
