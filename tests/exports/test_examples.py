"""What an SFT row's prompt holds, and what its targets do not."""

import json
import runpy
import shlex
import sys
from io import BytesIO
from types import SimpleNamespace

import pytest
import yaml
from PIL import Image
from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import smart_resize

import interleave
from interleave.exports.thinkmorph import _schedule
from interleave.rendering.store import image_steps, write_images
from schemas.document import Block
from tests.exports.runs import (
    FIGURES,
    chain,
    colour_of,
    colours,
    draw,
    given,
    problem,
    say,
    write_run,
)
from tests.exports.test_formats import rows_of

SFT = "trl", "hf", "llamafactory", "swift", "thinkmorph"
TABLE = "| Size | Loss |\n|---|---|\n| 1M | 5.55 |"
PAPER = chain(
    "paper",
    problem("Does the loss fall, and how fast?"),
    say("I plot the loss.", "DECISION"),
    draw("It falls from 7.31 to 2.04.", "evidence"),
    say("It falls."),
    draw("A line on log axes."),
    draw("The slope is -0.076.", "evidence"),
    say(TABLE),
    say("So it is a power law."),
    form="paper",
    blocks=(Block(kind="table", text=TABLE, part="solution"),),
    written={"answer": "Yes, as a power law", "language": "en"},
)


def rendered(folder, outcomes, size=lambda outcome: (64, 48)):
    write_run(folder, outcomes)
    with write_images(folder) as store:
        for outcome in outcomes:
            for step in image_steps(outcome):
                Image.new("RGB", size(outcome), (step.id, 0, 0)).save(png := BytesIO(), "PNG")
                store.put(outcome, step.id, png.getvalue())
    return folder


def export(run, name, **options):
    done = interleave.export(run, name, run.parent / name, **options)
    return rows_of(run.parent / name), done


def sides(row):
    """What the model reads, and what it is trained to write."""
    if "output_text_list" in row:
        return row["instruction_list"], row["output_text_list"]
    turns = row.get("messages") or row.get("conversations") or row["prompt"] + row["completion"]
    texts = [it.get("value", it.get("content")) for it in turns]
    texts = [
        it
        if isinstance(it, str)
        else "".join(p["text"] or "<image>" * (p["type"] == "image") for p in it)
        for it in texts
    ]
    return texts[::2], texts[1::2]


@pytest.mark.parametrize("descriptions_only", [False, True])
@pytest.mark.parametrize("name", SFT)
def test_evidence_is_read_and_never_written(tmp_path, name, descriptions_only):
    rows, done = export(
        rendered(tmp_path / "run", [PAPER]), name, descriptions_only=descriptions_only
    )
    read, written = map("\n".join, sides(rows["paper"]))
    assert read.startswith("Does the loss fall")
    assert "[IMAGE] <#1 It falls from 7.31 to 2.04.>" in read and "<#2 The slope is -0.076" in read
    assert TABLE in read and not any(value in written for value in ("7.31", "0.076", "5.55"))
    assert "I plot the loss.\n[IMAGE] <#1>" in written and "<A line on log axes.>" in written
    assert not any("wrote whole" in note for note in done.notes)


def test_a_chat_model_gets_evidence_when_it_calls_for_it(tmp_path):
    row = export(rendered(tmp_path / "run", [PAPER]), "trl")[0]["paper"]
    read, written = sides(row)
    assert read[1:3] == ["<image>[IMAGE] <#1 It falls from 7.31 to 2.04.>", "<image>"]
    assert written[2:] == ["[IMAGE] <#2>", "[TEXT] So it is a power law."]
    assert [colour_of(it["bytes"])[0] for it in row["images"]] == [2, 4, 5]


def test_thinkmorph_has_evidence_as_its_problem_picture_and_never_draws_it(tmp_path):
    row = export(rendered(tmp_path / "run", [PAPER]), "thinkmorph")[0]["paper"]
    sheet, drawn = (Image.open(BytesIO(each)) for each in row["image_list"])
    assert [sheet.getpixel(at)[0] for at in ((0, 0), (0, -1))] == [2, 5]
    assert row["has_problem_image"] and colour_of(drawn)[0] == 4
    assert row["output_text_list"][-1].endswith("law.</think><answer>Yes, as a power law</answer>")


def test_the_answer_is_short_or_is_not_called_one(tmp_path):
    steps, working = (problem("Add."), draw("Arrows."), say("A remark.")), "First I add. " * 20
    outcomes = [
        chain(
            "written",
            *steps,
            answer=working,
            written={"answer": "(a) 5 N\n(b) east", "language": "en"},
        ),
        chain("stated", *steps, answer="It is 5 N."),
        chain("long", *steps, answer=working),
        chain(
            "printed", *steps[::2], answer=working, written={"answer": working, "language": "en"}
        ),
        chain("joke", *steps, form="humour"),
    ]
    rows, _ = export(rendered(tmp_path / "run", outcomes), "thinkmorph")
    assert {
        name: row["output_text_list"][-1].split("think>")[-1] for name, row in rows.items()
    } == {
        "written": "<answer>(a) 5 N\n(b) east</answer>",
        "stated": "<answer>It is 5 N.</answer>",
        "long": "<image_end>A remark.",
        "printed": "A remark.",
        "joke": "<answer>A remark.</answer>",
    }


def test_a_prompt_gains_only_what_its_chain_lacks_and_in_its_language(tmp_path):
    steps = (
        problem("调度器把每个任务分给一个空闲的工作节点。"),
        draw("图。", "evidence"),
        say("完。"),
    )
    outcomes = [
        chain("stored", *steps, form="paper"),
        chain("other", *steps[::2], form="design", written={"language": "fi"}),
        chain(
            "written",
            problem("Why?"),
            given("A slope.", "a"),
            say("So.") | {"author": "model"},
            figures=FIGURES,
            written={"answer": "So", "language": "en"},
        ),
    ]
    rows, done = export(rendered(tmp_path / "run", outcomes), "swift")
    prompts = {name: sides(row)[0][0] for name, row in rows.items()}
    assert prompts["stored"].startswith("请逐步") and prompts["other"] == steps[0]["text"]
    assert prompts["written"] == "Why?\n<image>"
    assert "passages of papers that no model wrote whole: 1;" in done.notes[0]


@pytest.mark.parametrize("name", SFT)
def test_decision_samples_come_with_a_share(run, tmp_path, name):
    interleave.export(run, name, tmp_path, shares={"decisions": 0.2})
    rows = {key: row for key, row in rows_of(tmp_path).items() if row["source"] == "decisions"}
    assert rows.keys() == {"draws#1", "no-picture#1"}
    read, written = sides(rows["draws#1"])
    assert read[0] == "[CONTEXT] A ladder leans on a wall."
    assert "must be seen.\n[IMAGE] <A right triangle.>" in written[0] and "4 m" in written[1]
    assert len(sides(rows["no-picture#1"])[1]) == 1
    picture = rows["draws#1"].get("images") or rows["draws#1"]["image_list"][1:]
    if name in ("llamafactory", "swift"):
        picture = [(tmp_path / each).read_bytes() for each in picture]
    found = [colour_of(it["bytes"] if isinstance(it, dict) else it) for it in picture]
    assert found == colours("draws")


@pytest.mark.parametrize("name", ["trl", "llamafactory", "swift"])
def test_a_row_for_each_reply_ends_with_that_reply(exported, name):
    whole, rows = rows_of(exported(name))["slope"], rows_of(exported(name, row_per_reply=True))
    for count in 1, 2, 3:
        row = rows[f"slope@{count}"]
        assert sides(row) == tuple(side[:count] for side in sides(whole))
        assert row["images"] == whole["images"][:count]
    assert "slope@4" not in rows and rows["slope@1"]["tokens"] < row["tokens"] == whole["tokens"]


@pytest.mark.parametrize("row_per_reply", [False, True])
def test_a_partly_rendered_run_keeps_its_share_of_chains_that_draw(tmp_path, row_per_reply):
    drawing = [chain(f"d{n}", problem("Why?"), draw("A graph."), say("So.")) for n in range(12)]
    in_words = [chain(f"w{n}", problem("Add."), say("It is 5.")) for n in range(8)]
    run = write_run(rendered(tmp_path / "run", drawing[:3]), drawing + in_words)
    rows, done = export(run, "swift", row_per_reply=row_per_reply)
    assert sorted(name[0] for name in rows if "@2" not in name) == [*"dddww"]
    assert (done.lacking_images, done.outside_mixture) == (9, 6)


def test_chains_has_a_tasks_fields(tmp_path):
    fields = {"answer": "B", "family": "maze", "difficulty": 3, "text_only": "Go <|im_end|>."}
    fields["check"] = '{"kind": "choice"}'
    step = draw("A maze.") | {"spec": {"kind": "grid"}}
    task = chain("task", problem("Where?"), step, say("B."), form="task", written=fields)
    row = export(write_run(tmp_path / "run", [task]), "chains")[0]["task"]
    assert {name: row[name] for name in fields} == fields | {"text_only": "Go <|im_end| >."}
    assert json.loads(row["steps"][1]["spec"]) == step["spec"]


@pytest.mark.parametrize("size", [(1280, 6), (1, 900)])
@pytest.mark.parametrize("name", ["trl", "swift"])
def test_a_thin_strip_is_padded_until_qwen_accepts_it(tmp_path, name, size):
    rows, _ = export(rendered(tmp_path / "run", [PAPER], lambda _: size), name)
    first = rows["paper"]["images"][0]
    image = Image.open(BytesIO(first["bytes"]) if name == "trl" else tmp_path / name / first)
    assert smart_resize(image.height, image.width) and max(image.size) == max(size)
    assert sorted(image.getcolors())[0] == (size[0] * size[1], (2, 0, 0))


def test_no_config_shrinks_a_diagram_until_it_cannot_be_read(tmp_path):
    sizes = {
        "wide": (1600, 300),
        "too wide": (1900, 300),
        "many": (1000, 750),
        "too many": (1000, 750),
    }
    counts = {"many": 5, "too many": 12}
    outcomes = [
        chain(name, problem("Why?"), *[draw("A graph.")] * counts.get(name, 1), say("So."))
        for name in sizes
    ]
    run = rendered(tmp_path / "run", outcomes, lambda outcome: sizes[outcome.id])
    rows, done = export(run, "thinkmorph")
    assert rows.keys() == {"wide", "many"} and done.illegible == 2 and "too wide" in done.notes[0]
    assert Image.open(BytesIO(rows["many"]["image_list"][1])).size == (768, 576)
    assert rows["many"]["sequence_tokens"] < 32_768
    config = yaml.safe_load((tmp_path / "thinkmorph/bagel-open.yaml").read_text())["unified_edit"]
    assert config["vit_image_transform_args"]["max_image_size"] >= 0.6 * 1600
    export(run, "llamafactory")
    config = yaml.safe_load((tmp_path / "llamafactory/lora-open.yaml").read_text())
    assert config["image_max_pixels"] >= 2000**2


@pytest.mark.parametrize("tokens", [900, 6_000_000, 700_000_000])
def test_thinkmorphs_schedule_warms_up_and_saves_within_its_steps(tokens):
    steps, every, warmup, ema = map(float, _schedule(tokens).split()[1::2])
    assert steps % every == 0 and warmup < every <= 1000 and ema**steps < 0.01
    assert 0 <= steps - 3 * tokens / (8 * 32_768) < 10


def test_thinkmorphs_launcher_drops_the_blank_and_ends_after_the_last_save(
    run, tmp_path, monkeypatch
):
    """On a stand-in with the shape of its trainer, whose loop has no end."""
    command = interleave.export(run, "thinkmorph", tmp_path).commands["open"]
    words, saved, trained = shlex.split(command.replace("\\\n", "")), [], []
    every = int(words[words.index("--save_every") + 1])

    class Rows:
        def parse_row(self, row):
            data = self._add_image([], "problem", need_loss=False)
            return self._add_image(data, "drawn", need_loss=True)

        def _add_image(self, data, image, need_loss):
            return [*data, image]

    class Batches:
        def __iter__(self):
            yield from [{"mse_loss_indexes": [1]}, {"mse_loss_indexes": []}, {}] * 9

    class Checkpoints:
        fsdp_save_ckpt = staticmethod(lambda train_steps: saved.append(train_steps))

    def main():
        for step, batch in enumerate(trainer.PackedDataset()):
            trained.append(batch["mse_loss_indexes"][0])
            if step and not step % every:
                trainer.FSDPCheckpoint.fsdp_save_ckpt(train_steps=step)

    registry = {"unified_edit": Rows}
    trainer = SimpleNamespace(PackedDataset=Batches, FSDPCheckpoint=Checkpoints, main=main)
    monkeypatch.setitem(sys.modules, "train", SimpleNamespace(pretrain_unified_navit=trainer))
    monkeypatch.setitem(
        sys.modules, "data.dataset_info", SimpleNamespace(DATASET_REGISTRY=registry)
    )
    monkeypatch.setattr("torch.distributed.destroy_process_group", lambda: None)
    monkeypatch.setattr(sys, "argv", words[words.index("train_bagel.py") :])
    with pytest.raises(SystemExit):
        runpy.run_path(str(tmp_path / "train_bagel.py"), run_name="__main__")
    assert saved == [every] and len(trained) == every + 1
    rows, parse = rows_of(tmp_path), registry["unified_edit"]().parse_row
    assert (parse(rows["slope"]), parse(rows["graph"])) == (["problem", "drawn"], ["drawn"])
