"""Measures of one image: the scorer's likelihoods, and counts of what it shares with the text.

Lengths are in UTF-8 bytes, which hold about as much meaning in English as in Chinese.
"""

import math
import re
from collections.abc import Sequence, Set
from itertools import islice
from typing import NamedTuple

from gates.shingles import fold
from schemas.chain import Chain, Step
from schemas.maths import numbers
from schemas.models import Continuation, Likelihood, Scorer

Signals = dict[str, float]

# How much of each the scorer reads.
_DESCRIPTION, _OPENING, _RECENT, _NEXT = 200, 280, 120, 240
_AS_DIAGRAM = (
    "Pictures in a worked solution: Right triangle with legs a and b. Handwritten derivation, "
    "terms cancelled. 受力图：重力向下。手写推导。 Arrows from A to B."
)
_AS_STOCK = (
    "Vague captions: A clear illustration of the concept, highlighting the important relationships "
    "involved. 一张便于理解的插图，直观展示了主要内容。 A bright photo of smiling people outdoors."
)
# Asked only of a description so short that it may be just a title.
_TITLE, _TITLE_READ = 80, 40
_AS_WORKING = (
    "Working shown as a picture: Handwritten derivation, line by line. 手写推导。 "
    "The algebra by hand."
)
_AS_THING = "A picture of a thing: A diagram, with labels. 示意图。 Sketch of the setup. Photo."

_COUNTED = 4000
"""Of a description. It bounds the time that a huge one takes."""
_WORD, _PHRASE, _ENDING, _BRIEF = 6, 18, 120, 120
_UNCOUNTED = re.compile(r"\\[a-z]+|[^\w=+*/<>-]|_")
_SYMBOL = re.compile(r"(?<![a-z\\])[b-z](?![a-z])|[α-ω]")


class Surroundings(NamedTuple):
    description: str
    before: str
    after: str
    problem: str
    earlier_images: tuple[str, ...]
    follows_image: bool


def surroundings(image: Step, chain: Chain) -> Surroundings:
    """A decision is left out: it was written to go with the image, and would vouch for any."""
    before, after = ([s for s in side if s.tag != "DECISION"] for side in chain.around(image))
    return Surroundings(
        description=_head(image.text, _COUNTED),
        before="\n".join(step.text for step in before if step.tag != "IMAGE"),
        after="\n".join(step.text for step in after if step.tag != "IMAGE"),
        problem="\n".join(s.text for s in before if s.part == "problem" and s.tag != "IMAGE"),
        earlier_images=tuple(step.text for step in before if step.tag == "IMAGE"),
        follows_image=any(step.role not in (None, "given") for step in before[-1:]),
    )


def measure(images: Sequence[Surroundings], scorer: Scorer) -> list[Signals]:
    """One call to the scorer, which reads a prefix that several texts share only once."""
    asked = [*map(continuations, images)]
    found = iter(scorer.score([each for own in asked for each in own]))
    return [
        _likelihoods(*islice(found, len(own))) | _runs(image) | _numbers(image)
        for image, own in zip(images, asked, strict=True)
    ]


def continuations(image: Surroundings) -> list[Continuation]:
    """The description as any diagram's, as a stock caption, and after the text around it."""
    opening = _head(image.before, _OPENING)
    recent = _tail(image.before[len(opening) :], _RECENT)
    in_place = f"{opening}{recent}\n{_head(image.after, _NEXT)}\nFigure:"
    target = f" {_head(image.description, _DESCRIPTION)}"
    pairs = [(context, target) for context in (_AS_DIAGRAM, _AS_STOCK, in_place)]
    if len(image.description.encode()) <= _TITLE:
        title = f" {_head(image.description, _TITLE_READ)}"
        pairs += [(_AS_WORKING, title), (_AS_THING, title)]
    return [Continuation(context=context, target=target) for context, target in pairs]


def _likelihoods(
    as_diagram: Likelihood, as_stock: Likelihood, in_place: Likelihood, *title: Likelihood
) -> Signals:
    blind = max(as_diagram.log_probability, as_stock.log_probability)
    fit, length = in_place.log_probability - blind, max(1, in_place.tokens)
    stock = as_stock.log_probability - as_diagram.log_probability
    return {
        "fit": math.tanh(fit / length),
        "total_fit": math.asinh(fit / 10),
        "stock": math.asinh(stock / 5),
        "working": title[0].log_probability - title[1].log_probability if title else 0,
    }


def _runs(image: Surroundings) -> Signals:
    own, before, after, problem = map(_bare, image[:4])
    shown = [*map(_bare, image.earlier_images)]
    words, phrases = _pieces(own, _WORD), _pieces(own, _PHRASE)
    everything = b" ".join([before, after, *shown])
    ending = [each for each in _pieces(after[-_ENDING:], _WORD) if each not in before]
    return {
        "length": math.log1p(min(len(own), 300)),
        "in_text": _found(words, everything),
        "shared": math.log1p(sum(each in everything for each in set(words))),
        "in_before": _found(words, before),
        "of_problem": _found(_pieces(problem[:_COUNTED], _WORD), own),
        "copies_before": _found(phrases, before),
        "only_later": _found(words, before + b" " + after) - _found(words, before),
        "copies_later": _found(phrases, after),
        "of_ending": _found(ending, own),
        "has_earlier": float(bool(shown)),
        "follows_image": float(image.follows_image),
        "in_earlier": max((_found(words, each) for each in shown), default=0),
        "copies_earlier": max((_found(phrases, each) for each in shown), default=0),
    }


def _numbers(image: Surroundings) -> Signals:
    own, later = _stated(image.description), _stated(image.after)
    earlier = _stated("\n".join([image.before, *image.earlier_images]))
    results = _stated(_tail(image.after, _ENDING)) - earlier
    symbols = _symbols(image.description)
    signs = sum(not (each.isalpha() or each.isspace()) for each in image.description[:300])
    return {
        "alien_symbols": _share(symbols, symbols - _symbols(image.before + image.after)),
        "numbers": math.log1p(len(own)),
        "signs": math.log1p(signs),
        "known_numbers": math.log1p(len(own & (earlier | later))),
        "alien_share": _share(own, own - earlier - later),
        "early_share": _share(own, later - earlier),
        # A full description may hold a result that is read off it. A brief one just states it.
        "bare_result": bool(own & results) * math.exp(-len(image.description.encode()) / _BRIEF),
    }


def _head(text: str, size: int) -> str:
    return text[:size].encode()[:size].decode(errors="ignore")


def _tail(text: str, size: int) -> str:
    return text[-size:].encode()[-size:].decode(errors="ignore")


def _bare(text: str) -> bytes:
    """Without spacing, punctuation and markup, so that a formula is the same however typed."""
    return _UNCOUNTED.sub("", fold(text)).encode()


def _pieces(text: bytes, size: int) -> list[bytes]:
    """Each run of `size` bytes. A shorter text is one run."""
    return [text[at : at + size] for at in range(max(len(text) - size + 1, bool(text)))]


def _found(pieces: Sequence[bytes], text: bytes) -> float:
    return sum(each in text for each in pieces) / max(1, len(pieces))


def _stated(text: str) -> set[str]:
    """Each number's significant digits, so that 120 cm is 1.2 m. 0, 1 and 2 are everywhere."""
    # Past the cache, which would keep thousands of long texts alive.
    written = (f"{each:f}".replace(".", "").strip("0") for each in numbers.__wrapped__(text))
    return set(written) - {"", "1", "2"}


def _symbols(text: str) -> set[str]:
    return set(_SYMBOL.findall(fold(text)))


def _share(part: Set[str], whole: Set[str]) -> float:
    return len(part & whole) / max(1, len(part))
