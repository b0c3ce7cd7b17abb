"""The architectures whose packed attention is tested to match transformers' own."""

from typing import Any

from schemas.errors import InterleaveError

SUPPORTED = (
    "gemma2",
    "gemma3_text",
    "granite",
    "llama",
    "mistral",
    "olmo2",
    "phi3",
    "qwen2",
    "qwen3",
    "qwen3_moe",
    "smollm3",
)

# These rescale every position by the longest sequence, so one request would disturb another.
_LENGTH_DEPENDENT_ROPE = {"dynamic", "longrope"}


def obstacle(config: Any) -> str | None:
    """Why the model's sequences cannot be packed into one row, if they cannot."""
    if config.model_type not in SUPPORTED:
        return f"its architecture, {config.model_type}, is not one of {', '.join(SUPPORTED)}"
    if (rope := config.rope_parameters.get("rope_type")) in _LENGTH_DEPENDENT_ROPE:
        return f"its {rope} position scaling cannot be batched"
    return None


def require_supported(name: str, config: Any) -> None:
    if cause := obstacle(config):
        raise InterleaveError(f"Cannot run {name!r} embedded: {cause}. Serve it and set base_url.")
