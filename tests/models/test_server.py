import json
import logging
import socket
import threading
import time
import traceback
from email.utils import formatdate

import pytest
from pydantic import ValidationError

from interleave.models import ModelSettings, open_chat
from interleave.models.server import client
from interleave.models.server.endpoint import Endpoint
from interleave.models.server.faults import Response, retry_after
from interleave.models.server.names import listed_names, same_model
from interleave.models.server.wire import Wire
from schemas.errors import InterleaveError, PromptTooLongError, RequestError
from schemas.models import Reply
from tests.models.asking import CITY, ask, outcomes, request
from tests.servers import completion, failure, mock_server

TEXT = '{"city":"Paris"}'
GOOD = completion(TEXT, usage=(20, 6))
KEY = "sk-test-0123456789abcdef"
PAGE = (200, {"Content-Type": "text/html"}, b"<html>Welcome</html>")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)


def serving(*answers, **options):
    """Gives the answers in turn, and then the last for ever."""
    left = list(answers)
    return mock_server(lambda body: left.pop(0) if len(left) > 1 else left[0], **options)


def at(server, **settings):
    return {"name": server.model, "base_url": server.base_url, "retries": 2} | settings


def test_sends_a_strict_schema_and_no_unset_field():
    with serving(GOOD) as server:
        reply = ask(**at(server))
    assert reply == Reply(text=TEXT, finish="stop", prompt_tokens=20, completion_tokens=6)
    [body] = server.requests
    assert set(body) == {"model", "messages", "response_format", "max_tokens"}
    assert body["response_format"]["json_schema"] == {
        "name": "reply",
        "strict": True,
        "schema": CITY,
    }


def test_adapts_once_to_a_reasoning_model():
    def handler(body):
        if "max_tokens" in body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "temperature" in body:
            return failure(400, "Unsupported value: 'temperature' does not support 0.0")
        return GOOD

    with mock_server(handler) as server:
        settings = at(server, retries=0, concurrency=3, reasoning_effort="low", reasoning_tokens=60)
        replies = outcomes([request(temperature=0)] * 10, **settings)
    assert [reply.text for reply in replies] == [TEXT] * 10
    assert len(server.requests) <= 10 + 2 * 3
    assert server.requests[-1]["max_completion_tokens"] == 100
    assert server.requests[-1]["reasoning_effort"] == "low"


def test_openai_never_gets_the_deprecated_limit():
    body = Wire(ModelSettings(base_url="https://api.openai.com/v1")).body(request())
    assert body["max_completion_tokens"] == 40 and "max_tokens" not in body


def test_a_repeated_rejection_of_a_field_ends():
    with serving(failure(400, "Unsupported temperature")) as server, pytest.raises(RequestError):
        ask(request(temperature=0), **at(server))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("answer", "text", "finish"),
    [
        (completion(None, refusal="No."), "No.", "refusal"),
        (completion(None, "content_filter"), "", "refusal"),
        (failure(400, "Filtered", code="content_filter"), "", "refusal"),
        (completion('{"ci', "length"), '{"ci', "length"),
        (completion(None, "length", reasoning="Let me see"), "", "length"),
        (completion("<think>Let me", "length"), "", "length"),
        (completion(None), "", "stop"),
        (completion(None, reasoning_content=TEXT), TEXT, "stop"),
        (completion(TEXT, reasoning='{"city":"Lyon"}'), TEXT, "stop"),
        (completion(f"<think>Hm.</think>\n{TEXT}"), TEXT, "stop"),
        (completion(f"Hm.\n</think>\n\n{TEXT}"), TEXT, "stop"),
        (
            failure(
                400,
                "Could not finish the message because max_tokens or model output limit was reached",
            ),
            "",
            "length",
        ),
        (completion([{"type": "thinking"}, {"type": "text", "text": TEXT}]), TEXT, "stop"),
    ],
)
def test_reads_each_kind_of_reply(answer, text, finish):
    with serving(answer) as server:
        reply = ask(**at(server))
    assert (reply.text, reply.finish, len(server.requests)) == (text, finish, 1)


@pytest.mark.parametrize("usage", [None, (-1, "many")])
def test_estimates_missing_usage(usage):
    with serving(completion(TEXT, usage=usage)) as server:
        reply = ask(**at(server))
    assert (reply.prompt_tokens, reply.completion_tokens) == (7, 3)
    assert reply.estimated


PASSING_FAULTS = [
    failure(429, "Slow down", code="rate_limit_exceeded"),
    failure(500, "Oops"),
    (502, {}, b"<html>Bad gateway</html>"),
    (0, {}, None),
    PAGE,
    (200, {}, b"\xff\x00{"),
    (200, {}, {"choices": []}),
    (200, {}, {"choices": [{}]}),
    (200, {}, [1]),
    completion("", "abort"),
    failure(200, "Upstream failed", code=502),
]


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_retries_a_passing_fault(fault):
    with serving(fault, fault, GOOD) as server:
        assert ask(**at(server)).text == TEXT


@pytest.mark.parametrize("fault", [*PASSING_FAULTS, failure(404, "model not found")])
def test_a_server_that_has_worked_costs_one_request(fault):
    with serving(GOOD, fault) as server:
        _, error = outcomes([request()] * 2, together=False, **at(server, patience=0))
    assert type(error) is RequestError
    assert str(error).isprintable()
    assert len(server.requests) == 4


def test_retries_a_timeout():
    def handler(body):
        time.sleep(1 if len(server.requests) == 1 else 0)
        return GOOD

    with mock_server(handler) as server:
        assert ask(**at(server, timeout=0.3)).text == TEXT
    assert len(server.requests) >= 2


def test_waits_as_long_as_asked():
    times = []

    def handler(body):
        times.append(time.monotonic())
        return GOOD if times[1:] else (429, {"Retry-After-Ms": "300", "Retry-After": "50"}, {})

    with mock_server(handler) as server:
        ask(**at(server))
    assert 0.3 <= times[1] - times[0] < 20


def test_does_not_wait_longer_than_the_timeout():
    with serving((429, {"Retry-After": "86400"}, {})) as server:
        assert type(outcomes([request()], **at(server))[0]) is RequestError


def test_reads_retry_after_in_each_form():
    forms = ["7", formatdate(time.time() + 60, usegmt=True), "soon"]
    waits = [retry_after(Response(429, {"retry-after": form}, "")) for form in forms]
    assert waits == pytest.approx([7, 60, 0], abs=2)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(401, "Incorrect API key"), "wants a key"),
        ((400, {}, [{"error": {"message": "Please pass a valid API key"}}]), "wants a key"),
        (failure(403, "Not in your region"), "denied access"),
        (failure(429, "Pay", type="insufficient_quota"), "quota"),
        (failure(429, "Pay", code="credit_balance_exhausted"), "quota"),
        (failure(429, "Pay", code="organization_usage_limit_exceeded"), "quota"),
        (failure(429, "Pay", code="project_spend_limit_exceeded"), "quota"),
        (failure(402, "Pay"), "quota"),
        (failure(404, "The model `mock` does not exist."), "does not have the model"),
        ((404, {}, {"error": "model 'mock' not found"}), "does not have the model"),
        (failure(400, "Bad value", param="reasoning_effort"), "setting"),
        ((404, {}, b"404 page not found"), "/v1"),
        (PAGE, "web page"),
    ],
)
def test_stops_the_run_at_once(answer, cause):
    with serving(answer, models=None) as server:
        errors = outcomes([request()] * 10, **at(server, concurrency=1))
    assert all(type(error) is InterleaveError and cause in str(error) for error in errors)
    assert len(server.requests) == 1


def test_a_wrong_name_stops_the_run_after_one_listing():
    with serving(GOOD) as server:
        errors = outcomes([request()] * 10, **at(server, name="other"))
        assert len(server.heads) == 1
        assert ask(**at(server, name="other", check_name=False)).text == TEXT
    assert all(type(error) is InterleaveError and "It has: mock" in str(error) for error in errors)


@pytest.mark.parametrize("models", [None, []])
def test_a_server_without_a_listing_is_trusted(models):
    with serving(GOOD, models=models) as server:
        assert ask(**at(server, name="any")).text == TEXT


@pytest.mark.parametrize(
    ("asked", "listed", "same"),
    [
        ("llama3", "llama3:latest", True),
        ("llama3:70b", "llama3:8b", False),
        ("smol", "/models/Smol.gguf", True),
        ("smol.gguf", r"C:\models\smol.gguf", True),
        ("maker/big:fast", "maker/big", True),
        ("qwen2.5", "qwen2.1", False),
        ("smol", "smol-2", False),
    ],
)
def test_compares_names_fairly(asked, listed, same):
    assert same_model(asked, listed) is same


def test_aliases_are_names():
    assert listed_names(json.dumps({"data": [{"id": "a", "aliases": ["a", "b"]}]})) == ["a", "b"]


def test_a_closed_port_stops_the_run():
    with socket.socket() as unheard, pytest.raises(InterleaveError, match="did not answer"):
        unheard.bind(("127.0.0.1", 0))
        ask(name="mock", base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")


@pytest.mark.parametrize(
    "url", ["", "localhost:8000", "ftp://a", "http://a:b", "http://[", "http://a b"]
)
def test_a_malformed_url_is_refused_on_opening(url):
    with pytest.raises(InterleaveError, match="base_url"):
        open_chat(ModelSettings(name="mock", base_url=url))


@pytest.mark.parametrize(
    "answer",
    [
        failure(400, "Too long", code="context_length_exceeded"),
        failure(400, "'max_completion_tokens' is too large. The maximum context length is 9"),
        (400, {}, {"message": "The input (10 tokens) is longer than the model's context length"}),
        failure(400, "Input length (10 tokens) exceeds the maximum allowed length (9 tokens)"),
        failure(400, "max_tokens=40 cannot be greater than max_model_len=9.", param="max_tokens"),
        failure(400, "Too long", type="exceed_context_size_error"),
        (413, {}, b"<html>Too large</html>"),
    ],
)
def test_reports_a_prompt_that_is_refused(answer):
    with serving(answer) as server, pytest.raises(PromptTooLongError):
        ask(request("The block slides down. " * 900), **at(server))
    assert len(server.requests) == 1


def test_a_known_context_saves_the_request():
    with serving(GOOD) as server, pytest.raises(PromptTooLongError):
        ask(request("word " * 100), **at(server, context_tokens=120))
    assert not server.heads


def test_concurrency_is_reached_and_not_passed():
    together, inside, counts = threading.Barrier(3, timeout=20), [], []

    def handler(body):
        inside.append(1)
        counts.append(len(inside))
        together.wait()
        inside.pop()
        return GOOD

    with mock_server(handler) as server:
        replies = outcomes([request()] * 12, **at(server, concurrency=3))
    assert [reply.text for reply in replies] == [TEXT] * 12
    assert max(counts) == 3


def test_openai_credentials_go_elsewhere_only_when_named(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(variable, KEY)
    with serving(GOOD) as server:
        ask(**at(server))
        assert KEY not in str(server.heads)
        assert "authorization" not in server.heads[-1][1]
        ask(**at(server, api_key_env="OPENAI_API_KEY"))
        assert server.heads[-1][1]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("https://eu.api.openai.com/v1", "OPENAI_API_KEY"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
        ("https://api.openai.com@host.example/v1", None),
    ],
)
def test_only_openai_gets_the_default_key(url, variable):
    assert Endpoint(url, None).key_variable == variable


@pytest.mark.parametrize("status", [200, 400, 401, 500])
@pytest.mark.parametrize("place", ["variable", "login", "query", "header", "named"])
def test_a_key_reaches_no_message_log_or_identity(place, status, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with serving(failure(status, f"Bad {KEY}\n" * 40)) as server:
        where = {
            "variable": {"api_key_env": "MY_KEY"},
            "login": {"base_url": server.base_url.replace("//", f"//me:{KEY}@")},
            "query": {"base_url": f"{server.base_url}?key={KEY}"},
            "header": {"extra_headers": {"authorization": f"Token {KEY}", "X-Gateway": KEY}},
            "named": {"extra_headers": {"Authorization": "Key ${MY_KEY}"}},
        }[place]
        [error] = outcomes([request()], **at(server, **where))
    settings = ModelSettings(**at(server, **where))
    shown = [*traceback.format_exception(error), caplog.text, open_chat(settings).identity]
    assert isinstance(error, InterleaveError | RequestError)
    assert KEY[:7] not in f"{shown}{settings!r}"
    path, headers = server.heads[-1]
    assert KEY in path or "authorization" in headers
    if "extra_headers" in where:
        assert headers["authorization"].endswith(f" {KEY}")
        assert KEY not in settings.model_dump_json()


def test_a_header_follows_no_redirect():
    with serving(GOOD) as other:
        moved = 307, {"Location": f"{other.base_url}/chat/completions"}, b""
        with serving(moved) as server, pytest.raises(InterleaveError, match="307"):
            ask(**at(server, extra_headers={"api-key": KEY}))
    assert not other.heads


@pytest.mark.parametrize("value", ["", "two\nlines"])
def test_an_unusable_key_names_its_variable(value, monkeypatch):
    monkeypatch.setenv("MY_KEY", value)
    with serving(GOOD) as server, pytest.raises(InterleaveError, match="MY_KEY"):
        ask(**at(server, api_key_env="MY_KEY"))


def test_a_key_in_place_of_its_variable_is_refused_unseen():
    with pytest.raises(ValidationError) as caught:
        ModelSettings(api_key_env=KEY)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("fault", [failure(500, "Oops"), (0, {}, None), PAGE])
def test_a_server_that_fails_everything_stops_the_run(fault):
    with serving(GOOD, fault) as server:
        settings = at(server, concurrency=1, stop_after_failures=3, patience=0)
        _, *errors = outcomes([request()] * 50, **settings)
    assert [type(error) for error in errors] == [RequestError] * 2 + [InterleaveError] * 47
    assert "3 requests in a row" in str(errors[-1])
    assert len(server.requests) == 1 + 3 * 3


def test_a_server_that_hangs_stops_the_run():
    with mock_server(lambda body: time.sleep(1) or GOOD) as server:
        settings = at(server, timeout=0.1, retries=0, concurrency=2, stop_after_failures=3)
        errors = outcomes([request()] * 50, **settings)
    assert type(errors[-1]) is InterleaveError
    assert len(server.requests) <= 4


def test_scattered_failures_and_bad_requests_do_not_stop_the_run():
    answers = [failure(500, "Oops"), *[failure(400, "Bad")] * 3, GOOD] * 3
    with serving(*answers) as server:
        settings = at(server, retries=0, concurrency=1, stop_after_failures=2)
        assert outcomes([request(schema={})] * len(answers), **settings)[-1].text == TEXT
