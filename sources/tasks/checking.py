"""Whether a reply to a generated task is right. Any right answer passes, not only the chain's."""

import json
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any
from unicodedata import normalize

Check = Mapping[str, Any]

_LEAD = re.compile(
    r"(?:answer(?: is)?|答案[是为]?)\**\s*[:：]|answer is|答案[是为]|\\boxed", re.IGNORECASE
)
_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}")
_POWER_OF_A_UNIT = re.compile(r"(?<=[a-z}])(?:\^\{?-?\d\}?|2)")
_NUMBER = re.compile(r"(-?\d{1,30}(?:\.\d{1,30})?)(?: ?/ ?([1-9]\d{0,30}))?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_MARKUP = re.compile(r"\\(?:text|mathrm|cdot|[,; ])|[{}$^~·*]| (?=s\b|/)|(?<=/) ")
_UNIT = re.compile(r"\d *([kcmμM]??[mAΩVNs](?:/[sh]2?|s-[12])?|rad|°)(?![A-Za-z/])")
_INTERVAL = re.compile(r"([\[(])([-+]?(?:\d+|∞)),([-+]?(?:\d+|∞))([\])])")
_MOVE = re.compile(r"\b(?:up|down|left|right)\b|\b[udlr]+\b|[上下左右]")
_STEPS = {"u": -1j, "d": 1j, "l": -1, "r": 1, "上": -1j, "下": 1j, "左": -1, "右": 1}


def is_right(reply: str, answer: str, check: str) -> bool:
    """`answer` and `check` are those of a task's chain or row. `reply` may hold its working."""
    rule = json.loads(check)
    return _RULES[rule["rule"]](_final(reply), _final(answer), rule)


def final_line(reply: str) -> str:
    """The line that follows the last "Answer:", or else the last line."""
    *before, after = _LEAD.split(reply)
    lines = [line for line in after.splitlines() if line.strip(" *$")] or [""]
    return lines[0 if before else -1].strip()


def _final(reply: str) -> str:
    return final_line(normalize("NFKC", reply).replace("−", "-"))


def _values(text: str) -> list[Fraction]:
    plain = _POWER_OF_A_UNIT.sub("", _FRACTION.sub(r"\1/\2", text))
    return [Fraction(top) / int(bottom or 1) for top, bottom in _NUMBER.findall(plain)]


def _unit(text: str) -> str:
    """The symbol after the last number. A unit that is spelt out, or left out, gives none."""
    units = _UNIT.findall(_MARKUP.sub("", text.replace(r"\Omega", "Ω")))
    return units[-1].replace("s-", "/s").replace("/s1", "/s") if units else ""


def _numbers(reply: str, answer: str, check: Check) -> bool:
    unit, stated = _unit(answer), _unit(reply)
    if unit and stated and unit != stated:
        return False
    wanted, within = _values(answer), check.get("within", 0)
    # In a pair such as (1,200), the comma parts two numbers.
    given = _values(reply if wanted[1:] else _THOUSANDS.sub("", reply))
    return len(given) == len(wanted) and all(
        abs(a - b) <= within for a, b in zip(given, wanted, strict=True)
    )


def _names(text: str, check: Check) -> list[str]:
    """Those `among` the task's names, or else cells such as C4."""
    if not (among := check.get("among")):
        return re.findall(r"(?<![A-Z])[A-Z]\d+", text.upper())
    if all(len(each) == 1 and each.isascii() for each in among):
        # Letters may be run together. In a sentence, a small "a" is no name.
        words = re.findall("[A-Za-z]+", text if re.search("[A-Z]", text) else text.upper())
        return [letter for word in words if set(word) <= set(among) for letter in word]
    either = "|".join(map(re.escape, sorted(among, key=len, reverse=True)))
    return re.findall(f"(?<![a-z])(?:{either.lower()})(?![a-z0-9])", text.lower())


def _route(reply: str, _: str, check: Check) -> bool:
    rows, here = check["rows"], complex(*check["start"])
    for move in _MOVE.findall(reply.lower()):
        for letter in move if set(move) <= _STEPS.keys() else move[0]:
            here += _STEPS[letter]
            x, y = int(here.real) - 1, int(here.imag) - 1
            if not (0 <= y < len(rows) and 0 <= x < len(rows[y]) and rows[y][x] == "."):
                return False
    return here == complex(*check["goal"])


def _path(reply: str, answer: str, check: Check) -> bool:
    def length(path: list[str]) -> float:
        edges = ("".join(sorted(ends)) for ends in pairwise(path))
        return float(sum(check["lengths"].get(edge, float("inf")) for edge in edges))

    given, best = _names(reply, check), _names(answer, check)
    return (given[:1], given[-1:], length(given)) == (best[:1], best[-1:], length(best))


def _intervals(text: str) -> list[tuple[str, ...]]:
    plain = re.sub(r"\\left|\\right|\\[,;! ]|[\s+]", "", re.sub(r"\\?inf(?:ty|inity)?", "∞", text))
    return sorted(_INTERVAL.findall(plain))


_RULES: dict[str, Callable[[str, str, Check], bool]] = {
    "numbers": _numbers,
    "set": lambda reply, answer, check: set(_names(reply, check)) == set(_names(answer, check)),
    "sequence": lambda reply, answer, check: _names(reply, check) == _names(answer, check),
    "route": _route,
    "path": _path,
    "intervals": lambda reply, answer, _: _intervals(reply) == _intervals(answer),
}
