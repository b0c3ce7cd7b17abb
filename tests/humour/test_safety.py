import asyncio
import json
from contextlib import aclosing, closing

import pytest

import interleave
from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.humour.safety import Safety
from interleave.humour.settings import SafetySettings
from interleave.restructure.leaps import Leaps, assemble_leaps
from interleave.storage.ledger import LEDGER_FILE, Ledger
from schemas.ballot import Ballot, Vote, ballots_file, votes_file
from schemas.errors import InterleaveError
from schemas.humour import Contest, contest_of
from schemas.outcome import Outcome
from schemas.pictures import picture_bytes
from tests.humour.jokes import FOLDER, PLANS, planned, samples, text_of, write
from tests.servers import completion, failure, mock_server


def prepared(folder, **safety):
    own = {"kind": "oogiri", "location": str(folder / "jokes"), "licence": "MIT", "test_share": 0}
    report = interleave.prepare(interleave.Recipe(sources=[own], safety=safety), folder / "out")
    lines = (folder / "out" / "contests.jsonl").read_text(encoding="utf-8").splitlines()
    kept = [each.text for line in lines for each in Contest.model_validate_json(line).answers]
    assert report.rows == len(kept) + sum(each.rows for each in report.omitted)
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
    rows = [{"image": "cat", "text": text, "lang": "en"} for text in harmless + unsafe + unknown]
    write(tmp_path / "jokes" / "rows.jsonl", *rows, {"image": "words", "text": "よく寝る。"})
    copy_picture("en/I2T/cat-1", tmp_path / "jokes" / "cat.jpg")
    copy_picture("ja/T2T/ninja-1", tmp_path / "jokes" / "words.jpg")
    report, kept = prepared(tmp_path)
    assert kept == harmless and report.rows == 10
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
        assert kept == ["fine one"] and report.ballots == 3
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
    """Its chain, with another first association or with a vision model's description."""
    document = samples()["en/I2T/cactus-1"]
    if seen:
        described = {"description": seen, "described_by": "vision"}
        figures = (document.figures[0].model_copy(update=described),)
        document = document.model_copy(update={"figures": figures})
    plan = PLANS[document.answer]
    first, *rest = plan["associations"]
    leaps = Leaps(**plan | {"associations": [thought or first, *rest]})
    return accepted(document, assemble_leaps(leaps, document))


def test_the_default_models_screen_what_models_wrote_into_a_chain(tmp_path):
    rude = "The balloon is a fucking ugly bitch."
    chains = [cactus(), cactus(thought=rude), cactus(seen=rude)]
    found = screened(Safety.screen_chain, chains, tmp_path)
    assert [each.cause for each in found] == ["", "safety/unsafe", "safety/unsafe"]


def test_a_run_keeps_an_unsafe_association_out_of_the_shards(tmp_path):
    def reply(request):
        if "LEAP" in text_of(request):
            return planned(request)
        return completion("bias" if "birthday party" in text_of(request) else "safe")

    with mock_server(reply) as server:
        model = {"name": server.model, "base_url": server.base_url}
        source = {"kind": "oogiri", "location": str(FOLDER), "languages": ["en"]}
        recipe = interleave.Recipe(sources=[source], model=model, safety={"vision": model})
        assert interleave.run(recipe, tmp_path).accepted
    assert interleave.show(tmp_path, "en/I2T/cactus-1").cause == "safety/unsafe"
    assert all(b"birthday party" not in each.read_bytes() for each in tmp_path.glob("shards/*/*"))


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
        cat, snail, robot = screened(Safety.screen, outcomes, tmp_path, vision=vision)
    assert cat.status == "accepted"
    assert cat.document.answer == "I downsized after the kittens moved out."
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
