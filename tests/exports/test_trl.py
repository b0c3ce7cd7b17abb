"""TRL takes LoRA steps on an export, by the config that came with it."""

import math
import shutil
from importlib.resources import files

import datasets
import pytest
import trl
from safetensors.torch import load_file
from transformers.utils.chat_template_utils import render_jinja_template
from trl.data_utils import prepare_multimodal_messages
from trl.scripts import sft

from tests.exports.runs import ACCEPTED, DRAWN, colour_of, colours

QUICK = "--max_steps 2 --gradient_accumulation_steps 1 --use_cpu --logging_steps 1"
QUICK += " --activation_checkpointing false --save_strategy no"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Runs what `trl sft` runs, in a copy of the export, and gives the trainer that it made."""
    made = []

    class Trainer(trl.SFTTrainer):
        def __init__(self, **arguments):
            super().__init__(**arguments)
            if pictures := getattr(self.processing_class, "image_processor", None):
                # Split, a picture is 17 tiles of 512 pixels, which takes a CPU half a minute.
                pictures.do_image_splitting = False
            made.append(self)

    def run(export):
        monkeypatch.chdir(shutil.copytree(export, tmp_path / "export"))
        monkeypatch.setattr(trl, "SFTTrainer", Trainer)
        argv = ["--config", "lora-open.yaml", *QUICK.split()]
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
    assert trained(tokenizer, trainer.data_collator([row_of(trainer, "slope")])) == (
        " [IMAGE] <Three forces on a dot.><end_of_utterance>\n"
        " [TEXT] Weight is at a slant.\n[IMAGE] <The same, with axes.><end_of_utterance>\n"
        " [TEXT] It is 4 N.<end_of_utterance>\n"
    )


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
    source = files(trl).joinpath(f"chat_templates/{template}.jinja").read_text()
    for row in datasets.load_dataset(str(exported("trl")), split="train"):
        messages = prepare_multimodal_messages(row["messages"], row["images"])
        (text,), _ = render_jinja_template([messages], chat_template=source)
        assert text.count("<|image_pad|>") + text.count("<start_of_image>") == len(row["images"])
