"""The architectures that are tested to give, packed into one row, what they give alone."""

from typing import Any

PACKED_TEXT = (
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
PACKED_VISION = ("idefics3", "llava", "llava_next", "qwen2_vl", "qwen2_5_vl", "qwen3_vl")
_TEXT_OF_VISION = ("qwen2_vl_text", "qwen2_5_vl_text", "qwen3_vl_text")

# These rescale every position by the longest sequence, so one sequence would disturb another.
_LENGTH_DEPENDENT_ROPE = {"dynamic", "longrope"}


def packing_obstacle(config: Any, vision: bool = False) -> str | None:
    """Why the model's sequences cannot share a row, if they cannot."""
    known, text = PACKED_TEXT + (PACKED_VISION if vision else ()), config.get_text_config()
    if config.model_type not in known or text.model_type not in PACKED_TEXT + _TEXT_OF_VISION:
        return f"its architecture, {config.model_type}, is not one of {', '.join(known)}"
    if (rope := text.rope_parameters.get("rope_type")) in _LENGTH_DEPENDENT_ROPE:
        return f"its {rope} position scaling cannot be batched"
    return None
