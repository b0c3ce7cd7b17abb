"""Each trainer's own loader reads the export, by the config that came with it."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from tokenizers import Tokenizer

import interleave
from schemas.tagged import to_tagged
from tests.exports.runs import ACCEPTED, DRAWN, TOKENIZER, colours, jsonl_rows

PYTHON = Path(__file__).parents[2] / ".tools/consumers/bin/python"


@pytest.fixture(scope="module")
def folders(exported, wide_tokenizer, tmp_path_factory):
    found, tasks = {}, tmp_path_factory.mktemp("tasks")
    interleave.run("tasks:navigation", tasks, limit=30)
    interleave.render(tasks)
    for name in ("llamafactory", "swift"):
        found[name, True] = exported(name)
        found[name, False] = exported(name, descriptions_only=True)
        found[name, "calls"] = tmp_path_factory.mktemp(name)
        interleave.export(tasks, name, found[name, "calls"])
    for name, template in ("llamafactory", "qwen3_5"), ("swift", "qwen3"):
        found[f"{name}:{template}", "replies"] = exported(name, row_per_reply=True)
    for name in ("megatron", "nanotron"):
        found[name, "narrow"] = exported(name)
        found[name, "wide"] = exported(name, tokenizer=wide_tokenizer)
    return found


@pytest.fixture(scope="module")
def loaded(folders, tmp_path_factory):
    if not PYTHON.exists() and not os.environ.get("CI"):
        pytest.skip("run .ci/consumers to install the trainers")
    scratch = tmp_path_factory.mktemp("consumers")
    arguments = [each for (name, _), folder in folders.items() for each in (name, folder)]
    caches = dict.fromkeys(("HF_DATASETS_CACHE", "MODELSCOPE_CACHE"), str(scratch))
    done = subprocess.run(
        [PYTHON, "-P", Path(__file__).with_name("consumers.py"), scratch / "out.json", *arguments],
        env=os.environ | caches,
        capture_output=True,
        text=True,
    )
    assert not done.returncode, done.stderr[-3000:]
    results = json.loads((scratch / "out.json").read_text())
    return {key: results[str(folder)] for key, folder in folders.items()}


@pytest.mark.parametrize("with_images", [True, False])
@pytest.mark.parametrize("name", ["llamafactory", "swift"])
def test_sft_trainers_load_every_row_and_train_on_the_chain_alone(loaded, name, with_images):
    train, validation = loaded[name, with_images]
    expected = dict(DRAWN if with_images else ACCEPTED)
    del expected["paper"]  # It is in another licence class.
    assert len(validation) == 1 and len(train) == len(expected) - 1
    for row in train + validation:
        chain_id = next(
            it
            for it, each in expected.items()
            if next(step for step in each.chain.steps if step.tag == "TEXT").text[:12]
            in row["text"]
        )
        steps = [step for step in expected.pop(chain_id).chain.steps if step.part != "problem"]
        trained = re.sub(r"(<\|im_end\|>\n?)+", "\n", row["trained"]).strip()
        assert re.sub(r" (?=>|\}\})", "", trained) == to_tagged(steps)
        assert row["text"].count("<|im_end|>") == row["text"].count("<|im_start|>")
        pictures = colours(chain_id) if with_images else []
        assert list(map(tuple, row["colours"])) == pictures
        assert len(re.findall(r"<\|vision_start\|>|<image>", row["text"])) == len(pictures)


@pytest.mark.parametrize("name", ["llamafactory", "swift"])
def test_a_call_is_trained_and_its_result_is_not(folders, loaded, name):
    rows = [row for split in loaded[name, "calls"] for row in split]
    assert len(rows) == len(jsonl_rows(folders[name, "calls"])) == 30
    for row in rows:
        calls = re.findall(r"<tool_call>\s*(.*?)\s*</tool_call>", row["trained"])
        results = re.findall(r"<tool_response>\s*<(?:\|vision_start\||image)>", row["text"])
        assert len(calls) == len(results) == len(row["colours"]) - 1
        assert all(json.loads(call)["arguments"]["marks"] for call in calls)
        assert "<tools>" in row["text"] and "tool_response" not in row["trained"]
        assert row["trained"].count("[DECISION]") >= max(1, len(calls))


@pytest.mark.parametrize("name", ["llamafactory:qwen3_5", "swift:qwen3"])
def test_a_row_for_each_reply_has_qwens_empty_thought_before_its_last_alone(loaded, name):
    rows = [row for row in loaded[name, "replies"][0] if "Find the force" in row["text"]]
    assert sorted(row["text"].count("<|im_start|>assistant") for row in rows) == [1, 2, 3]
    for row in rows:
        history, _, reply = row["text"].rpartition("assistant\n<think>\n\n</think>\n\n")
        assert "think>" not in history and "<|im_start|>" not in reply
        assert row["trained"].split("</think>\n\n")[-1].strip() == reply.strip()


@pytest.mark.parametrize("width", ["narrow", "wide"])
@pytest.mark.parametrize("name", ["megatron", "nanotron"])
def test_token_files_decode_to_the_shards(run, folders, loaded, wide_tokenizer, name, width):
    if width == "wide":
        tokenizer = Tokenizer.from_file(str(wide_tokenizer / "tokenizer.json"))
    else:
        tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    for split, documents in zip(("train", "validation"), loaded[name, width], strict=True):
        shards = jsonl_rows(run, f"*/open/{split}-*.jsonl")
        listed = jsonl_rows(folders[name, width], f"open/{split}/*.provenance.jsonl")
        assert listed.keys() == shards.keys()
        for row, (*ids, last) in zip(listed.values(), documents, strict=True):
            assert tokenizer.decode(ids, skip_special_tokens=True) == shards[row["id"]]["text"]
            assert tokenizer.id_to_token(last) == "<|im_end|>"
            assert row["tokens"] == len(ids) + 1
            assert width == "narrow" or max(ids) > 2**16
