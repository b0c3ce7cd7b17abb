"""From a survey and a pilot to the estimate, with its notes for the user."""

from collections.abc import Iterator

import numpy as np

from interleave.estimating.duration import duration
from interleave.estimating.guesses import Figures, drawing
from interleave.estimating.pilot import MODEL_TABLES, Pilot
from interleave.estimating.projection import COLUMNS, Array, project, project_variants
from interleave.estimating.records import Estimate, Range, Shortfall, SourceEstimate
from interleave.estimating.survey import READ_FOR_A_QUOTA, Shelf, Survey
from interleave.recipes.recipe import Recipe
from interleave.running.planted_faults import LATER_EVERY
from interleave.running.stages import models_of
from interleave.storage.ledger import Spend
from interleave.writing.kinds import FINISHED
from interleave.writing.variants import SOURCE as VARIANTS
from schemas.counting import counted

# Of the decisions on the scarcer side, the share that finds a match. 13 of 31 did in a small run.
_PAIRED = 0.4, 0.7, 1.0
_SAMPLE_TOKENS = 400
_LISTED_CAUSES = 4
_WANTED_PRECISION = 0.15


def summarise(recipe: Recipe, found: Survey, pilot: Pilot | None) -> Estimate:
    random, quotas, shelves = np.random.default_rng(0), recipe.quotas, found.shelves
    parts = {name: project(shelf, name, quotas, random) for name, shelf in shelves.items()}
    sent = np.sum([part.sent for part in parts.values()], axis=0)
    if found.variant:
        seeds = np.sum([part.totals[:, COLUMNS["seeds"]] for part in parts.values()], axis=0)
        parts[VARIANTS] = project_variants(seeds, found.variant, recipe, random)
        shelves = shelves | {VARIANTS: Shelf()}
    kept = {name: part.totals[:, COLUMNS["accepted"]] for name, part in parts.items()}
    totals = np.sum([part.totals for part in parts.values()], axis=0)
    totals += sum(_planted(recipe, shelves[name], chains) for name, chains in kept.items())
    column = {name: totals[:, place] for name, place in COLUMNS.items()}
    sources = tuple(
        SourceEstimate(
            source=name,
            documents=shelves[name].documents,
            eligible=shelves[name].eligible,
            sent=_range(part.sent),
            accepted=_range(kept[name]),
            corpus_tokens=_range(part.totals[:, COLUMNS["corpus"]]),
            quota=quotas.of(name),
            token_quota=quotas.tokens.get(name),
        )
        for name, part in parts.items()
    )
    paired = np.concatenate([_PAIRED[1:2], random.triangular(*_PAIRED, len(totals) - 1)])
    offered = 2 * np.minimum(column["draws"], column["declines"])
    decisions = _range(samples := np.minimum(offered * paired, quotas.decisions or np.inf))
    made = {each.source: each.accepted for each in sources} | {"decisions": decisions}
    made |= {f"{each.source} tokens": each.corpus_tokens for each in sources}
    one = drawing(recipe.model) if recipe.model.is_named else Figures()
    rendering = column["drawings"] * one.cost
    models = [*models_of(recipe).values(), *found.loads]
    is_priced = any(each.input_price is not None for each in models)
    eligible = sum(each.eligible for each in sources)
    # A run that a quota ends reads only a part of what the survey read.
    reading = found.seconds * (sent / eligible if eligible else np.ones_like(sent))
    scored = np.zeros_like(sent)
    if not recipe.model.is_named:
        scored += sum(kept[name] for name in shelves if _is_guessed(shelves[name]))
    seconds = duration(recipe, found, totals, scored, reading, pilot, random)
    estimate = Estimate(
        documents=sum(each.documents for each in sources),
        eligible=eligible,
        sources=sources,
        accepted=_range(column["accepted"]),
        decisions=decisions,
        drawings=_range(column["drawings"]),
        shortfalls=tuple(_shortfalls(recipe, made)),
        requests=_range(column["requests"]),
        prompt_tokens=_range(column["prompt"]),
        completion_tokens=_range(column["completion"]),
        tokens=_range(column["prompt"] + column["completion"]),
        cost=_range(column["cost"], 6) if is_priced else None,
        render_tokens=_range(column["drawings"] * (one.prompt + one.completion)),
        render_cost=_range(rendering, 6) if is_priced else None,
        total_cost=_range(column["cost"] + rendering, 6) if is_priced else None,
        corpus_tokens=_range(column["corpus"] + samples * _SAMPLE_TOKENS),
        seconds=_range(seconds) if all(each.batch == "off" for each in models) else None,
        piloted=sum(len(shelf.measured) for shelf in shelves.values()),
        pilot_spend=pilot.spend if pilot else Spend(),
        notes=(),
    )
    return estimate.model_copy(update={"notes": tuple(_notes(estimate, recipe, found, pilot))})


def _planted(recipe: Recipe, shelf: Shelf, chains: Array) -> Array:
    """What it takes to test the critic on a source's chains."""
    first = recipe.gates.planted_faults
    tests = np.minimum(chains, first) + np.maximum(chains - first, 0) * bool(first) / LATER_EVERY
    return np.outer(tests, np.mean(shelf.critiques or [Figures()], axis=0))


def _is_guessed(shelf: Shelf) -> bool:
    return any(task != FINISHED.name for task in shelf.tasks)


def _range(draws: Array, digits: int = 0) -> Range:
    low, high = np.quantile(draws[1:], [0.025, 0.975])
    values = {"likely": draws[0], "low": min(low, draws[0]), "high": max(high, draws[0])}
    return Range(**{name: round(float(value), digits) for name, value in values.items()})


def _shortfalls(recipe: Recipe, made: dict[str, Range]) -> Iterator[Shortfall]:
    in_tokens = {f"{name} tokens": wanted for name, wanted in recipe.quotas.tokens.items()}
    for name, wanted in (recipe.quotas.counts | in_tokens).items():
        expected = made.get(name, Range(likely=0, low=0, high=0))
        if expected.low < wanted:
            yield Shortfall(quota=name, wanted=wanted, expected=expected)


def _notes(estimate: Estimate, recipe: Recipe, found: Survey, pilot: Pilot | None) -> Iterator[str]:
    if causes := found.left_out.most_common(_LISTED_CAUSES):
        yield f"Left out before the model: {', '.join(f'{n:,} {cause}' for cause, n in causes)}."
    for each in estimate.sources:
        quota = recipe.quotas.of(each.source)
        if quota and each.eligible == READ_FOR_A_QUOTA * quota:
            yield f"Reading {each.source} stopped at {READ_FOR_A_QUOTA} times its quota."
    if found.unfetched:
        yield (
            f"{counted(found.unfetched, 'source')} not fetched: typical documents stand in, in the "
            "numbers that the catalogue or the recipe gives. A pilot reads them all."
        )
    main = estimate.cost if estimate.cost and estimate.cost.likely else estimate.tokens
    width = (main.high - main.low) / 2 / (main.likely or 1)
    if not any(map(_is_guessed, found.shelves.values())):
        return
    if not recipe.model.is_named:
        yield "No model is named, so this is for the sources as printed. Its time is a guess."
    if not pilot:
        yield "Replies, yield and speed are guesses. --pilot 100 --out DIR measures them."
    elif width > _WANTED_PRECISION:
        needed = estimate.piloted * (width / _WANTED_PRECISION) ** 2
        yield (
            f"The total is known to within {width:.0%}. For {_WANTED_PRECISION:.0%}, use --pilot "
            f"{min(needed + 1, estimate.eligible):.0f}, which reuses these replies."
        )
    if pilot and pilot.clocks and not any(each.pace() for each in pilot.clocks.values()):
        yield "The time is a guess, as the pilot timed too few new replies."
    if pilot and pilot.lost:
        yield f"{len(pilot.lost):,} pilot documents got no reply: {pilot.lost[0].reason}"
    if recipe.model.is_named:
        yield (
            "Rendering is a guess, and is in no other figure but the total. Only exports with "
            "pictures need it; render --limit N measures it."
        )
    if pilot and found.variant:
        yield "The pilot poses no variants, so their figures are guesses."
    for name in MODEL_TABLES:
        model = getattr(recipe, name)
        if model and model.base_url and model.input_price is None:
            yield f"For its cost, give [{name}] an input_price and an output_price."
    for name, needed_range in ("cost", estimate.cost), ("tokens", estimate.tokens):
        budget = getattr(recipe.budget, name)
        if budget is not None and needed_range and needed_range.high > budget:
            chance = "will probably" if needed_range.likely > budget else "may"
            yield f"The run {chance} stop early, at budget.{name} = {budget:,}."
