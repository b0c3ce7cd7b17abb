"""Which models to use, and how."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from schemas.base import Frozen

Device = Annotated[
    str,
    Field(
        pattern=r"^(auto|cpu|(cuda|mps|xpu)(:\d+)?)$",
        description="Where a model in this process runs: `cpu`, `cuda`, `cuda:1`, `mps` or `xpu`. "
        "`auto` takes a GPU if there is one.",
    ),
]
Dtype = Annotated[
    Literal["auto", "float32", "bfloat16", "float16"],
    Field(
        description="The precision of a model in this process. `auto` is `bfloat16` where the "
        "hardware has it, and else `float32`."
    ),
]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ServerSettings(Frozen):
    """How to reach a server, for the chat and the scorer alike."""

    # A key pasted into the wrong field must not come back in the error.
    model_config = ConfigDict(hide_input_in_errors=True)

    base_url: str | None = Field(
        default=None,
        repr=False,
        description="An OpenAI-compatible server, such as `http://localhost:8000/v1`. Unset: the "
        "model runs in this process.",
    )
    more_base_urls: tuple[str, ...] = Field(
        default=(),
        repr=False,
        description="Other servers with the same model and key, which share the load with "
        "`base_url`.",
    )
    api_key_env: str | None = Field(
        default=None,
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="The name, in capitals, of the environment variable that holds the key. "
        "Unset: `OPENAI_API_KEY` for OpenAI, and no key elsewhere.",
    )
    check_name: bool = Field(
        default=True,
        description="Stop if the server lists its models and this one is not among them.",
    )
    concurrency: int = Field(
        default=16,
        ge=1,
        description="The most requests at once, on all servers together or in this process.",
    )
    requests_per_minute: PositiveInt | None = Field(
        default=None,
        description="The most requests to send in a minute, retries included. Unset: no limit.",
    )
    tokens_per_minute: PositiveInt | None = Field(
        default=None,
        description="The most tokens to ask for in a minute, counting each reply at its limit. "
        "Unset: no limit.",
    )
    retries: int = Field(
        default=5,
        ge=0,
        description="Further tries after a timeout or a server's fault. With 0, no outage or rate "
        "limit is waited out either.",
    )
    patience: float = Field(
        default=1800,
        ge=0,
        description="Seconds to wait for a server that is away or limiting the rate, before the "
        "run stops.",
    )
    timeout: float = Field(default=600, gt=0, description="Seconds to wait for one whole reply.")
    stop_after_failures: int = Field(
        default=16,
        ge=1,
        description="Stop the run when the server has failed this many requests in a row, each "
        "after its retries.",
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
        description="The server's name for the model. Without `base_url`, a name on the Hugging "
        "Face Hub or a folder. The default is only for trying Interleave out.",
    )
    version: str | None = Field(
        default=None,
        description="Any label. Stored replies belong to `name` and this, so change it when a "
        "server has another model under the same name.",
    )
    context_tokens: int | None = Field(
        default=None,
        ge=1,
        description="The most tokens in a prompt and its reply. A longer request fails without "
        "being sent. Unset: the model's own limit.",
    )
    reasoning_effort: str | None = Field(
        default=None,
        description="Passed to a server's reasoning model, such as `none`, `low`, `medium` or "
        "`high`.",
    )
    reasoning_tokens: int = Field(
        default=0,
        ge=0,
        description="Added to each reply's token limit on a server. Set it for a reasoning model, "
        "whose hidden tokens count against that limit.",
    )
    input_price: Price | None = Field(
        default=None,
        description="The price of a million prompt tokens, in any one currency. Give it with "
        "`output_price`, or give neither.",
    )
    output_price: Price | None = Field(
        default=None, description="The price of a million reply tokens, hidden reasoning included."
    )
    cached_input_price: Price | None = Field(
        default=None,
        description="The price of a million prompt tokens that the server reads from its cache. "
        "Unset: `input_price`.",
    )
    cache_write_price: Price | None = Field(
        default=None,
        description="The price of a million prompt tokens that the server writes to its cache. "
        "Unset: `input_price`.",
    )
    batch: Literal["off", "api", "files"] = Field(
        default="off",
        description="`api` sends the requests through the server's Batch API. `files` writes them "
        "in the run's folder, for an offline engine.",
    )
    batch_discount: float = Field(
        default=0,
        ge=0,
        le=1,
        description="The share that is taken off the prices in a batch: 0.5 at OpenAI.",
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
        description="The server's name for the model that reads pictures. Without `base_url`, a "
        "name on the Hugging Face Hub or a folder.",
    )


class ScorerSettings(ServerSettings):
    name: str = Field(
        default="HuggingFaceTB/SmolLM2-135M-Instruct",
        min_length=1,
        description="The model that scores text for the gates: a name on the Hugging Face Hub, or "
        "a folder. With `base_url`, only its tokenizer and configuration are read "
        "here.",
    )
    server: Literal["vllm", "sglang"] = Field(
        default="vllm", description="Which server runs at `base_url`."
    )
    served_name: str | None = Field(
        default=None, description="The server's name for the model. Unset: `name`."
    )
    device: Device = "auto"
    dtype: Dtype = "auto"
