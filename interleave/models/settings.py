"""Which models to use, and how."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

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
    api_key_env: str | None = Field(
        default=None,
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="The name of the environment variable that holds the key, in capitals; "
        "unset means OPENAI_API_KEY for OpenAI and no key elsewhere",
    )
    check_name: bool = Field(
        default=True, description="Stop if the server lists its models and this is not among them"
    )
    concurrency: int = Field(default=16, ge=1, description="Requests worked on at once")
    retries: int = Field(
        default=5, ge=0, description="Further tries after a rate limit, timeout or server fault"
    )
    timeout: float = Field(default=600, gt=0, description="Seconds to wait for a server's reply")
    stop_after_failures: int = Field(
        default=16,
        ge=1,
        description="Stop the run when the server has failed this many requests in a row, "
        "each after its retries",
    )


class ModelSettings(ServerSettings):
    name: str = Field(
        default="HuggingFaceTB/SmolLM2-360M-Instruct",
        min_length=1,
        description="The server's name for the model; without base_url, a Hub name or a folder",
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
    device: Device = "auto"
    dtype: Dtype = "auto"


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
