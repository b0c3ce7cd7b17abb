"""Fake images, made from a corpus and put in the place of its real ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from random import Random
from typing import NamedTuple

from gates.gain.signals import surroundings
from schemas.chain import Chain, Step
from schemas.maths import CHINESE, MATHS, NUMBER
from schemas.sentences import sentences

CONTROLS = (
    "unrelated",
    "neighbour",
    "filler",
    "decoration",
    "restatement",
    "copy",
    "leak",
    "repeat",
)


class _Templates(NamedTuple):
    word: str
    """Finds words of the problem to fill them with."""
    filler: tuple[str, ...]
    decoration: tuple[str, ...]
    frames: tuple[str, ...]
    result: str


_ENGLISH = _Templates(
    word=r"[^\W\d_]{5,}",
    filler=(
        "A diagram that illustrates the situation, with the {0} and the {1} clearly labeled.",
        "A sketch of the {0}, showing the relevant quantities and how they relate to the {1}.",
        "A useful figure of the setup. Arrows and labels point out the main features of the {0}.",
        "A graph with labeled axes that makes the relationship between {0} and {1} easy to see.",
        "A diagram that illustrates the problem.",
    ),
    decoration=(
        "A photograph of a student at a wooden desk, thinking about the {0} and the {1}.",
        "A colourful cartoon of a {0} beside a {1}, with the sun shining in the background.",
        "A teacher stands in front of a bright classroom and talks about the {0}.",
        "A close-up of a {0} on a table, next to a notebook, a pencil and a cup of coffee.",
    ),
    frames=("", "A diagram showing that ", "A sketch with a note: ", "A box that reads: "),
    result="The answer, {}, is written beside it.",
)
_CHINESE = _Templates(
    word=f"[{CHINESE}]{{2}}",
    filler=(
        "一幅说明题目情境的示意图，清楚地标出了{0}和{1}。",
        "{0}的草图，展示各个相关的量以及它们之间的关系。",
        "一张与本题有关的图。",
    ),
    decoration=(
        "一名学生坐在木桌前思考{0}的照片，窗外阳光明媚。",
        "一幅彩色卡通画，老师在明亮的教室里讲解{0}和{1}。",
    ),
    frames=("", "示意图表明：", "方框里写着："),
    result="旁边标出答案 {}。",
)
_CLAUSE_END = re.compile(r"(?<=[,.;:]) |(?<=[，。；：])")
_LONGEST = 900


class Case(NamedTuple):
    label: str
    section: str
    """Images of the same section are neighbours."""
    chain: Chain
    image: Step


def controls(real: Sequence[Case], pool: Sequence[Case], seed: int = 0) -> Iterator[Case]:
    """One of each control per real image, where it can be made. `pool` lends other figures."""
    random = Random(seed)
    sections: dict[str, list[Case]] = defaultdict(list)
    for case in pool:
        sections[case.section].append(case)
    for case in real:
        drawn = random.sample(pool, min(len(pool), 20))
        strangers = [each for each in drawn if each.section != case.section]
        fakes = {
            "unrelated": _borrowed(case, strangers, random),
            "neighbour": _borrowed(case, sections[case.section], random),
            **_made_up(case, random),
        }
        yield from (_planted(case, label, text) for label, text in fakes.items() if text)


def _borrowed(case: Case, others: Sequence[Case], random: Random) -> str:
    for other in random.sample(others, len(others)):
        # Sister books reprint figures, and a reprint is no fake.
        likeness = SequenceMatcher(None, other.image.text, case.image.text, autojunk=False)
        if other.chain.steps[0] != case.chain.steps[0] and likeness.ratio() < 0.8:
            return other.image.text
    return ""


def _made_up(case: Case, random: Random) -> dict[str, str]:
    around = surroundings(case.image, case.chain)
    templates = _CHINESE if re.search(_CHINESE.word, around.problem) else _ENGLISH
    words = re.findall(templates.word, MATHS.sub(" ", around.problem)) or ["x"]
    later = around.after.splitlines() or [""]

    def retold(text: str) -> str:
        """Half of the time its clauses change places."""
        clauses = _CLAUSE_END.split(text)
        told = random.choice([text, " ".join(random.sample(clauses, len(clauses)))])
        return told and random.choice(templates.frames) + told

    made = {
        "filler": random.choice(templates.filler).format(*random.choices(words, k=2)),
        "decoration": random.choice(templates.decoration).format(*random.choices(words, k=2)),
        "restatement": retold(around.problem),
        "copy": retold(" ".join(later[:2])),
        "leak": retold(" ".join(sentences(later[-1])[-1:])),
        "repeat": retold(case.image.text),
    }
    results = [each for each in re.findall(NUMBER, later[-1]) if each not in around.before]
    if results and len(results[-1]) > 1:
        opening = _CLAUSE_END.split(case.image.text)[0]
        made["leak"] = f"{opening} {templates.result.format(results[-1])}"
    return made


def _planted(case: Case, label: str, description: str) -> Case:
    """The fake takes the real image's place and standing, so that only its words can betray it."""
    before, after = case.chain.around(case.image)
    update: dict[str, object] = {"text": " ".join(description.split())[:_LONGEST]}
    if label == "repeat":
        # One step later where there is room, so that its place alone does not give it away.
        between = int(len(after) > 1 and after[0].tag == "TEXT")
        before, after = (*before, case.image, *after[:between]), after[between:]
        update["id"] = max(step.id for step in case.chain.steps) + 1
    fake = case.image.model_copy(update=update)
    return Case(label, case.section, case.chain.with_steps([*before, fake, *after]), fake)
