"""Export formats. `job.py` does what they all share."""

from interleave.exports import chains, sharegpt, text, thinkmorph, tokenised, trl
from interleave.exports.format import Format

FORMATS: dict[str, Format] = {
    "chains": chains.CHAINS,
    "jsonl": text.JSONL,
    "parquet": text.PARQUET,
    "megatron": tokenised.MEGATRON,
    "nanotron": tokenised.NANOTRON,
    "thinkmorph": thinkmorph.THINKMORPH,
    "hf": trl.HF,
    "trl": trl.TRL,
    "llamafactory": sharegpt.LLAMAFACTORY,
    "swift": sharegpt.SWIFT,
}
