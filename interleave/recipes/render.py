"""How chains get their pictures."""

from pydantic import Field, PositiveFloat, PositiveInt

from interleave.models.settings import Device, Dtype, ExtraBody, Price, ServerSettings
from schemas.base import Frozen


class SceneSettings(ServerSettings):
    name: str = Field(
        min_length=1,
        description="The image model: its name at base_url, or else a Hub name or a folder "
        "for diffusers.",
    )
    size: str | None = Field(
        default=None,
        pattern=r"^[1-9]\d{1,3}x[1-9]\d{1,3}$",
        description="Width and height, such as 1024x1024. Unset is the model's own.",
    )
    steps: PositiveInt | None = Field(
        default=None, description="Denoising steps under diffusers. Unset is the pipeline's own."
    )
    extra_body: ExtraBody = Field(default={})
    input_price: Price | None = Field(
        default=None, description="The price of a million prompt tokens."
    )
    output_price: Price | None = Field(
        default=None, description="The price of a million image tokens."
    )
    device: Device = "auto"
    dtype: Dtype = "auto"


class RenderSettings(Frozen):
    attempts: PositiveInt = Field(
        default=3, description="The most requests for each image, until its spec passes the checks."
    )
    max_tokens: PositiveInt = Field(default=1500, description="The most tokens in a spec.")
    judge: bool = Field(
        default=False,
        description="The [vision] model, or else [model], holds each new image against its "
        "description, and its objection goes back to the writer. It also judges images that are "
        "already drawn.",
    )
    draw_missing: bool = Field(
        default=False,
        description="Draw a figure from its description, if the source came without its file.",
    )
    seconds: PositiveFloat = Field(
        default=60, description="The longest that one image may take to decode or draw."
    )
    scenes: SceneSettings | None = Field(
        default=None, description="An image model for purely illustrative pictures."
    )
