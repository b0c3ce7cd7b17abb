"""The exact checks: what code can settle about a chain. A critic judges its meaning."""

from collections.abc import Iterable
from pkgutil import resolve_name

from gates.verdicts import Gate
from schemas.chain import Chain, Verdict
from schemas.document import Document

# One line here registers a check, for every chain whoever wrote it.
CHECKS = (
    "gates.maths:latex",
    "gates.maths:arithmetic",
    "gates.quoting:verbatim_code",
    "gates.quoting:figure_labels",
    "gates.quoting:undamaged",
)


def exact_checks(chain: Chain, document: Document, more: Iterable[Gate] = ()) -> list[Verdict]:
    gates: list[Gate] = [*map(resolve_name, CHECKS), *more]
    return [each for gate in gates for each in gate(chain, document)]


def faults(verdicts: Iterable[Verdict]) -> list[Verdict]:
    return [each for each in verdicts if not each.passed]
