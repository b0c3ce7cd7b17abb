"""The size of an audit, and its bar."""

from pydantic import Field, NonNegativeInt, PositiveInt

from schemas.base import Frozen


class ReviewSettings(Frozen):
    size: PositiveInt = Field(
        default=200, description="Accepted chains in the batch, stratified by source."
    )
    rejected_size: NonNegativeInt = Field(
        default=50, description="Chains in the optional batch of those that the gates rejected."
    )
    seed: int = Field(default=0, description="Another seed draws another batch.")
    min_acceptance: float = Field(
        default=0.9,
        ge=0,
        le=1,
        description="The quality bar: under this acceptance rate, `review-summary` fails.",
    )
