"""Seeded properties of every family, at every level and in both languages."""

import re
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from schemas.tagged import parse_tagged, to_tagged
from sources.tasks.checking import is_right
from sources.tasks.families import FAMILIES
from sources.tasks.reader import Task, generate
from tests.tasks.made import LEVELS, chain_of, pictures
from tests.tasks.solvers import Problem, solve

CHINESE = re.compile("[一-鿿]")


@pytest.fixture(params=FAMILIES)
def family(request):
    return request.param


def test_a_second_solver_agrees_and_other_answers_fail(family):
    chains = [chain_of(family, level, number) for level in LEVELS for number in range(8)]
    for chain in chains:
        assert is_right(solve(chain), chain.answer, chain.check), to_tagged(chain.steps)
        assert is_right(chain.text_only, chain.answer, chain.check)
        assert not is_right("I cannot tell.", chain.answer, chain.check)
    swapped = zip(chains, chains[3:], strict=False)
    passed = [is_right(b.answer, a.answer, a.check) for a, b in swapped if a.answer != b.answer]
    assert len(passed) > 20 and sum(passed) <= (family in ("paths", "machines"))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_chains_are_well_formed(family, language):
    for level, number in ((level, number) for level in LEVELS for number in range(6)):
        chain = chain_of(family, level, number, language)
        text, steps = to_tagged(chain.steps), chain.steps
        assert parse_tagged(text) == [(step.tag, step.text) for step in steps]
        assert not re.search(
            r"[«»‹›|]|\bNone\b|\dj\b|\.\.(?![.#O /])| ,",
            re.sub(r"[.#O]{5,}", "", text + chain.text_only),
        )
        assert bool(CHINESE.search(text)) == (language == "zh")
        assert steps[-1].text.endswith(chain.answer) and chain.text_only.endswith(chain.answer)
        drawn = [step for step in steps if step.role == "reasoning"]
        assert bool(drawn) == (level > 1) and any(step.tag == "DECISION" for step in steps)
        for step in drawn:
            assert (steps[step.id - 1].tag, steps[step.id + 1].tag) == ("DECISION", "TEXT")
            images = [each.id for each in steps[: step.id] if each.tag == "IMAGE"]
            assert step.builds_on == (images[step.spec["on"] - 1] if "on" in step.spec else None)
        assert not re.search(r"I'll draw|is drawn|dashed|redraw|虚线|画出|重画", chain.text_only)


def test_an_instance_depends_on_its_seed_and_number_but_not_its_language(family):
    for level in LEVELS:
        task = Task(family, level, "en", 3, 7)
        first, translated = generate(task), generate(task._replace(language="zh"))
        assert first == generate(task) and first.section == translated.section
    others = {generate(task._replace(seed=seed)).section for seed in range(6)}
    assert len(others) > 3


def test_each_picture_is_drawn_and_shows_something_new(family):
    for level in LEVELS:
        pngs = pictures(chain_of(family, level, 0, "zh" if level % 2 else "en"))
        assert len(set(pngs)) == len(pngs)
        for png in pngs:
            assert np.asarray(Image.open(BytesIO(png)).convert("L")).std() > 5


def test_a_zigzags_description_puts_its_points_where_the_picture_does():
    for chain in (chain_of("geometry", level, number) for level in (4, 5) for number in range(4)):
        xs = {label: at[0][0] for at, _, label in Problem(chain).marks("dot")}
        claims = re.findall(r"([A-Z])(?: is)? to the (left|right) of ([A-Z])", chain.steps[1].text)
        assert [(xs[a] < xs[b]) == (side == "left") for a, side, b in claims] == [True, True]
