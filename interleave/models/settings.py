"""Which models to use, and how."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from schemas.base import Frozen

Device = Annotated[
    str,
    Field(
        pattern=r"^(auto|cpu|(cuda|mps|xpu)(:\d+)?)$",
        description="Where an embedded model runs: cpu, cuda, cuda:1, mps; auto takes a GPU if any",
    ),
]
Dtype = Annotated[
    Literal["auto", "float32", "bfloat16", "float16"],
    Field(description="An embedded model's precision; auto is bfloat16 where the hardware has it"),
]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ServerSettings(Frozen):
    """How to reach a server, for the chat and the scorer alike."""

    # A key pasted into the wrong field must not come back in the error.
    model_config = ConfigDict(hide_input_in_errors=True)

    base_url: str | None = Field(
        default=None,
        repr=False,
        description="A server, such as http://localhost:8000/v1; "
        "unset runs the model in this process",
    )
    more_base_urls: tuple[str, ...] = Field(
        default=(),
        repr=False,
        description="Other servers with the same model and key, which share the load with base_url",
    )
    api_key_env: str | None = Field(
        default=None,
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="The name of the environment variable that holds the key, in capitals; "
        "unset means OPENAI_API_KEY for OpenAI and no key elsewhere",
    )
    check_name: bool = Field(
        default=True, description="Stop if the server lists its models and this is not among them"
    )
    concurrency: int = Field(
        default=16, ge=1, description="The most requests worked on at once, on all servers together"
    )
    requests_per_minute: PositiveInt | None = Field(
        default=None, description="The most requests sent in a minute, retries included"
    )
    tokens_per_minute: PositiveInt | None = Field(
        default=None,
        description="The most tokens asked for in a minute: prompts, and replies at their limit",
    )
    retries: int = Field(
        default=5,
        ge=0,
        description="Further tries after a timeout or server fault; 0 also waits out no outage",
    )
    patience: float = Field(
        default=1800,
        ge=0,
        description="Seconds to wait for a server that is away or limiting the rate",
    )
    timeout: float = Field(default=600, gt=0, description="Seconds to wait for a server's reply")
    stop_after_failures: int = Field(
        default=16,
        ge=1,
        description="Stop the run when the server has failed this many requests in a row, "
        "each after its retries",
    )

    @property
    def base_urls(self) -> tuple[str, ...]:
        return () if self.base_url is None else (self.base_url, *self.more_base_urls)

    @property
    def waiting_seconds(self) -> float:
        return self.patience if self.retries else 0

    @model_validator(mode="after")
    def _has_a_first_server(self) -> Self:
        if self.more_base_urls and self.base_url is None:
            raise ValueError("more_base_urls needs base_url")
        return self


class ModelSettings(ServerSettings):
    name: str = Field(
        default="HuggingFaceTB/SmolLM2-360M-Instruct",
        min_length=1,
        description="The server's name for the model; without base_url, a Hub name or a folder",
    )
    version: str | None = Field(
        default=None,
        description="Any label. Stored replies belong to the name and this, "
        "so change it when a server has another model under the same name",
    )
    context_tokens: int | None = Field(
        default=None,
        ge=1,
        description="The most tokens in a prompt and its reply; unset is the model's own limit",
    )
    reasoning_effort: str | None = Field(
        default=None, description="Passed to a server's reasoning model: none, low, medium, high"
    )
    reasoning_tokens: int = Field(
        default=0,
        ge=0,
        description="Added to each reply's token limit on a server, as hidden reasoning counts too",
    )
    input_price: Price | None = Field(
        default=None, description="For a million prompt tokens, in any one currency"
    )
    output_price: Price | None = Field(
        default=None, description="For a million reply tokens, hidden reasoning included"
    )
    cached_input_price: Price | None = Field(
        default=None,
        description="For a million prompt tokens read from the cache; unset is input_price",
    )
    cache_write_price: Price | None = Field(
        default=None,
        description="For a million prompt tokens written to the cache; unset is input_price",
    )
    batch: Literal["off", "api", "files"] = Field(
        default="off",
        description="api uses the server's Batch API; "
        "files writes the requests in the run folder, for an offline engine",
    )
    batch_discount: float = Field(
        default=0,
        ge=0,
        le=1,
        description="The share taken off the prices in a batch: 0.5 at OpenAI",
    )
    device: Device = "auto"
    dtype: Dtype = "auto"

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        needed = (self.input_price, self.output_price)
        prices = (*needed, self.cached_input_price, self.cache_write_price)
        if None in needed and any(price is not None for price in prices):
            raise ValueError("prices need both input_price and output_price")
        if self.batch == "api" and self.base_url is None:
            raise ValueError('batch = "api" needs base_url')
        return self


class VisionSettings(ModelSettings):
    # It has no default: a model small enough to be one writes false descriptions.
    name: str = Field(
        min_length=1,
        description="The model that reads pictures: the server's name for it; "
        "without base_url, a Hub name or a folder",
    )


class ScorerSettings(ServerSettings):
    name: str = Field(
        default="HuggingFaceTB/SmolLM2-135M-Instruct",
        min_length=1,
        description="The Hub name or folder of the model that scores text for the gates; "
        "with base_url, only its tokenizer is read here",
    )
    server: Literal["vllm", "sglang"] = Field(default="vllm", description="What runs at base_url")
    served_name: str | None = Field(
        default=None, description="The server's name for the model, if it is not `name`"
    )
    device: Device = "auto"
    dtype: Dtype = "auto"
