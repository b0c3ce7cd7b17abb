from collections import Counter
from itertools import permutations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from clot.candidates import LeapSettings, best_answers, condition_nouns, explore
from clot.data.quiz import Quiz
from clot.judging.answering import AnswerSettings, answers, majority
from clot.judging.evaluation import swap_pictures
from clot.judging.metrics import by_chance, earned
from clot.judging.replies import read_order
from clot.judging.statistics import scores
from clot.refining import winners
from tests.clot.made_contests import RuledDistractors, RuledModel, contest


def quiz(kind="3T1", gains=(1, 0, 0), group="g", task="I2T", **more):
    options = tuple(f"option {'x' * at}" for at in range(1, len(gains) + 1))
    shown = {"language": "en", "text": "?", "options": options}
    return Quiz(group=group, task=task, kind=kind, gains=gains, **shown | more)


def overall(found, metric):
    return next(s for s in found if (s.metric, s.task, s.language) == (metric, "all", "all"))


@given(st.lists(st.integers(0, 4), min_size=5, max_size=5).filter(any), st.permutations(range(5)))
def test_ndcg_is_scikit_learns(gains, order):
    expected = ndcg_score([gains], [[-order.index(option) for option in range(5)]])
    assert earned(quiz("ranking", gains), order)["ndcg"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "asked",
    [
        quiz(),
        quiz("5T2", (0, 1, 0, 1, 0)),
        quiz("ranking", (3, 3, 2, 0, 0)),
        quiz("divergence", (0.5, 0.6, 0.9, 0.1)),
    ],
)
def test_chance_is_the_mean_over_all_orders(asked):
    every = [earned(asked, order) for order in permutations(range(len(asked.gains)))]
    assert by_chance(asked) == pytest.approx({k: fmean(e[k] for e in every) for k in every[0]})


def test_intervals_resample_prompts_and_gains_are_paired():
    right, wrong = (0, 1, 2), (1, 0, 2)
    quizzes = [quiz(group=str(n)) for n in range(20)]
    orders = [right, wrong] * 10
    once = overall(scores(quizzes, orders, orders), "3T1")
    repeated = overall(scores(quizzes * 25, orders * 25, None), "3T1")
    assert once.value == repeated.value and 0.25 <= once.value.low <= 0.35
    assert (once.gain.low, once.gain.high, repeated.gain) == (0, 0, None)
    assert overall(scores(quizzes[:1], [right], None), "3T1").value.low is None


def test_kinds_weigh_the_same_and_an_unreadable_reply_is_a_guess():
    quizzes = [quiz("2T1", (1, 0), task="T2T")] * 3 + [quiz("4T1", (1, 0, 0, 0))]
    found = scores(quizzes, [(0, 1)] * 3 + [None], None)
    choice = overall(found, "choice")
    assert (choice.value.mean, choice.chance, choice.unreadable) == (0.625, 0.375, 1)
    assert {s.value.mean for s in found if s.task == "T2T"} == {1}


@pytest.mark.parametrize(
    ("reply", "kind", "expected"),
    [
        ("B", "3T1", "B"),
        ("Answer: C.", "3T1", "C"),
        ("I think the answer is **(B)**", "3T1", "B"),
        ("Option A. option x", "3T1", "A"),
        ("B. The answer is: a cat", "3T1", "B"),
        ("Option XX!", "3T1", "B"),
        ("A cat sits on a mat.", "3T1", None),
        ("A or B", "3T1", None),
        ("A, B", "3T1", None),
        ("D", "3T1", None),
        ("", "3T1", None),
        ("E and B", "5T2", "EB"),
        ("E", "5T2", None),
        ("C > A > E > B > D", "ranking", "CAEBD"),
        ("1. C. so\n2. A\n3) E\n4. B\n5. D", "ranking", "CAEBD"),
        ("C C A E B", "ranking", None),
    ],
)
def test_replies(reply, kind, expected):
    asked = quiz(kind, (1,) * (3 if kind == "3T1" else 5))
    order = read_order(reply, asked)
    assert (order and "".join(asked.letters[at] for at in order[: asked.picks])) == expected


@given(st.text("ABCDEF and,.:\n()1*", max_size=20), st.sampled_from(["clouds", "5T2", "ranking"]))
def test_a_reply_gives_every_option_once_or_nothing(reply, kind):
    order = read_order(reply, quiz(kind, (1,) * 5))
    assert order is None or sorted(order) == [0, 1, 2, 3, 4]


def test_baselines_lead_the_model_and_chains_vote():
    assert majority([(0, 2, 1), (0, 2, 1), (2, 1, 0), (1, 2, 0), None], 1) == (0, 2, 1)
    for method, lead, asked in [
        ("plot", "outside", 1),
        ("cot", "idea 0", 2),
        ("cot-sc", "a 4", 10),
    ]:
        model = RuledModel(len)
        assert answers(model, [quiz()], "", method, AnswerSettings(), 0) == {0: (2, 1, 0)}
        assert lead in model.prompts[-1] and len(model.prompts) == asked
    reading = AnswerSettings(scoring="replies")
    assert answers(RuledModel(len), [quiz()], "", "plain", reading, 0) == {0: None}


def test_no_picture_stays_in_the_shuffle():
    quizzes = [quiz(picture=f"{n % 5}.png") for n in range(10)] + [quiz(task="T2T")]
    *swapped, text = swap_pictures(quizzes, 0)
    assert all(old.picture != new.picture for old, new in zip(quizzes, swapped, strict=False))
    assert len({each.picture for each in swapped}) == 5 and text.picture is None
    assert swap_pictures(quizzes[:1], 0) is None


def explored(model, contests, **settings):
    chosen = LeapSettings(**settings)
    nouns = condition_nouns(contests, {"en": ["moon"]}, chosen, RuledDistractors())
    return explore(model, contests, nouns, chosen, 0, Counter())


def test_inference_ranks_five_and_chooses_between_two():
    model = RuledModel(lambda text: (text[-1:] == "3" and 9) or int(text[-1]))
    ranked = explored(model, [contest("c")])
    assert [each.text[-1] for each in ranked[0].candidates] == list("34210")
    assert best_answers(model, ranked)["c"].text == "idea 3"
    assert sorted(line[-1] for line in model.prompts[-1].split("\n") if "idea" in line) == [
        "3",
        "4",
    ]


def test_a_candidate_that_was_cut_off_does_not_compete():
    model = RuledModel(len, lambda prompt, number: "x" * (1 + number))
    (shortlist,) = explored(model, [contest("c")], max_tokens=4)
    assert [each.text for each in shortlist.candidates] == ["xxx", "xx", "x"]


def test_conditions_are_weak_or_strong_and_half_are_empty():
    contests = [contest(str(n), question="Where is the kettle?") for n in range(40)]
    for kind, noun in ("weak", "moon"), ("strong", "kettle"):
        shortlists = explored(RuledModel(len), contests, conditions=kind)
        drawn = Counter(each.condition for shortlist in shortlists for each in shortlist.candidates)
        assert set(drawn) == {None, noun} and 80 < drawn[None] < 120


def test_a_leap_is_kept_only_if_it_beats_the_true_answer():
    def refined(taste, held_out=()):
        model, left_out = RuledModel(taste), Counter()
        ranked = explored(model, [contest("c")], empty_condition=0)
        return winners(model, ranked, 3, held_out, 0, left_out), left_out

    def proud(text):
        return int(text[-1]) if "idea" in text else -1

    assert refined(len) == ([], {"leaps that lost to the true answer": 1})
    ((kept,), _) = refined(proud)
    assert kept.response == "idea 4" and kept.prompt.endswith("moon")
    assert refined(proud, {"idea4"})[0][0].response == "idea 3"
