"""A loopback server for load: it takes every role of a run, at once and with no model.

Its chains mean nothing, but take each path: some are skipped, disputed, repaired or rejected, and
its critic catches planted faults. It scores like vLLM too, for a run with `min_gain = 0`.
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
from random import Random
from urllib.request import urlopen
from zlib import crc32

from aiohttp import web

from tests.roles import accepting, rejecting, role_of, sorting, steps_in, text_of
from tests.servers import answer_to_probe, completion

MODEL = "load"
_SLIP, _ANSWER, _DECIDED = "It is the other way round.", "[ANSWER] As marked.", "next step."


@dataclass
class LoadServer:
    base_url: str

    def counts(self) -> dict[str, int]:
        """Of `chats`, each role's, `repeated` ones, their `tokens` and `peak`, and `scores`."""
        with urlopen(f"{self.base_url}/counts") as response:
            return Counter(json.load(response))

    def forget(self) -> None:
        urlopen(f"{self.base_url}/forget", b"").close()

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
    """A reply takes `seconds` on average, unevenly."""
    command = [sys.executable, "-m", "bench.load.server", str(seconds)]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as process:
        try:
            yield LoadServer(f"http://127.0.0.1:{int(process.stdout.readline())}/v1")
        finally:
            process.kill()


def body_for(request: dict) -> dict:
    text = _reply(request)
    prompt = sum(len(text_of(request, place)) for place in range(len(request["messages"])))
    return completion(text, usage=(prompt // 3, len(text) // 3))[2]


def _reply(request: dict) -> str:
    role, text = role_of(request), text_of(request)
    if role == "triage":
        return sorting(text, lambda item: "draw" if crc32(item.encode()) % 6 else "skip")
    if role == "pose":
        return _posed(text)
    if role in ("write", "critic"):
        return (_chain if role == "write" else _ruling)(text)
    fixed = {"solve": _ANSWER, "safety": '{"verdict":"safe"}', "terms": "[NONE]"}
    return fixed.get(role) or json.dumps(_spec(text))


def _posed(prompt: str) -> str:
    """The seed's words, in other orders."""
    words, chance = re.findall(r"\b[a-z]{3,}\b", prompt), Random(prompt)
    count = int(re.findall(r"Pose (\d+)\.", prompt)[-1])
    return "\n".join(f"[QUESTION] {' '.join(chance.choices(words, k=60))}?" for _ in range(count))


def _chain(prompt: str) -> str:
    source, _, repair = prompt.partition("</source>")
    words, lot = re.findall(r"(?<![\\\w])(?:[a-z]+|\d+)\b", source), crc32(source.encode())
    a, b, c, d, *_ = [*dict.fromkeys(it for it in words[::-1] if len(it) > 4), *["quantity"] * 4]
    figure = re.search(r"(?ms)^PASSAGE$.*?^\((Figure \d+)\)", source)
    lines = [f"[QUESTION] {' '.join(words[:150])}?"]
    if not lot % 3:
        lines += [f"[DECISION] I need no picture of the {c}, {d} or {a} for the {_DECIDED}"]
        lines += [f"[TEXT] The {d} is given, and so is the {b}."]
    lines += [f"[DECISION] I weigh how the {a} stands to the {b} for the {_DECIDED}"]
    if figure or lot % 7:
        lines.append(
            f"[IMAGE {figure[1] if figure else ''}] A diagram with the {a} marked on the left and "
            f"the {b} on the right, joined by an arrow labelled {c} above a line for {d}."
        )
    lines += [
        f"[TEXT] So {' '.join(words[150:350])} {lot}.",
        f"[TEXT] The {c} decides it.",
        _ANSWER,
    ]
    if not lot % (15 if _SLIP in repair else 5):
        lines.insert(-2, f"[TEXT] {_SLIP}")
    return "\n".join(lines + ["[SOURCE ERROR] It marks another."] * (not lot % 11))


def _ruling(prompt: str) -> str:
    steps = steps_in(prompt.rpartition("\nCHAIN\n")[2])
    for number, tag, line in steps:
        if line == _SLIP or (tag == "DECISION" and not line.endswith(_DECIDED)):
            return rejecting(number, "wrong")
        if tag == "IMAGE" and number == steps[-2][0]:
            return rejecting(number, "needless-image")
    return accepting(prompt)


def _spec(prompt: str) -> dict | None:
    """Draws what `_chain` describes."""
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
        body = await request.json()
        if probed := answer_to_probe(body):
            return web.json_response(probed[2])
        key = hash(json.dumps([body["messages"], body.get("temperature")]))
        counts.update({role_of(body): 1}, chats=1, repeated=key in seen, busy=1)
        counts["peak"] = max(counts["peak"], counts["busy"])
        seen.add(key)
        await asyncio.sleep(seconds * (key % 100) / 50)
        counts["busy"] -= 1
        answer = body_for(body)
        counts["tokens"] += sum(answer["usage"].values())
        return web.json_response(answer)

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

    async def forget(request: web.Request) -> web.Response:
        counts.clear()
        seen.clear()
        return web.Response()

    app = web.Application(client_max_size=1 << 28)
    app.add_routes([web.post("/v1/chat/completions", chat), web.post("/v1/completions", score)])
    app.add_routes([web.get("/v1/models", models), web.get("/v1/counts", counted)])
    app.add_routes([web.post("/v1/forget", forget)])
    listening = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(listening.getsockname()[1], flush=True)
    sys.stderr = None  # A killed client would fill it.
    web.run_app(app, sock=listening, print=None, access_log=None)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
