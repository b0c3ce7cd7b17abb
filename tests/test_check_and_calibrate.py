import json

import pytest

import interleave
from gates.gain.controls import CONTROLS
from gates.gain.thresholds import read_calibration
from gates.settings import GateSettings
from interleave import InterleaveError
from interleave.gating.calibration import calibrated, fitted
from interleave.gating.checking import MAX_CHARACTERS, check_chain, check_file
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
        json.dumps({"id": "half \ud83d", "text": "[TEXT] An emoji, cut in two."}),
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    read, accepted, errors = interleave.check(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert (read, accepted) == (7, 1)
    assert [error.split(": ")[0] for error in errors] == [f"in.jsonl:{n}" for n in range(3, 8)]
    good, plain, *_ = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert (good["id"], good["accepted"], plain["accepted"]) == ("good", True, False)
    assert [image["kept"] and 0 < image["score"] <= 1 for image in good["images"]] == [True] * 3


def test_a_file_as_people_save_it_gives_the_clean_result(judge, tmp_path):
    (tmp_path / "clean").write_text(json.dumps({"id": 1, "text": INCLINE}))
    typed = "\n" + INCLINE.replace("[TEXT]", " [text]:").replace("\n", "\r\n\r\n")
    (tmp_path / "messy").write_text(f"\r\n{json.dumps({'ID': 1, 'Text': typed})}\r\n", "utf-8-sig")
    assert list(check_file(tmp_path / "messy", judge)) == list(
        check_file(tmp_path / "clean", judge)
    )


def test_tags_in_the_middle_of_a_line_start_steps(judge):
    assert check_chain(1, INCLINE.replace("\n", " "), judge).text == INCLINE


def test_the_image_that_a_problem_leads_into_is_given(judge):
    text = "[TEXT] Find the area:\n[IMAGE] <A rectangle, 8 by 3>\n[TEXT] So.\n[TEXT] 8 × 3 = 24."
    assert [(each.role, each.kept) for each in check_chain(1, text, judge).images] == [
        ("given", True)
    ]


def test_code_and_escaped_tags_come_back_unchanged(judge):
    text = "[TEXT] What is \\[IMAGE] for?\n[CODE]     a = 1\n[context]\nb = '\u2028'\n[TEXT] This."
    checked = check_chain(1, text, judge)
    assert checked.text == text and not checked.images


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_refused_as_a_whole(judge, tmp_path, indent):
    (tmp_path / "a.json").write_text(json.dumps([{"id": 1, "text": INCLINE}], indent=indent))
    with pytest.raises(InterleaveError, match="one object to a line"):
        list(check_file(tmp_path / "a.json", judge))


def test_check_never_overwrites_its_input(tmp_path):
    with pytest.raises(InterleaveError, match="is the input"):
        interleave.check(tmp_path / "a.jsonl", tmp_path / "a.jsonl")
    with pytest.raises(InterleaveError, match="is a folder"):
        interleave.check(tmp_path / "a.jsonl", tmp_path)


def test_calibrate_holds_its_rate_and_its_threshold_belongs_to_its_scorer(tmp_path):
    found = interleave.calibrate(SOURCE, tmp_path, images=2, false_accept_rate=0.1)
    assert set(CONTROLS) - {"neighbour"} <= set(found.controls)
    fakes = found.controls.values()
    assert sum(each.accepted * each.images for each in fakes) <= 0.1 * sum(e.images for e in fakes)
    assert found.controls["filler"].auc > 0.8
    assert (tmp_path / "calibration.png").read_bytes().startswith(b"\x89PNG")
    settings = GateSettings(calibration=tmp_path / "calibration.json")
    assert settings.threshold(found.scorer) == found.threshold
    with pytest.raises(InterleaveError, match="belongs to the scorer"):
        settings.threshold("another/model")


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
    assert calibrated([0.9], {"repeat": [0.8]}, "scorer", 0.05).threshold == pytest.approx(0.8)
    with pytest.raises(InterleaveError, match="would keep none"):
        calibrated([0.7], {"repeat": [0.8]}, "scorer", 0.05)


@pytest.mark.parametrize(("judged", "threshold"), [(3, BUILT_IN), (20, 0.1)])
def test_a_few_verdicts_cannot_lower_the_threshold(judged, threshold):
    good = [0.15, *[0.9] * (judged - 1)]
    assert fitted(good, [0.05] * judged, "scorer", None).threshold == pytest.approx(threshold)
