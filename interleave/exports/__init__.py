"""Export formats. `job.py` does what they all share."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from schemas.errors import InterleaveError
from schemas.plugins import plugin, registered

if TYPE_CHECKING:
    from interleave.exports.format import Format

# Each `Format` is named, not imported, so that `interleave --help` can list them at no cost.
FORMATS = {
    "chains": "chains:CHAINS",
    "jsonl": "text:JSONL",
    "parquet": "text:PARQUET",
    "megatron": "tokenised:MEGATRON",
    "nanotron": "tokenised:NANOTRON",
    "thinkmorph": "thinkmorph:THINKMORPH",
    "hf": "trl:HF",
    "trl": "trl:TRL",
    "llamafactory": "sharegpt:LLAMAFACTORY",
    "swift": "sharegpt:SWIFT",
    "grpo": "prompts:GRPO",
    "verl": "prompts:VERL",
}
CONTROLS = "text-only", "no-images", "shuffled", "answers"


def format_named(name: str) -> "Format":
    if name in FORMATS:
        found: Format = resolve_name(f"{__name__}.{FORMATS[name]}")
    elif ":" in name or name in registered("exports"):
        found = plugin("exports", name)
    else:
        known = ", ".join([*FORMATS, *registered("exports")])
        raise InterleaveError(f"unknown format {name}; the formats are: {known}")
    return found
