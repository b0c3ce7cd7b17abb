"""Which models to use, and how."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    JsonValue,
    PositiveInt,
    field_serializer,
    field_validator,
    model_validator,
)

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

MASK = "***"
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_WITHOUT_A_SECRET = re.compile(rf"(?:(?:Bearer|Basic|Key|Token) )?{VARIABLE.pattern}")
# The budget and the reading of replies depend on these.
_OWN_FIELDS = {"model", "messages", "prompt", "n", "stream", "max_tokens", "max_completion_tokens"}


def _without_own_fields(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := sorted(_OWN_FIELDS & fields.keys()):
        raise ValueError(f"Interleave sets {taken[0]} itself")
    return fields


ExtraBody = Annotated[
    dict[str, JsonValue],
    AfterValidator(_without_own_fields),
    Field(
        description="More fields for each request to a server, such as `chat_template_kwargs` or "
        "`provider`. Stored replies belong to them too. They are stored, so put no key here."
    ),
]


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
    extra_headers: dict[str, str] = Field(
        default={},
        repr=False,
        description="More headers for each request. `${NAME}` stands for an environment variable. "
        "Other values are not stored with the run.",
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
    def is_embedded(self) -> bool:
        return self.base_url is None

    @property
    def waiting_seconds(self) -> float:
        return self.patience if self.retries else 0

    def __hash__(self) -> int:
        """Tables have no hash, and equality tells apart what this does not."""
        return hash(self.base_url)

    @field_validator("extra_headers")
    @classmethod
    def _has_header_names(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(re.fullmatch(r"[A-Za-z0-9_.-]+", name) for name in headers):
            raise ValueError("a header's name has only letters, digits and hyphens")
        return headers

    @field_serializer("extra_headers", when_used="json")
    def _without_secrets(self, headers: dict[str, str]) -> dict[str, str]:
        return {k: v if _WITHOUT_A_SECRET.fullmatch(v) else MASK for k, v in headers.items()}

    @model_validator(mode="after")
    def _has_a_first_server(self) -> Self:
        if self.more_base_urls and self.base_url is None:
            raise ValueError("more_base_urls needs base_url")
        return self


class ModelSettings(ServerSettings):
    name: str = Field(
        default="",
        description="The server's name for the model. Without `base_url`, a name on the Hugging "
        "Face Hub or a folder. Unset: no chat model is used.",
    )
    sees: bool | None = Field(
        default=None,
        description="Whether it takes pictures. Unset: a server is shown a test picture, a model "
        "in this process has it in its configuration, and an engine for batch files is taken to.",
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
    extra_body: ExtraBody = Field(default={})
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

    @property
    def is_embedded(self) -> bool:
        return self.base_url is None and self.batch == "off"

    @property
    def is_named(self) -> bool:
        """A server or a batch counts without a name, so that it is refused and not passed over."""
        return bool(self.name) or not self.is_embedded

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
