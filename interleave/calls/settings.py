"""What a run may spend."""

from pydantic import Field, NonNegativeInt

from interleave.models.settings import Price
from schemas.base import Frozen


class BudgetSettings(Frozen):
    cost: Price | None = Field(
        default=None,
        description="The most that all commands on this run's folder may spend together, in the "
        "currency of the models' prices. Unset: no limit.",
    )
    tokens: NonNegativeInt | None = Field(
        default=None,
        description="The most prompt and reply tokens that all commands on this run's folder may "
        "use together. Scoring does not count. Unset: no limit.",
    )
