"""Runs trainers' own loaders, in the environment that .ci/consumers makes.

The arguments are a file for the results, then pairs of a format and an export's folder. A format
may name a chat template, as in `swift:qwen3`.
"""

import json
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import SimpleNamespace

import yaml
from PIL import Image

# Stands in for the configs' Qwen, which has the same chat markers.
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def seen(tokenizer, encoded, paths):
    return {
        "text": tokenizer.decode(encoded["input_ids"]),
        "trained": tokenizer.decode([token for token in encoded["labels"] if token >= 0]),
        "colours": [Image.open(path).getpixel((0, 0)) for path in paths or ()],
    }


def llamafactory(template=None):
    from transformers import AutoTokenizer, Qwen2VLImageProcessorPil

    os.environ["DISABLE_VERSION_CHECK"] = "1"  # ms-swift needs a newer `datasets` than it allows.
    # It is imported for audio alone, and PyPI's build needs CUDA.
    sys.modules["torchaudio"] = module_from_spec(ModuleSpec("torchaudio", None))
    from llamafactory.data import get_dataset, get_template_and_fix_tokenizer
    from llamafactory.hparams.parser import _parse_train_args

    settings = yaml.safe_load(Path("lora-open.yaml").read_text()) | {"use_cpu": True}
    settings["template"] = template or settings["template"]
    model, data, training, *_ = _parse_train_args(settings)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.add_tokens(["<|vision_start|>", "<|image_pad|>", "<|vision_end|>"], True)
    images = Qwen2VLImageProcessorPil()
    processor = SimpleNamespace(image_processor=images, video_processor=images)
    template = get_template_and_fix_tokenizer(tokenizer, data)
    loaded = get_dataset(template, model, data, training, "sft", tokenizer, processor)
    splits = loaded["train_dataset"], loaded.get("eval_dataset", ())
    return [[seen(tokenizer, row, row["images"]) for row in split] for split in splits]


def swift(template="chatml"):
    from huggingface_hub import hf_hub_download
    from swift.arguments import SftArguments
    from swift.cli.main import parse_yaml_args
    from swift.utils import parse_args
    from transformers import AutoTokenizer

    AutoTokenizer.from_pretrained(MODEL)
    model = str(Path(hf_hub_download(MODEL, "config.json")).parent)
    argv = ["lora-open.yaml", "--use_cpu", "true", "--model", model]
    argv += ["--model_type", "llama", "--template", template]
    parse_yaml_args(argv)
    args, unknown = parse_args(SftArguments, argv)
    assert not unknown, unknown
    template = args.get_template(args.get_model_processor(load_model=False)[1])
    template.set_mode("train")
    return [
        [
            seen(
                template.tokenizer,
                template.encode(row),
                [it["path"] for it in row.get("images", ())],
            )
            for row in split or ()
        ]
        for split in args.load_dataset()
    ]


def megatron():
    from megatron.core.datasets.indexed_dataset import IndexedDataset
    from megatron.core.datasets.utils import get_blend_from_list

    options = dict(
        line.split(" ", 1) for line in Path("megatron-open.args").read_text().splitlines()
    )
    splits = []
    for option in ("--train-data-path", "--valid-data-path"):
        prefixes, _ = get_blend_from_list(options[option].split())
        splits.append([])
        for dataset in map(IndexedDataset, prefixes):
            assert dataset.document_indices.tolist() == list(range(len(dataset) + 1))
            splits[-1] += [dataset[at].tolist() for at in range(len(dataset))]
    return splits


def nanotron():
    """nanotron reads its data through this class of datatrove's."""
    from datatrove.utils.dataset import DatatroveFolderDataset

    (stage,) = yaml.safe_load(Path("nanotron-open.yaml").read_text())["data_stages"]
    splits = []
    for folder in (stage["data"]["dataset"]["dataset_folder"], "open/validation"):
        first, count, _ = next(Path(folder).glob("*.metadata")).read_text().splitlines()
        width = int(first.partition("|")[2])
        window = DatatroveFolderDataset(
            str(Path(folder).resolve()),
            int(count) - 1,
            "*.ds",
            token_size=width,
            return_positions=True,
        )[0]
        splits.append([])
        for token, position in zip(window["input_ids"], window["positions"], strict=True):
            splits[-1] += [[]] if position == 0 else []
            splits[-1][-1].append(int(token))
    return splits


if __name__ == "__main__":
    loaders = {each.__name__: each for each in (llamafactory, swift, megatron, nanotron)}
    results = {}
    for name, folder in zip(sys.argv[2::2], sys.argv[3::2], strict=True):
        os.chdir(folder)
        name, *template = name.split(":")
        results[folder] = loaders[name](*template)
    Path(sys.argv[1]).write_text(json.dumps(results))
