"""The `train` extra."""

from schemas.extras import require, require_pytorch


def require_training() -> None:
    require_pytorch("training, or running a local model,")
    require("train", "peft", "accelerate", "psutil")
