"""Rewrites a book's answer into equal ones and near misses. Shares no code with the checker.

Each rewrite returns the text unchanged where it does not apply, or where its result would not be
certainly right (an equal) or certainly wrong (a near miss).
"""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

import sympy  # type: ignore[import-untyped]
from latex2sympy2_extended import latex2sympy  # type: ignore[import-untyped]

Rewrite = Callable[[str, str], str]

# A number that is no label, subscript, exponent, root index or part of "× 10^n".
NUMBER = re.compile(
    r"(?<![\d.^_\[])(?<![\^_]\{)(?<![\^_]\{-)(?<!\d,)(?!10\^)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
)
QUANTITY = re.compile(
    r"(?<![\d.,^{])(\d+(?:\.\d+)?)( \\times 10\^\{?-?\d+\}?)?(?:\\,\\text\{|\$? )"
    r"(m|cm|km|kg|g|s|N|J|W|V|A|Hz|Pa|T|C|eV|nm|mm|m/s|feet|inches|hours|minutes|miles|meters)"
    r"(?:\}(?=\$|;|,)|(?=$|[;,]|\.(?:\s|$)| \(| and))"
)
FRACTION = re.compile(r"(?<![\d^{])\\frac\{(\d+)\}\{(\d+)\}")
LABEL = re.compile(r"(?:^|(?<=\s))(?:\(([a-h])\)|([a-h])\.)\s")
WANTS_A_FORM = re.compile(
    r"convert|form\b|notation|decimal|fraction|percent|mixed|round|nearest|factor|translate", re.I
)
CONVERSIONS = {"m": ("cm", 100), "cm": ("mm", 10), "km": ("m", 1000), "kg": ("g", 1000)}
CONVERSIONS |= {"feet": ("inches", 12), "hours": ("minutes", 60), "minutes": ("seconds", 60)}
CONVERSIONS |= {unit: (f"m{unit}", 1000) for unit in ("s", "N", "J", "W", "V", "A", "T")}
SPELLED = {"m": "meters", "cm": "centimeters", "kg": "kilograms", "s": "seconds", "N": "newtons"}
SPELLED |= {"J": "joules", "W": "watts", "V": "volts", "Hz": "hertz", "m/s": "meters per second"}
SPELLED |= {"feet": "ft", "inches": "in", "miles": "mi", "hours": "h", "minutes": "min"}
OPPOSITES = {"yes": "no", "true": "false", "converges": "diverges", "even": "odd", "north": "south"}
OPPOSITES |= {"east": "west", "ellipse": "hyperbola", "maximum": "minimum", "up": "down"}
OPPOSITES |= {"increasing": "decreasing", "parallel": "perpendicular", "left": "right"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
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


def parts(answer: str) -> list[str]:
    pieces = LABEL.split(answer)
    from_a = not pieces[0] and "a" in pieces[1:3]
    return [piece.strip(" ;,\n") for piece in pieces[3::3]] if from_a else []


def labelled(pieces: list[str]) -> str:
    return "\n".join(f"({label}) {piece}" for label, piece in zip("abcdefgh", pieces, strict=False))


def formula(answer: str) -> str | None:
    found = re.fullmatch(r"\$([^$]+)\$\.?", answer)
    return found[1] if found else None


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
    return _with_unit(answer, found, unit, f"{(Decimal(found[1]) * factor).normalize():f}")


def unit_respelled(answer: str, _: str) -> str:
    found = QUANTITY.search(answer)
    return _with_unit(answer, found, SPELLED[found[3]]) if found and found[3] in SPELLED else answer


def _with_unit(answer: str, found: re.Match[str], unit: str, number: str = "") -> str:
    middle = answer[found.end(1) : found.start(3)]
    return answer[: found.start()] + (number or found[1]) + middle + unit + answer[found.end(3) :]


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


def _renumber(change: Callable[[Decimal], Decimal], which: int) -> Rewrite:
    def rewrite(answer: str, _: str) -> str:
        found = [match for match in NUMBER.finditer(answer) if Decimal(match[0].replace(",", ""))]
        if not found or "+ C" in answer or re.search(r"(?:sin|cos|tan)\(?\d+\^\\circ", answer):
            return answer
        match = found[which]
        changed = change(Decimal(match[0].replace(",", "")))
        return f"{answer[: match.start()]}{changed:f}{answer[match.end() :]}"

    return rewrite


def sign_flipped(answer: str, _: str) -> str:
    if re.search(r"\\pm|±|\||\+ C|\)\^|\\cos", answer):
        return answer
    flipped = re.sub(r"(?<![A-Za-z])[-−](?=[\d\\$ ])", "+", answer, count=1)
    found = NUMBER.search(answer)
    if flipped != answer or not found or not Decimal(found[0].replace(",", "")):
        return flipped
    return f"{answer[: found.start()]}-{answer[found.start() :]}"


def wrong_unit(answer: str, _: str) -> str:
    found = QUANTITY.search(answer)
    if not found or not Decimal(found[1]):
        return answer
    return _with_unit(answer, found, CONVERSIONS.get(found[3], ("kg",))[0])


def parts_swapped(answer: str, _: str) -> str:
    pieces = parts(answer)
    alike = len({re.sub(r"[$ .]|.*=", "", piece).lower() for piece in pieces[:2]}) < 2
    return answer if alike else labelled([pieces[1], pieces[0], *pieces[2:]])


def part_missing(answer: str, _: str) -> str:
    return labelled(parts(answer)[:-1]) if len(parts(answer)) > 1 else answer


def coordinates_swapped(answer: str, _: str) -> str:
    return re.sub(r"\((-?\d+), (-?\d+)\)", r"(\2, \1)", answer, count=1)


def inverted(answer: str, _: str) -> str:
    return FRACTION.sub(r"\\frac{\2}{\1}", answer, count=1)


def boundary_changed(answer: str, _: str) -> str:
    # At infinity, ≤ and < bound the same set.
    if re.search(r"\\begin|\\infty \\[lg]e|\\[lg]e -?\\infty", answer):
        return answer
    changes = {r"\le ": "< ", r"\ge ": "> ", "<": ">", ">": r"\ge ", "]$": ")$", "$[": "$("}
    return next((answer.replace(a, b, 1) for a, b in changes.items() if a in answer), answer)


def exponent_changed(answer: str, _: str) -> str:
    return re.sub(r"(?<![01]\^)(?<=\^)[2-8]", lambda m: str(int(m[0]) + 1), answer, count=1)


def opposite_word(answer: str, _: str) -> str:
    words = rf"(?<!\\)\b(?:{'|'.join(OPPOSITES)})\b"
    return re.sub(words, lambda match: OPPOSITES[match[0].lower()], answer, count=1, flags=re.I)


def hedged(answer: str, problem: str) -> str:
    other = _renumber(lambda number: number + 1, -1)(answer, problem)
    return answer if other == answer else f"{answer.rstrip('.')} or {other}"


def denied(answer: str, _: str) -> str:
    return f"The answer is not {answer}"


def problem_repeated(answer: str, problem: str) -> str:
    found = re.search(r"(?i)(?:simplify|factor|expand|multiply|add)[^$]*(\$[^$]+\$)\.?$", problem)
    same = found and sorted(re.findall(r"\w", found[1])) == sorted(re.findall(r"\w", answer))
    return found[1] if found and not same else answer


EQUALS: list[Rewrite] = [
    *(typed, restyled, boxed, in_a_sentence, relabelled, without_name, without_separators),
    *(as_decimal, as_fraction, converted, unit_respelled, by_sympy, as_inequality),
    solutions_reversed,
]
MISSES: dict[str, Rewrite] = {
    "times_ten": _renumber(lambda number: number * 10, -1),
    "a_tenth": _renumber(lambda number: number / 10, 0),
    "last_digit": _renumber(lambda n: n + Decimal(1).scaleb(int(n.as_tuple().exponent)), -1),
} | {
    rewrite.__name__: rewrite
    for rewrite in (
        *(sign_flipped, wrong_unit, parts_swapped, part_missing, coordinates_swapped, inverted),
        *(boundary_changed, exponent_changed, opposite_word, hedged, denied, problem_repeated),
    )
}
