"""Filtering the whole corpus."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import NonNegativeInt

from interleave.audit.audited import AuditedRun
from interleave.storage.corpus import Summary
from interleave.storage.reviews import Panel, Review, is_accepted, is_disputed, reviewer_name
from schemas.base import Frozen

PAGE = 100


class Filter(Frozen):
    reviewer: str
    search: str = ""
    source: str = ""
    status: str = ""
    gate: str = ""
    """A gate, or `gate/code`, that ended the chain or pruned a step of it."""
    low: float | None = None
    high: float | None = None
    verdict: Literal["", "unjudged", "accepted", "rejected", "disputed"] = ""
    order: Literal["", "lowest", "highest"] = ""
    offset: NonNegativeInt = 0


def browse(run: AuditedRun, panels: Mapping[str, Panel], wanted: Filter) -> dict[str, Any]:
    verdicts = {text: _verdict(panel) for text, panel in panels.items()}
    found = _matching(run.summaries, verdicts, wanted)
    if wanted.order:
        sign = 1 if wanted.order == "lowest" else -1
        found = sorted(found, key=lambda each: 2 if each.score is None else sign * each.score)
    reviewer = reviewer_name(wanted.reviewer)

    def row(chain: Summary) -> dict[str, Any]:
        text = chain.text_hash or ""
        own = panels.get(text, {}).get(reviewer, Review())
        is_held_back = text in run.sampled and not own.verdict
        shown = {
            "score": chain.score,
            "gates": f"{chain.cause} {chain.pruned}".strip(),
            "verdict": verdicts.get(text),
        }
        return {
            "id": chain.id,
            "key": text,
            "title": chain.title,
            "source": chain.source,
            "status": chain.status,
            "held": is_held_back,
        } | ({} if is_held_back else shown)

    rows = found[wanted.offset : wanted.offset + PAGE]
    return {"total": len(found), "page": PAGE, "rows": list(map(row, rows))}


def _verdict(panel: Panel) -> str | None:
    names = {True: "accepted", False: "rejected", None: None}
    return "disputed" if is_disputed(panel) else names[is_accepted(panel)]


def _matching(
    found: list[Summary], verdicts: Mapping[str, str | None], wanted: Filter
) -> list[Summary]:
    if source := wanted.source:
        found = [each for each in found if each.source == source]
    if status := wanted.status:
        found = [each for each in found if each.status == status]
    if (low := wanted.low) is not None:
        found = [each for each in found if each.score is not None and each.score >= low]
    if (high := wanted.high) is not None:
        found = [each for each in found if each.score is not None and each.score <= high]
    if wanted.verdict:
        also = {"unjudged": None, "rejected": "disputed"}.get(wanted.verdict, wanted.verdict)
        kinds = wanted.verdict, also
        found = [each for each in found if verdicts.get(each.text_hash or "") in kinds]
    if wanted.gate:
        code = f" {wanted.gate}{' ' if '/' in wanted.gate else '/'}"
        found = [each for each in found if code in f" {each.cause} {each.pruned} "]
    for word in wanted.search.lower().split():
        found = [each for each in found if word in f"{each.id} {each.title}".lower()]
    return found
