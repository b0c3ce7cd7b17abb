import json
import re
import subprocess
import sys
from functools import partial
from io import BytesIO
from pathlib import Path
from types import ModuleType

import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from transformers import AutoTokenizer

import interleave
from interleave.exports import FORMATS
from interleave.exports.examples import example_rows
from interleave.exports.format import Format
from interleave.exports.writing import write_jsonl
from schemas.chain import Verdict
from schemas.errors import InterleaveError
from schemas.licence import licence_class
from schemas.tagged import defused, to_tagged
from tests.exports.runs import (
    ACCEPTED,
    DRAWN,
    HOME,
    TOKENIZER,
    chain,
    colour_of,
    colours,
    contents,
    draw,
    jsonl_rows,
    problem,
    say,
    write_run,
)

PROMPTS = {"grpo", "verl"}
MID_TRAINING = ("jsonl", "parquet", "megatron", "nanotron")


def rows_in(file):
    if file.suffix == ".parquet":
        return pq.read_table(file, partitioning=None).to_pylist()
    return list(map(json.loads, file.read_text("utf-8").splitlines()))


def data_files(folder):
    return [it for it in folder.glob("*/*/part-*") if it.suffix in (".jsonl", ".parquet")]


def rows_of(folder):
    return {row["id"]: row for file in data_files(folder) for row in rows_in(file)}


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - PROMPTS))
def test_every_row_is_filed_by_its_licence_and_split_with_its_credit(run, exported, name):
    found = []
    for file in data_files(exported(name)):
        for row in rows_in(file):
            document = ACCEPTED[row["id"].partition("#")[0]].document
            split = "validation" if row["id"] == "held" else "train"
            assert file.parts[-3:-1] == (licence_class(document.licence), split)
            assert (row["licence"], row["attribution"]) == (document.licence, document.attribution)
            found.append(row["id"])
    samples = list(jsonl_rows(run, "decisions/*/*.jsonl"))
    assert len(samples) == 2
    expected = [*ACCEPTED, *samples] if name in MID_TRAINING else DRAWN
    assert sorted(found) == sorted(ACCEPTED if name == "chains" else expected)


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_bytes_each_time_and_no_path_of_this_machine(run, exported, tmp_path, name):
    interleave.export(run, name, tmp_path)
    assert contents(tmp_path) == contents(exported(name))
    everything = repr(rows_of(tmp_path)).encode() + b"".join(contents(tmp_path).values())
    assert not any(str(path).encode() in everything for path in (HOME, run, tmp_path))


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"megatron", "nanotron", *PROMPTS}))
def test_no_row_holds_a_control_token(exported, name):
    row = repr(rows_of(exported(name))["quoting"])
    assert "<|im_end| >" in row and not re.search(r"<\|\w+\|>|<video>", row)


def test_thinkmorph_has_one_problem_image_and_a_text_before_each_drawn_one(exported):
    rows = rows_of(exported("thinkmorph"))
    assert rows["slope"]["instruction_list"] == [
        "Find the force in Figure 1.\nFigure 1. Not to scale."
    ]
    assert rows["slope"]["output_text_list"] == [
        "<think>[IMAGE] <Three forces on a dot.></think><image_start>",
        "<image_end><think>Weight is at a slant.\n[IMAGE] <The same, with axes.></think>"
        "<image_start>",
        "<image_end><think>It is 4 N.</think><answer>It is 4 N.</answer>",
    ]
    assert list(map(colour_of, rows["slope"]["image_list"])) == colours("slope")
    assert list(map(colour_of, rows["graph"]["image_list"])) == [(255,) * 3, *colours("graph")]
    assert rows["graph"]["output_text_list"][-1] == "<image_end>"

    stacked, drawn = (Image.open(BytesIO(each)) for each in rows["pair"]["image_list"])
    corners = [stacked.getpixel((0, 0)), stacked.getpixel((0, -1)), colour_of(drawn)]
    assert corners == colours("pair")
    assert rows["pair"]["output_text_list"][-1].endswith("out.</think><answer>the square</answer>")
    assert "".join(rows["quoting"]["output_text_list"]).count("<image_start>") == 1


@pytest.mark.parametrize("descriptions_only", [False, True])
def test_thinkmorphs_info_files_match_its_parquet(exported, descriptions_only):
    folder = exported("thinkmorph", descriptions_only=descriptions_only)
    info = json.loads((folder / "parquet_info.json").read_text())
    assert info == {
        file.relative_to(folder).as_posix(): {
            "num_row_groups": pq.read_metadata(file).num_row_groups
        }
        for file in data_files(folder)
    }
    registry = json.loads((folder / "dataset_info.txt").read_text().partition("|=")[2])
    (name,) = yaml.safe_load((folder / "bagel-open.yaml").read_text())["unified_edit"][
        "dataset_names"
    ]
    rows = rows_in(folder / registry[name]["data_dir"] / "part-00000.parquet")
    assert registry[name]["num_total_samples"] == len(rows)
    assert all(len(row["image_list"]) == len(row["output_text_list"]) for row in rows)


def test_a_given_is_pixels_or_a_description_and_never_both(exported):
    pictured = rows_of(exported("hf"))["slope"]
    assert pictured["question"] == "Find the force in Figure 1.\n<image>Figure 1. Not to scale."
    assert [step["image"] for step in pictured["steps"]] == [None, 0, 1, None, 2, None]
    described = rows_of(exported("hf", descriptions_only=True))["slope"]
    assert "images" not in described and "25 degrees" in described["messages"][0]["content"]


def test_chains_is_the_full_record(exported):
    rows = rows_of(folder := exported("chains"))
    for name, outcome in ACCEPTED.items():
        assert rows[name]["text"] == defused(to_tagged(outcome.chain.steps))
    assert rows["slope"]["figures"][0]["files"] == ["a.png"]
    shown = [step for step in rows["slope"]["steps"] if step["tag"] == "IMAGE"]
    assert [step["spec"] for step in shown] == [None, "{}", "{}"]
    files = [folder / rows["slope"]["images"][step["image"]] for step in shown]
    assert [colour_of(file.read_bytes()) for file in files] == colours("slope")


def test_a_chain_without_a_picture_is_counted_and_an_unrendered_run_is_refused(run, tmp_path):
    done = interleave.export(run, "swift", tmp_path / "out")
    assert (done.rows, done.lacking_images) == (len(DRAWN), 1) and "render" in done.notes[0]
    bare = write_run(tmp_path / "bare")
    with pytest.raises(InterleaveError, match="interleave render"):
        interleave.export(bare, "trl", tmp_path / "new")
    assert not (tmp_path / "new").exists()
    done = interleave.export(bare, "trl", tmp_path / "new", descriptions_only=True)
    assert done.rows == len(ACCEPTED)


def test_shares_and_budget_choose_the_rows(run, tmp_path):
    done = interleave.export(run, "jsonl", tmp_path, shares={"decisions": 0.25}, licences=["open"])
    rows = rows_of(tmp_path).values()
    samples = sum(row["tokens"] for row in rows if row["source"] == "decisions")
    assert samples == sum(it["tokens"] for it in jsonl_rows(run, "decisions/*/*.jsonl").values())
    assert 2 * samples < sum(row["tokens"] for row in rows) <= 4 * samples
    assert done.rows == len(rows) and done.other_licences == 1 and done.outside_mixture
    assert done.notes[0].startswith("decisions has")


def test_a_budget_is_in_the_trainers_own_tokens(run, tmp_path, wide_tokenizer):
    done = interleave.export(run, "nanotron", tmp_path, tokenizer=wide_tokenizer, max_tokens=700)
    assert 350 < done.tokens == sum(it.stat().st_size for it in tmp_path.rglob("*.ds")) / 4 <= 700
    assert str(wide_tokenizer).encode() not in b"".join(contents(tmp_path).values())
    name = (tmp_path / "open/train/part-00000.ds.metadata").read_text().partition("|")[0]
    assert AutoTokenizer.from_pretrained(tmp_path / name).eos_token == "<|im_end|>"


def test_large_splits_are_cut_into_parts(run, tmp_path, monkeypatch):
    monkeypatch.setattr("interleave.exports.spool.PART_BYTES", 2000)
    done = interleave.export(run, "thinkmorph", tmp_path)
    assert len(list(tmp_path.glob("open/train/*"))) > 2
    assert [len(rows_in(tmp_path / f"{it.stem}.parquet")) for it in done.parts] == [
        it.rows for it in done.parts
    ]
    assert rows_of(tmp_path).keys() == DRAWN.keys()


def test_the_card_counts_and_credits(exported):
    card = (exported("trl") / "README.md").read_text("utf-8")
    assert yaml.safe_load(card.split("---")[1])["license"] == [
        "cc-by-4.0",
        "cc-by-nc-sa-4.0",
        "mit",
    ]
    tokens = sum(row["tokens"] for row in rows_of(exported("trl")).values())
    assert f"| **All** | | 8 | {tokens} | 12 |" in card
    assert "| Rejected | leak/answer | 1 |" in card and "| Wrote the chains | writer |" in card
    assert r"\*Someone\* \<b\>. <https://example.org/a_book> (CC-BY-4.0; rows: 6)" in card
    assert "A Book" not in (exported("trl") / "non-commercial/ATTRIBUTION.md").read_text()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("csv", {}, "the formats are: chains"),
        ("jsonl", {"licences": ["free"]}, "the classes are: open"),
        ("jsonl", {"licences": ["restricted"]}, "no accepted chains of those licence classes"),
        ("jsonl", {"max_tokens": 0}, "at least 1"),
        ("jsonl", {"max_tokens": 3}, "no row fits"),
        ("jsonl", {"tokenizer": "gpt2"}, "takes no tokenizer"),
        ("trl", {"shares": {"pdf": 0.1}}, "the sources are: arxiv, design, openstax"),
        ("hf", {"row_per_reply": True}, "needs the format trl"),
        ("megatron", {"tokenizer": "tiktoken:o200k_base"}, "--tokenizer"),
        ("megatron", {"tokenizer": "./no such folder"}, "no such file or folder"),
        ("megatron", {"eos_token": "<none>"}, "has no token <none>"),
    ],
)
def test_bad_options_get_one_line_and_write_nothing(run, tmp_path, name, options, message):
    with pytest.raises(InterleaveError, match=message):
        interleave.export(run, name, tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_a_new_format_is_one_module_and_one_line(run, tmp_path, monkeypatch):
    def content(example):
        question, answer = example.turns()
        return {"instruction": question.joined(), "output": answer.joined()}

    module = ModuleType("interleave.exports.alpaca")
    module.ALPACA = Format(partial(example_rows, content), write_jsonl, ".jsonl", "One exchange.")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(FORMATS, "alpaca", "alpaca:ALPACA")
    assert interleave.export(run, "alpaca", tmp_path).rows == len(ACCEPTED)
    assert rows_of(tmp_path)["held"]["output"] == "[IMAGE] <Two arrows.>\n[TEXT] It is 5."


def test_an_export_loads_no_model_or_drawing_library(run, tmp_path):
    code = (
        "import sys; from interleave.api.exporting import export;"
        "export(sys.argv[1], 'megatron', sys.argv[2]);"
        "print(*{'torch', 'transformers', 'openai', 'matplotlib'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", code, run, tmp_path], capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, b"")


def test_a_tokenizer_in_a_relative_folder_is_named_without_it(
    run, tmp_path, wide_tokenizer, monkeypatch
):
    monkeypatch.chdir(wide_tokenizer.parents[1])
    relative = wide_tokenizer.relative_to(Path.cwd())
    done = interleave.export(run, "megatron", tmp_path, tokenizer=relative)
    assert done.tokenizer == wide_tokenizer.name


def test_a_shard_that_lost_rows_is_refused(tmp_path):
    shard = write_run(tmp_path / "run") / "shards/open/train-00000.jsonl"
    shard.write_bytes(shard.read_bytes().partition(b"\n")[2])
    with pytest.raises(InterleaveError, match=r"train-00000\.jsonl is missing or changed"):
        interleave.export(tmp_path / "run", "jsonl", tmp_path / "out")


@pytest.mark.parametrize("model", [TOKENIZER, "HuggingFaceTB/SmolVLM-256M-Instruct"])
def test_no_special_token_survives_escaping(model):
    tokenizer = AutoTokenizer.from_pretrained(model)
    added = tokenizer.get_added_vocab()
    assert not set(tokenizer.encode(defused("".join(added)))) & set(added.values())


@given(st.lists(st.sampled_from(["<", ">", "|", "/", "image", "s", "[", "]", "INST", " ", "T"])))
def test_escaping_only_adds_spaces_and_leaves_no_tag(pieces):
    escaped = defused(text := "".join(pieces))
    assert escaped.replace(" ", "") == text.replace(" ", "")
    assert not re.search(r"</?(image|s)>|<\|\w+\|>|\[/?INST\]", escaped)


def test_ordinary_markup_and_maths_are_untouched():
    text = r"Vec<T>, <div>, $a<b>c$, $\langle x|y\rangle$, x[INDEX], {{ name }}"
    assert defused(text) == text


def test_rows_that_no_critic_read_say_so_in_shards_exports_and_the_card(tmp_path):
    steps, new = (problem("Add."), draw("Two arrows."), say("It is 5.")), {"language": "en"}
    passed = {"verdicts": (Verdict(gate="critic", passed=True),)}
    halving = {"kind": "text", "text": "Halve 8.", "part": "problem"}
    runs = {
        "critic": chain("a", *steps, written=new).model_copy(update=passed),
        "generator": chain("b", *steps, written=new | {"family": "die"}),
        "nobody": chain("c", problem("Halve 8."), *steps[1:], written=new, blocks=[halving]),
    }
    for judge, outcome in runs.items():
        (row,) = jsonl_rows(write_run(tmp_path / judge, [outcome]), "shards/*/*.jsonl").values()
        assert row["judged_by"] == judge
    for name in "jsonl", "swift":
        out = tmp_path / name
        done = interleave.export([tmp_path / it for it in runs], name, out, descriptions_only=True)
        assert [row["judged_by"] for _, row in sorted(jsonl_rows(out).items())] == [*runs]
        assert done.unjudged == 1 and "no critic has read: 1;" in done.notes[-1]
        card = (out / "README.md").read_text("utf-8")
        assert "No critic has read 1 of these rows" in card and "| Accepted | | 3 |" in card
