"""Runs the gates: first those that prune steps, then those that judge what is left."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from gates.answer import answer, rewrites
from gates.coherence import givens, interleaved, references
from gates.gain.gate import InformationGain
from gates.grounding import grounding
from gates.humour.judge import judge_joke
from gates.leak import leak
from gates.pruning import drop_asides, prune
from gates.solution import SolvedCorrectly
from gates.sourced import real_figures, verbatim_code
from gates.verdicts import Fault, Gate, verdict
from gates.wording import Wording
from schemas.chain import Chain, Step, Verdict
from schemas.document import Document

# Faults that show a writer who has lost the thread, not one whom a strict gate caught out.
_CARELESS = {"broken-maths", "echo", "equation", "loop", "off-stage", "repeat", "reversed"}
_MOST_CARELESS = 1 / 3


class Judge:
    def __init__(
        self, gain: InformationGain, prompt_examples: str = "", keep_unverified: bool = False
    ) -> None:
        self._prompt_examples = prompt_examples
        # Cheap gates come first, so the scorer sees only what they leave.
        self.step_gates: Sequence[Gate] = (
            real_figures,
            Wording(prompt_examples),
            grounding,
            rewrites,
            leak,
            gain,
        )
        # `interleaved` is last: a chain that fails only there still gives decision samples.
        self.chain_gates: Sequence[Gate] = (
            SolvedCorrectly(keep_unverified),
            answer,
            verbatim_code,
            givens,
            references,
            interleaved,
        )

    def __call__(self, draft: Chain, document: Document) -> tuple[Chain, list[Verdict]]:
        if document.game:
            return judge_joke(draft, document, self._prompt_examples)
        chain = draft
        latest: dict[tuple[str, int | None, str | None, bool], Verdict] = {}
        # Pruning changes what other steps rest on, so the gates start again until none prunes.
        pending = list(self.step_gates)
        while pending:
            found = list(_distrust(draft, chain, latest.values()))
            found = found or list(pending.pop(0)(chain, document))
            for each in found:
                # A figure that went back to its place is judged again, and both verdicts stand.
                latest[each.gate, each.step, each.text, each.passed] = each
            if failed := {each.step for each in found if not each.passed}:
                chain, pending = prune(chain, failed), list(self.step_gates)
        chain = drop_asides(chain, document)
        if lost := _irreplaceable(draft, chain):
            fault = Fault(
                "lost-step", f"the chain cannot do without a pruned step: {lost.text[:80]}"
            )
            return chain, [*latest.values(), verdict("answer", fault)]
        whole = (each for gate in self.chain_gates for each in gate(chain, document))
        return chain, [*latest.values(), *whole]


def _distrust(draft: Chain, chain: Chain, verdicts: Collection[Verdict]) -> Iterator[Verdict]:
    """No gate can tell fluent nonsense from sense, but a plan's other faults give it away."""
    written = sum(step.author == "model" for step in draft.steps)
    careless = len({v.step for v in verdicts if v.code in _CARELESS and v.gate != "gain"})
    if careless and careless >= _MOST_CARELESS * written:
        fault = Fault("careless-plan", f"{careless} of the plan's {written} steps are garbled")
        yield from (verdict("trust", fault, step) for step in chain.steps if step.author == "model")


def _irreplaceable(draft: Chain, chain: Chain) -> Step | None:
    kept = {step.id for step in chain.steps}
    lost = (step for step in draft.steps if step.id not in kept)
    return next((s for s in lost if s.role == "answer" or (draft.solved and s.tag == "TEXT")), None)


def rejection(verdicts: Iterable[Verdict]) -> Verdict | None:
    return next((each for each in verdicts if not each.passed and each.step is None), None)
