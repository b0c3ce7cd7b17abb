"""Whether a drawing's numbers and formulas are the chain's."""

import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from gates.equivalence import false_equality
from gates.text.facts import Facts
from gates.text.numbers import NUMBER, numbers, points, rounds_to, spelled_numbers
from gates.text.relations import relations, spelling
from gates.text.words import flatten
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Function, function
from interleave.drawing.sampling import definition
from interleave.drawing.sheet import Sheet

_EVERYDAY = frozenset(map(Decimal, (0, 1, 2, 90, 180, 360)))
_SIGNED = re.compile(
    r"(?:((?<![A-Za-z])[A-Za-z] ?|[\d)}] ?)?([-+±∓]|negative|minus)[ $({]*(?:\\frac\{)?)?"
    rf"({NUMBER})"
)
_ORDINAL = re.compile(r"\b\d+(?:st|nd|rd|th)\b")
_DENOMINATORS = {"third": 3, "fourth": 4, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8}


def agree(sheet: Sheet, chain: str) -> None:
    faults = [
        *_numbers(sheet, chain),
        *_signs(sheet, chain),
        *_curves(sheet, chain),
        *_working(sheet, chain),
    ]
    if faults:
        raise SpecError("; ".join(list(dict.fromkeys(faults))[:4]))


def _numbers(sheet: Sheet, chain: str) -> Iterator[str]:
    spoken = {Decimal(value) for word, value in _DENOMINATORS.items() if word in chain}
    known = numbers(chain) | spelled_numbers(chain) | spoken | _EVERYDAY

    def is_known(number: Decimal) -> bool:
        may_be_rounded = number != number.to_integral_value()
        return number in known or (
            may_be_rounded and any(rounds_to(float(exact), number) for exact in known)
        )

    texts = [label.text for label in sheet.labels if not label.scale_mark] + sheet.claims.stated
    texts = [_ORDINAL.sub("nth", text) for text in texts]
    for text in texts + (sheet.claims.equations if sheet.numbered else []):
        unknown = {number for number in numbers(text) if not is_known(number)}
        for point in points(text) if unknown else ():
            if Facts(chain).is_on_a_curve(*point):
                unknown -= set(map(abs, point))
        for number in sorted(unknown):
            hint = ', or set ticks "none" for a sketch' * (text in sheet.claims.equations)
            yield f'{number} in "{text}" is not in the chain: use only its numbers{hint}'
    for value in sheet.claims.data:
        if not is_known(Decimal(f"{abs(value):.12g}")):
            yield f"the value {value:g} is not in the chain: use only its numbers"


def _signs(sheet: Sheet, chain: str) -> Iterator[str]:
    """Data, the ends of intervals and labelled points. In `x - 3`, the 3 has either sign."""
    labelled = (point for label in sheet.labels for point in points(label.text) - points(chain))
    unproven = (point for point in labelled if not Facts(chain).is_on_a_curve(*point))
    values = [
        *sheet.claims.data,
        *sheet.claims.ends,
        *(value for point in sorted(unproven) for value in point),
    ]
    stated = set[Decimal]()
    for before, sign, digits in _SIGNED.findall(flatten(chain)) if values else ():
        number = Decimal(digits.replace(",", ""))
        either = sign in ("±", "∓") or (sign and before)
        stated |= {number, -number} if either else {-number if sign not in "+" else number}
    for number in (Decimal(f"{value:.12g}") for value in values):
        if number not in stated and -number in stated and abs(number) not in _EVERYDAY:
            yield f"the chain has {-number}, but not {number}: check the sign"


def _curves(sheet: Sheet, chain: str) -> Iterator[str]:
    """A function that the chain defines must be drawn as defined, signs and all."""
    window = sheet.frame.window
    xs = np.linspace(window.left, window.right, 23)[1:-1] + 1e-3 * window.width
    for name, formula in filter(
        None, map(definition, sheet.claims.equations if sheet.numbered else ())
    ):
        drawn, stated = sheet.scope.function(formula), list(_definitions(name, chain))
        if stated and not any(each is None or _same(drawn(xs), each, xs) for each in stated):
            yield f"{name}(x)={formula} is not the {name} that the chain defines"


def _same(heights: np.ndarray, other: Function, xs: np.ndarray) -> bool:
    try:
        return bool(np.isclose(heights, other(xs), rtol=1e-3, equal_nan=True).mean() > 0.9)
    except SpecError:
        return True


def _definitions(name: str, chain: str) -> Iterator[Function | None]:
    """None for a definition that cannot be read, which may be the one that is drawn."""
    for relation in relations(chain):
        left, right = relation.sides[:2]
        defines = relation.signs[0] == "=" and right != "0"
        if defines and re.fullmatch(rf"{re.escape(name)} ?\([a-z]\)", left):
            try:
                yield function(right, {})
            except SpecError:
                yield None


def _working(sheet: Sheet, chain: str) -> Iterator[str]:
    # A line that starts with a sign continues the one above.
    text = re.sub(r"\$\n\$\s*(?==|\\approx)", " ", "\n".join(sheet.claims.working))
    if text and (false := false_equality(text)):
        yield f"{false} is false"
    stated = {spelling(str(relation)): relation for relation in relations(chain)} if text else {}
    unsigned = {re.sub("[-+]", "", spelled): each for spelled, each in stated.items()}
    for relation in relations(text):
        spelled = spelling(str(relation))
        twin = unsigned.get(re.sub("[-+]", "", spelled))
        if twin and spelled not in stated:
            yield f"{relation} differs in a sign from the chain's {twin}"
