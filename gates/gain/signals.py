"""Measures of one image: the scorer's likelihoods, and counts of what it shares with the text."""

import math
import re
from collections.abc import Mapping, Set
from decimal import Decimal

from gates.gain import vocabulary
from gates.gain.setting import Setting
from gates.text.facts import Facts
from gates.text.numbers import EVERYDAY, numbers, spelled_numbers
from gates.text.pictures import LAYOUT, POINTER
from gates.text.relations import relations
from gates.text.spoken import in_symbols
from gates.text.words import copied_share, ngrams, shared_share, terms, words
from schemas.models import Likelihood

Signals = dict[str, float]

_FIRST_UNSPACED = "\u3000"
_NEXT = 700
"""The characters after an image that it can be expected to serve."""


def signals(setting: Setting, likelihoods: Mapping[str, Likelihood]) -> Signals:
    return (
        _from_scorer(likelihoods)
        | _kind_of_words(setting.description)
        | _shared_words(setting)
        | _shared_numbers(setting)
        | _repetition(setting)
        | _demand(setting)
    )


def _from_scorer(likelihoods: Mapping[str, Likelihood]) -> Signals:
    nats = {name: each.log_probability for name, each in likelihoods.items()}
    length = max(1, likelihoods["as_photo"].tokens)
    blind = max(nats["as_photo"], nats["as_diagram"])
    before = nats["given_before"]
    both = nats.get("given_both", before)
    gain = nats.get("following_with", 0) - nats.get("following_without", 0)
    return {
        "fit": min(0.7, (max(before, both) - blind) / length),
        "total_fit": math.asinh((max(before, both) - blind) / 10),
        "foreseen": (before - blind) / length,
        "hindsight": (both - before) / length,
        "photo": math.tanh((nats["as_photo"] - nats["as_diagram"]) / 8),
        "surprise": -blind / length,
        "gain": math.asinh(gain / 5),
        "foreseen_from_images": max(0, nats.get("given_images", blind) - blind) / length,
    }


def _kind_of_words(description: str) -> Signals:
    return {
        "vague": _density(vocabulary.VAGUE, description),
        "scene": _density(vocabulary.SCENE, description),
        "announces": _density(vocabulary.ANNOUNCES, description),
        "asks": _density(vocabulary.ASKS, description),
        "builds_on": _density(vocabulary.BUILDS_ON, description),
        "calculates": _density(vocabulary.CALCULATES, description),
        "layout": _density(LAYOUT, description),
        "spatial": _density(vocabulary.SPATIAL, description),
        "symbols": math.log1p(len(_symbols(description))),
        "numbers": math.log1p(len(_quantities(description))),
        "equations": math.log1p(len(relations(in_symbols(description)))),
    }


def _shared_words(setting: Setting) -> Signals:
    text, after = setting.description, "\n".join(setting.after)
    own, earlier, later = _subjects(text), _subjects(setting.before), _subjects(after)
    facts = Facts(f"{setting.before}\n{after}")
    claims = relations(in_symbols(text))
    maths, known, coming = _maths(text), _maths(setting.before), _maths(after)
    return {
        "in_text": _share(own, earlier | later),
        "shared_subjects": math.log1p(len(own & (earlier | later))),
        "of_topic": _share(_subjects(setting.problem), own),
        "alien_symbols": _share(_symbols(text), _symbols(text) - _symbols(setting.before + after)),
        "alien_equations": math.log1p(sum(not facts.supports(claim) for claim in claims)),
        "in_problem": shared_share(text, setting.problem),
        "of_problem": shared_share(setting.problem, text),
        "only_later": _share(own, later - earlier),
        "nowhere": math.log1p(len(own - earlier - later)),
        "taken_up": math.log1p(len(own & _subjects(after[:_NEXT]) - earlier)),
        "of_ending": _share(_subjects(after[-200:]) - earlier, own),
        "copies_before": copied_share(text, setting.before),
        "copies_later": copied_share(text, after),
        "known_maths": math.log1p(len(maths & (known | coming))),
        "alien_maths": math.log1p(len(maths - known - coming)),
        "later_maths": math.log1p(len(maths & coming - known)),
        "final_maths": _share(_maths(after[-120:]) - known, maths),
    }


def _shared_numbers(setting: Setting) -> Signals:
    own, after = _quantities(setting.description), "\n".join(setting.after)
    earlier = _quantities("\n".join([setting.before, *setting.earlier_images]))
    later = _quantities(after)
    return {
        "known_numbers": math.log1p(len(own & earlier)),
        "given_numbers": _share(_quantities(setting.problem), own),
        "alien_numbers": math.log1p(len(own - earlier - later)),
        "alien_share": _share(own, own - earlier - later),
        "early_numbers": math.log1p(len(own & later - earlier)),
        "worded_numbers": math.log1p(len(_digits(spelled_numbers(setting.description)) - earlier)),
        "final_numbers": float(bool(own & _quantities(after[-100:]) - earlier)),
    }


def _repetition(setting: Setting) -> Signals:
    text, earlier = setting.description, setting.earlier_images
    shown = "\n".join(earlier)
    labels, old_labels = _symbols(text) | _quantities(text), _symbols(shown) | _quantities(shown)
    return {
        "has_earlier": float(bool(earlier)),
        "drawn_before": float(setting.steps_since_drawing is not None),
        "adjacent": float(setting.steps_since_drawing == 0),
        "in_earlier": max((shared_share(text, each) for each in earlier), default=0),
        "of_earlier": max((shared_share(each, text) for each in earlier), default=0),
        "copies_earlier": copied_share(text, shown),
        "old_labels": _share(labels, old_labels),
        "new_labels": math.log1p(len(labels - old_labels) * bool(earlier)),
        "new_maths": math.log1p(len(_maths(text) - _maths(shown)) * bool(earlier)),
        "adds_to_earlier": math.log1p(
            len((terms(text) & terms("\n".join(setting.after))) - terms(shown)) * bool(earlier)
        ),
    }


def _demand(setting: Setting) -> Signals:
    """Whether the working still to come is the kind that is hard to do unseen."""
    after = "\n".join(setting.after)
    left, done = len(words(after)), len(words(setting.before))
    return {
        "words_left": math.log1p(min(left, 200)),
        "share_left": left / max(1, left + done),
        "next_is_spatial": _density(vocabulary.SPATIAL, after[:_NEXT]),
        "problem_is_spatial": _density(vocabulary.SPATIAL, setting.problem),
        "next_is_routine": _density(vocabulary.ROUTINE, after[:_NEXT]),
        "pointed_at": float(bool(POINTER.search(after[:_NEXT]))),
    }


def _density(kind: re.Pattern[str], text: str) -> float:
    """Distinct matches. A long text needs more of them, but not in proportion."""
    found = {match.lower() for match in kind.findall(text)}
    return math.log1p(len(found) * math.sqrt(40 / (len(words(text)) + 10)))


def _share(part: Set[object], whole: Set[object]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def _quantities(text: str) -> frozenset[Decimal]:
    return _digits(numbers(text) | spelled_numbers(text))


def _digits(found: frozenset[Decimal]) -> frozenset[Decimal]:
    """Without their powers of ten, so that 120 cm is 1.2 m."""
    return frozenset(number.scaleb(-number.adjusted()) for number in found - EVERYDAY)


def _subjects(text: str) -> frozenset[str]:
    """Terms that name things, where Chinese and Japanese need pairs of characters."""
    text = re.sub(r"\0[a-z]*", " ", vocabulary.DRAWING.sub("\0", text))
    pairs = (a + b for a, b in ngrams(text, 2) if min(a, b) >= _FIRST_UNSPACED)
    return frozenset(term for term in terms(text) if term < _FIRST_UNSPACED).union(pairs)


def _symbols(text: str) -> frozenset[str]:
    return frozenset(filter(_is_symbol, words(text)))


def _is_symbol(word: str) -> bool:
    return len(word) == 1 and word != "a" and word.isalpha() and word < _FIRST_UNSPACED


def _maths(text: str) -> set[tuple[str, ...]]:
    """Pairs of neighbouring symbols and numbers: a formula's trace, however it is typed."""
    return {
        pair
        for pair in ngrams(in_symbols(text), 2)
        if all(len(word) <= 3 and _is_operand(word) for word in pair)
    }


def _is_operand(word: str) -> bool:
    return _is_symbol(word) or word[0].isdigit() or (bool(terms(word)) and word.isascii())
