"""Whether a drawing's numbers and formulas are the chain's."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

import numpy as np

from gates.equivalence import false_equality
from interleave.drawing.errors import SpecError
from interleave.drawing.formulas import Function, function
from interleave.drawing.sampling import definition
from interleave.drawing.sheet import Sheet
from schemas.maths import NUMBER, flatten, numbers, relations

_EVERYDAY = frozenset(map(Decimal, (0, 1, 2, 90, 180, 360)))
_SIGNED = re.compile(
    r"(?:((?<![A-Za-z])[A-Za-z] ?|[\d)}] ?)?([-+±∓]|negative|minus)[ $({]*(?:\\frac\{)?)?"
    rf"({NUMBER})"
)
_ORDINAL = re.compile(r"\b\d+(?:st|nd|rd|th)\b")
_POINT = re.compile(rf"\( *(-? *(?:{NUMBER})) *, *(-? *(?:{NUMBER})) *\)")
_COUNTS = """three|third|三 four|quarter|四 five|fifth|五 six|六 seven|七 eight|八 nine|九 \\bten|十
eleven twelve|dozen thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_IN_WORDS = dict(enumerate(_COUNTS.split(), start=3)) | {
    10 * tens: word for tens, word in enumerate(_TENS.split(), start=3)
}

Point = tuple[Decimal, Decimal]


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
    spoken = {Decimal(value) for value, word in _IN_WORDS.items() if re.search(word, chain, re.I)}
    known = numbers(chain) | spoken | _EVERYDAY

    def is_known(number: Decimal) -> bool:
        return number in known or any(_rounds_to(float(exact), number) for exact in known)

    texts = [label.text for label in sheet.labels if not label.scale_mark] + sheet.claims.stated
    texts = [_ORDINAL.sub("nth", text) for text in texts]
    for text in texts + (sheet.claims.equations if sheet.numbered else []):
        unknown = {number for number in numbers(text) if not is_known(number)}
        for point in _points(text) if unknown else ():
            if _is_on_a_curve(point, chain):
                unknown -= set(map(abs, point))
        for number in sorted(unknown):
            hint = ', or set ticks "none" for a sketch' * (text in sheet.claims.equations)
            yield f'{number} in "{text}" is not in the chain: use only its numbers{hint}'
    for value in sheet.claims.data:
        if not is_known(Decimal(f"{abs(value):.12g}")):
            yield f"the value {value:g} is not in the chain: use only its numbers"


def _points(text: str) -> set[Point]:
    found = _POINT.findall(flatten(text).replace("negative ", "-"))
    return {(Decimal(re.sub("[, ]", "", x)), Decimal(re.sub("[, ]", "", y))) for x, y in found}


def _rounds_to(exact: float, written: Decimal) -> bool:
    """A whole number is taken to be exact."""
    is_whole = written == written.to_integral_value()
    slack = 1e-9 if is_whole else 0.5000001 * 10.0 ** int(written.as_tuple().exponent)
    return abs(exact - float(written)) <= slack


def _is_on_a_curve(point: Point, chain: str) -> bool:
    for curve in filter(None, _definitions(r"y|\w ?\([a-z]\)", chain)):
        with suppress(SpecError):
            if _rounds_to(float(curve(np.float64(point[0]))), point[1]):
                return True
    return False


def _signs(sheet: Sheet, chain: str) -> Iterator[str]:
    """Data, the ends of intervals and labelled points. In `x - 3`, the 3 has either sign."""
    labelled = (point for label in sheet.labels for point in _points(label.text) - _points(chain))
    unproven = (point for point in labelled if not _is_on_a_curve(point, chain))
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
        drawn, stated = (
            sheet.scope.function(formula),
            list(_definitions(rf"{re.escape(name)} ?\([a-z]\)", chain)),
        )
        if stated and not any(each is None or _same(drawn(xs), each, xs) for each in stated):
            yield f"{name}(x)={formula} is not the {name} that the chain defines"


def _same(heights: np.ndarray, other: Function, xs: np.ndarray) -> bool:
    try:
        return bool(np.isclose(heights, other(xs), rtol=1e-3, equal_nan=True).mean() > 0.9)
    except SpecError:
        return True


def _definitions(name: str, chain: str) -> Iterator[Function | None]:
    """`name` is a pattern. None for a definition that cannot be read, and so may be any."""
    for relation in relations(chain):
        if set(relation.signs) != {"="} or not re.fullmatch(name, relation.sides[0]):
            continue
        for right in relation.sides[1:]:
            try:
                if right != "0":
                    yield function(right, {})
            except SpecError:
                yield None


def _working(sheet: Sheet, chain: str) -> Iterator[str]:
    # A line that starts with a sign continues the one above.
    text = re.sub(r"\$\n\$\s*(?==|\\approx)", " ", "\n".join(sheet.claims.working))
    if text and (false := false_equality(text)):
        yield f"{false} is false"
    stated = {_spelling(str(relation)): relation for relation in relations(chain)} if text else {}
    unsigned = {re.sub("[-+]", "", spelled): each for spelled, each in stated.items()}
    for relation in relations(text):
        spelled = _spelling(str(relation))
        twin = unsigned.get(re.sub("[-+]", "", spelled))
        if twin and spelled not in stated:
            yield f"{relation} differs in a sign from the chain's {twin}"


def _spelling(relation: str) -> str:
    """Without what two typists would do differently."""
    return re.sub(r"\\(?:text|mathrm)|[\s{}*]", "", relation)
