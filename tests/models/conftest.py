import pytest
from transformers import AutoTokenizer

from tests.llama_server import SMALL_MODEL
from tests.models.tiny import tiny_model


@pytest.fixture(scope="session")
def tokenizer():
    return AutoTokenizer.from_pretrained(SMALL_MODEL)


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory, tokenizer):
    """Like Qwen's own models, it has more logits than its tokenizer has tokens."""
    folder = tmp_path_factory.mktemp("model")
    tiny_model("qwen3", vocab_size=len(tokenizer) + 40).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
