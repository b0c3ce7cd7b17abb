"""Reading what the writer and the critic reply."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interleave import InterleaveError
from interleave.prompts import built_in
from interleave.writing.asking import Prompts, UnreadableError
from interleave.writing.critic import read_verdicts
from interleave.writing.replies import SkippedError
from schemas.document import Block, Figure
from schemas.tagged import escaped, parse_tagged, to_tagged
from tests.writing.made import SOUND, chain, document

CODE = "def lease(job):\n    if job.free:\n        job.take()\n    return job"
DESIGN = document(
    Block(kind="text", text="Leases", part="problem"),
    Block(kind="table", text="| a | b |\n| 1 | 2 |", part="solution"),
    Block(kind="code", text=CODE, part="solution", origin="jobs.py:1-4"),
    Block(kind="figure", text="Figure 1", part="solution", figure="f1"),
    figures=(Figure(id="f1", label="Figure 1", markup="a -> b"),),
    form="design",
)


@pytest.mark.parametrize(
    "sent",
    [
        f"Here is the chain:\n\n```text\n{SOUND}\n```",
        SOUND.replace("\n", "\r\n\r\n"),
        SOUND.replace("[", "**[").replace("]", "]**:"),
        SOUND.replace("$h", r"\(h").replace("16$", r"16\)"),
        SOUND.replace("[IMAGE] ", "[IMAGE] <").replace("m out.", "m out.>"),
        f"{SOUND}\n[SOURCE ERROR] None.",
    ],
)
def test_a_reply_as_models_send_it_gives_the_clean_chain(sent):
    assert chain(sent) == chain()
    assert [step.tag for step in chain().steps] == ["TEXT", "DECISION", "IMAGE", "TEXT", "TEXT"]
    assert chain().answer == "4 m"


@given(st.lists(st.sampled_from(["[TEXT]", "[IMAGE]", "x", "\n", r"\neq", "$", "中", " "])))
def test_a_step_keeps_its_text_from_reply_to_shard(pieces):
    text = f"a{''.join(pieces)}z"
    read = chain(f"[QUESTION] Why?\n[TEXT] {escaped(text)}")
    assert parse_tagged(to_tagged(read.steps)) == [("TEXT", "Why?"), ("TEXT", text)]


def test_code_and_tables_are_quoted_and_images_know_what_they_show():
    reply = """[QUESTION] Who holds it?
[QUOTE 1]
[GIVEN] Two workers.
[DECISION] I look.
[IMAGE Figure 1] An arrow.
[IMAGE on 2] A second arrow.
[IMAGE answer] The states.
[QUOTE 2, 2-3]"""
    _, table, start, _, figure, added, answer, code = chain(reply, DESIGN).steps
    assert (table.text, table.part) == ("| a | b |\n| 1 | 2 |", "problem")
    assert (start.role, start.part, start.figure) == ("given", "problem", None)
    assert (figure.role, figure.figure, answer.role) == ("evidence", "f1", "answer")
    assert (added.builds_on, added.figure) == (figure.id, None)
    assert (code.tag, code.text) == ("CODE", "if job.free:\n    job.take()")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("I would draw a ladder.", "start with a tag"),
        ("[TEXT] It is 4.", r"no \[QUESTION\]"),
        ("[QUESTION] Why?\n[TEXT]\n[ANSWER] 4", "is empty"),
        ("[QUESTION] Why?\n[TEXT] So.\n[GIVEN] A wall.", "after the reasoning"),
        ("[QUESTION] Why?\n[IMAGE Figure 9] A wall.", "no Figure 9"),
        ("[QUESTION] Why?\n[IMAGE on 1] A wall.", "not there yet"),
        ("[QUESTION] Why?\n[QUOTE 3]", "names no block"),
        ("[QUESTION] Why?\n[QUOTE 2, 3-9]", "lines 1-4"),
    ],
)
def test_a_reply_that_cannot_be_read_says_why(reply, said):
    with pytest.raises(UnreadableError, match=said):
        chain(reply, DESIGN)


def test_the_writer_may_skip():
    with pytest.raises(SkippedError, match=r"^The angle is missing$"):
        chain("[SKIP] The angle is missing")


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("[IMAGE 3] needed: it shows the angle\n[VERDICT] accept", []),
        ("[IMAGE 3] **Needless** - it sums up\n[VERDICT] reject", [("needless-image", 2)]),
        ("[IMAGE 3] needed: so\n[FAULT 4] wrong: 16 is 15\n[VERDICT] accept", [("wrong", 3)]),
        ("[FAULT] the voice changes\n[VERDICT] reject", [("other", None)]),
        ("[IMAGE 3] needed: so\n[VERDICT] reject", [("other", None)]),
    ],
)
def test_any_objection_of_the_critic_is_a_fault(reply, found):
    verdicts = read_verdicts(chain(), reply)
    assert [(each.code, each.step) for each in verdicts if not each.passed] == found


@pytest.mark.parametrize(
    "reply",
    ["Looks fine.", "[VERDICT] accept", "[IMAGE 3] needed: so", "[IMAGE 3] hm\n[VERDICT] accept"],
)
def test_silence_of_the_critic_accepts_nothing(reply):
    with pytest.raises(UnreadableError):
        read_verdicts(chain(), reply)


def test_no_change_to_a_copied_prompt_is_passed_over(tmp_path):
    shutil.copytree(built_in("write").parent, tmp_path, dirs_exist_ok=True)
    own = '\ufeff[[messages]]\r\nrole = "system"\r\ncontent = "Be brief."'
    (tmp_path / "Write-Example.TOML.txt").write_text(own, "utf-8")
    with pytest.raises(InterleaveError, match="are one prompt"):
        Prompts(tmp_path)
    (tmp_path / "write_example.toml").unlink()
    assert Prompts(tmp_path).opening("write_example")[0].content == "Be brief."
    (tmp_path / "drawing.toml").write_text(own, "utf-8")
    with pytest.raises(InterleaveError, match=r"drawing\.toml differs"):
        Prompts(tmp_path)
