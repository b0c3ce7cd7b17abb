"""Export formats. Each takes a run folder and an output folder, and returns the rows written."""

from collections.abc import Callable
from pathlib import Path

from interleave.exports.chains import export_chains

FORMATS: dict[str, Callable[[Path, Path], int]] = {"chains": export_chains}
