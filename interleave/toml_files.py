"""Reads a user's TOML file into a typed record, with errors that name the file and the key."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from schemas.errors import InterleaveError
from schemas.files import Record


def load_toml(path: Path, shape: type[Record]) -> Record:
    try:
        return validated(tomllib.loads(path.read_text(encoding="utf-8-sig")), shape, str(path))
    except OSError as error:
        raise InterleaveError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InterleaveError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        hint = "; write a path with backslashes in 'single quotes'" if "\\" in str(error) else ""
        raise InterleaveError(f"{path}: not valid TOML: {error}{hint}") from error


def validated(data: Mapping[str, Any], shape: type[Record], origin: str) -> Record:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        # A mistyped key also makes the real one go missing; the first says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, first["loc"]))
        problem = f"{key}: {first['msg']}"
        if first["type"] == "extra_forbidden":
            close = get_close_matches(str(first["loc"][-1]).lower(), _keys(shape), n=1)
            problem = f"unknown key {key}" + (f"; did you mean {close[0]}?" if close else "")
        raise InterleaveError(f"{origin}: {problem}") from None


def _keys(shape: type[BaseModel]) -> set[str]:
    schema = shape.model_json_schema()
    tables = [schema, *schema.get("$defs", {}).values()]
    return {key for table in tables for key in table.get("properties", ())}
