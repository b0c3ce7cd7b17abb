"""Each source's share of the training tokens, and a token budget."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from pydantic import Field, PositiveInt

from schemas.base import Frozen
from schemas.counting import plural
from schemas.errors import InterleaveError

DECISIONS = "decisions"
"""The source of every decision sample, whichever document it came from."""

_ROUNDING = 0.011  # Three shares of 0.33 make a whole.


class MixtureSettings(Frozen):
    shares: dict[str, float] = Field(
        default_factory=dict,
        description="Each source's share of the tokens, from 0 to 1. Decision samples are the "
        "source `decisions`. Sources that are not named divide the rest by their sizes.",
    )
    max_tokens: PositiveInt | None = Field(
        default=None, description="The most tokens to take. Nothing is repeated to reach it."
    )
    seed: int = Field(default=0, description="Picks the rows of a source that is not taken whole.")


class Portion(Frozen):
    source: str
    share: float
    available_tokens: int
    rows: int
    tokens: int

    def line(self) -> str:
        rows = plural(self.rows, "row")
        return f"  {self.source:<12}{self.rows:>9,} {rows:<4}{self.tokens:>14,} tokens"


class Mixture(NamedTuple):
    ids: frozenset[str]
    portions: tuple[Portion, ...]
    notes: tuple[str, ...]
    """For the user: each source that falls short, or that is left out."""


def mix(rows: Iterable[tuple[str, str, int]], settings: MixtureSettings) -> Mixture:
    """Chooses among (id, source, tokens) rows, in one pass and whatever their order.

    The shares always hold: when a source falls short, the whole mixture shrinks.
    """
    sources: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for name, source, tokens in rows:
        sources[source].append((name, tokens))
    sizes = {source: sum(tokens for _, tokens in sources[source]) for source in sorted(sources)}
    shares = _shares(settings.shares, sizes)
    fills = {source: sizes[source] / share for source, share in shares.items() if share}
    total = min(*fills.values(), settings.max_tokens or float("inf")) if fills else 0

    ids: set[str] = set()
    portions = []
    for source, share in shares.items():
        chosen = list(_within(sources[source], int(share * total + 1e-4), settings.seed))
        ids.update(name for name, _ in chosen)
        portions.append(
            Portion(
                source=source,
                share=share,
                available_tokens=sizes[source],
                rows=len(chosen),
                tokens=sum(tokens for _, tokens in chosen),
            )
        )
    return Mixture(frozenset(ids), tuple(portions), tuple(_notes(portions, total, settings)))


def parse_shares(options: Iterable[str]) -> dict[str, float]:
    """Reads command-line options such as `arxiv=0.2` and `decisions=10%`."""
    shares: dict[str, float] = {}
    for option in options:
        source, _, number = (part.strip() for part in option.partition("="))
        if source in shares:
            raise InterleaveError(f"the share of {source} is given twice")
        try:
            shares[source] = float(number.removesuffix("%")) / (100 if "%" in number else 1)
        except ValueError:
            raise InterleaveError(f"a share looks like arxiv=0.2, not {option}") from None
    return shares


def _shares(given: dict[str, float], sizes: dict[str, int]) -> dict[str, float]:
    for source, share in given.items():
        if not 0 <= share <= 1:
            raise InterleaveError(f"the share of {source} must be from 0 to 1, not {share:g}")
        if share and not sizes.get(source):
            raise InterleaveError(
                f"{source} has a share, but no rows; the sources are: {', '.join(sizes) or 'none'}"
            )
        if source not in sizes and source != DECISIONS:
            raise InterleaveError(f"unknown source {source}; the sources are: {', '.join(sizes)}")
    named = sum(given.values())
    others = sum(size for source, size in sizes.items() if source not in given)
    if named > 1 + _ROUNDING or (given and not others and named < 1 - _ROUNDING):
        raise InterleaveError(f"the shares add up to {named:g}, not to 1")
    rest = max(0, round(1 - named, 9)) if others else 0
    return {
        source: given.get(source, rest * size / (others or 1)) / ((named + rest) or 1)
        for source, size in sizes.items()
    }


def _within(rows: list[tuple[str, int]], room: int, seed: int) -> Iterator[tuple[str, int]]:
    for row in sorted(rows, key=lambda row: blake2b(f"{seed}:{row[0]}".encode()).digest()):
        if room and row[1] <= room:
            room -= row[1]
            yield row


def _notes(portions: list[Portion], total: float, settings: MixtureSettings) -> Iterator[str]:
    budget, taken = settings.max_tokens, sum(each.tokens for each in portions)
    usable = sum(each.available_tokens for each in portions if each.share)
    if budget and budget > total + 1 and not settings.shares:
        yield f"the sources hold {taken:,} tokens, short of the budget of {budget:,}"
    for each in portions:
        wanted = round(each.share * (budget or 0))
        has = f"{each.source} has {each.available_tokens:,} tokens"
        if not each.share:
            if each.source not in settings.shares:
                yield f"{each.source} is left out, as the other shares add up to 1"
        elif not each.rows:
            yield f"{each.source} is left out, as none of its rows fits in its share"
        elif settings.shares and wanted > each.available_tokens:
            yield (
                f"{has}, short of the {wanted:,} that its share of {each.share:.0%} asks for; "
                f"to keep the shares, the mixture has {taken:,} tokens"
            )
        elif not budget and taken < usable and each.tokens == each.available_tokens:
            yield f"{has}; at its share of {each.share:.0%}, the mixture has {taken:,} tokens"
