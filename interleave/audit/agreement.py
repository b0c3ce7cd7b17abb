"""How far reviewers agree with each other, and the gates with them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from interleave.audit.images import CRITIC, labelled_images
from interleave.audit.intervals import Estimate, binomial
from interleave.storage.reviews import REASONS, Panel, Reason, faults_of, is_accepted
from schemas.base import Frozen
from schemas.outcome import Outcome

_SHOULD_CATCH: Mapping[str, set[Reason]] = {
    CRITIC: set(REASONS),
    "answer": {"wrong-answer"},
    "arithmetic": {"wrong-answer"},
    "blind": {"wrong-answer"},
    "solution": {"wrong-answer"},
    "rewrite": {"wrong-answer"},
    "grounding": {"wrong-answer", "wrong-image"},
    "figure": {"wrong-image"},
    "plot": {"wrong-image"},
    "drawing": {"wrong-image"},
    "gain": {"needless-image", "wrong-image"},
    "direct": {"needless-image"},
    "leak": {"leak"},
    "wording": {"incoherent"},
    "givens": {"incoherent"},
    "references": {"incoherent"},
}


class Pair(Frozen):
    reviewers: tuple[str, str]
    chains: int
    agreement: Estimate
    kappa: float | None
    """Cohen's. None where both gave one and the same verdict throughout."""


class Share(Frozen):
    judged: int
    agreed: int
    rate: Estimate


class GateAgreement(Frozen):
    gate: str
    passed: Share | None
    """Of the batch's chains that it looked at, those free of the faults that it is there for."""
    rejected: Share | None
    """Of the chains that it rejected, those that reviewers reject too."""
    pruned: Share | None
    """Of the marked images that it pruned, those that reviewers found bad too."""


class CriticAgreement(Frozen):
    """Each share is of those that reviewers accept."""

    repaired: int
    """Accepted chains of the whole run that had a repair."""
    first_drafts: Share | None
    """Of the batch's chains that the critic passed as first written."""
    repairs: Share | None
    passed_images: Share | None
    failed_images: Share | None


def critic_agreement(reviewed: Sequence[tuple[Outcome, Panel]], repaired: int) -> CriticAgreement:
    chains: dict[bool, list[bool]] = {True: [], False: []}
    images: dict[bool, list[bool]] = {True: [], False: []}
    for outcome, panel in reviewed:
        is_read = any(each.gate == CRITIC for each in outcome.verdicts) or bool(outcome.draft)
        if is_read and outcome.status == "accepted" and (good := is_accepted(panel)) is not None:
            chains[bool(outcome.draft)].append(good)
        for image, is_good in labelled_images(outcome, panel):
            if passes := [each.passed for each in image.verdicts if each.gate == CRITIC]:
                images[all(passes)].append(is_good)
    return CriticAgreement(
        repaired=repaired,
        first_drafts=_share(chains[False]),
        repairs=_share(chains[True]),
        passed_images=_share(images[True]),
        failed_images=_share(images[False]),
    )


def reviewer_pairs(panels: Sequence[Panel]) -> Iterator[Pair]:
    tables: dict[tuple[str, str], Counter[tuple[bool | None, bool | None]]] = {}
    for panel in panels:
        names = sorted(name for name, review in panel.items() if review.accepts is not None)
        for one, other in combinations(names, 2):
            table = tables.setdefault((one, other), Counter())
            table[panel[one].accepts, panel[other].accepts] += 1
    for pair, table in sorted(tables.items()):
        chains, same = table.total(), table[True, True] + table[False, False]
        first = (table[True, True] + table[True, False]) / chains
        second = (table[True, True] + table[False, True]) / chains
        chance = first * second + (1 - first) * (1 - second)
        kappa = (same / chains - chance) / (1 - chance) if chance < 1 else None
        yield Pair(reviewers=pair, chains=chains, agreement=binomial(same, chains), kappa=kappa)


def gate_agreement(reviewed: Sequence[tuple[Outcome, Panel]]) -> Iterator[GateAgreement]:
    upheld: dict[str, dict[str, list[bool]]] = {}

    def count(gate: str, action: str, agreed: bool) -> None:
        upheld.setdefault(gate, {"passed": [], "rejected": [], "pruned": []})[action].append(agreed)

    for outcome, panel in reviewed:
        for image, is_good in labelled_images(outcome, panel):
            if not image.is_kept:
                count(image.verdicts[0].gate, "pruned", not is_good)
        if (accepted := is_accepted(panel)) is None:
            continue
        if outcome.status == "rejected":
            count(outcome.cause.partition("/")[0], "rejected", not accepted)
        else:
            for gate in {each.gate for each in outcome.verdicts} & _SHOULD_CATCH.keys():
                count(gate, "passed", _SHOULD_CATCH[gate].isdisjoint(faults_of(panel)))
    for gate, actions in sorted(upheld.items()):
        yield GateAgreement(gate=gate, **{name: _share(each) for name, each in actions.items()})


def _share(upheld: Sequence[bool]) -> Share | None:
    agreed, judged = sum(upheld), len(upheld)
    return Share(judged=judged, agreed=agreed, rate=binomial(agreed, judged)) if judged else None
