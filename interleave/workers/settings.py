"""Where parsing, scoring and drawing run."""

from pydantic import Field, NonNegativeFloat, PositiveInt

from schemas.base import Frozen


class WorkerSettings(Frozen):
    ray: str | None = Field(
        default=None,
        pattern=r"^(auto|[^/@\s]+:\d{1,5})$",
        description='A Ray cluster for parsing, scoring and drawing: "auto" or HOST:PORT. '
        "Its machines must see the sources at the same paths. Unset: this machine.",
    )
    scorers: PositiveInt | None = Field(
        default=None,
        description="On Ray, the workers that hold the scorer model. "
        "Unset: as many as the GPUs allow, or without any, one for each machine.",
    )
    gpus_per_scorer: NonNegativeFloat = Field(
        default=1, description="On a cluster that has GPUs. 0.25 puts four scorers on each."
    )
