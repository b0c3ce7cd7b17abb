"""What a run may spend."""

from pydantic import Field, NonNegativeInt

from interleave.models.settings import Price
from schemas.base import Frozen


class BudgetSettings(Frozen):
    cost: Price | None = Field(
        default=None,
        description="The most that all commands on this run folder may spend together, "
        "in the currency of the models' prices",
    )
    tokens: NonNegativeInt | None = Field(
        default=None, description="The same in prompt and reply tokens. Scoring does not count."
    )
