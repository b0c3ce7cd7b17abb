from functools import cache

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import interleave
from tests.exports.runs import render, write_run


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return render(write_run(tmp_path_factory.mktemp("run")))


@pytest.fixture(scope="session")
def exported(run, tmp_path_factory):
    """Gives the folder of an export of `run`, which a test must not change."""

    @cache
    def export(name, **options):
        out = tmp_path_factory.mktemp(name) / "my export 图"
        interleave.export(run, name, out, **options)
        return out

    return export


@pytest.fixture(scope="session")
def wide_tokenizer(tmp_path_factory):
    """A tokenizer of bytes, whose ids need four bytes, and whose `</think>` is not special."""
    tokens = [f"filler{n}" for n in range(2**16)] + sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({token: n for n, token in enumerate(tokens)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|im_end|>"])
    tokenizer.add_tokens(["</think>"])
    folder = tmp_path_factory.mktemp("tokenizer")
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"eos_token": {"content": "<|im_end|>"}}')
    return folder
