import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gates import duplicates
from gates.duplicates import Duplicates, document_text
from gates.shingles import tokenise
from schemas.document import Block, Document, Figure

STEM = (
    "A fitness centre wants to know how long its clients exercise each week. It asks some of the "
    "people who come in on weekday mornings to keep a diary, and compares the diaries with the "
    "records of the gate. Nobody is paid for taking part, and nobody is told what the study is "
    "for, since the owners fear that clients would then stay longer than they usually do."
)
CHINESE = (
    "一个物块从光滑斜面的顶端由静止开始下滑，斜面的倾角为30度，长度为4米。"
    "不计空气阻力，先画出物块的受力图，再把重力沿斜面方向分解，求物块到达底端时的速度。"
)
JAPANESE = (
    "なめらかな斜面の上に物体を置いて静かに手をはなした。斜面の角度は30度で、長さは4メートルである。"
    "空気の抵抗は考えないものとして、物体が下端に着くときの速さを求めなさい。"
)


def exercise(*problem, answer="5", figure=None):
    blocks = [Block(kind="text", text=text, part="problem") for text in problem]
    if figure:
        blocks.append(Block(kind="figure", text="Figure 1", part="problem", figure="f"))
    blocks.append(Block(kind="text", text=answer, part="solution"))
    figures = (Figure(id="f", label="Figure 1", description=figure),) if figure else ()
    names = dict.fromkeys(["id", "source", "section", "licence", "attribution", "origin"], "x")
    return document_text(Document(form="exercise", blocks=blocks, figures=figures, **names))


def second(first, other):
    seen = Duplicates(0.8)
    assert seen.offer("first", first).passed
    return seen.offer("other", other)


@pytest.mark.parametrize(
    ("first", "other", "code"),
    [
        (r"Find $\text{tan}\theta \le 2$.", "find  tan θ ≤ 2", "exact"),
        (STEM, STEM.replace("usually", "normally"), "near"),
        (CHINESE, CHINESE.replace("一个", "某个"), "near"),
        (JAPANESE, JAPANESE.replace("求めなさい", "求めよ"), "near"),
        (exercise("In the following exercises, add.", "$2 + 3$"), exercise("Add: 2+3."), "exact"),
        (exercise(STEM, "Why?"), exercise(STEM.replace("centre", "center"), "Why?"), "near"),
    ],
)
def test_a_twin_names_the_first(first, other, code):
    verdict = second(first, other)
    assert (verdict.code, verdict.reason.split()[-1]) == (code, "first")


@pytest.mark.parametrize(
    ("first", "other"),
    [
        (exercise(STEM, "$x + 2$"), exercise(STEM, "$x - 2$")),
        (exercise(STEM, "Name the sample."), exercise(STEM, "Name the population.")),
        (exercise(f"{STEM} Name the sample."), exercise(f"{STEM} Name the population.")),
        (exercise("Name the sample.", figure=STEM), exercise("Name the error.", figure=STEM)),
        (exercise("A function?", figure="A circle"), exercise("A function?", figure="An ellipse")),
        (exercise(STEM, "Find the mean."), exercise(CHINESE, "Find the mean.")),
        (exercise(CHINESE, "求加速度。"), exercise(CHINESE, "求时间。")),
        (f"It has 40 clients. {STEM}", f"It has 70 clients. {STEM}"),
        (f"It gains 40 clients. {STEM}", f"It gains -40 clients. {STEM}"),
        (JAPANESE, JAPANESE.replace("30", "45")),
    ],
)
def test_different_problems_both_stay(first, other):
    assert second(first, other).passed


def test_remembered_texts_are_all_kept():
    seen, edited = Duplicates(0.8), STEM.replace("usually", "normally")
    for name, text in [("a", STEM), ("b", edited), ("c", STEM)]:
        seen.remember(name, text)
    assert seen.offer("new", edited).reason == "the same as b"
    assert seen.offer("new", STEM + " Yes").reason == "nearly the same as a"


def test_look_alikes_cost_bounded_work_and_hide_no_twin(monkeypatch):
    rng, seen, compared = random.Random(0), Duplicates(0.8), []
    texts = [f"{STEM} Add {' + '.join(map(str, rng.sample(range(999), 4)))}." for _ in range(1500)]
    for number, text in enumerate(texts):
        seen.remember(str(number), text)
    jaccard = duplicates.jaccard
    monkeypatch.setattr(duplicates, "jaccard", lambda *sets: compared.append(1) or jaccard(*sets))
    for number in range(1400, 1500):
        verdict = seen.offer("new", texts[number].replace("A fitness", "One fitness"))
        assert verdict.reason == f"nearly the same as {number}"
    assert len(compared) < 100 * 200


@given(st.text(st.characters() | st.sampled_from("\f\ud800$\\{-1 ")))
def test_any_text_is_its_own_twin(text):
    assert second(text, text).code == "exact"


@given(st.lists(st.from_regex(r"[a-zé]{1,70}|[0-9]{1,5}|[-+(物]", fullmatch=True), max_size=8))
def test_a_token_has_one_hash_wherever_it_stands(words):
    alone = [int(tokenise(word).hashes[0]) for word in words]
    assert tokenise(",\n".join(words)).hashes.tolist() == alone
    assert len(set(alone)) == len(set(words))
