"""How a model runs, in training and after it."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from schemas.base import Frozen


class RuntimeSettings(Frozen):
    device: str = Field(
        default="auto",
        pattern=r"^(auto|cpu|(cuda|mps|xpu)(:\d+)?)$",
        description='"auto" takes a GPU if there is one. Also "cpu", "cuda" or "mps". '
        "To train on one GPU of several, set CUDA_VISIBLE_DEVICES.",
    )
    dtype: Literal["auto", "bfloat16", "float32"] = Field(
        default="auto",
        description='"auto" is bfloat16 where the hardware has it, else float32. '
        "Weights that are trained are always float32.",
    )
    image_splitting: bool | None = Field(
        default=False,
        description="Read a picture as many tiles, where the model can: up to 17 for SmolVLM, and "
        "13 for InternVL. Unset, `sft` splits only a picture that is over twice a tile's side.",
    )
    picture_side: PositiveInt | None = Field(
        default=None,
        description="Shrink pictures to this many pixels on their longer side. "
        "For models such as Qwen-VL, whose picture tokens grow with the pixels.",
    )
    pass_tokens: PositiveInt | None = Field(
        default=None,
        description="Tokens in one forward pass. It sets the memory used, not the batch. "
        "Unset: 1024 on a CPU, and on a CUDA GPU what its free memory holds, up to 8192. "
        "A longer example has a pass to itself.",
    )
    features_folder: Path | None = Field(
        default=None,
        description="Keeps encoded pictures between stages and runs. "
        "Without it, the last 4 GB of them stay in memory.",
    )
