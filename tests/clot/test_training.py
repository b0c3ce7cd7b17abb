"""Tuning: its loss, its adapters, and what happens after a kill or a change."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers as tf
from peft import PeftModel
from safetensors.torch import load_file

from clot.example import Example
from clot.model import LeapModel, RuntimeSettings
from clot.training import TuneSettings, merge, read_record, tune
from clot.training.trainer import PackedTrainer
from schemas.errors import InterleaveError
from tests.clot.tiny_models import Plain, noise, text_model, vision_model

QUICK = {"dtype": "float32", "batch_size": 4, "learning_rate": 0.01, "rank": 2, "alpha": 6}
WORDS = [
    Example(prompt=f"Say the number {n} again.", response=f"It is {n * n}.") for n in range(12)
]


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return text_model(tmp_path_factory.mktemp("llama"))


def train(examples, start, out, **settings):
    return tune(examples, str(start), TuneSettings(**QUICK | settings), out, progress=False)


def weights(adapter):
    return load_file(adapter / "adapter_model.safetensors")


def likelihood(start, example):
    model = LeapModel(str(start), RuntimeSettings(dtype="float32"))
    return model.log_likelihoods(example.prompt, example.picture, [example.response])[0]


@pytest.mark.parametrize("kind", ["idefics3", "qwen3_vl", "gemma3"])
def test_tuning_equals_plain_peft_on_one_example_at_a_time(tmp_path, kind):
    base = vision_model(tmp_path / "base", kind)
    shown = [noise(tmp_path / "a.png", 0), noise(tmp_path / "b.png", 1), None]
    examples = [WORDS[n].model_copy(update={"picture": shown[n % 3]}) for n in range(6)]
    first = train(examples[:2], base, tmp_path / "first")
    # With so large an epsilon, AdamW's step follows the gradient's size too.
    step = {"batch_size": 6, "pass_tokens": 150, "epsilon": 1, "learning_rate": 1}
    second = train(examples, first, tmp_path / "second", checkpointing=True, **step)

    plain = Plain(base)
    model = PeftModel.from_pretrained(plain.model, first, is_trainable=True)
    scores = torch.cat([plain.scores(each, f"{each.response}<|im_end|>") for each in examples])
    (-scores.mean()).backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
    torch.optim.AdamW(model.parameters(), 1, eps=1, weight_decay=0).step()
    model.save_pretrained(tmp_path / "plain")

    record = read_record(tmp_path / "second")
    assert record.losses == {1: pytest.approx(-scores.mean().item(), abs=1e-4)}
    assert record.tokens == len(scores)
    torch.testing.assert_close(weights(second), weights(tmp_path / "plain"), atol=1e-5, rtol=0)
    assert all(".language_model." in name or ".text_model." in name for name in weights(second))


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
def test_a_stacked_adapter_loads_in_plain_peft_and_merges(tmp_path, kind):
    base = text_model(tmp_path / "base", kind)
    narrow = {"targets": ["q_proj" if kind == "llama" else "c_attn"]}
    first = train(WORDS, base, tmp_path / "first", rank=4, **narrow)
    unmoved = train(WORDS, first, tmp_path / "unmoved", alpha=1, learning_rate=1e-12)
    second = train(WORDS, tmp_path / "first", tmp_path / "second", rank=8)
    merged = merge(second, tmp_path / "merged")
    starts = base, first, unmoved, second, merged
    before, once, same, twice, whole = (likelihood(s, WORDS[3]).log_probability for s in starts)
    assert before < once < twice
    assert (same, whole) == pytest.approx((once, twice), abs=1e-3)

    plain = Plain(
        json.loads((second / "adapter_config.json").read_text())["base_model_name_or_path"]
    )
    PeftModel.from_pretrained(plain.model, second)
    assert plain.likelihood(WORDS[3], WORDS[3].response) == pytest.approx(twice, abs=1e-3)
    with pytest.raises(InterleaveError, match="not an empty folder"):
        merge(second, merged)
    with pytest.raises(InterleaveError, match="holds no adapter"):
        merge(merged, tmp_path / "again")


def test_a_stopped_run_resumes_to_the_same_weights(llama, tmp_path, monkeypatch):
    settings = {"epochs": 2, "dropout": 0.2, "checkpoint_minutes": 0}
    whole = train(WORDS, llama, tmp_path / "whole", **settings)
    turns, step = [], PackedTrainer.training_step

    def stopping(self, model, inputs, *rest):
        turns.append(inputs["turn"])
        if len(turns) == 5:
            raise KeyboardInterrupt
        return step(self, model, inputs, *rest)

    monkeypatch.setattr(PackedTrainer, "training_step", stopping)
    out = tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        train(WORDS, llama, out, **settings)
    with pytest.raises(InterleaveError, match="not finished"):
        LeapModel(str(out))
    cut_short = out / "checkpoints" / "checkpoint-5"
    cut_short.mkdir()
    (cut_short / "trainer_state.json").write_text('{"global_st')
    resumed = train(WORDS, llama, out, **settings)
    assert train(WORDS, llama, out, **settings, pass_tokens=99) == resumed
    assert turns == [0, 1, 2, 3, 4, 4, 5]
    torch.testing.assert_close(weights(resumed), weights(whole))
    assert read_record(out).losses == pytest.approx(read_record(whole.parent).losses)
    assert (out / "loss.png").is_file()
    assert not (out / "checkpoints").exists()


def test_a_change_trains_anew_and_keeps_the_earlier_result(tmp_path):
    base, out = vision_model(tmp_path / "base"), tmp_path / "out"
    seen = Example(prompt="a", response="b", picture=noise(tmp_path / "a.png", 0))
    first = weights(train([seen], base, out))
    moved = seen.model_copy(update={"picture": noise(tmp_path / "moved.png", 0)})
    train([moved], base, out)
    assert not (out / "earlier-1").exists()

    noise(tmp_path / "a.png", 1)
    train([seen], base, out)
    train([seen], base, out, seed=1)
    train([seen, WORDS[0]], base, out, seed=1)
    changed = tf.AutoModelForImageTextToText.from_pretrained(base)
    changed.lm_head.weight.data += 1
    changed.save_pretrained(base)
    with pytest.raises(InterleaveError, match="has moved or changed"):
        LeapModel(str(out))
    train([seen, WORDS[0]], base, out, seed=1)
    assert len(list(out.glob("earlier-*/adapter"))) == 4
    torch.testing.assert_close(weights(out / "earlier-1" / "adapter"), first)


def test_an_adapter_moves_with_its_base_and_keeps_its_way_to_read_pictures(tmp_path):
    base = vision_model(tmp_path / "old/mid/model", "idefics3")
    seen = Example(prompt="a", response="b", picture=noise(tmp_path / "a.png", 0))
    train([seen], base, tmp_path / "old/tuned")
    merged = merge((tmp_path / "old").rename(tmp_path / "new") / "tuned", tmp_path / "merged")
    processors = map(tf.AutoProcessor.from_pretrained, (tmp_path / "new/mid/model", merged))
    assert [each.image_processor.do_image_splitting for each in processors] == [True, False]


def test_bad_examples_are_counted(tmp_path, capsys):
    (tmp_path / "text.png").write_text("no picture")
    bad = [
        Example(prompt="a", response="b", picture=str(tmp_path / name))
        for name in ("none.png", "gone.png", "text.png")
    ] + [Example(prompt="a" * 200, response="b"), Example(prompt="a", response=" ")]
    bad.append(Example(prompt=" ", response="b"))
    base = vision_model(tmp_path / "base")
    train([*bad, WORDS[0]], base, tmp_path / "out", max_length=100)
    record = read_record(tmp_path / "out")
    assert record.examples == 1
    assert {cause: each.count for cause, each in record.left_out.items()} == {
        "missing picture": 2,
        "unreadable picture": 1,
        "too long": 1,
        "without a response": 1,
        "without a prompt": 1,
    }
    assert "left out: 2 missing picture (example 1: " in capsys.readouterr().err
    with pytest.raises(InterleaveError, match="nothing to train on: 2 missing picture"):
        train(bad, base, tmp_path / "out", max_length=100)


def test_other_files_are_never_touched(llama, tmp_path):
    (tmp_path / "checkpoints").mkdir()
    with pytest.raises(InterleaveError, match="is not from a training"):
        train(WORDS, llama, tmp_path)
    (tmp_path / "training.json").write_text('{"format": 2}')
    with pytest.raises(InterleaveError, match="from a newer Interleave"):
        train(WORDS, llama, tmp_path)
    adapter = train(WORDS[:1], llama, tmp_path / "out")
    with pytest.raises(InterleaveError, match="holds the model to start from"):
        train(WORDS, adapter, tmp_path / "out")


def test_failures_are_one_line(llama, tmp_path, monkeypatch):
    with pytest.raises(InterleaveError, match=r"no layer 'query': targets may hold down_proj"):
        train(WORDS, llama, tmp_path, targets=["query"])
    with pytest.raises(InterleaveError, match="diverged at step"):
        train(WORDS, llama, tmp_path, learning_rate=1e30)
    monkeypatch.setattr(PackedTrainer, "training_step", lambda *_: torch.empty(2**50))
    with pytest.raises(InterleaveError, match="does not fit in memory: set checkpointing"):
        train(WORDS, llama, tmp_path)
    assert not Path(tmp_path, "adapter").exists()


def test_no_code_is_fetched_from_the_hub(llama):
    assert not LeapModel(llama)._network.model.use_kernels


def test_saving_does_not_look_the_base_up(llama, tmp_path, monkeypatch, capsys):
    shutil.copytree(llama, base := tmp_path / "base")
    step = PackedTrainer.training_step

    def forgetting(*arguments):
        # peft asks the Hub about a base that it cannot find here.
        (base / "config.json").unlink(missing_ok=True)
        return step(*arguments)

    monkeypatch.setattr(PackedTrainer, "training_step", forgetting)
    monkeypatch.setattr("peft.utils.save_and_load.check_file_exists_on_hf_hub", None)
    train(WORDS, base, tmp_path / "out", max_steps=1, checkpoint_minutes=0)
    assert "the steps reach only 4 of the 12 rows" in capsys.readouterr().err


def test_a_missing_device_is_named(llama, tmp_path):
    with pytest.raises(InterleaveError, match=r"there is no device cuda:99: torch .* finds"):
        train(WORDS, llama, tmp_path, device="cuda:99")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_a_gpu_trains_what_a_cpu_does_and_is_freed_for_the_next_stage(llama, tmp_path):
    script = "import sys; from tests.clot.test_training import *; "
    script += "train(WORDS, sys.argv[1], Path(sys.argv[2]), device='cpu')"
    # accelerate keeps to one device for the life of a process.
    subprocess.run([sys.executable, "-c", script, llama, tmp_path / "cpu"], check=True)
    held = []
    for dtype, tolerance in ("float32", 1e-3), ("bfloat16", 0.1):
        train(WORDS, llama, tmp_path / dtype, dtype=dtype)
        expected = pytest.approx(read_record(tmp_path / "cpu").losses, abs=tolerance)
        assert read_record(tmp_path / dtype).losses == expected
        model = LeapModel(llama)
        held.append(torch.cuda.memory_allocated())
        del model
    assert held[1] <= held[0]


def test_a_preset_gives_way_to_other_keys():
    settings = TuneSettings(preset="qwen-vl", batch_size=8)
    assert (settings.rank, settings.alpha, settings.batch_size) == (64, 16, 8)
    assert TuneSettings.model_validate_json(settings.model_dump_json()) == settings
