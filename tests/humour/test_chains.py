import json

import pytest

import interleave
from gates.duplicates import Duplicates, document_text
from gates.judge import exact_checks, faults
from interleave.writing.kinds import JOKE
from interleave.writing.replies import read_chain
from schemas.humour import Answer, contest_of, document_of
from schemas.tagged import parse_tagged
from tests.humour.jokes import FOLDER, REPLIES, samples
from tests.roles import rejecting, role_of, text_of
from tests.samples import answered
from tests.servers import completion, mock_server

CACTUS = "en/I2T/cactus-1"
ANSWER = "We have agreed on a long-distance relationship."
GIVEN, FIRST, SECOND, THIRD, DECISION = REPLIES[ANSWER].splitlines()


def written(lines, document=None):
    document = document or samples()[CACTUS]
    chain = JOKE.finish(read_chain("\n".join(lines), document, JOKE.figure_role), document)
    chain = chain.model_copy(update={"language": "en"})
    return chain, [each.code for each in faults(exact_checks(chain, document, JOKE.checks))]


def changed(name, **fields):
    return document_of(contest_of(samples()[name]).model_copy(update=fields))


def run(handler, source, out, sees=True, **tables):
    tables["gates"] = {"planted_faults": 0}  # The scripted critic would catch none.
    with mock_server(handler, sees=sees) as server:
        model = {"name": server.model, "base_url": server.base_url}
        sources = [{"kind": "oogiri", "location": str(FOLDER)} | source]
        recipe = interleave.Recipe(
            sources=sources, model=model, safety={"enabled": False}, **tables
        )
        return recipe, interleave.run(recipe, out), server.requests


def test_a_sound_reply_gives_picture_question_associations_decision_and_answer():
    chain, found = written([GIVEN, FIRST, SECOND, THIRD, DECISION])
    assert [step.tag for step in chain.steps] == ["IMAGE", *["TEXT"] * 4, "DECISION", "TEXT"]
    assert (chain.steps[-1].text, found) == (ANSWER, [])


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ([GIVEN, FIRST, SECOND, DECISION], "no-leap"),
        ([GIVEN, FIRST, SECOND, THIRD], "no-leap"),
        ([GIVEN, DECISION, FIRST, SECOND, THIRD], "no-leap"),
        ([FIRST, SECOND, THIRD, DECISION], "undescribed"),
        ([GIVEN, FIRST, SECOND, "[TEXT] 仙人掌和气球像一对远远相望的情侣。", DECISION], "mixed"),
    ],
)
def test_a_reply_of_another_shape_or_language_is_a_fault(lines, code):
    assert written(lines)[1] == [code]


def test_the_answer_is_never_tidied_and_the_winning_leap_has_no_fixed_place():
    text = "$5 \\(or\\)  so\n[IMAGE] <x>"
    chain, _ = written([REPLIES[ANSWER]], changed(CACTUS, answers=(Answer(text=text),)))
    assert chain.steps[-1].text == text
    assert {JOKE.brief(each)[-1] for each in samples().values()} == {"1", "2", "3"}


def test_contests_with_one_answer_are_no_duplicates_but_a_second_copy_is():
    seen, same = Duplicates(0.8), {"description": "", "answers": (Answer(text="Awesome."),)}
    texts = [document_text(changed(name, **same)) for name in samples()]
    assert all(seen.offer("", text).passed for text in texts)
    assert not seen.offer("", texts[0]).passed


def test_the_critic_sees_the_picture_and_an_inapt_leap_stays_out(tmp_path):
    def reply(request):
        is_judged = role_of(request) == "critic" and ANSWER in text_of(request)
        return completion(rejecting(6, "inapt")) if is_judged else answered(request)

    _, report, requests = run(reply, {"languages": ["en"]}, tmp_path)
    assert interleave.show(tmp_path, CACTUS).cause == "critic/inapt" and report.accepted == 8
    about = [each for each in requests if ANSWER in text_of(each)]
    assert [*map(role_of, about)] == ["write", "critic", "write"]
    assert all("image_url" in each["messages"][-1]["content"][0] for each in about)


def test_a_run_keeps_test_prompts_from_the_model_and_the_shards(tmp_path):
    (own := tmp_path / "jokes").mkdir()
    for file in FOLDER.iterdir():
        undescribed = file.read_bytes().replace(b'"description": "A green', b'"note": "A green')
        (own / file.name).write_bytes(undescribed)
    seen, out = "A cactus in the desert holds a red balloon on a string.", tmp_path / "run"

    def reply(request):
        return completion(seen) if role_of(request) == "describe" else answered(request)

    with mock_server(reply) as eye:
        vision = {"name": eye.model, "base_url": eye.base_url, "version": "sees"}
        recipe, report, requests = run(reply, {"location": str(own)}, out, False, vision=vision)
    interleave.prepare(recipe, out)
    lines = (out / "contests.jsonl").read_text(encoding="utf-8").splitlines()
    tests = [row for row in map(json.loads, lines) if row["split"] == "test"]
    held = {each.id for each in interleave.outcomes(out) if each.cause == "humour/test-split"}
    assert held == {row["id"] for row in tests} and len(tests) == 11

    shards = [
        json.loads(line)["text"]
        for file in (out / "shards").rglob("*.jsonl")
        for line in file.read_text(encoding="utf-8").splitlines()
    ]
    assert len(shards) == report.accepted == len(REPLIES)
    assert {parse_tagged(text)[-1][1] for text in shards} == REPLIES.keys()
    assert len(eye.requests) == 1 and any(seen in text_of(each) for each in requests)
    sent = " ".join([*map(text_of, requests), *shards])
    assert not any(row["answers"][0]["text"] in sent for row in tests)
    assert report.decisions.could_not_draw == 0
