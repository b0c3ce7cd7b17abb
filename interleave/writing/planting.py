"""Plants a known fault in a chain that the critic accepted, to see whether it notices."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from gates.judge import faults
from gates.verdicts import text_of
from schemas.chain import Chain, Step, Verdict

GATE = "planted"
_NUMBER = re.compile(r"(?<![\w.^_{#-])\d+(?:\.\d+)?(?![\w}]|[.,]\d)", re.ASCII)
_RESULT = re.compile(rf"(?:=|≈|\\approx) ?-?({_NUMBER.pattern})", re.ASCII)


class Planted(NamedTuple):
    fault: str
    chain: Chain
    step: int

    def verdict(self, found: Sequence[Verdict]) -> Verdict:
        """Caught means that the critic named this step or this fault, not just any."""
        named = [
            each for each in faults(found) if self.step == each.step or self.fault == each.code
        ]
        reason = named[0].reason if named else "the critic missed it"
        text = self.chain.steps[self.step].text
        return Verdict(gate=GATE, passed=bool(named), code=self.fault, reason=reason, text=text)


def plant(chain: Chain, turn: int) -> Planted | None:
    """`turn` picks the fault. One that does not fit this chain gives way to the next."""
    tries = (_FAULTS[(turn + offset) % len(_FAULTS)](chain) for offset in range(len(_FAULTS)))
    return next(filter(None, tries), None)


def _wrong_result(chain: Chain) -> Planted | None:
    for step in chain.steps:
        if step.tag == "TEXT" and step.part != "problem" and (found := _RESULT.search(step.text)):
            return Planted("wrong", _changed(chain, step, found.span(1)), step.id)
    return None


def _wrong_picture(chain: Chain) -> Planted | None:
    """Changes a number that the text has too. A lone digit is too often just an axis's end."""
    stated = {each for each in _NUMBER.findall(text_of(chain.steps, "TEXT")) if len(each) > 1}
    for step in (each for each in chain.steps if each.tag == "IMAGE"):
        if shared := [found for found in _NUMBER.finditer(step.text) if found[0] in stated]:
            return Planted("wrong-image", _changed(chain, step, shared[-1].span()), step.id)
    return None


def _leak(chain: Chain) -> Planted | None:
    """The conclusion, or a joke's answer, stands in the first decision."""
    for step in chain.steps[: -1 if chain.steps[-1].author == "source" else -2]:
        if step.tag == "DECISION":
            told = f"{step.text} {chain.steps[-1].text}"
            return Planted("leak", _with_text(chain, step, told), step.id)
    return None


def _needless_picture(chain: Chain) -> Planted | None:
    """The last picture moves behind all that was read from it."""
    steps = list(chain.steps)
    drawn = [at for at, step in enumerate(steps[:-2]) if step.role == "reasoning"]
    if not drawn or steps[drawn[-1] - 1].tag != "DECISION":
        return None
    at = drawn[-1]
    moved = [*steps[: at - 1], *steps[at + 1 : -1], *steps[at - 1 : at + 1], steps[-1]]
    numbered = (step.model_copy(update={"id": place}) for place, step in enumerate(moved))
    return Planted("needless-image", chain.with_steps(numbered), len(moved) - 2)


def _changed(chain: Chain, step: Step, span: tuple[int, int]) -> Chain:
    """By a third or more, which no rounding explains, and written to the same decimals."""
    value = Decimal(step.text[slice(*span)])
    unit = Decimal(1).scaleb(int(value.as_tuple().exponent))
    other = value + max(2 * unit, (value / 3).quantize(unit))
    return _with_text(chain, step, f"{step.text[: span[0]]}{other:f}{step.text[span[1] :]}")


def _with_text(chain: Chain, step: Step, text: str) -> Chain:
    changed = step.model_copy(update={"text": text})
    return chain.with_steps(changed if each is step else each for each in chain.steps)


_FAULTS: tuple[Callable[[Chain], Planted | None], ...] = (
    _wrong_result,
    _needless_picture,
    _leak,
    _wrong_picture,
)
