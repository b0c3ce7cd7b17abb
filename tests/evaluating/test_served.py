"""A server that replays an export answers only if it is asked just what the export taught."""

import json
from base64 import b64decode
from collections import Counter
from hashlib import sha256
from io import BytesIO

import pytest
from PIL import Image
from typer.testing import CliRunner

import interleave
from interleave.cli import app
from interleave.drawing import SpecError
from interleave.evaluating.problems import of_sources
from interleave.evaluating.scores import paired
from interleave.recipes.recipe import Recipe
from sources import parse_source
from tests.exports.runs import jsonl_rows
from tests.servers import MODEL, completion, failure, mock_server

ZOOM = '{"on":1,"marks":["zoom 0,0 50,100"]}'


def digest(png):
    return f"<{sha256(png).hexdigest()}>"


def pngs(message):
    parts = message["content"] if isinstance(message["content"], list) else []
    return [b64decode(it["image_url"]["url"].split(",")[1]) for it in parts if "image_url" in it]


def heard(body):
    def told(message):
        if isinstance(content := message["content"], list):
            shown = iter(pngs(message))
            content = "".join(it.get("text") or digest(next(shown)) for it in content)
        return message["role"], content

    return tuple(map(told, body["messages"]))


def replaying(folder):
    replies = {}
    for row in jsonl_rows(folder).values():
        pictures, history = iter(row["images"]), ()
        for message, following in zip(row["messages"], [*row["messages"][1:], {}], strict=True):
            role, text = message["role"].removesuffix("_response"), message["content"]
            while "<image>" in text:
                text = text.replace("<image>", digest((folder / next(pictures)).read_bytes()), 1)
            if role == "assistant":
                is_call = following.get("role") == "tool_call"
                calls = [{"function": json.loads(following["content"])}] if is_call else None
                replies[history] = completion(text, tool_calls=calls)
            history += ((role, text),) * (role != "tool_call")
    return lambda body: replies.get(heard(body), completion("Answer: none"))


@pytest.mark.parametrize("style", ["inline", "tool"])
def test_a_model_that_needs_its_pictures_loses_without_them(tasks, export, tmp_path, style):
    with mock_server(replaying(export("swift", style=style))) as server:
        options = {"base_url": server.base_url, "style": style, "out": tmp_path}
        options["settings"] = {"model": {"version": "1"}}
        done = interleave.evaluate(tasks, MODEL, **options)
        asked = len(server.requests)
        assert interleave.evaluate(tasks, MODEL, **options) == done
        assert len(server.requests) == asked
    assert done.accuracy == 1 and 4 < done.problems < 20
    assert ("tools" in server.requests[0]) == (style == "tool")
    for score in (each for each in done.scores if each.difficulty):
        is_hard = score.difficulty == 2
        assert score.drew.value == is_hard
        assert [each.loss.value for each in score.ablations.values()] == [is_hard] * 3
    rows = [*map(json.loads, (tmp_path / "transcripts.jsonl").read_text().splitlines())]
    shown = {"own": set(), "swapped": set(), "blanked": set(), "forbidden": set()}
    for row in rows:
        events = row["attempts"][0]["events"]
        shown[row["condition"]] |= {it["picture"] for it in events if it["kind"] == "drawing"}
    assert shown["swapped"] <= shown["own"] and shown["swapped"] and not shown["forbidden"]
    colours = {Image.open(tmp_path / each).getcolors()[0][1] for each in shown["blanked"]}
    assert colours == {(255, 255, 255)}
    assert rows[0]["id"] in done.page.read_text() and (tmp_path / "accuracy.png").exists()


def test_samples_vote_on_fresh_tasks_that_no_run_trains_on(tmp_path):
    answers = {}

    def handler(body):
        own = answers.setdefault(heard(body), iter(["<b>", "4", "4"]))
        return completion(f"Answer: {next(own)}")

    with mock_server(handler, sees=False) as server:
        words = f"evaluate tasks:die,search --model {MODEL} --base-url {server.base_url} --limit 20"
        words += f" --samples 3 --json --out {tmp_path}"
        done = json.loads(CliRunner().invoke(app, words.split()).stdout)
    rows = [*map(json.loads, (tmp_path / "transcripts.jsonl").read_text().splitlines())]
    assert (done["problems"], done["style"], len(server.requests)) == (20, "descriptions", 60)
    assert done["accuracy"] == sum(row["expected"] == "4" for row in rows) / 20 > 0
    assert [row["family"] for row in rows] == ["die"] * 10 + ["search"] * 10
    assert "[IMAGE] <" in heard(server.requests[0])[0][1]
    assert "<b>" not in (tmp_path / "index.html").read_text()


def test_a_table_is_scored_by_value_and_its_unusable_rows_are_counted(tmp_path):
    rows = "Question;Answer", "Half of 1 m?;50 cm", "Twice 1 m?;2 m", "Capital?;Paris", "Why?;"
    (file := tmp_path / "p.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    with mock_server(lambda body: completion("So.\n**Answer:** 0.5 m")) as server:
        done = interleave.evaluate(f"table:{file}", MODEL, base_url=server.base_url, out=tmp_path)
    assert (done.problems, done.accuracy, sum(done.left_out.values())) == (3, 1 / 3, 1)


@pytest.mark.parametrize(
    ("files", "asked"),
    [
        ({"all.csv": ["train", "Test", "", "dev"]}, ["all.csv 1", "all.csv 3"]),
        ({"all.csv": ["train", "train"]}, ["all.csv 0", "all.csv 1"]),
        ({"a.csv": ["train"], "b.csv": ["train", "test"]}, ["b.csv 1"]),
        ({"train.csv": [""], "test.csv": ["", "test"]}, ["test.csv 0", "test.csv 1"]),
    ],
)
def test_a_table_is_scored_on_what_it_holds_out(tmp_path, files, asked):
    (folder := tmp_path / "exam").mkdir()
    for name, splits in files.items():
        rows = (f"{name} {place},1,{split}" for place, split in enumerate(splits))
        (folder / name).write_text("\n".join(["question,answer,split", *rows]))
    left_out = Counter()
    found = of_sources(Recipe(sources=(parse_source(f"table:{folder}"),)), None, left_out, ())
    assert [each.pose("descriptions")[0].strip() for each in found] == asked and not left_out


def test_a_model_that_is_served_anew_under_its_name_is_asked_anew(tmp_path):
    (file := tmp_path / "p.csv").write_text("question,answer\nOne?,1\nAnd one?,1")
    wrong, right = completion("Answer: 2"), completion("Answer: 1")
    replies = iter([wrong, failure(400, "down"), right, right, right])
    with mock_server(lambda body: next(replies)) as server:
        options = {"base_url": server.base_url, "style": "descriptions", "out": tmp_path / "out"}
        found = [interleave.evaluate(f"table:{file}", MODEL, **options) for _ in range(3)]
    # The second only finishes the first.
    assert [each.accuracy for each in found] == [0, 0.5, 1]


def test_a_bad_call_goes_back_as_an_error_and_the_picture_follows_the_result(tmp_path):
    picture = Image.new("RGB", (80, 40), "blue")
    picture.paste("red", (0, 0, 40, 40))
    picture.save(file := tmp_path / "given.jpg")
    script = iter(["{", '{"on":2,"marks":["zoom 0,0 9,9"]}', ZOOM, None])

    def handler(body):
        if arguments := next(script):
            return completion(
                None, tool_calls=[{"function": {"name": "draw", "arguments": arguments}}]
            )
        return completion("It is red.\nAnswer: red")

    with mock_server(handler) as server:
        words = f"solve Colour? --model {MODEL} --base-url {server.base_url} --picture {file}"
        printed = CliRunner().invoke(app, [*words.split(), "--out", tmp_path / "out"]).stdout
    messages = server.requests[-1]["messages"]
    assert [each["role"] for each in messages] == ["user", *["assistant", "tool"] * 3, "user"]
    assert "JSON" in messages[2]["content"] and "on is 2" in messages[4]["content"]
    assert messages[5]["tool_calls"][0]["id"] == messages[6]["tool_call_id"]
    red, _, blue = Image.open(BytesIO(*pngs(messages[-1]))).getpixel((350, 200))
    assert red > 200 > blue
    assert printed.endswith("Answer: red\n") and len([*tmp_path.glob("out/images/*")]) == 2


@pytest.mark.parametrize(
    ("reply", "ending", "requests"),
    [
        (completion('[IMAGE] draw({"marks":["board: .."]})\nAnswer: 1'), "rounds", 5),
        (completion('<tool_call>{"name":"rm","arguments":{}}</tool_call>'), "errors", 3),
        (completion("[IMAGE] <A cat.>"), "errors", 3),
        (completion("Answer: 1", "length"), "length", 1),
    ],
)
def test_an_attempt_that_never_ends_has_no_answer(reply, ending, requests):
    with mock_server(lambda body: reply) as server:
        made = interleave.solve("Why?", MODEL, base_url=server.base_url, style="inline", rounds=4)
    assert (made.ending, made.answer, len(server.requests)) == (ending, "", requests)


def test_a_server_that_refuses_everything_gives_no_score(tasks, tmp_path):
    with (
        mock_server(lambda body: failure(400, "no tools here")) as server,
        pytest.raises(interleave.InterleaveError, match="no tools here"),
    ):
        interleave.evaluate(tasks, MODEL, base_url=server.base_url, limit=2, out=tmp_path)


def test_a_pencil_builds_on_its_own_pictures():
    pencil = interleave.Pencil()
    board = pencil.draw({"marks": ["board: ... ..."]})
    assert pencil.draw('{"on":1,"marks":["arrow A1 C2 red"]}') != board
    for bad in ("[]", '{"marks":["arrow Z9 A1"],"on":2}', '{"kind":"scene","prompt":"A cat"}'):
        with pytest.raises(SpecError):
            pencil.draw(bad)


def test_the_paired_interval_is_agresti_and_mins():
    # Each cell gains a half: 8 / 79, and 1.96 * sqrt(25 - 64 / 79) / 79 to either side.
    found = paired([True] * 16 + [False] * 61, [False] * 69 + [True] * 8).loss
    assert (found.value, found.low, found.high) == pytest.approx(
        (8 / 77, -0.0207, 0.2232), abs=1e-3
    )
    assert paired([True] * 9, [True] * 9).loss.high > 0.1
