"""What happens to one document: screening, then planning and gating."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from gates.completeness import completeness, has_working
from gates.duplicates import Duplicates
from gates.judge import GateSettings, judge, rejection
from gates.licence import licence
from gates.verdicts import Gate
from interleave.restructure.labels import label_figures
from interleave.restructure.planner import Attempts, Planner
from interleave.tokens import CountTokens
from schemas.chain import Chain, Verdict
from schemas.document import Document, Unreadable
from schemas.errors import PromptTooLongError, RequestError
from schemas.outcome import Outcome, Status
from schemas.tagged import to_tagged


def _outcome(document: Document, status: Status, **fields: Any) -> Outcome:
    return Outcome(
        id=document.id, source=document.source, status=status, document=document, **fields
    )


def ended_by(outcome: Outcome, verdict: Verdict, status: Status = "rejected") -> Outcome:
    cause = f"{verdict.gate}/{verdict.code}"
    verdicts = outcome.verdicts if verdict in outcome.verdicts else (*outcome.verdicts, verdict)
    ending = {"status": status, "cause": cause, "reason": verdict.reason, "verdicts": verdicts}
    return outcome.model_copy(update=ending | {"tokens": 0})


def screen(item: Document | Unreadable, settings: GateSettings, seen: Duplicates) -> Outcome:
    """The checks that cost nothing. `accepted` here means that the model may read it."""
    if isinstance(item, Unreadable):
        return Outcome(**item.model_dump(), status="failed", cause="source/unreadable")
    outcome = _outcome(item, "accepted")
    for check in licence(item, settings.licences), has_working(item):
        if not check.passed:
            return ended_by(outcome, check, "skipped")
    check = completeness(item)
    if check.passed:
        own = [block.text for block in item.blocks if block.part in ("problem", "solution")]
        check = seen.offer(item.id, " ".join(own + [each.description for each in item.figures]))
    return outcome if check.passed else ended_by(outcome, check)


@dataclass(frozen=True)
class ChainMaker:
    planner: Planner
    gates: Sequence[Gate]
    count_tokens: CountTokens
    gate_thread: Executor

    async def make(self, document: Document) -> Outcome:
        attempts = Attempts(replies=[])
        try:
            await self.planner.plan(document, attempts)
            if attempts.draft:
                outcome = await asyncio.get_running_loop().run_in_executor(
                    self.gate_thread, self._gate, attempts.draft, document
                )
            else:
                cause = f"model/{attempts.code}"
                outcome = _outcome(document, "failed", cause=cause, reason=attempts.reason)
        except RequestError as error:
            cause = "model/too-long" if isinstance(error, PromptTooLongError) else "model/request"
            outcome = _outcome(document, "failed", cause=cause, reason=str(error))
        spent = {
            "prompt_tokens": sum(reply.prompt_tokens for reply in attempts.replies),
            "completion_tokens": sum(reply.completion_tokens for reply in attempts.replies),
        }
        return outcome.model_copy(update=spent)

    def _gate(self, draft: Chain, document: Document) -> Outcome:
        chain, verdicts = judge(draft, document, self.gates)
        outcome = _outcome(document, "accepted", chain=chain, verdicts=verdicts)
        if failed := rejection(verdicts):
            return ended_by(outcome, failed)
        chain = label_figures(chain, document)
        tokens = self.count_tokens(to_tagged(chain.steps))
        return outcome.model_copy(update={"chain": chain, "tokens": tokens})
