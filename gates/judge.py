"""Runs the gates: first those that prune steps, then those that judge what is left."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pkgutil import resolve_name

from gates.coherence import interleaved
from gates.humour.judge import judge_joke
from gates.losses import losses
from gates.pruning import drop_asides, prune
from gates.solution import SolvedCorrectly
from gates.verdicts import Fault, Gate, verdict
from gates.wording import Wording
from schemas.chain import Chain, Verdict
from schemas.document import Document

# One line here registers a gate. They run in this order.
STEP_GATES = (
    "gates.sourced:real_figures",
    "gates.grounding:grounding",
    "gates.answer:rewrites",
    "gates.leak:leak",
    "gates.leak:shaded_solution",
    "gates.plotted:plotted_points",
)
CHAIN_GATES = (
    "gates.answer:answer",
    "gates.answer:asked_picture",
    "gates.arithmetic:arithmetic",
    "gates.sourced:verbatim_code",
    "gates.coherence:givens",
    "gates.coherence:references",
)

# Faults that show a writer who has lost the thread, not one whom a strict gate caught out.
_CARELESS = {"broken-maths", "echo", "equation", "loop", "off-stage", "repeat", "reversed"}
_MOST_CARELESS = 1 / 3


class Judge:
    def __init__(
        self, gain: Gate, prompt_examples: str = "", keep_unverified: bool = False
    ) -> None:
        self._prompt_examples = prompt_examples
        # `gain` is last, so the scorer sees only what the cheap gates leave.
        self.step_gates: Sequence[Gate] = (
            Wording(prompt_examples),
            *map(resolve_name, STEP_GATES),
            gain,
        )
        # `interleaved` is last: a chain that fails only there still gives decision samples.
        self.chain_gates: Sequence[Gate] = (
            SolvedCorrectly(keep_unverified),
            *map(resolve_name, CHAIN_GATES),
            interleaved,
        )

    def __call__(self, draft: Chain, document: Document) -> tuple[Chain, list[Verdict]]:
        if document.game:
            return judge_joke(draft, document, self._prompt_examples)
        chain, verdicts = self._pruned(draft, document)
        if loss := next(losses(draft, chain, document), None):
            return chain, [*verdicts, loss]
        whole = (each for gate in self.chain_gates for each in gate(chain, document))
        return chain, [*verdicts, *whole]

    def _pruned(self, draft: Chain, document: Document) -> tuple[Chain, Iterable[Verdict]]:
        """Pruning changes what other steps rest on, so the gates start again until none prunes."""
        chain = draft
        latest: dict[tuple[str, int | None, str | None, bool], Verdict] = {}
        pending = list(self.step_gates)
        while pending:
            found = list(_distrust(draft, chain, latest.values()))
            found = found or list(pending.pop(0)(chain, document))
            for each in found:
                # A figure that went back to its place is judged again, and both verdicts stand.
                latest[each.gate, each.step, each.text, each.passed] = each
            if failed := {each.step for each in found if not each.passed}:
                chain, pending = prune(chain, failed), list(self.step_gates)
        return drop_asides(chain, document), latest.values()


def _distrust(draft: Chain, chain: Chain, verdicts: Collection[Verdict]) -> Iterator[Verdict]:
    """No gate can tell fluent nonsense from sense, but a plan's other faults give it away."""
    written = sum(step.author == "model" for step in draft.steps)
    careless = len({v.step for v in verdicts if v.code in _CARELESS and v.gate != "gain"})
    if careless and careless >= _MOST_CARELESS * written:
        fault = Fault("careless-plan", f"{careless} of the plan's {written} steps are garbled")
        yield from (verdict("trust", fault, step) for step in chain.steps if step.author == "model")


def rejection(verdicts: Iterable[Verdict]) -> Verdict | None:
    return next((each for each in verdicts if not each.passed and each.step is None), None)
