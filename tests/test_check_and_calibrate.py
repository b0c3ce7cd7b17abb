import asyncio
import json
import re
import threading
from pathlib import Path

import pytest
from typer.testing import CliRunner

import interleave
from bench.common import SAMPLES
from gates.gain.controls import CONTROLS
from gates.gain.thresholds import SHIPPED, read_calibration
from gates.settings import GateSettings
from interleave import InterleaveError
from interleave.cli import app
from interleave.gating.calibration import calibrated, fitted
from interleave.gating.checking import MAX_CHARACTERS, chain_of, check_file
from sources import parse_source
from tests.gates.test_gain import FORCES, INCLINE, PROBLEM, checked, judge
from tests.servers import completion, failure, mock_server

SOURCE = f"openstax:{SAMPLES}"


def test_check_writes_a_row_for_every_row(tmp_path):
    lines = [
        json.dumps({"id": "good", "text": INCLINE}),
        json.dumps({"id": "plain", "text": "[TEXT] What is 2 + 2?\n[TEXT] It is 4."}),
        json.dumps({"id": "untagged", "text": "Hello"}),
        json.dumps({"id": "huge", "text": "x" * MAX_CHARACTERS}),
        '{"id": "cut", "te',
        "[" * 100_000,
        json.dumps({"id": "half \ud83d", "text": "[TEXT] An emoji, cut in two."}),
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    read, accepted, errors = interleave.check(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert (read, accepted) == (7, 1)
    assert [error.split(": ")[0] for error in errors] == [f"in.jsonl:{n}" for n in range(3, 8)]
    good, plain, *_ = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert (good["id"], good["accepted"], plain["accepted"]) == ("good", True, False)
    assert good["judge"] == "score"
    assert [image["kept"] and 0 < image["score"] <= 1 for image in good["images"]] == [True] * 3


def rows_of(path):
    rows = []
    asyncio.run(check_file(path, judge(), rows.append))
    return rows


def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path):
    (tmp_path / "clean").write_text(json.dumps({"id": 1, "text": INCLINE}))
    typed = "\n" + INCLINE.replace("[TEXT]", " [text]:").replace("\n", "\r\n\r\n")
    (tmp_path / "messy").write_text(f"\r\n{json.dumps({'ID': 1, 'Text': typed})}\r\n", "utf-8-sig")
    assert rows_of(tmp_path / "messy") == rows_of(tmp_path / "clean")


def test_tags_in_the_middle_of_a_line_start_steps():
    assert checked(INCLINE.replace("\n", " ")).text == INCLINE


@pytest.mark.parametrize(
    ("tags", "roles"),
    [
        ("IMAGE TEXT IMAGE TEXT", "given given"),
        ("TEXT CODE IMAGE DECISION IMAGE TEXT", "given reasoning"),
        ("TEXT TEXT IMAGE TEXT IMAGE", "reasoning answer"),
        ("CONTEXT DECISION IMAGE CONTINUE", "reasoning"),
    ],
)
def test_roles_come_from_position(tags, roles):
    chain = chain_of([(tag, "Draw the figure shown.") for tag in tags.split()])
    assert [step.role for step in chain.steps if step.role] == roles.split()


WORDS = "[TEXT] What do 7 pens at 3 euros cost?\n[DECISION] Words are enough.\n[TEXT] $7 × 3 = 21$."
SAMPLE = f"""[CONTEXT] {PROBLEM}
[DECISION] Draw here. I need the direction of each force.
[IMAGE] <{FORCES}>
[CONTINUE] Along the plane, mg sinθ - f = ma. Across it, the normal force is N = mg cosθ."""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WORDS, ""),
        (WORDS.replace("TEXT", "CONTEXT", 1).replace("[TEXT]", "[CONTINUE]"), ""),
        (SAMPLE, ""),
        ("[TEXT] 7 支笔，每支 3 元，共几元？\n[DECISION] 不必画图。\n[TEXT] $7 × 3 = 21$ 元。", ""),
        (WORDS.replace("21", "24"), "arithmetic/false-equality"),
        (WORDS.replace("7 ×", r"\frac{7 ×"), "latex/broken"),
        (WORDS.replace("euros", "\ufffd"), "text/damaged"),
        (WORDS.replace("DECISION", "TEXT"), "interleaved/no-image"),
        (WORDS.rpartition("\n")[0], "interleaved/no-reasoning"),
        (f"{WORDS}\n[TEXT] ", "interleaved/empty-step"),
    ],
)
def test_a_chain_is_accepted_or_rejected_whole(text, cause):
    found = checked(text)
    assert "".join(f"{v.gate}/{v.code}" for v in found.verdicts if not v.passed) == cause
    assert (found.accepted, found.text) == (not cause, text)


def test_code_and_escaped_tags_come_back_unchanged():
    text = "[TEXT] What is \\[IMAGE] for?\n[CODE]     a = 1\n[context]\nb = '\u2028'\n[TEXT] This."
    assert checked(text).text == text and not checked(text).images


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_refused_as_a_whole(tmp_path, indent):
    (tmp_path / "a.json").write_text(json.dumps([{"id": 1, "text": INCLINE}], indent=indent))
    with pytest.raises(InterleaveError, match="one object to a line"):
        rows_of(tmp_path / "a.json")


def test_a_critic_judges_side_by_side_and_each_reply_is_bought_once(tmp_path):
    replies = {
        "sound": "[IMAGE 3] needed: it fixes the signs\n[VERDICT] accept",
        "idle": "[IMAGE 3] needless: the text says it\n[VERDICT] reject",
        "refused": None,
    }
    texts = [SAMPLE.replace("Draw here.", f"Draw, {name}.") for name in replies]
    texts.append(WORDS.replace("21", "24"))
    chains, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    chains.write_text("\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts)))
    together = threading.Barrier(3, timeout=20)

    def critic(body):
        asked = body["messages"][-1]["content"]
        if len(server.requests) <= 3:
            together.wait()
        reply = replies[re.search(r"Draw, (\w+)", asked)[1]]
        return completion(reply) if reply else failure(400, "not now")

    with mock_server(critic) as server:
        options = {"model": server.model, "base_url": server.base_url}
        assert interleave.check(chains, out, **options)[:2] == (4, 1)
        rows = [*map(json.loads, out.read_bytes().splitlines())]
        assert [(row["id"], row["error"]) for row in rows] == [(n, n == 2) for n in range(4)]
        assert rows[1]["images"] == [
            {"role": "reasoning", "score": 0, "kept": False, "reason": "the text says it"}
        ]
        assert "excerpt" in server.requests[0]["messages"][-1]["content"]

        replies["refused"], asked = replies["sound"], len(server.requests)
        recipe = {"sources": [parse_source(SOURCE)], "model": {"name": "another"}}
        recipe["critic"] = {"name": server.model, "base_url": server.base_url}
        assert interleave.check(chains, out, recipe=interleave.Recipe(**recipe)) == (4, 2, [])
        assert len(server.requests) == asked + 1


def test_check_exits_with_3_until_its_batch_is_answered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text(json.dumps({"id": 1, "text": SAMPLE}))
    Path("r.toml").write_text(
        'sources = [{kind = "tasks", location = "all"}]\nmodel = {name = "m", batch = "files"}'
    )
    command = ["check", "in.jsonl", "--out", "out.jsonl", "--recipe", "r.toml"]
    waiting = CliRunner().invoke(app, command)
    assert waiting.exit_code == 3 and "not checked" not in waiting.output
    assert "1 chain of 1 waiting" in waiting.output and "0001.results.jsonl" in waiting.output

    (requests,) = tmp_path.glob("*/batches/*.requests.jsonl")
    _, _, reply = completion("[IMAGE 3] needed: it fixes the signs\n[VERDICT] accept")
    answered = {"custom_id": json.loads(requests.read_bytes())["custom_id"]}
    answered["response"] = {"status_code": 200, "body": reply}
    requests.with_name("0001.results.jsonl").write_text(json.dumps(answered))
    assert CliRunner().invoke(app, command).exit_code == 0
    row = json.loads(Path("out.jsonl").read_bytes())
    assert (row["accepted"], row["waiting"], row["judge"]) == (True, None, "critic")


def test_check_never_overwrites_its_input(tmp_path):
    with pytest.raises(InterleaveError, match="is the input"):
        interleave.check(tmp_path / "a.jsonl", tmp_path / "a.jsonl")
    with pytest.raises(InterleaveError, match="is a folder"):
        interleave.check(tmp_path / "a.jsonl", tmp_path)


def test_calibrate_holds_its_rate_and_its_threshold_belongs_to_its_scorer(tmp_path):
    found = interleave.calibrate(SOURCE, tmp_path, images=2, false_accept_rate=0.1)
    assert set(CONTROLS) - {"neighbour"} <= set(found.controls)
    fakes = [each for name, each in found.controls.items() if name != "neighbour"]
    assert sum(each.accepted * each.images for each in fakes) <= 0.1 * sum(e.images for e in fakes)
    assert found.controls["filler"].auc > 0.8
    assert (tmp_path / "calibration.png").read_bytes().startswith(b"\x89PNG")
    settings = GateSettings(calibration=tmp_path / "calibration.json")
    assert settings.threshold(found.scorer) == found.threshold
    with pytest.raises(InterleaveError, match="belongs to the scorer"):
        settings.threshold("another/model")


def test_a_calibration_of_earlier_weights_still_applies_and_says_so(tmp_path, caplog):
    stored = json.loads(SHIPPED.read_bytes()) | {"threshold": 0.463}
    assert GateSettings().threshold(stored["scorer"]) and not caplog.text
    del stored["weights"]
    (tmp_path / "old.json").write_text(json.dumps(stored))
    assert GateSettings(calibration=tmp_path / "old.json").threshold(stored["scorer"]) == 0.463
    assert "Run `interleave calibrate` again" in caplog.text


BUILT_IN = read_calibration().threshold


@pytest.mark.parametrize(
    ("images", "rate", "is_lowered"),
    [(5, 0.05, False), (5, 0.2, False), (50, 0.05, False), (50, 0.2, True)],
)
def test_easy_fakes_lower_the_threshold_only_on_request_and_on_many_images(
    images, rate, is_lowered
):
    found = calibrated([0.9] * images, {"filler": [0.001] * images}, "scorer", rate)
    assert found.threshold == pytest.approx(0.001 if is_lowered else BUILT_IN)
    assert bool(found.warning) != is_lowered


def test_hard_fakes_raise_the_threshold_until_nothing_would_be_kept():
    fakes = {"repeat": [0.8], "neighbour": [0.95]}
    assert calibrated([0.9], fakes, "scorer", 0.05).threshold == pytest.approx(0.8)
    with pytest.raises(InterleaveError, match="would keep none"):
        calibrated([0.7], {"repeat": [0.8]}, "scorer", 0.05)


@pytest.mark.parametrize(("judged", "threshold"), [(3, BUILT_IN), (20, 0.1)])
def test_a_few_verdicts_cannot_lower_the_threshold(judged, threshold):
    good = [0.15, *[0.9] * (judged - 1)]
    assert fitted(good, [0.05] * judged, "scorer", None).threshold == pytest.approx(threshold)
