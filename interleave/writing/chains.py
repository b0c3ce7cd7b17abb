"""One document's chain: write, check, critique, repair. It is then accepted or rejected whole."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from gates.answer import against_source, solved_correctly
from gates.judge import exact_checks, faults
from gates.verdicts import Gate
from interleave.writing.critic import Critic
from interleave.writing.solver import Solver
from interleave.writing.writer import Writer
from schemas.chain import Chain, Verdict

_UNVERIFIED = "Compare that with the source's solution. Any real difference is a fault."


@dataclass
class Attempts:
    """Filled as the work goes, so that a failed repair still shows the draft and its faults."""

    chain: Chain | None = None
    verdicts: tuple[Verdict, ...] = ()
    draft: Chain | None = None
    draft_verdicts: tuple[Verdict, ...] = ()


@dataclass(frozen=True)
class ChainMaker:
    writer: Writer
    critic: Critic
    solver: Solver
    direct_samples: int = 0
    own_gates: Sequence[Gate] = ()

    async def make(self, made: Attempts) -> None:
        draft = await self.writer.write()
        made.chain, made.verdicts = draft.chain, await self._judge(draft.chain)
        if found := faults(made.verdicts):
            mended = (await self.writer.repair(draft, found)).chain
            verdicts = await self._judge(mended)
            made.draft, made.draft_verdicts = draft.chain, tuple(found)
            made.chain, made.verdicts = mended, verdicts

    async def _judge(self, chain: Chain) -> tuple[Verdict, ...]:
        kind, document = self.writer.kind, self.writer.material.document
        checks = *kind.checks, *self.own_gates
        verdicts = await asyncio.to_thread(exact_checks, chain, document, checks)
        answered, note = await self._check_answer(chain)
        verdicts += answered
        # The critic sees the book's answer, and must not hand it to a writer who missed it.
        if not faults(answered):
            judged = await self.critic.judge(chain, note)
            verdicts += map(_untold, judged) if kind.answer == "hidden" and note else judged
        if self.direct_samples and kind.answer != "none" and not faults(verdicts):
            verdicts += await self.solver.direct_test(chain, self.direct_samples)
        return tuple(verdicts)

    async def _check_answer(self, chain: Chain) -> tuple[list[Verdict], str]:
        """The verdict, and what is left for the critic to compare."""
        kind, document = self.writer.kind, self.writer.material.document
        if kind.answer == "none" or not chain.answer:
            return [], ""
        if kind.answer == "hidden":
            solved = await asyncio.to_thread(solved_correctly, chain, document)
            return [solved], "" if solved.scores["verified"] else _UNVERIFIED
        result = await asyncio.to_thread(against_source, chain, document)
        if result == "different" or (chain.source_error and result != "equal"):
            settled = await self.solver.settle(chain)
            return [settled], f"{settled.reason}. Any real difference is a fault."
        return [Verdict(gate="answer", passed=True, scores={"verified": result == "equal"})], ""


def _untold(judged: Verdict) -> Verdict:
    if judged.code not in ("wrong", "answer", "other"):
        return judged
    return judged.model_copy(update={"reason": "the working or the answer is not right"})
