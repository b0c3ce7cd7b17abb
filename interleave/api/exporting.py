"""Writing a run in the formats of trainers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from interleave.terminal.progress import run_progress
from schemas.errors import InterleaveError
from schemas.files import one_or_many, user_path

if TYPE_CHECKING:
    from interleave.exports.summary import Exported


def export(
    folder: str | Path | Sequence[str | Path],
    format: str,
    out: str | Path,
    *,
    descriptions_only: bool = False,
    shares: Mapping[str, float] | None = None,
    max_tokens: int | None = None,
    seed: int = 0,
    licences: Sequence[str] = (),
    tokenizer: str | Path | None = None,
    eos_token: str | None = None,
    row_per_reply: bool = False,
    style: str | None = None,
    control: str | None = None,
    progress: bool = False,
) -> "Exported":
    """Writes to `out`, a folder or an fsspec URL, in place of any earlier export there."""
    from interleave.exports.job import run_export
    from interleave.exports.options import Options

    if not (runs := [*map(user_path, one_or_many(folder))]):
        raise InterleaveError("name a run to export")
    if tokenizer and user_path(tokenizer).exists():
        # So that the card does not take it for a Hub name.
        tokenizer = user_path(tokenizer).resolve()
    options = Options(
        format=format,
        descriptions_only=descriptions_only,
        shares=shares or {},
        max_tokens=max_tokens,
        seed=seed,
        licences=[licences] if isinstance(licences, str) else licences,
        tokenizer=str(tokenizer) if tokenizer else None,
        eos_token=eos_token,
        row_per_reply=row_per_reply,
        style=style,
        control=control,
    )
    with run_progress(progress) as display:
        return run_export(runs[0], str(out), options, display, runs[1:])
