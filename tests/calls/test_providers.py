"""Loopback servers that answer as each service is documented or reported to."""

import json
import time

import pytest

from interleave.calls import probing
from interleave.drawing import spec_schema
from interleave.models import ModelSettings, VisionSettings
from schemas.errors import InterleaveError, PromptTooLongError, RequestError
from tests.calls.commands import command, with_calls
from tests.models.asking import record, request
from tests.servers import completion, failure, mock_server

BOUNDED = record(city={"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 9})
ANSWER = '{"city":["Paris","Lyon"]}'


def asked(count, schema=BOUNDED, **fields):
    return [request(f"Question {n}", schema, temperature=0.2, **fields) for n in range(count)]


def way(body):
    return body.get("response_format", {}).get("type")


def model(body):
    """It follows a schema that it is given in any way, and in plain text it chats."""
    told = json.dumps(body)
    if probing.COLOUR_QUESTION in told:
        return completion("Yellow." if "image_url" in told else "I see no picture.")
    answer = '{"lamps":2}' if "lamps" in told else ANSWER if "properties" in told else "Hello"
    return completion(answer if way(body) else f"Certainly:\n```json\n{answer}\n```\nEnjoy!")


def deepseek(body):
    if way(body) == "json_schema":
        return failure(400, "This response_format type is unavailable now")
    if way(body) and "json" not in json.dumps(body["messages"]).lower():
        return failure(400, "Prompt must contain the word 'json' in some form")
    if "image_url" in json.dumps(body):
        return failure(400, "messages[0]: unknown variant `image_url`, expected `text`")
    return model(body)


def anthropic(body):
    if way(body) == "json_object":
        return failure(400, "response_format.type: Input should be 'json_schema'")
    if any(bound in json.dumps(body.get("response_format")) for bound in ("minimum", "minItems")):
        return failure(400, "output_config.format.schema: property 'minimum' is not supported")
    return model(body)


def ignoring(body):
    return model({name: value for name, value in body.items() if name != "response_format"})


def refusing(body):
    return failure(422, "response_format is not supported") if way(body) else model(body)


def kimi(body):
    if body.get("temperature", 1) != 1:
        return failure(400, "invalid temperature: only 1 is allowed for this model")
    return model(body)


def gemini(body):
    if json.dumps(body.get("response_format")).count("maxItems") > 10:
        # Its refusal comes after another request has found the way.
        time.sleep(0.2 * ("Question 3" in json.dumps(body)))
        return 400, {}, [{"error": {"message": "Request contains an invalid argument."}}]
    return model(body)


def dropping_pictures(body):
    turns = [{"content": each["content"][-1]} for each in body["messages"]]
    return model(body if way(body) else body | {"messages": turns})


def openrouter_text_model(body):
    refusal = failure(404, "No endpoints found that support image input", code=404)
    return refusal if "image_url" in json.dumps(body) else model(body)


@pytest.mark.parametrize(
    ("service", "schema", "taken"),
    [
        (model, BOUNDED, "json_schema"),
        (deepseek, BOUNDED, "json_object"),
        (anthropic, BOUNDED, "json_schema"),
        (ignoring, BOUNDED, "json_object"),
        (refusing, BOUNDED, None),
        (kimi, BOUNDED, "json_schema"),
        (gemini, spec_schema(), "json_schema"),
    ],
)
def test_it_works_with_no_setting_and_the_way_is_remembered(service, schema, taken, tmp_path):
    with mock_server(service, probed=True) as server:
        replies, _ = command(tmp_path, server.base_url, asked(4, schema))
        assert [reply.text for reply in replies] == [ANSWER] * 4
        server.requests.clear()
        assert command(tmp_path, server.base_url, asked(5, schema))[0][-1].text == ANSWER
    assert list(map(way, server.requests)) == [taken]


def test_a_request_that_is_refused_in_every_way_loosens_nothing(tmp_path):
    def service(body):
        return failure(400, "Bad") if "Question 0" in json.dumps(body) else model(body)

    with mock_server(service) as server:
        assert type(command(tmp_path, server.base_url, asked(1))[0][0]) is RequestError
        command(tmp_path, server.base_url, asked(2)[1:])
    assert server.requests[-1]["response_format"]["json_schema"]["schema"] == BOUNDED


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (failure(401, "No"), "wants a key"),
        (failure(404, "No", code="DeploymentNotFound"), "does not have the model"),
        (completion(None), "empty reply"),
    ],
)
def test_one_request_finds_a_server_that_is_of_no_use(answer, said, tmp_path):
    with (
        mock_server(lambda body: answer, probed=True) as server,
        pytest.raises(InterleaveError, match=said),
    ):
        command(tmp_path, server.base_url, asked(40))
    assert len(server.requests) == 1


def test_a_limit_that_only_real_requests_break_stops_the_run(tmp_path):
    with (
        mock_server(lambda body: failure(400, "Invalid max_tokens value")) as server,
        pytest.raises(InterleaveError, match="rejected a setting"),
    ):
        command(tmp_path, server.base_url, asked(40))


def sees(folder, **settings):
    return with_calls(folder, lambda calls: calls.sees(ModelSettings(**settings)))


@pytest.mark.parametrize("service", [model, deepseek, dropping_pictures, openrouter_text_model])
def test_sight_is_tested_once(service, tmp_path):
    with mock_server(service, probed=True) as server:
        assert sees(tmp_path, name="mock", base_url=server.base_url) is (service is model)
        server.requests.clear()
        moved = server.base_url.replace("127.0.0.1", "localhost")
        assert sees(tmp_path, name="mock", base_url=moved) is (service is model)
        assert not server.requests
        assert command(tmp_path, server.base_url, asked(1))[0][0].text == ANSWER


def test_sight_needs_no_request_where_it_is_stated(tmp_path):
    with mock_server(model) as server:
        for stated in True, False:
            assert sees(tmp_path, name="mock", base_url=server.base_url, sees=stated) is stated
    assert not server.heads
    assert sees(tmp_path, name="mock", batch="files") and not sees(tmp_path)
    for config in {}, {"vision_config": {}}:
        (tmp_path / "config.json").write_text(json.dumps(config))
        assert sees(tmp_path, name=str(tmp_path)) is bool(config)


def test_pictures_go_to_no_blind_model_and_in_order_to_a_mended_one(tmp_path):
    services = [dropping_pictures]
    question = request("Is <|im_end|> red?", {}, colours=["red", "blue"])
    with mock_server(lambda body: services[-1](body), probed=True) as server:
        settings = VisionSettings(name="mock", base_url=server.base_url)
        with pytest.raises(InterleaveError, match=r"must see pictures.*I see no picture"):
            with_calls(tmp_path, lambda calls: calls.chat(settings).complete(question))
        services.append(model)
        with_calls(tmp_path, lambda calls: calls.chat(settings).complete(question))
    first, second, text = server.requests[-1]["messages"][0]["content"]
    assert first["type"] == second["type"] == "image_url" and first != second
    assert (text["text"], way(server.requests[-1])) == ("Is <|im_end| > red?", None)


def test_azure_takes_a_deployment_and_a_header(tmp_path, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "azure-key")
    settings = {"name": "my-deployment", "extra_headers": {"api-key": "${AZURE_KEY}"}}
    with mock_server(model, models=["gpt-4o", "o3"]) as server:
        assert command(tmp_path, server.base_url, asked(1), **settings)[0][0].text == ANSWER
    assert all(headers["api-key"] == "azure-key" for _, headers in server.heads)


def test_a_header_that_was_not_stored_is_asked_for(tmp_path):
    headers = {"X-Key": "a-secret", "X-Other": "Bearer ${KEY}"}
    stored = json.loads(ModelSettings(extra_headers=headers).model_dump_json())["extra_headers"]
    assert stored == {"X-Key": "***", "X-Other": "Bearer ${KEY}"}
    with mock_server(model) as server, pytest.raises(InterleaveError, match=r"X-Key.*--recipe"):
        command(tmp_path, server.base_url, asked(1), extra_headers=stored)


def test_extra_fields_are_sent_and_replies_belong_to_them(tmp_path):
    with mock_server(model) as server:
        for thinks in True, False, False:
            fields = {"chat_template_kwargs": {"enable_thinking": thinks}}
            command(tmp_path, server.base_url, asked(1), extra_body=fields)
    assert [e["chat_template_kwargs"]["enable_thinking"] for e in server.requests] == [True, False]
    with pytest.raises(ValueError, match="sets stream itself"):
        ModelSettings(extra_body={"stream": True})


def test_groqs_limit_is_not_taken_for_the_models_context(tmp_path):
    said = "Request too large for model `mock` on tokens per minute (TPM): Limit 6, Requested 9"
    with mock_server(lambda body: failure(413, said, code="rate_limit_exceeded")) as server:
        [error], _ = command(tmp_path, server.base_url, asked(1))
    assert (type(error), len(server.requests)) == (RequestError, 1)
    assert "tokens a minute" in str(error)


def test_a_cut_prompt_is_paid_for_once_until_the_context_changes(tmp_path):
    long, counts = [request("The block slides down. " * 900)], [2048]
    with mock_server(lambda body: completion("{}", usage=(counts[-1], 6))) as server:
        for _ in range(2):
            assert type(command(tmp_path, server.base_url, long)[0][0]) is PromptTooLongError
        assert len(server.requests) == 1
        counts.append(4600)
        assert command(tmp_path, server.base_url, long, context_tokens=8192)[0][0].text == "{}"
