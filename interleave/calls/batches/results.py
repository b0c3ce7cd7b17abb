"""Reads a file of results, as OpenAI's Batch API and vLLM's run-batch write them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from interleave.models.server.faults import Response
from schemas.errors import InterleaveError

_LONGEST_LINE = 32 << 20
_NEVER_RUN = ("batch_expired", "batch_cancelled")


class Result(NamedTuple):
    custom_id: str
    response: Response


def read_results(path: Path) -> Iterator[Result | None]:
    """None for a line that is no result."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(_LONGEST_LINE):
                if line.strip():
                    yield parse_result(line)
    except UnicodeDecodeError as error:
        raise InterleaveError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def parse_result(line: str) -> Result | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    match row:
        case {"custom_id": str(name), "response": {"status_code": int(status), "body": dict(body)}}:
            return Result(name, Response(status, {}, json.dumps(body)))
        case {"custom_id": str(name), "response": {"status_code": int(status)}}:
            return Result(name, Response(status, {}, _as_body(row.get("error"))))
        case {"custom_id": str(name), "error": {"code": code} as error} if code in _NEVER_RUN:
            return Result(name, Response(None, {}, str(error.get("message", code)), sent=False))
        case {"custom_id": str(name), "error": dict() | str() as error}:
            return Result(name, Response(500, {}, _as_body(error)))
    return None


def _as_body(error: Any) -> str:
    is_whole = isinstance(error, dict) and "error" in error
    return json.dumps(error if is_whole else {"error": error})
