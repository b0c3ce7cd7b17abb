"""A model's results by the hash of what it was asked, so that a stage resumes where it stopped."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from schemas.errors import InterleaveError

FORMAT = 1


def read_journal(file: Path) -> dict[str, Any]:
    results: dict[str, Any] = {}
    if not file.is_file():
        return results
    with file.open("rb") as lines:
        for line in lines:
            # A line that a kill cut short is asked again.
            with suppress(ValueError):
                batch = json.loads(line)
                if batch["format"] > FORMAT:
                    raise InterleaveError(
                        f"{file} has format {batch['format']}, which needs a newer Interleave"
                    )
                results |= batch["results"]
    return results


def extend_journal(file: Path, results: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="ascii") as opened:
        # The break comes first, to close a line that was cut short.
        opened.write("\n" + json.dumps({"format": FORMAT, "results": results}))
