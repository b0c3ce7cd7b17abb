"""How a model runs, in training and after it."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from schemas.base import Frozen


class LeapSettings(Frozen):
    device: str = Field(default="auto", description='"auto", "cpu", "cuda" or "cuda:1".')
    dtype: Literal["auto", "bfloat16", "float32"] = Field(
        default="auto", description='"auto" is bfloat16 where the hardware has it, else float32.'
    )
    image_splitting: bool = Field(
        default=False,
        description="Read a picture as many tiles, where the model can. SmolVLM then reads 17.",
    )
    picture_side: PositiveInt | None = Field(
        default=None,
        description="Shrink pictures to this many pixels on their longer side. "
        "For models such as Qwen-VL, whose picture tokens grow with the pixels.",
    )
    pass_tokens: PositiveInt = Field(
        default=1024,
        description="Tokens in one forward pass. It sets the memory used, not the batch. "
        "Raise it on a GPU. A longer example has a pass to itself.",
    )
    features_folder: Path | None = Field(
        default=None,
        description="Keeps encoded pictures between stages and runs. "
        "Without it, the last 4 GB of them stay in memory.",
    )
