"""What tokens cost."""

from typing import NamedTuple

from interleave.models.settings import ModelSettings
from schemas.models import Reply


class Usage(NamedTuple):
    prompt: int
    completion: int
    cached: int = 0
    cache_write: int = 0
    batched: bool = False
    sure: bool = True
    """Otherwise it is the most that a request without a reply may have used."""

    @property
    def tokens(self) -> int:
        return self.prompt + self.completion


def usage_of(reply: Reply) -> Usage:
    cache = reply.cached_tokens, reply.cache_write_tokens
    return Usage(reply.prompt_tokens, reply.completion_tokens, *cache, reply.batched)


class Prices(NamedTuple):
    """For a million tokens."""

    input: float
    output: float
    cached: float
    cache_write: float
    batch_discount: float

    def cost(self, usage: Usage) -> float:
        plain = self.input if usage.sure else max(self.input, self.cached, self.cache_write)
        full = (
            (usage.prompt - usage.cached - usage.cache_write) * plain
            + usage.cached * self.cached
            + usage.cache_write * self.cache_write
            + usage.completion * self.output
        )
        return full * (1 - self.batch_discount * usage.batched) / 1e6


def prices_of(settings: ModelSettings) -> Prices:
    """All zero for a model without prices."""
    plain = settings.input_price or 0
    cached, write = settings.cached_input_price, settings.cache_write_price
    return Prices(
        plain,
        settings.output_price or 0,
        plain if cached is None else cached,
        plain if write is None else write,
        settings.batch_discount,
    )
