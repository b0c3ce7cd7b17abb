"""A real llama-server for tests, serving a SmolLM2 model that is converted here."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import gguf
import platformdirs
import pytest

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_START_SECONDS = 120


@contextmanager
def llama_server(
    model: str = SMALL_MODEL,
    *,
    context: int = 4096,
    slots: int = 2,
    api_key: str | None = None,
    threads: int = 1,
) -> Iterator[tuple[str, str]]:
    """Yields the base URL and the model's name. Each slot holds `context` tokens."""
    program = shutil.which("llama-server")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("llama-server is not on PATH")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [program, "--model", cached_gguf(model), "--alias", model]
    command += ["--host", "127.0.0.1", "--port", port, "--threads", threads]
    command += ["--ctx-size", context * slots, "--parallel", slots]
    command += ["--api-key", api_key] if api_key else []
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as process,
    ):
        try:
            if not _becomes_healthy(process, port):
                log.seek(0)
                pytest.fail(f"llama-server did not start:\n{log.read()[-2000:]}")
            yield f"http://127.0.0.1:{port}/v1", model
        finally:
            process.kill()


def _becomes_healthy(process: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", None, 5):
            return True
        time.sleep(0.1)
    return False


def cached_gguf(model: str) -> Path:
    folder = platformdirs.user_cache_path("interleave-tests", ensure_exists=True)
    path = folder / f"{model.replace('/', '--')}.gguf"
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}.part")
        _convert(model, partial)
        partial.replace(path)
    return path


def _convert(name: str, path: Path) -> None:
    """For Llama weights with SmolLM's tokenizer and unscaled positions."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(name)
    config = model.config
    assert (config.model_type, config.rope_parameters["rope_type"]) == ("llama", "default")
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    _add_tokenizer(writer, AutoTokenizer.from_pretrained(name))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, parameter in model.named_parameters():
        weight = parameter.detach()
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows of a head; transformers rotates its two halves.
            halves = weight.view(-1, 2, config.head_dim // 2, config.hidden_size)
            weight = halves.transpose(1, 2).reshape(weight.shape)
        weight = weight.half() if weight.ndim == 2 else weight.float()
        writer.add_tensor(names.get_name(key, try_suffixes=(".weight",)), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Any) -> None:
    ids = range(len(tokenizer))
    special = tokenizer.added_tokens_decoder
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(ids)))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in ids]
    )
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)
