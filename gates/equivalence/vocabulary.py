"""The English of short answers: closed words, filler, and words that change a value's meaning."""

import re
from decimal import Decimal

from gates.text.words import stem

_SYNONYMS = {
    "no real solution": r"no real (?:number )?(?:solution|root|zero)s?",
    "no solution": r"no solutions?|(?:the )?empty set|∅",
    "not real": r"not (?:a )?real(?: number)?|no real number",
    "infinitely many": r"(?:infinitely many|(?:an )?infinite(?: number of)?) solutions",
    "does not exist": r"does(?: not|n't) exist|DNE",
    "undefined": r"undefined|not defined",
    "converges absolutely": r"converges absolutely|absolutely convergent",
    "converges conditionally": r"converges conditionally|conditionally convergent",
    "converges": r"converge(?:s|nt)?",
    "diverges": r"diverge(?:s|nt)?",
    "prime": r"prime|not factorable|cannot be factored",
    "nonlinear": r"non-?linear|not linear",
    "one-to-one": r"one-to-one",
    "not a function": r"not a function",
    "function": r"^(?:a )?function$",
    "up": r"^up(?:wards?)?$",
    "down": r"^down(?:wards?)?$",
    "yes": r"^yes",
    "no": r"^no$",
}
_PLAIN = """true false none neither even odd ellipse parabola hyperbola circle cardioid parallel
perpendicular orthogonal linear quadratic exponential logarithmic arithmetic geometric rational
irrational composite monomial binomial trinomial polynomial consistent inconsistent dependent
independent identity contradiction conditional continuous discontinuous increasing decreasing
conservative divisible scalar limaçon lemniscate ellipsoid"""
_CLOSED = _SYNONYMS | {word: word for word in _PLAIN.split()}
CLOSED = re.compile(
    rf"(?<![A-Za-z-])(?:{'|'.join(f'({pattern})' for pattern in _CLOSED.values())})(?![A-Za-z-])",
    re.IGNORECASE,
)
NOT_AN_ANSWER = re.compile(
    r"\b(?:vary|varies|proof|prove[dn]?|figure|graphs?|shown|shaded|see|example|sample|possible"
    r"|must|because|since|if|where|such|any|etc|explain\w*)\b|\| *---",
    re.IGNORECASE,
)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


FILLER = _stems("""a an the is are was were be been will would has have had it its there they he she
his her their we i so thus therefore hence final answer answers result solution solutions value
values of to at in on for with by as equal equals get gives took take takes need needs about
approximately approx roughly exactly total set that this does do when located occurs""")
LABELS = _stems("""length width height base area perimeter volume radius diameter slope domain range
vertex center focus foci period amplitude mean median mode speed velocity distance time mass force
angle number numbers series sequence limit integral equation system line lines function root roots
zeros sum probability cost price magnitude point interval expression""")
"""What a value may be called, whether or not the problem uses the word."""
DECISIVE = _stems("""not no never cannot isn't doesn't non except without nor but maybe perhaps
possibly probably either unsure guess might could may less more fewer greater larger smaller than
least most over under above below before after twice half double times negative positive minus plus
opposite north south east west northeast northwest southeast southwest up down right left clockwise
counterclockwise toward away into out inward outward forward backward attractive repulsive bearing
hundred thousand million billion dozen squared cubed wrong incorrect""")
"""Words that both answers must have, or neither."""
RIVALS = [
    _stems(words)
    for words in ("maximum minimum", "increase decrease", "gain loss profit", "horizontal vertical")
]
"""A problem that names one of a group has settled it. One that names more asks which."""

_SAME = {"upward": "up", "downward": "down", "max": "maximum", "min": "minimum"}
_SAME |= {"relative": "local", "global": "absolute"}
_SAME |= {f"{way}ward": way for way in ("north", "south", "east", "west", "left", "right")}
_COMPASS = {"e": 0, "n": 90, "w": 180, "s": 270}
_POINT = r"(north|south|east|west|[NSEW])"
_BEARING = re.compile(rf"(\d{{1,3}}(?:\.\d{{1,9}})?) ?(?:°|degrees) ?{_POINT} of {_POINT}\b")


def closed_word(match: re.Match[str]) -> str:
    return list(_CLOSED)[(match.lastindex or 1) - 1]


def content(words: list[str]) -> frozenset[str]:
    lower = [word.lower().removesuffix("'s") for word in words]
    return frozenset(stem(_SAME.get(word.removesuffix("s"), word)) for word in lower) - FILLER


def with_bearings(text: str) -> str:
    """Turns "30° north of east" and "60° east of north" into the same angle from east."""
    return _BEARING.sub(_bearing, text)


def _bearing(match: re.Match[str]) -> str:
    towards, start = (_COMPASS[point[0].lower()] for point in match.group(2, 3))
    turn = {90: 1, 270: -1}.get((towards - start) % 360)
    return f"; {(start + turn * Decimal(match[1]) + 360) % 360}° bearing" if turn else match[0]
