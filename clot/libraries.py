"""The `train` extra."""

from schemas.extras import require


def require_training() -> None:
    require("train", "peft", "accelerate", "psutil")
