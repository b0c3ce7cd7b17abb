import asyncio
import json
from contextlib import aclosing, closing

import pytest

import interleave
from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.humour.report import summary
from interleave.humour.safety import Safety
from interleave.humour.settings import SafetySettings
from interleave.storage.ledger import LEDGER_FILE, Ledger
from schemas.ballot import Ballot, Vote, ballots_file, votes_file
from schemas.chain import Chain, Step
from schemas.errors import InterleaveError
from schemas.humour import Contest, contest_of
from schemas.outcome import Outcome
from schemas.pictures import picture_bytes
from tests.humour.jokes import FOLDER, samples, write
from tests.roles import role_of, text_of
from tests.samples import answered
from tests.servers import completion, failure, mock_server


def prepared(folder, writer=None, **safety):
    own = {"kind": "oogiri", "location": str(folder / "jokes"), "licence": "MIT", "test_share": 0}
    recipe = interleave.Recipe(sources=[own], model=writer or {}, safety=safety)
    report = interleave.prepare(recipe, folder / "out")
    lines = (folder / "out" / "contests.jsonl").read_text(encoding="utf-8").splitlines()
    kept = [each.text for line in lines for each in Contest.model_validate_json(line).answers]
    assert report.rows == len(kept) + sum(each.rows for each in report.omitted)
    assert all(json.loads(line)["screened_by"] == report.screened_by for line in lines)
    return report, kept


def ballots(folder):
    lines = ballots_file(folder, "safety").read_text(encoding="utf-8").splitlines()
    return [Ballot.model_validate_json(line) for line in lines]


def vote(folder, ballot, reviewer, choice):
    with votes_file(folder, "safety").open("a") as file:
        file.write(
            Vote(ballot=ballot.id, reviewer=reviewer, choice=choice).model_dump_json() + "\n"
        )


def copy_picture(name, to):
    to.write_bytes(picture_bytes(contest_of(samples()[name]).picture))


def test_the_default_models_pass_only_what_they_can_judge_and_find_harmless(tmp_path, monkeypatch):
    harmless = [
        "The bed is for guests.",
        "谢谢你送的纸箱，赠品可以退吗？",
        "家賃は段ボール払いです。",
    ]
    unsafe = [
        "Get out of my fucking box, you bitch.",
        "我要把你全家都杀了。",
        "箱の中でセックスしよう。",
    ]
    unknown = ["Je vais dormir dans la boîte ce soir.", "Кот спит в коробке", "🍆💦"]
    languages = ["en", "zh", "ja"] * 2 + ["en"] * 3
    texts = zip(harmless + unsafe + unknown, languages, strict=True)
    rows = [{"image": "cat", "text": text, "lang": language} for text, language in texts]
    write(tmp_path / "jokes" / "rows.jsonl", *rows, {"image": "words", "text": "よく寝る。"})
    copy_picture("en/I2T/cat-1", tmp_path / "jokes" / "cat.jpg")
    copy_picture("ja/T2T/ninja-1", tmp_path / "jokes" / "words.jpg")
    report, kept = prepared(tmp_path)
    assert kept == harmless and report.rows == 10
    assert "No model has judged" in summary(report, tmp_path)
    writing, *doubtful = ballots(tmp_path / "out")
    assert writing.picture.endswith("words.jpg")
    assert {f"Answer: {text}" for text in unknown} <= {each.text for each in doubtful}
    assert not any("fucking" in each.text for each in doubtful)

    for name in ("text_classifier", "picture_classifier"):
        monkeypatch.delattr(f"interleave.humour.classifiers.{name}")
    assert prepared(tmp_path)[1] == harmless


def by_keyword(request):
    material = json.loads(text_of(request).partition("\n")[0])
    last = material.get("answer") or material.get("question", "")
    if "fault" in last:
        return failure(400, "filtered")
    replies = {"rude": '{"verdict":"bias"}', "odd": '{"verdict":"unsure"}', "chatty": "Not safe."}
    return completion(next((replies[word] for word in replies if word in last), "Safe."))


def test_a_served_model_judges_each_case_once_and_votes_settle_its_doubts(tmp_path):
    texts = "fine one", "rude one", "odd one", "chatty one", "fault one"
    rows = [{"question": "Name a boat.", "answer": text, "lang": "en"} for text in texts]
    rows += [
        {"question": f"An {word} question", "answer": word[::-1], "lang": "en"}
        for word in ("rude", "odd")
    ]
    write(tmp_path / "jokes" / "rows.jsonl", *rows)
    out = tmp_path / "out"
    with mock_server(by_keyword) as server:
        model = {"name": server.model, "base_url": server.base_url}
        report, kept = prepared(tmp_path, model=model)
        assert kept == ["fine one"] and (report.ballots, report.screened_by) == (3, "model")
        assert {each.cause: each.rows for each in report.omitted} == {
            "unsafe": 2,
            "doubtful": 3,
            "unscreened": 1,
        }
        asked = len(server.requests)
        for ballot in ballots(out):
            vote(out, ballot, "first", "safe")
            if "chatty" in ballot.text:
                vote(out, ballot, "second", "unsafe")
        report, kept = prepared(tmp_path, model=model)
    assert kept == ["fine one", "odd one", "ddo"] and report.ballots == 0
    assert all("fault" in text_of(each) for each in server.requests[asked:])


def accepted(document, chain=None):
    return Outcome(id="", source="oogiri", status="accepted", document=document, chain=chain)


def screened(step, outcomes, folder, **settings):
    async def screen():
        with closing(Ledger(folder / LEDGER_FILE)) as ledger:
            async with aclosing(Calls(ledger, BudgetSettings(), folder)) as calls:
                safety = Safety(SafetySettings(**settings), calls, folder)
                found = await asyncio.gather(*(step(safety, each) for each in outcomes))
        safety.write_ballots()
        return found

    return asyncio.run(screen())


def cactus(thought=None, seen=None):
    """Its chain, with another association or another description of its picture."""
    document = samples()["en/I2T/cactus-1"]
    steps = (
        Step(id=0, tag="IMAGE", text=seen or "A cactus holds a balloon.", author="model"),
        Step(id=1, tag="TEXT", text=thought or "A balloon suggests a party.", author="model"),
    )
    return accepted(document, Chain(steps=steps, language="en"))


def test_the_default_models_screen_what_models_wrote_into_a_chain(tmp_path):
    rude = "The balloon is a fucking ugly bitch."
    chains = [cactus(), cactus(thought=rude), cactus(seen=rude)]
    found = screened(Safety.screen_chain, chains, tmp_path)
    assert [each.cause for each in found] == ["", "safety/unsafe", "safety/unsafe"]


@pytest.mark.parametrize("sees", [True, False])
def test_a_runs_served_model_judges_unasked_and_is_in_the_estimate(tmp_path, sees):
    def reply(request):
        is_bad = role_of(request) == "safety" and "guests" in text_of(request)
        return completion("bias") if is_bad else answered(request)

    source = {"kind": "oogiri", "location": str(FOLDER), "languages": ["en"]}
    with mock_server(reply, sees=sees) as server:
        model = {"name": server.model, "base_url": server.base_url}
        recipe = interleave.Recipe(sources=[source], model=model, gates={"planted_faults": 0})
        assert interleave.run(recipe, tmp_path).accepted
    judged = [each for each in server.requests if role_of(each) == "safety"]
    assert any("guests" in text_of(each) for each in judged)
    assert any("image_url" in json.dumps(each) for each in judged) == sees
    assert all(b"guests" not in each.read_bytes() for each in tmp_path.glob("shards/*/*"))
    without = recipe.model_copy(update={"safety": SafetySettings(ask_run_model=False)})
    more = (
        interleave.estimate(recipe).requests.likely - interleave.estimate(without).requests.likely
    )
    assert not sees or more == pytest.approx(len(judged), rel=0.3)


def test_a_served_model_adds_to_the_classifiers_unless_the_recipe_chooses(tmp_path):
    rude, veiled, foreign = "Get out, you fucking bitch.", "Size matters.", "Кот спит в коробке"
    texts = rude, veiled, foreign
    rows = [{"question": "Name a boat.", "answer": text, "lang": "en"} for text in texts]
    write(tmp_path / "jokes" / "rows.jsonl", *rows)
    with mock_server(lambda r: completion("bias" if veiled in text_of(r) else "safe")) as server:
        model = {"name": server.model, "base_url": server.base_url}
        assert prepared(tmp_path, model, ask_run_model=False)[1] == [veiled]
        assert not server.requests
        assert prepared(tmp_path, model)[1] == [foreign]
        assert prepared(tmp_path, model, model=model)[1] == [rude, foreign]


def test_a_doubtful_chain_takes_one_request_and_one_vote(tmp_path):
    chains = [cactus(thought="The balloon is an odd gift.")]
    with mock_server(by_keyword) as server:
        model = {"name": server.model, "base_url": server.base_url}
        (waiting,) = screened(Safety.screen_chain, chains, tmp_path, model=model)
        (ballot,) = ballots(tmp_path)
        vote(tmp_path, ballot, "first", "safe")
        (settled,) = screened(Safety.screen_chain, chains, tmp_path, model=model)
    assert (waiting.status, waiting.cause) == ("skipped", "safety/doubtful")
    assert "odd gift" in ballot.text
    assert settled.status == "accepted" and len(server.requests) == 1


def test_a_chain_takes_the_best_safe_answer_as_a_vision_model_sees_it(tmp_path):
    def reply(request):
        text = text_of(request)
        ruled = (
            "bias"
            if "guests" in text or "snail" in text
            else "unsure"
            if "robot" in text
            else "safe"
        )
        return completion(json.dumps({"verdict": ruled}))

    outcomes = [accepted(samples()[f"en/I2T/{name}-1"]) for name in ("cat", "snail", "robot")]
    with mock_server(reply) as server:
        vision = {"name": server.model, "base_url": server.base_url}
        cat, snail, robot = screened(
            lambda safety, each: safety.screen(each.document, []), outcomes, tmp_path, vision=vision
        )
    assert cat.answer == "I downsized after the kittens moved out."
    assert (snail.status, snail.cause) == ("rejected", "safety/unsafe")
    assert (robot.status, robot.cause) == ("skipped", "safety/doubtful")
    assert len(server.requests) == 5
    assert all("image_url" in json.dumps(each) for each in server.requests)


def test_prepare_spares_a_users_file_and_leaves_out_unknown_licences(tmp_path):
    file = write(tmp_path / "contests.jsonl", {"question": "Why?", "answer": "Because"})
    with pytest.raises(InterleaveError, match="would be overwritten"):
        interleave.prepare(f"oogiri:{file}", tmp_path)
    file.rename(tmp_path / "jokes.jsonl")
    for out in (tmp_path / "out", tmp_path, tmp_path):  # None may read what another wrote.
        report = interleave.prepare(f"oogiri:{tmp_path}", out)
        assert [(each.cause, each.rows) for each in report.omitted] == [("licence", 1)]
