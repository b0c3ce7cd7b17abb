"""TRL takes LoRA steps on an export, by the config that came with it."""

import math
import shutil
from functools import cache
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import transformers as tf
import trl
import yaml
from safetensors.torch import load_file
from transformers.utils.chat_template_utils import render_jinja_template
from trl.data_utils import prepare_multimodal_messages
from trl.scripts import sft

from tests.clot.tiny_models import stock_template, stock_tokenizer, text_model
from tests.exports.runs import ACCEPTED, DRAWN, colour_of, colours

QUICK = "--max_steps 2 --gradient_accumulation_steps 1 --use_cpu --logging_steps 1"
QUICK += " --activation_checkpointing false --save_strategy no --bf16 false"
TURNS = {"messages", "prompt", "completion"}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    """Gives a model's own architecture, tokenizer and processor, with a few random weights."""

    @cache
    def shrink(name):
        folder, config = tmp_path_factory.mktemp("model"), tf.AutoConfig.from_pretrained(name)
        sizes = {"hidden_size": 18, "intermediate_size": 18, "num_hidden_layers": 1}
        config.get_text_config().update(sizes)
        if sees := hasattr(config, "vision_config"):
            config.vision_config.update(sizes | {"num_attention_heads": 1})
        kind = tf.AutoModelForImageTextToText if sees else tf.AutoModelForCausalLM
        kind.from_config(config, dtype="float32").save_pretrained(folder)
        tf.AutoProcessor.from_pretrained(name).save_pretrained(folder)
        return str(folder)

    return shrink


@pytest.fixture
def train(tmp_path, monkeypatch, shrunk):
    """Runs what `trl sft` runs, in a copy of the export, and gives the trainer that it made."""
    made = []

    class Trainer(trl.SFTTrainer):
        def __init__(self, **arguments):
            super().__init__(**arguments)
            if pictures := getattr(self.processing_class, "image_processor", None):
                # Split, a picture is 17 tiles of 512 pixels, which checks no more.
                pictures.do_image_splitting = False
            made.append(self)

    def run(export, model=None):
        monkeypatch.chdir(shutil.copytree(export, tmp_path / "export"))
        monkeypatch.setattr(trl, "SFTTrainer", Trainer)
        named = yaml.safe_load(Path("lora-open.yaml").read_text())["model_name_or_path"]
        argv = ["--config", "lora-open.yaml", *QUICK.split()]
        argv += ["--model_name_or_path", model or shrunk(named)]
        sft.main(*sft.make_parser().parse_args_and_config(argv))
        (trainer,) = made
        losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
        assert len(losses) == 2 and all(0 < loss < math.inf for loss in losses)
        adapter = load_file(tmp_path / "lora-open/adapter_model.safetensors")
        assert any(weight.any() for name, weight in adapter.items() if "lora_B" in name)
        return trainer

    return run


def row_of(trainer, name):
    return next(row for row in trainer.train_dataset if row["id"] == name)


def trained(tokenizer, batch):
    return tokenizer.decode([token for token in batch["labels"][0].tolist() if token >= 0])


def test_lora_on_descriptions(exported, train):
    trainer = train(exported("trl", descriptions_only=True))
    assert (len(trainer.train_dataset), len(trainer.eval_dataset)) == (7, 1)
    assert trained(trainer.processing_class, trainer.data_collator([row_of(trainer, "draws")])) == (
        "[DECISION] The lengths must be seen.\n[IMAGE] <A right triangle.>\n"
        "[TEXT] It reaches 4 m.<|im_end|>\n"
    )


def test_lora_on_pictures_sees_them_all_and_trains_on_no_placeholder(exported, train):
    trainer = train(exported("hf"))
    tokenizer = trainer.processing_class.tokenizer
    assert (len(trainer.train_dataset), len(trainer.eval_dataset)) == (6, 1)
    for row in trainer.train_dataset:
        batch, pictures = trainer.data_collator([row]), colours(row["id"])
        corners = (batch["pixel_values"][0, :, :, 0, 0] + 1) * 127.5
        assert list(map(tuple, corners.round().tolist())) == pictures
        assert tokenizer.decode(batch["input_ids"][0]).count("<image>") == 64 * len(pictures)
        assert "<image>" not in trained(tokenizer, batch)
    uneven = trainer.data_collator([row_of(trainer, "slope"), row_of(trainer, "graph")])
    assert trained(tokenizer, uneven) == (
        " [IMAGE] <Three forces on a dot.><end_of_utterance>\n"
        " [TEXT] Weight is at a slant.\n[IMAGE] <The same, with axes.><end_of_utterance>\n"
        " [TEXT] It is 4 N.<end_of_utterance>\n"
    )


def test_a_row_for_each_reply_trains_on_that_reply_and_sees_its_pictures(exported, train):
    trainer = train(exported("trl", row_per_reply=True))
    tokenizer = trainer.processing_class.tokenizer
    batch = trainer.data_collator([row_of(trainer, "slope@3")])
    assert trained(tokenizer, batch) == " [TEXT] It is 4 N.<end_of_utterance>\n"
    assert len(batch["pixel_values"][0]) == 3


@pytest.mark.parametrize(
    ("template", "row_per_reply"),
    [("qwen3_5_think", True), ("qwen3_8", True), ("gemma3", False), ("llama3_2", False)],
)
def test_each_reply_follows_the_prefix_that_it_gets_at_inference(
    exported, train, tmp_path, template, row_per_reply
):
    """With a text model, for which each picture is a word."""
    export = shutil.copytree(exported("trl", row_per_reply=row_per_reply), tmp_path / "words")
    for file in export.glob("open/*/*.parquet"):
        rows = pq.read_table(file).drop_columns("images").to_pylist()
        for turn in (it for row in rows for key in TURNS & row.keys() for it in row[key]):
            turn["content"] = "".join(piece["text"] or "." for piece in turn["content"])
        pq.write_table(pa.Table.from_pylist(rows), file)
    tokenizer = stock_tokenizer(template)
    trainer = train(export, text_model(tmp_path / "base", tokenizer=tokenizer))
    for count in 1, 2, 3:
        row = row_of(trainer, f"slope@{count}" if row_per_reply else "slope")
        *earlier, reply = (row.get("messages") or row["prompt"] + row["completion"])[: 2 * count]
        prefix = tokenizer.apply_chat_template(
            earlier, add_generation_prompt=True, enable_thinking=False, return_dict=False
        )
        target, batch = tokenizer.encode(reply["content"]), trainer.data_collator([row])
        assert batch["input_ids"][0, : len(prefix)].tolist() == prefix
        assert batch["labels"][0, len(prefix) :][: len(target)].tolist() == target


def test_lora_on_mid_training_text(exported, train):
    trainer = train(exported("jsonl"))
    text = trained(trainer.processing_class, trainer.data_collator([row_of(trainer, "quoting")]))
    assert text.startswith("[TEXT] Tags.") and text.count("<|im_end|>") == 1


@pytest.mark.parametrize("name", ["hf", "trl"])
def test_datasets_loads_the_pictures_in_order_by_the_card(exported, name):
    default, other = (
        datasets.load_dataset(str(exported(name)), it) for it in (None, "non-commercial")
    )
    assert list(other["train"]["id"]) == ["paper"] and list(default["validation"]["id"]) == ["held"]
    rows = [*default["train"], *default["validation"], *other["train"]]
    assert sorted(row["id"] for row in rows) == sorted(DRAWN)
    for row in rows:
        assert list(map(colour_of, row["images"])) == colours(row["id"])


@pytest.mark.parametrize("name", ["chains", "parquet"])
def test_datasets_loads_the_text_formats_by_the_card(exported, name):
    loaded = datasets.load_dataset(str(exported(name)), split="train+validation")
    assert {it for it in loaded["id"] if "#" not in it} == set(ACCEPTED) - {"paper"}


@pytest.mark.parametrize("template", ["qwen3_vl", "qwen2_5_vl", "gemma3"])
def test_other_templates_keep_every_picture(exported, template):
    source = stock_template(template)
    for row in datasets.load_dataset(str(exported("trl")), split="train"):
        messages = prepare_multimodal_messages(row["messages"], row["images"])
        (text,), _ = render_jinja_template([messages], chat_template=source)
        assert text.count("<|image_pad|>") + text.count("<start_of_image>") == len(row["images"])
