"""Blind solutions: a model that sees neither the source nor the rest of the chain."""

from collections.abc import Sequence
from dataclasses import dataclass

from gates.answer import agreement
from gates.equivalence import is_checkable
from gates.verdicts import Fault, verdict
from interleave.concurrency import together
from interleave.writing.asking import Model, Prompts, UnreadableError, plain_request, tagged_lines
from schemas.chain import Chain, Step, Verdict
from schemas.tagged import to_tagged

_MAX_TOKENS = 2000
_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Solver:
    model: Model
    prompts: Prompts

    async def answer(self, steps: Sequence[Step], sample: int = 0) -> str:
        # A step too small to matter makes each sample its own request in the ledger.
        temperature = _TEMPERATURE + sample / 10_000 if sample else None
        opening = self.prompts.opening("solve")
        request = plain_request(opening, to_tagged(steps), _MAX_TOKENS, temperature=temperature)
        return await self.model.read(request, _last_answer)

    async def settle(self, chain: Chain) -> Verdict:
        """Between the writer and its source. What code cannot compare, the critic must."""
        blind = await self.answer([step for step in chain.steps if step.part == "problem"])
        result = agreement(chain, blind)
        reason = f"A solver who saw only the question answers {blind}"
        found = verdict("blind", Fault("disagrees", reason) if result == "different" else None)
        scores = {"verified": float(result == "equal")}
        return found.model_copy(update={"reason": reason, "scores": scores})

    async def direct_test(self, chain: Chain, samples: int) -> list[Verdict]:
        """An image fails only on evidence: the model never went wrong without it."""

        async def solved_share(steps: Sequence[Step]) -> float:
            answers = await together(self.answer(steps, n) for n in range(1, samples + 1))
            return sum(agreement(chain, each) == "equal" for each in answers) / samples

        async def test(image: Step) -> Verdict:
            before = [step for step in chain.around(image)[0] if step.tag != "DECISION"]
            without, helped = await together(map(solved_share, (before, [*before, image])))
            reason = f"a solver was right {samples} times of {samples} without it"
            fault = Fault("adds-nothing", reason) if without == 1 else None
            return verdict("direct", fault, image, with_image=helped, without=without)

        if not (chain.answer and is_checkable(chain.answer)):
            return []
        return await together(test(step) for step in chain.steps if step.role == "reasoning")


def _last_answer(reply: str) -> str:
    answers = [text.strip() for _, _, text in tagged_lines(reply, ("ANSWER",))]
    if not (answers and answers[-1]):
        raise UnreadableError("it needs a last line that starts with [ANSWER]")
    return answers[-1]
