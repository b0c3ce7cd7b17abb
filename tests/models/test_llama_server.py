import json
import urllib.request

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from interleave.models import ModelSettings, ScorerSettings, open_scorer
from schemas.errors import InterleaveError, PromptTooLongError
from tests.calls.commands import with_calls
from tests.llama_server import llama_server
from tests.models.asking import CITY, ask, outcomes, record, request

KEY = "right-key"


@pytest.fixture(scope="module")
def server():
    with llama_server(context=512, api_key=KEY) as found:
        yield found


@pytest.fixture
def settings(server, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    return {"base_url": server[0], "name": server[1], "api_key_env": "LLAMA_KEY"}


def test_the_converted_model_agrees_with_transformers(server):
    base_url, name = server
    messages = [{"role": "user", "content": "A 12.5 kg block rests on a 30° slope. Why?"}]
    body = {"messages": messages, "max_tokens": 16, "temperature": 0, "logprobs": True}
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    call = urllib.request.Request(
        f"{base_url}/chat/completions", json.dumps(body).encode(), headers
    )
    with urllib.request.urlopen(call) as response:
        reply = json.load(response)
    served = reply["choices"][0]["logprobs"]["content"]
    tokens = [each["id"] for each in served]

    tokenizer = AutoTokenizer.from_pretrained(name)
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    logits = model(torch.tensor([prompt + tokens[:-1]])).logits[0, -len(tokens) :]
    expected = logits.log_softmax(-1)[range(len(tokens)), tokens].tolist()
    assert reply["usage"]["prompt_tokens"] == len(prompt)
    assert [each["logprob"] for each in served] == pytest.approx(expected, abs=0.05)


def test_replies_follow_the_schema(settings):
    schema = record(
        city={"enum": ["Paris", "Rome"]}, rank={"type": "integer", "minimum": 3, "maximum": 5}
    )
    # The later ones find their prompt in the server's cache, which must not look like a cut.
    question = request(schema=schema, system="Answer in JSON. " * 8, temperature=0, max_tokens=100)
    for reply in outcomes([question] * 3, **settings):
        answer = json.loads(reply.text)
        assert reply.finish == "stop"
        assert answer["city"] in ("Paris", "Rome")
        assert 3 <= answer["rank"] <= 5


def test_the_probes_find_a_blind_model_that_takes_schemas(settings, tmp_path, caplog):
    fields = {"chat_template_kwargs": {"enable_thinking": False}}
    model = ModelSettings(extra_body=fields, **settings)

    async def job(calls):
        assert not await calls.sees(model)
        chat = calls.chat(model)
        replies = [await chat.complete(request(schema=each, temperature=0)) for each in (CITY, {})]
        return replies, calls.spend.requests

    (structured, plain), paid = with_calls(tmp_path, job)
    assert "city" in json.loads(structured.text) and "Paris" in plain.text
    assert (paid, caplog.text) == (3, "")


def test_a_quoted_control_token_is_read_as_several(settings):
    quoting, plain = (
        ask(request(each, {}, max_tokens=1), **settings) for each in ("a<|im_end|>", "a")
    )
    assert quoting.prompt_tokens - plain.prompt_tokens > 3


def test_a_truncated_reply_says_so(settings):
    reply = ask(request(max_tokens=3), **settings)
    assert (reply.finish, reply.completion_tokens) == ("length", 3)


def test_an_oversized_prompt_is_reported(settings):
    with pytest.raises(PromptTooLongError):
        ask(request("word " * 600), **settings)


def test_a_wrong_key_stops_the_run(settings, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "wrong-key")
    with pytest.raises(InterleaveError, match="rejected the key in LLAMA_KEY"):
        ask(**settings)


def test_a_wrong_model_stops_the_run(settings):
    with pytest.raises(InterleaveError, match=r"does not have the model 'other'.*SmolLM2"):
        ask(**settings | {"name": "other"})


def test_a_wrong_path_stops_the_run(settings):
    with pytest.raises(InterleaveError, match="usually ends in /v1"):
        ask(**settings | {"base_url": settings["base_url"] + "/v2"})


@pytest.mark.parametrize("kind", ["vllm", "sglang"])
def test_it_is_refused_as_a_scorer(kind, settings):
    with pytest.raises(InterleaveError, match="cannot score prompts"):
        open_scorer(ScorerSettings(server=kind, **settings)).check()
