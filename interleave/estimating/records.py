"""What an estimate says."""

from interleave.storage.ledger import Spend
from schemas.base import Frozen


class Range(Frozen):
    """With a pilot, `low` to `high` is a 95% interval."""

    likely: float
    low: float
    high: float


class SourceEstimate(Frozen):
    source: str
    documents: int
    eligible: int
    """Those that pass the checks made before the model."""
    sent: Range
    """To the model: all that are eligible, or as many as fill the quota."""
    accepted: Range
    corpus_tokens: Range
    quota: int | None = None
    token_quota: int | None = None


class Shortfall(Frozen):
    quota: str
    wanted: int
    expected: Range


class Estimate(Frozen):
    """Of the whole job from its start, the pilot included."""

    documents: int
    eligible: int
    sources: tuple[SourceEstimate, ...]
    accepted: Range
    decisions: Range
    corpus_tokens: Range
    """Of the chains and the decision samples."""
    drawings: Range
    """The new pictures that `render` would ask the model for."""
    shortfalls: tuple[Shortfall, ...]
    """The quotas that may not be filled."""
    requests: Range
    prompt_tokens: Range
    completion_tokens: Range
    tokens: Range
    cost: Range | None
    """Of the run. None without prices."""
    render_tokens: Range
    render_cost: Range | None
    total_cost: Range | None
    seconds: Range | None
    """None with batches, whose pace is not ours."""
    piloted: int
    pilot_spend: Spend
    notes: tuple[str, ...]
