"""Fake images, made from a corpus and put in the place of its real ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from gates.text.words import COMMON_WORDS, MATHS, shared_share
from gates.verdicts import text_of, working
from schemas.chain import Chain, Step
from schemas.document import Document

CONTROLS = (
    "unrelated",
    "neighbour",
    "filler",
    "restatement",
    "leak",
    "paraphrased leak",
    "decoration",
    "repeat",
)

_FILLER = (
    "A diagram that illustrates the situation, with the {0} and the {1} clearly labeled.",
    "A sketch of the {0}, showing the relevant quantities and how they relate to the {1}.",
    "A helpful figure of the setup. Arrows and labels point out the key features of the {0}.",
    "A graph with labeled axes that makes the relationship between {0} and {1} easy to see.",
    "An overview of the steps for finding the {0}, arranged in boxes from left to right.",
)
_DECORATION = (
    "A photograph of a student at a wooden desk, thinking about the {0} and the {1}.",
    "A colourful cartoon of a {0} beside a {1}, with the sun shining in the background.",
    "A teacher stands in front of a bright classroom and talks about the {0}.",
    "A close-up of a {0} on a table, next to a notebook, a pencil and a cup of coffee.",
)
_FRAMES = ("", "A diagram showing that ", "A sketch with a note: ", "A box, in which is written: ")
_REWORDING = {
    r"=": " is the same as ",
    r"\+": " plus ",
    r"\^\{?2\}?": " squared",
    r"\\frac\{([^{}]*)\}\{([^{}]*)\}": r"\1 over \2",
    r"\\(?:begin|end)\{\w+\}|\\(?:text|left|right|mathbf|vec)|[${}&]|\\\W": " ",
    r"\\": " ",
    r"\b[Ww]e\b": "one",
    r"\b(?:[Tt]herefore|[Tt]hus|[Ss]o)\b": "hence",
    r"\bis\b(?! the same)": "turns out to be",
    r"\bthe\b(?! same)": "this",
    r"\bof\b": "for",
    r"\band\b": "as well as",
}


class Case(NamedTuple):
    label: str
    document: Document
    chain: Chain
    image: Step


def controls(real: Sequence[Case], pool: Sequence[Case], seed: int = 0) -> Iterator[Case]:
    """One of each control per real image, where it can be made. `pool` lends other figures."""
    random = Random(seed)
    sections: dict[str, list[Case]] = defaultdict(list)
    for case in pool:
        sections[case.document.section].append(case)
    for case in real:
        for label, description in _fakes(case, pool, sections, random).items():
            if description:
                yield _planted(case, label, description)


def _fakes(
    case: Case, pool: Sequence[Case], sections: dict[str, list[Case]], random: Random
) -> dict[str, str]:
    before, after = case.chain.around(case.image)
    problem = text_of(step for step in working(before) if step.part == "problem")
    later = text_of([step for step in working(after) if step.needs != case.image.id][-2:])
    prose = re.findall(r"\b[a-z]{4,}\b", MATHS.sub(" ", problem))
    nouns = [word for word in prose if word not in COMMON_WORDS] or ["problem"]

    def borrowed(others: Sequence[Case]) -> str:
        # Sister books reprint figures, and a reprint is no fake.
        fit = [each for each in others if shared_share(each.image.text, case.image.text) < 0.9]
        return random.choice(fit).image.text if fit else ""

    section = case.document.section
    drawn = random.sample(pool, min(len(pool), 20))
    return {
        "unrelated": borrowed([each for each in drawn if each.document.section != section]),
        "neighbour": borrowed([e for e in sections[section] if e.document.id != case.document.id]),
        "filler": random.choice(_FILLER).format(*random.choices(nouns, k=2)),
        "restatement": random.choice(_FRAMES) + random.choice([problem, _reworded(problem)]),
        "leak": later and random.choice(_FRAMES) + later,
        "paraphrased leak": later and random.choice(_FRAMES) + _reworded(later),
        "decoration": random.choice(_DECORATION).format(*random.choices(nouns, k=2)),
        "repeat": random.choice([case.image.text, _reworded(case.image.text)]),
    }


def _reworded(text: str) -> str:
    for pattern, replacement in _REWORDING.items():
        text = re.sub(pattern, replacement, text)
    return " ".join(reversed(re.split(r"(?<=\.) ", " ".join(text.split()))))


def _planted(case: Case, label: str, description: str) -> Case:
    """The fake takes the real image's place and standing, so that only its words can betray it."""
    before, after = case.chain.around(case.image)
    update: dict[str, object] = {"text": " ".join(description.split())[:900], "original": None}
    if label == "repeat":
        # One step later where there is room, so that its place alone does not give it away.
        between = int(len(working(after)) > 1 and after[0].tag == "TEXT")
        before, after = (*before, case.image, *after[:between]), after[between:]
        update["id"] = max(step.id for step in case.chain.steps) + 1
    fake = case.image.model_copy(update=update)
    return Case(label, case.document, case.chain.with_steps([*before, fake, *after]), fake)
