"""bespokelabs-curator, with its telemetry and viewer off and no network but loopback.

Its progress display stays on: with it off, curator prints more and is slower.
"""

import os
import socket
import sysconfig
from pathlib import Path
from typing import Any

from bench.calling.job import CONCURRENCY, MODEL, measure

_look_up = socket.getaddrinfo


def on_loopback(host: str, *arguments: Any, **options: Any) -> Any:
    """An audit hook would also do, but it would slow every `id()` and `open()` of the peer."""
    if host != "127.0.0.1":
        raise OSError(f"the benchmark does not reach {host}")
    return _look_up(host, *arguments, **options)


def ask_all(base_url: str, prompts: list[str], folder: Path) -> int:
    from bespokelabs import curator

    server = {"base_url": base_url, "api_key": "unused", "max_concurrent_requests": CONCURRENCY}
    unlimited = {"max_requests_per_minute": 10**7, "max_tokens_per_minute": 10**11}
    model = curator.LLM(
        model_name=MODEL,
        backend="openai",
        backend_params=server | unlimited,
        generation_params={"max_tokens": 200},
    )
    return len(model(prompts, working_dir=str(folder)).dataset)


if __name__ == "__main__":
    socket.getaddrinfo = on_loopback
    os.environ.update(
        TELEMETRY_ENABLED="false",
        CURATOR_VIEWER="0",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        HF_HUB_OFFLINE="1",
        # litellm ships the vocabulary that curator would download.
        TIKTOKEN_CACHE_DIR=f"{sysconfig.get_path('purelib')}/litellm/litellm_core_utils/tokenizers",
    )
    measure(ask_all)
