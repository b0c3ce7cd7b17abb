"""What a render made of every chain and image, and what that cost."""

from collections import Counter, defaultdict
from pathlib import Path

from interleave.recipes.recipe import Recipe
from interleave.rendering.chain_images import ChainImages
from interleave.rendering.store import Failure, Paid
from interleave.storage.ledger import Spend
from schemas.base import Frozen
from schemas.files import write_lines
from schemas.outcome import WAITING

FORMAT = 1
FILE = "render.json"
FAILURES_FILE = "render-failures.jsonl"


class ImageCause(Frozen):
    cause: str
    images: int
    example: str
    tokens: int
    cost: float


class RenderSummary(Frozen):
    format: int = FORMAT
    chains: int
    """`complete`, `failed`, `waiting` and `beyond_limit` add up to it."""
    complete: int
    failed: int
    waiting: int
    beyond_limit: int
    images: int
    """Of the chains within the limit. `made`, `causes` and `not_tried` add up to it."""
    made: dict[str, int]
    """By origin."""
    causes: tuple[ImageCause, ...]
    not_tried: int
    """Another image of the chain had failed, or was waiting."""
    prompt_tokens: int
    completion_tokens: int
    cost: float
    """These three are what the images and failures above took, in this run or an earlier one."""
    spent: Spend
    models: dict[str, str]
    """By the job that each had."""
    pruned: int = 0
    """Files that this run deleted, as no accepted chain shows them any more."""


class Tally:
    def __init__(self, beyond_limit: int) -> None:
        self._counts = Counter(beyond_limit=beyond_limit)
        self._made = Counter[str]()
        self._failures: list[Failure] = []
        self._paid = Paid()

    def add(self, result: ChainImages) -> None:
        has_failed = any(not each.cause.startswith(WAITING) for each in result.failures)
        status = "failed" if has_failed else "waiting" if result.failures else "complete"
        self._counts[status] += 1
        self._counts["images"] += result.wanted
        self._failures += result.failures
        # An image that waits for its judge is counted as waiting only.
        unsettled = {failure.step for failure in result.failures}
        self._made.update(v.origin for step, v in result.images.items() if step not in unsettled)
        for paid in [e.paid for e in result.images.values()] + [e.paid for e in result.failures]:
            self._paid = self._paid.plus(paid)

    def write(self, folder: Path, spent: Spend, recipe: Recipe, pruned: int) -> RenderSummary:
        failures = sorted(self._failures, key=lambda each: (each.id, each.step))
        groups = defaultdict(list)
        for failure in failures:
            groups[failure.cause].append(failure)
        statuses = "complete", "failed", "waiting", "beyond_limit"
        models = {"Wrote the drawing specs": recipe.model, "Drew the scenes": recipe.render.scenes}
        summary = RenderSummary(
            chains=sum(self._counts[status] for status in statuses),
            **{name: self._counts[name] for name in (*statuses, "images")},
            made=dict(sorted(self._made.items())),
            causes=tuple(map(_cause, sorted(groups.values(), key=len, reverse=True))),
            not_tried=self._counts["images"] - self._made.total() - len(failures),
            prompt_tokens=self._paid.prompt_tokens,
            completion_tokens=self._paid.completion_tokens,
            cost=self._paid.cost,
            spent=spent,
            pruned=pruned,
            models={job: model.name for job, model in models.items() if model and model.name},
        )
        write_lines(folder / FAILURES_FILE, (e.model_dump_json(exclude={"paid"}) for e in failures))
        write_lines(folder / FILE, [summary.model_dump_json(indent=2)])
        return summary


def _cause(failures: list[Failure]) -> ImageCause:
    first = failures[0]
    return ImageCause(
        cause=first.cause,
        images=len(failures),
        example=f"{first.id}, step {first.step}: {first.reason}",
        tokens=sum(each.paid.prompt_tokens + each.paid.completion_tokens for each in failures),
        cost=sum(each.paid.cost for each in failures),
    )
