import json

import pytest

import interleave
from gates.gain.controls import CONTROLS
from gates.settings import GateSettings
from interleave import InterleaveError
from interleave.checking import MAX_CHARACTERS, check_file
from tests.gates.test_gain import INCLINE
from tests.samples import SOURCE


def test_check_writes_a_row_for_every_row(tmp_path):
    lines = [
        json.dumps({"id": "good", "text": INCLINE}),
        json.dumps({"id": "plain", "text": "[TEXT] What is 2 + 2?\n[TEXT] It is 4."}),
        json.dumps({"id": "untagged", "text": "Hello"}),
        json.dumps({"id": "huge", "text": "x" * MAX_CHARACTERS}),
        '{"id": "cut", "te',
        "[" * 100_000,
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    read, accepted, errors = interleave.check(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert (read, accepted) == (6, 1)
    assert [error.split(": ")[0] for error in errors] == [f"in.jsonl:{n}" for n in range(3, 7)]
    good, plain, *_ = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (good["id"], good["accepted"], plain["accepted"]) == ("good", True, False)
    assert [image["kept"] and 0 < image["score"] <= 1 for image in good["images"]] == [True] * 3


def test_a_file_as_people_save_it_gives_the_clean_result(judge, tmp_path):
    (tmp_path / "clean").write_text(json.dumps({"id": 1, "text": INCLINE}))
    typed = "\n" + INCLINE.replace("[TEXT]", " [text]:").replace("\n", "\r\n\r\n")
    (tmp_path / "messy").write_text(f"\r\n{json.dumps({'ID': 1, 'Text': typed})}\r\n", "utf-8-sig")
    assert list(check_file(tmp_path / "messy", judge)) == list(
        check_file(tmp_path / "clean", judge)
    )


def test_check_never_overwrites_its_input(tmp_path):
    with pytest.raises(InterleaveError, match="is the input"):
        interleave.check(tmp_path / "a.jsonl", tmp_path / "a.jsonl")


def test_calibrate_holds_its_rate_and_its_threshold_belongs_to_its_scorer(tmp_path):
    found = interleave.calibrate(SOURCE, tmp_path, images=3, false_accept_rate=0.1)
    assert set(CONTROLS) - {"neighbour"} <= set(found.controls)
    fakes = found.controls.values()
    assert sum(each.accepted * each.images for each in fakes) <= 0.1 * sum(e.images for e in fakes)
    assert found.controls["filler"].auc > 0.8
    assert (tmp_path / "calibration.png").read_bytes().startswith(b"\x89PNG")
    settings = GateSettings(calibration=tmp_path / "calibration.json")
    assert settings.threshold(found.scorer) == found.threshold
    with pytest.raises(InterleaveError, match="belongs to the scorer"):
        settings.threshold("another/model")
