"""A loopback server for load: it plans, draws and scores like vLLM, at once and with no model.

Its plans keep the source and two in five add a drawing, as a strong model's do.
Its scores mean nothing, so set `min_gain = 0`.
"""

import asyncio
import json
import re
import socket
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen
from zlib import crc32

from aiohttp import web

MODEL = "load"


@dataclass
class LoadServer:
    base_url: str

    def counts(self) -> dict[str, int]:
        """Of `plans`, `repeated` plans and `scores`, and the `peak` of plans at once."""
        with urlopen(f"{self.base_url}/counts") as response:
            return Counter(json.load(response))

    def recipe(self, library: Path, concurrency: int = 16, **tables) -> dict:
        served = {"base_url": self.base_url, "concurrency": concurrency}
        return {
            "sources": [{"kind": "openstax", "location": str(library), "forms": ["example"]}],
            "model": {"name": MODEL, **served},
            "scorer": {"served_name": MODEL, **served},
            "gates": {"min_gain": 0},
        } | tables


@contextmanager
def load_server(seconds: float = 0) -> Iterator[LoadServer]:
    """A plan takes `seconds` on average, unevenly."""
    command = [sys.executable, __file__, str(seconds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield LoadServer(f"http://127.0.0.1:{int(process.stdout.readline())}/v1")
        finally:
            process.kill()


def _plan(prompt: str) -> dict:
    problem, _, solution = prompt.partition("\n1. ")
    units = len(re.findall(r"(?m)^\d+\. ", solution)) + 1
    terms = [*dict.fromkeys(re.findall(r"(?<![\\{\w])[a-z]{5,}\b", problem + solution))]
    a, b, c, d, *_ = terms[::-1] + ["quantity"] * 4
    if crc32(prompt.encode()) % 5 < 3:
        move = {"no_picture": f"The {a} follows from the {b} by algebra alone."}
    else:
        move = {
            "draw": "diagram",
            "why": f"I need to see how the {a} stands to the {b}.",
            "as": f"A diagram with the {a} marked on the left and the {b} on the right, "
            f"joined by an arrow labelled {c} above a line for {d}.",
        }
    return {"steps": [move, {"keep_through": units}]}


def _spec(prompt: str) -> dict | None:
    """Draws what `_plan` describes."""
    shape = r"Draw: .* the (\w+) marked .* the (\w+) on the right.* labelled (\w+) .* for (\w+)"
    if found := re.search(shape, prompt):
        source = 'digraph {{ rankdir=LR; "{}" -> "{}" [label="{}"]; "{}" }}'.format(*found.groups())
        return {"spec": {"kind": "graph", "source": source}}
    return None


def _scored(index: int, tokens: list[int]) -> str:
    places = ",".join(f'{{"{token}":{{"logprob":-{token % 7}.5}}}}' for token in tokens[1:])
    return f'{{"index":{index},"prompt_logprobs":[null,{places}]}}'


def _serve(seconds: float) -> None:
    counts, seen = Counter[str](), set[int]()

    async def chat(request: web.Request) -> web.Response:
        messages = (await request.json())["messages"]
        key = hash(json.dumps(messages))
        counts.update(plans=1, repeated=key in seen, busy=1)
        counts["peak"] = max(counts["peak"], counts["busy"])
        seen.add(key)
        await asyncio.sleep(seconds * (key % 100) / 50)
        counts["busy"] -= 1
        asked = messages[-1]["content"]
        text = json.dumps(_spec(asked) or _plan(asked))
        prompt = sum(len(each["content"]) for each in messages)
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": prompt // 3, "completion_tokens": len(text) // 3}
        return web.json_response({"choices": [choice], "usage": usage})

    async def score(request: web.Request) -> web.Response:
        counts["scores"] += 1
        prompt = (await request.json())["prompt"]
        prompts = prompt if isinstance(prompt[0], list) else [prompt]
        choices = ",".join(_scored(index, tokens) for index, tokens in enumerate(prompts))
        return web.json_response(text=f'{{"choices":[{choices}]}}')

    async def models(request: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": MODEL}]})

    async def counted(request: web.Request) -> web.Response:
        return web.json_response(counts)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.post("/v1/completions", score)])
    app.add_routes([web.get("/v1/models", models), web.get("/v1/counts", counted)])
    listening = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(listening.getsockname()[1], flush=True)
    sys.stderr = None  # A killed client would fill it.
    web.run_app(app, sock=listening, print=None, access_log=None)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
