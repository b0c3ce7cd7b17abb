"""Paints clouds in the shapes of masks, with a ControlNet."""

from hashlib import sha256
from inspect import signature
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from pydantic import Field, PositiveFloat, PositiveInt

from clot.execution.context import StageContext
from clot.games.guessing import pictures_by_shape
from clot.prompts import WORDING
from schemas.base import Frozen
from schemas.errors import InterleaveError
from schemas.extras import require
from schemas.files import replacing
from schemas.pretrained import choose_device, loading

_PAINTED = ".painted"


class CloudSettings(Frozen):
    diffusion: str = Field(
        default="stable-diffusion-v1-5/stable-diffusion-v1-5",
        description="A diffusers pipeline that takes a ControlNet: a Hub name or a folder.",
    )
    controlnet: str = Field(
        default="monster-labs/control_v1p_sd15_qrcode_monster",
        description="A ControlNet that follows light and dark.",
    )
    pictures: PositiveInt = Field(default=30, description="Pictures for each mask.")
    strength: PositiveFloat = Field(
        default=1, description="How closely a cloud follows its mask. Higher is easier to guess."
    )
    steps: PositiveInt = Field(default=30, description="Denoising steps.")
    side: int = Field(
        default=512, ge=16, multiple_of=8, description="A picture's width and height, in pixels."
    )


def paint_clouds(
    masks: Path, out: Path, settings: CloudSettings, context: StageContext, seed: int
) -> list[Path]:
    """A picture's name stands for all that decides it, so none is painted twice.

    Nor is one that the user has deleted.
    """
    require("diffusion", "diffusers", "accelerate")
    planned = {}
    for shape, file in pictures_by_shape(masks):
        mask = _mask(file, settings.side)
        how = f"{seed} {settings.model_dump_json(exclude={'pictures'})}"
        name = sha256(how.encode() + mask.tobytes()).hexdigest()[:8]
        for number in range(settings.pictures):
            planned[out / shape / f"{name}-{number:03}.png"] = mask, int(name, 16) + number
    processes = context.processes
    log = out / _PAINTED
    done = set(log.read_text(encoding="utf-8").splitlines()) if log.is_file() else set()
    names = {file: file.relative_to(out).as_posix() for file in planned}
    missing = [file for file in planned if not (names[file] in done or file.exists())]
    processes.gather([])
    pipeline = _pipeline(settings, context.runtime.device) if missing else None
    for batch in context.batches(missing, processes.count, "Painting clouds"):
        own = batch[processes.index :][:1]
        painted = [(file, _paint(pipeline, *planned[file], settings)) for file in own]
        for file, picture in processes.gather(painted):
            if picture is None:
                context.say(f"Left out: {file.name}, which the pipeline's safety checker refused")
            elif processes.first:
                with replacing(file) as scratch:
                    picture.save(scratch, "PNG")
    processes.write(log, sorted(done | {names[file] for file in planned if file.exists()}))
    return [file for file in planned if file.exists()]


def _mask(file: Path, side: int) -> Image.Image:
    """White on black, whichever way it was drawn: the shape is what differs from the corner."""
    try:
        drawn = Image.open(file).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InterleaveError(f"{file} is not a readable picture") from error
    clear = drawn.getchannel("A")
    grey = ImageOps.autocontrast(clear if clear.getpixel((0, 0)) == 0 else drawn.convert("L"))
    if grey.tobytes()[0] > 127:
        grey = ImageOps.invert(grey)
    if not grey.getbbox():
        raise InterleaveError(f"{file} shows no shape")
    return ImageOps.pad(grey, (side, side)).convert("RGB")


def _pipeline(settings: CloudSettings, device: str) -> Any:
    import diffusers
    import torch

    library: Any = diffusers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    place = choose_device(device)
    dtype = torch.float32 if place.type == "cpu" else torch.float16
    with loading(settings.controlnet):
        controlnet = library.AutoModel.from_pretrained(settings.controlnet, dtype=dtype)
    with loading(settings.diffusion):
        pipeline = library.AutoPipelineForText2Image.from_pretrained(
            settings.diffusion, controlnet=controlnet, dtype=dtype
        )
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(place)


def _paint(
    pipeline: Any, mask: Image.Image, seed: int, settings: CloudSettings
) -> Image.Image | None:
    import torch

    # Stable Diffusion 1 and XL take the mask as `image`, and later families as `control_image`.
    name = "control_image" if "control_image" in signature(pipeline).parameters else "image"
    result = pipeline(
        prompt=WORDING["games"]["sky"],
        negative_prompt=WORDING["games"]["not_sky"],
        **{name: mask},
        width=mask.width,
        height=mask.height,
        num_inference_steps=settings.steps,
        controlnet_conditioning_scale=float(settings.strength),
        generator=torch.Generator().manual_seed(seed),
    )
    picture: Image.Image = result.images[0]
    return None if any(result.get("nsfw_content_detected") or ()) else picture
