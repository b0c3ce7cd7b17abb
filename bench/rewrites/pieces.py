"""What the rewrites of a book's answer share. They share no code with the checker.

Each rewrite returns the text unchanged where it does not apply, or where its result would not be
certainly right (an equal) or certainly wrong (a near miss).
"""

import re
from collections.abc import Callable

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
CONVERSIONS = {"m": ("cm", 100), "cm": ("mm", 10), "km": ("m", 1000), "kg": ("g", 1000)}
CONVERSIONS |= {"feet": ("inches", 12), "hours": ("minutes", 60), "minutes": ("seconds", 60)}
CONVERSIONS |= {unit: (f"m{unit}", 1000) for unit in ("s", "N", "J", "W", "V", "A", "T")}


def parts(answer: str) -> list[str]:
    pieces = LABEL.split(answer)
    from_a = not pieces[0] and "a" in pieces[1:3]
    return [piece.strip(" ;,\n") for piece in pieces[3::3]] if from_a else []


def labelled(pieces: list[str]) -> str:
    return "\n".join(f"({label}) {piece}" for label, piece in zip("abcdefgh", pieces, strict=False))


def formula(answer: str) -> str | None:
    found = re.fullmatch(r"\$([^$]+)\$\.?", answer)
    return found[1] if found else None


def with_unit(answer: str, found: re.Match[str], unit: str, number: str = "") -> str:
    middle = answer[found.end(1) : found.start(3)]
    return answer[: found.start()] + (number or found[1]) + middle + unit + answer[found.end(3) :]
