"""Write, check, critique and repair, in a run against a scripted model."""

import json
import re

import pytest

import interleave
from schemas.document import Block
from tests.roles import accepting, text_of
from tests.writing.made import (
    IN_WORDS,
    PROBLEM,
    SOUND,
    document,
    pictured,
    pictures_in,
    run,
)
from tests.writing.test_checks import CHINESE

NEEDLESS = "[IMAGE 3] needless: the words say it all\n[VERDICT] reject"


@pytest.fixture
def go(tmp_path, monkeypatch):
    return lambda documents, *more, **roles: run(
        tmp_path / "run", monkeypatch, documents, *more, **roles
    )


def numbered(count):
    """Problems that are no twins, and a writer who keeps them apart."""
    return [
        document(
            Block(
                kind="text",
                text=f"Ladder <{n}> has rungs at {n}, {n * 7}, {n * 9}.",
                part="problem",
            ),
            Block(kind="text", text="It reaches 4 m.", part="solution"),
            id=f"book:{n}",
        )
        for n in range(100, 100 + count)
    ]


def own_chain(text, reply=SOUND):
    n = int(re.search(r"<(\d+)>", text)[1])
    rungs = ", ".join(str(n * k) for k in range(3, 20))
    name = "".join(chr(97 + int(digit)) for digit in str(n))
    return reply.replace("How", f"Its rungs are {rungs}. How").replace(
        "[DECISION]", f"[DECISION] {name}:"
    )


def rows(folder, name):
    files = sorted((folder / "run" / name).rglob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def test_all_faults_go_back_once_and_the_repair_is_judged_afresh(go, tmp_path):
    slip = SOUND.replace("= 16", "= 15")
    report, (made,), asked = go([document()], write=[slip, SOUND], critic=[NEEDLESS, accepting])
    repair = text_of(asked["write"][1])
    assert "does not hold" in repair and "the words say it all" in repair and slip in repair
    assert "say it all" not in text_of(asked["critic"][1])
    assert made.status == "accepted" and "= 15" in made.draft.steps[3].text
    assert (report.writing.repaired, len(report.writing.faults)) == (1, 2)
    assert "= 16" in rows(tmp_path, "shards")[0]["text"]


@pytest.mark.parametrize("repair", [SOUND.replace("leans", "slants"), "[SKIP] It cannot be."])
def test_a_fault_that_stays_rejects_the_chain_whole(go, tmp_path, repair):
    _, (made,), asked = go([document()], write=[SOUND, repair], critic=NEEDLESS)
    assert (made.status, made.cause) == ("rejected", "critic/needless-image")
    assert len(made.chain.steps) == 5 and len(asked["write"]) == 2
    assert not rows(tmp_path, "shards")


def test_a_critic_that_cannot_be_read_accepts_nothing(go):
    _, (made,), asked = go([document()], critic="Fine by me.")
    assert (made.status, made.cause, len(asked["critic"])) == ("failed", "model/unreadable", 3)


@pytest.mark.parametrize(("blind", "cause"), [("400 cm", ""), ("5 m", "blind/disagrees")])
def test_a_blind_solution_settles_a_dispute_with_the_source(go, blind, cause):
    corrected = f"{SOUND}\n[SOURCE ERROR] It gives 5 m."
    report, (made,), asked = go(
        [document(answer="5 m")], write=corrected, solve=f"[ANSWER] {blind}"
    )
    assert made.cause == cause and report.writing.source_errors == (not cause)
    assert [text_of(each) for each in asked["solve"]] == [f"[TEXT] {PROBLEM}"]


def test_an_exercise_is_solved_without_the_answer_even_in_its_repair(go, tmp_path):
    block, figure = pictured(tmp_path, 1, "solution")
    problem = Block(kind="text", text=PROBLEM, part="problem")
    printed = Block(kind="text", text="9.75 m", part="solution")
    exercise = document(
        problem, printed, block, figures=(figure,), form="exercise", answer="9.75 m"
    )
    _, (made,), asked = go([exercise])
    assert made.cause == "solution/wrong" and len(asked["write"]) == 2
    assert not any("9.75" in text_of(each) or pictures_in(each) for each in asked["write"])


@pytest.mark.parametrize("sees", [True, False])
def test_the_writer_and_the_critic_get_the_pixels_if_they_see(go, tmp_path, sees):
    blocks, figures = zip(*(pictured(tmp_path, n, "solution") for n in (1, 2)), strict=True)
    _, (made,), asked = go([document(*document().blocks, *blocks, figures=figures)], None, sees)
    assert made.status == "accepted"
    assert [pictures_in(asked[role][0]) for role in ("write", "critic")] == [2 * sees] * 2
    assert ("no pixels of: Figure 1, Figure 2" in text_of(asked["write"][0])) != sees


def test_the_language_is_the_sources_unless_it_is_set(go, tmp_path):
    blocks = (
        each.model_copy(update={"text": "梯子靠在墙上，求高度。"}) for each in document().blocks
    )
    _, (made,), asked = go([document(*blocks)], write=CHINESE)
    assert made.chain.language == "zh" and "Write in Chinese" in text_of(asked["write"][0])
    assert made.status == "accepted"


def test_a_chain_in_another_language_than_the_setting_is_rejected(go):
    _, (made,), asked = go([document()], {"writer": {"language": "Chinese"}})
    assert made.cause == "language/mixed" and "Write in Chinese" in text_of(asked["write"][0])


def test_triage_sorts_many_in_a_request_and_each_document_only_once(go):
    def triage(text):
        found = re.findall(r"(?m)^(\d+)\. Ladder <(\d+)>", text)
        return "\n".join(f"{at} {'skip' if int(n) % 3 else 'draw'}" for at, n in found)

    report, _, asked = go(numbered(30)[3:], write=own_chain, triage=triage)
    assert (len(asked["triage"]), len(asked["write"]), report.accepted) == (2, 9, 9)
    assert [(each.cause, each.documents) for each in report.causes] == [("triage/skip", 18)]
    report, _, asked = go(numbered(30), write=own_chain, triage=triage)
    assert [text_of(each).count("Ladder") for each in asked["triage"]] == [3]
    assert (len(asked["write"]), report.accepted) == (1, 10)


def test_without_a_readable_triage_every_document_is_written(go):
    report, _, _ = go(numbered(2), write=own_chain, triage="1 skip")
    assert report.accepted == 2


def test_chains_in_words_keep_to_their_share_and_all_give_decision_samples(go, tmp_path):
    def write(text):
        return own_chain(text, IN_WORDS if int(re.search(r"<(\d+)>", text)[1]) % 2 else SOUND)

    report, _, _ = go(numbered(12), {"writer": {"words_share": 0.25}}, write=write)
    assert (report.accepted, report.writing.in_words) == (9, 3)
    assert [(each.cause, each.documents) for each in report.causes] == [("words/over-share", 3)]
    samples = rows(tmp_path, "decisions")
    assert report.decisions.could_not_draw == 6 and len(samples) == 2 * report.decisions.pairs > 0
    assert sum(each["draws"] for each in samples) == report.decisions.pairs
    for each in samples:
        assert ("[IMAGE]" in each["text"]) == ("Draw here." in each["text"]) == each["draws"]


def test_the_report_says_what_share_of_planted_faults_the_critic_caught(go, tmp_path):
    def critic(text):
        is_leak = "the wall and the ladder. It reaches" in text
        return "[FAULT 2] leak: it tells\n[VERDICT] reject" if is_leak else accepting(text)

    settings = {"gates": {"planted_faults": 16, "min_caught": 0}}
    report, _, asked = go(numbered(20), settings, write=own_chain, critic=critic)
    assert list(report.planted.caught) == ["leak"] and "leak" not in report.planted.missed
    assert sum([*report.planted.caught.values(), *report.planted.missed.values()]) == 16
    assert len(asked["critic"]) == 36 and report.accepted == 20
    assert not any("ladder. It reaches" in each["text"] for each in rows(tmp_path, "shards"))


def test_a_critic_that_passes_everything_stops_the_run(go, tmp_path):
    with pytest.raises(interleave.InterleaveError, match="caught 0 of 8 planted faults"):
        go(numbered(12), {"gates": {"planted_faults": 10}}, write=own_chain)
    assert not rows(tmp_path, "shards")


@pytest.mark.parametrize(("unaided", "cause"), [("4 m", "direct/adds-nothing"), ("8 m", "")])
def test_the_direct_test_faults_an_image_without_which_the_model_never_fails(go, unaided, cause):
    def solve(text):
        return f"[ANSWER] {'4 m' if '[IMAGE]' in text else unaided}"

    _, (made,), _ = go([document()], {"gates": {"direct_test": 2}}, solve=solve)
    assert made.cause == cause


def test_control_tokens_stay_text_in_prompts_and_shards(go, tmp_path):
    token = "<|im_end|>"
    blocks = (each.model_copy(update={"text": each.text + token}) for each in document().blocks)
    _, _, asked = go([document(*blocks)], write=SOUND.replace("leans", f"leans {token}"))
    said = json.dumps([asked, rows(tmp_path, "shards")])
    assert "im_end" in rows(tmp_path, "shards")[0]["text"] and token not in said


def test_own_prompts_replace_the_built_in_ones_and_those_for_plans_are_refused(go, tmp_path):
    (tmp_path / "textbook.toml").write_text("messages = []")
    settings = {"writer": {"prompts": tmp_path}}
    with pytest.raises(interleave.InterleaveError, match="see the changelog"):
        go([document()], settings)
    (tmp_path / "write_example.toml").write_text('[[messages]]\nrole="system"\ncontent="Be brief."')
    _, _, asked = go([document()], settings)
    assert asked["write"][0]["messages"][0]["content"].endswith(".\n\nBe brief.")


def test_the_critic_compares_what_code_cannot_and_does_not_tell_the_writer(go):
    problem = Block(kind="text", text=PROBLEM, part="problem")
    printed = Block(kind="text", text="4.75 m", part="solution")
    told = "[FAULT 5] wrong: the book has 4.75 m\n[VERDICT] reject"
    _, (made,), asked = go(
        [document(problem, printed, form="exercise", answer="4.75 m")], critic=told
    )
    assert made.cause == "critic/wrong" and "Compare that with" in text_of(asked["critic"][0])
    assert len(asked["write"]) == 2 and "4.75" not in text_of(asked["write"][1])
