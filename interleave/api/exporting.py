"""Writing a run in the formats of trainers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from interleave.progress import run_progress
from schemas.errors import InterleaveError
from schemas.licence import LicenceClass
from schemas.mixture import MixtureSettings

if TYPE_CHECKING:
    from interleave.exports.summary import Exported

__all__ = ["export"]


def export(
    folder: str | Path,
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
    progress: bool = False,
) -> "Exported":
    """Writes to `out`, a folder or an fsspec URL, in place of any earlier export there."""
    from interleave.exports import FORMATS
    from interleave.exports.job import run_export

    if format not in FORMATS:
        raise InterleaveError(f"unknown format {format}; the formats are: {', '.join(FORMATS)}")
    if (tokenizer or eos_token) and not FORMATS[format].tokenised:
        raise InterleaveError(f"{format} holds text, so it takes no tokenizer or end token")
    if max_tokens is not None and max_tokens < 1:
        raise InterleaveError(f"the token budget must be at least 1, not {max_tokens}")
    classes = get_args(LicenceClass)
    licences = [licences] if isinstance(licences, str) else licences
    if unknown := [name for name in licences if name not in classes]:
        raise InterleaveError(
            f"unknown licence class {unknown[0]}; the classes are: {', '.join(classes)}"
        )
    with run_progress(progress) as display:
        return run_export(
            Path(folder),
            format,
            str(out),
            images=not descriptions_only,
            mixture=MixtureSettings(shares=dict(shares or {}), max_tokens=max_tokens, seed=seed),
            licences=licences or classes,
            tokenizer=str(tokenizer) if tokenizer else None,
            eos_token=eos_token,
            progress=display,
        )
