"""The exact checks, and the faults that are planted for the critic."""

import pytest

from gates.judge import exact_checks, faults
from interleave.writing.kinds import kind_of
from interleave.writing.planting import plant
from schemas.chain import Verdict
from schemas.document import Block
from tests.writing.made import IN_WORDS, SOUND, chain, document, pictured
from tests.writing.test_replies import DESIGN

CHINESE = """[QUESTION] 长 5 m 的梯子，底端离墙 3 m，顶端有多高？
[DECISION] 分不清哪条是斜边，先画出来。
[IMAGE] 墙与地面垂直，梯子斜靠在墙上。
[TEXT] 梯子对着直角，所以 $h^2 = 25 - 9 = 16$，用 `math.sqrt(h2) if h2 is not None else zero` 即可。
[TEXT] 顶端高 4 m。
[ANSWER] 4 m"""


def found(reply, source=None, language="en"):
    source = source or document()
    verdicts = exact_checks(chain(reply, source, language), source, kind_of(source).checks)
    return [f"{each.gate}/{each.code}" for each in faults(verdicts)]


def test_sound_chains_pass():
    assert found(SOUND) == found(IN_WORDS) == found(CHINESE, language="zh") == []
    assert found(SOUND.replace("It reaches", "As 820 mg / 1,000 = 0.82 g, it reaches")) == []
    assert found(SOUND.replace("How high", "Is $2 + 2 = 5$? How high")) == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("= 16$", "= 15$", "arithmetic/false-equality"),
        ("h^2", r"\frac{h", "latex/broken"),
        ("[ANSWER] 4 m", r"[ANSWER] $\sqrt{16$ m", "latex/broken"),
        ("[ANSWER] 4 m", "", "structure/no-answer"),
        ("[ANSWER] 4 m", "[ANSWER] " + "four " * 200, "structure/long-answer"),
        ("[IMAGE]", "[TEXT] So.\n[IMAGE]", "structure/no-reason"),
        ("[TEXT] The ladder", "[DECISION] The ladder", "structure/unread"),
        ("[TEXT] It reaches", "[DECISION] It reaches", "structure/no-conclusion"),
        ("It reaches 4 m up the wall.", "顶端高 4 m。", "language/mixed"),
        ("[TEXT] It", "[CODE] h = 4\n[TEXT] It", "code/altered"),
    ],
)
def test_a_fault_is_found(old, new, fault):
    assert found(SOUND.replace(old, new)) == [fault]


def test_a_chinese_chain_holds_no_english_step():
    mixed = CHINESE.replace("顶端高 4 m。", "So the ladder reaches four metres up the wall.")
    assert found(mixed, language="zh") == ["language/mixed"]


def test_typed_code_must_be_whole_lines_of_the_source():
    def with_code(code):
        return found(SOUND.replace("[TEXT] It", f"[CODE] {code}\n[TEXT] It"), DESIGN)

    assert with_code("if job.free:\n    job.take()") == []
    assert with_code("if job.free:\njob.take()") == with_code("job.free") == ["code/altered"]


def test_a_figure_of_the_solution_is_never_given_and_no_label_dangles(tmp_path):
    blocks, figures = zip(
        pictured(tmp_path, 1, "problem"), pictured(tmp_path, 2, "solution"), strict=True
    )
    source = document(*blocks, figures=figures)

    def giving(number):
        return found(
            SOUND.replace("[DECISION]", f"[GIVEN Figure {number}] A wall.\n[DECISION]"), source
        )

    assert (giving(1), giving(2)) == ([], ["figure/given-solution"])
    assert found(SOUND.replace("The ladder f", "In Figure 2 it f"), source) == [
        "references/missing-figure"
    ]


def test_a_paper_shows_only_its_own_real_figures(tmp_path):
    block, figure = pictured(tmp_path, 1, "solution")
    topic = Block(kind="text", text="Ladders", part="problem")
    unopened = document(topic, block, figures=(figure,), form="paper")
    paper = unopened.model_copy(update={"figures": (figure.model_copy(update={"sha256": ("a",)}),)})
    diary = SOUND.replace("[IMAGE]", "[IMAGE Figure 1]")
    assert found(diary, paper) == []
    assert found(diary, unopened) == ["figure/bad-file"]
    assert found(SOUND, paper) == ["figure/invented"]


def test_each_planted_fault_changes_what_it_says_and_only_that_counts_as_caught():
    sound = chain(SOUND.replace("5 m", "5.0 m"))
    wrong, needless, leak, picture = (plant(sound, turn) for turn in range(4))
    assert "$h^2 = 33 - 9 = 16$" in wrong.chain.steps[wrong.step].text
    assert [each.tag for each in needless.chain.steps] == [
        *("TEXT", "TEXT", "DECISION", "IMAGE", "TEXT")
    ]
    assert needless.chain.steps[needless.step].tag == "IMAGE"
    assert leak.chain.steps[leak.step].text.endswith("It reaches 4 m up the wall.")
    assert "The ladder, 6.7 m" in picture.chain.steps[picture.step].text
    objection = Verdict(gate="critic", passed=False, code="junk", step=0)
    assert not wrong.verdict([objection]).passed
    assert wrong.verdict([objection.model_copy(update={"step": wrong.step})]).passed
    assert plant(chain(IN_WORDS), 1).fault == "leak"


def test_a_jokes_answer_is_planted_in_its_decision():
    thoughts = chain("[QUESTION] Why?\n[TEXT] Lifts.\n[DECISION] I take lifts.\n[TEXT] Going up.")
    answer = thoughts.steps[-1].model_copy(update={"author": "source"})
    planted = plant(thoughts.with_steps([*thoughts.steps[:-1], answer]), 0)
    assert planted.chain.steps[planted.step].text == "I take lifts. Going up."
