"""Rewrites a book's answer into others that are equal to it."""

import re
from decimal import Decimal
from fractions import Fraction

import sympy  # type: ignore[import-untyped]
from latex2sympy2_extended import latex2sympy  # type: ignore[import-untyped]

from bench.rewrites.pieces import (
    CONVERSIONS,
    FRACTION,
    QUANTITY,
    Rewrite,
    formula,
    labelled,
    parts,
    with_unit,
)

WANTS_A_FORM = re.compile(
    r"convert|form\b|notation|decimal|fraction|percent|mixed|round|nearest|factor|translate", re.I
)
SPELLED = {"m": "meters", "cm": "centimeters", "kg": "kilograms", "s": "seconds", "N": "newtons"}
SPELLED |= {"J": "joules", "W": "watts", "V": "volts", "Hz": "hertz", "m/s": "meters per second"}
SPELLED |= {"feet": "ft", "inches": "in", "miles": "mi", "hours": "h", "minutes": "min"}
TYPED = [
    (r"\\(?:left|right)(?![a-z])", ""),
    (r"\^\{?\\circ\}?", "°"),
    (r"\\text\{([^{}]*)\}", r"\1"),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
    (r"(\d)\\frac\{(\d+)\}\{(\d+)\}", r"\1 \2/\3"),
    (r"\\frac\{(\w+)\}\{(\d+)\}(?=\$|,|\))", r"\1/\2"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\(sin|cos|tan|ln|log|sec|csc|cot)", r" \1"),
    *zip(
        (rf"\\{name} ?" for name in "pi infty times cdot cup le ge ne pm approx theta ,".split()),  # noqa: SIM905
        ["π", "∞", "× ", "* ", "U ", "<= ", ">= ", "≠ ", "± ", "≈ ", "θ", " "],
        strict=True,
    ),
    (r"(?<!\\)\$", ""),
]


def typed(answer: str, _: str) -> str:
    text = answer
    for pattern, replacement in TYPED:
        text = re.sub(pattern, replacement, text)
    return answer if "\\" in text.replace(r"\$", "") else text.replace(r"\$", "$")


def restyled(answer: str, _: str) -> str:
    answer = re.sub(r"\\(?:left|right)(?=[()\[\]|])", "", answer.replace(r"\frac", r"\dfrac"))
    return answer.replace(r"\text{", r"\mathrm{").replace(r"\times", r"\cdot").replace(" + ", "+")


def boxed(answer: str, _: str) -> str:
    return rf"\(\boxed{{{inner}}}\)" if (inner := formula(answer)) else answer


def in_a_sentence(answer: str, _: str) -> str:
    is_short = not parts(answer) and not re.match(r"[A-Z][a-z]+ ", answer)
    return f"The answer is {answer.rstrip('.')}." if is_short else answer


def relabelled(answer: str, _: str) -> str:
    return labelled(parts(answer)) if parts(answer) else answer


def without_name(answer: str, problem: str) -> str:
    is_solution = "solve" in problem.lower() and answer.count("=") == 1
    return re.sub(r"^\$[a-z] = ", "$", answer) if is_solution else answer


def without_separators(answer: str, _: str) -> str:
    return answer if "(" in answer else re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", answer)


def as_decimal(answer: str, problem: str) -> str:
    found = re.fullmatch(rf"(\$(?:[a-z] = )?-?){FRACTION.pattern}\$", answer)
    if not found or WANTS_A_FORM.search(problem) or 10_000 % int(found[3]):
        return answer
    return f"{found[1]}{Decimal(found[2]) / Decimal(found[3])}$"


def as_fraction(answer: str, problem: str) -> str:
    found = re.fullmatch(r"\$?(-?)(\d+\.(?:5|25|75))\$?", answer)
    if not found or WANTS_A_FORM.search(problem):
        return answer
    return found[1] + str(Fraction(found[2]))


def converted(answer: str, problem: str) -> str:
    found = QUANTITY.search(answer)
    if (
        not found
        or found[3] not in CONVERSIONS
        or re.search("onvert|ow many|[ (]in [a-z]+s", problem)
    ):
        return answer
    unit, factor = CONVERSIONS[found[3]]
    return with_unit(answer, found, unit, f"{(Decimal(found[1]) * factor).normalize():f}")


def unit_respelled(answer: str, _: str) -> str:
    found = QUANTITY.search(answer)
    return with_unit(answer, found, SPELLED[found[3]]) if found and found[3] in SPELLED else answer


def by_sympy(answer: str, problem: str) -> str:
    """Sympy's own spelling of a polynomial or a product of them, with the terms reversed."""
    inner = formula(answer)
    if (
        not inner
        or not re.fullmatch(r"[-+ ()\d^a-dmnp-z]+", inner)
        or not re.search("[a-z]", inner)
    ):
        return answer
    if re.search(r"[a-z]\(|d[a-z]|^-?\d*\([^()]*\)$", inner) or re.search(
        "ranslate|form|expression for", problem
    ):
        return answer
    return f"${sympy.latex(latex2sympy(inner).doit(), order='rev-lex')}$"


def as_inequality(answer: str, problem: str) -> str:
    found = re.fullmatch(r"([(\[])(-?\d+|-\\infty), (-?\d+|\\infty)([)\]])", formula(answer) or "")
    if not found or "notation" in problem or not re.search("domain|inequality|interval", problem):
        return answer
    low = "" if "infty" in found[2] else f"{found[2]} {'<' if found[1] == '(' else '≤'} "
    high = "" if "infty" in found[3] else f" {'<' if found[4] == ')' else '≤'} {found[3]}"
    return f"{low}x{high}" if low or high else "all real numbers"


def solutions_reversed(answer: str, problem: str) -> str:
    members = (formula(answer) or "").split(", ")
    if "solve" not in problem.lower() or not all(re.match("[a-z] = ", each) for each in members):
        return answer
    if len(members) < 2 or len({each[0] for each in members}) > 1:
        return answer
    return " or ".join(f"${each}$" for each in reversed(members))


EQUALS: list[Rewrite] = [
    *(typed, restyled, boxed, in_a_sentence, relabelled, without_name, without_separators),
    *(as_decimal, as_fraction, converted, unit_respelled, by_sympy, as_inequality),
    solutions_reversed,
]
