import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from interleave.models import ScorerSettings, open_scorer
from interleave.models.server import client
from schemas.errors import InterleaveError, PromptTooLongError, RequestError
from schemas.models import Continuation
from tests.models.scoring_server import real_answers, scoring_server
from tests.servers import failure

CONTINUATIONS = [
    Continuation(context=context, target=target)
    for context, target in [
        ("The mass is 1", "2 kg"),
        ("", "Draw the forces."),
        ("The mass is 12 kg", ", so it falls."),
        ("Nothing follows", ""),
        ("The mass is 1", "3 kg <|im_end|>"),
    ]
]
KINDS = pytest.mark.parametrize("kind", ["vllm", "sglang"])


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture(scope="module")
def answer(tiny_folder):
    return real_answers(tiny_folder)


@pytest.fixture
def scorer_at(tiny_folder):
    usual = {"name": tiny_folder, "served_name": "served", "retries": 1}
    return lambda url, **settings: open_scorer(ScorerSettings(base_url=url, **usual | settings))


@KINDS
def test_threads_get_the_embedded_scores(kind, answer, scorer_at):
    embedded = scorer_at(None, dtype="float32")
    expected = embedded.score(CONTINUATIONS)
    with scoring_server(answer) as (url, requests), ThreadPoolExecutor(4) as threads:
        scorer = scorer_at(url, server=kind)
        results = list(threads.map(scorer.score, [CONTINUATIONS] * 4))
    assert scorer.identity == embedded.identity
    for scores in results:
        for score, wanted in zip(scores, expected, strict=True):
            assert dict(score) == pytest.approx(dict(wanted), abs=1e-3)
    # One text is the start of another, and one has no target.
    assert [len(body.get("prompt") or body["input_ids"]) for body, _ in requests] == [3] * 4


def test_many_texts_go_in_several_requests(answer, scorer_at):
    counts = [Continuation(context="Count:", target=f" {number}.") for number in range(20)]
    expected = scorer_at(None, dtype="float32").score(counts)
    with scoring_server(answer) as (url, requests):
        scores = scorer_at(url).score(counts)
    assert sorted(len(body["prompt"]) for body, _ in requests) == [4, 16]
    for score, wanted in zip(scores, expected, strict=True):
        assert dict(score) == pytest.approx(dict(wanted), abs=1e-3)


def test_sglang_may_read_the_context_from_its_cache(answer, scorer_at, tokenizer):
    with scoring_server(answer) as (url, requests):
        scorer_at(url, server="sglang").score(CONTINUATIONS[2:3])
    assert requests[0][0]["logprob_start_len"] == [len(tokenizer.encode("The mass is 12 kg")) - 1]


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "Unrecognized request argument supplied: prompt_logprobs"),
        failure(400, "json: cannot unmarshal array into Go struct field of type string"),
        failure(404, "Not found"),
        (200, {}, {"choices": [{"text": "x", "prompt_logprobs": None}]}),
        (200, {}, {"choices": [{"prompt_logprobs": [None, {"1": {"logprob": -1}}]}]}),
    ],
)
def test_a_server_that_cannot_score_is_refused(refusal, scorer_at):
    with scoring_server(lambda path, body: refusal) as (url, requests):
        scorer = scorer_at(url)
        with pytest.raises(InterleaveError, match="cannot score prompts"):
            scorer.check()
    assert len(requests) == 1


@KINDS
def test_a_cut_prompt_is_no_score(kind, answer, scorer_at):
    def cutting(path, body):
        key = "prompt" if kind == "vllm" else "input_ids"
        return answer(path, body | {key: [tokens[:12] for tokens in body[key]]})

    with scoring_server(cutting) as (url, _):
        scorer = scorer_at(url, server=kind)
        scorer.check()
        with pytest.raises(RequestError):
            scorer.score([Continuation(context="Count:", target=" one two" * 10)])


def test_a_long_text_costs_only_its_own_call(answer, scorer_at):
    with scoring_server(answer) as (url, _):
        scorer = scorer_at(url)
        with pytest.raises(PromptTooLongError):
            scorer.score([*CONTINUATIONS, Continuation(context="word " * 600, target="x")])
        scorer.check()


def test_faults_are_retried_and_keys_stay_hidden(scorer_at, monkeypatch):
    monkeypatch.setenv("MY_KEY", "secret-key")
    with scoring_server(lambda path, body: failure(500, "Bad secret-key")) as (url, requests):
        scorer = scorer_at(url, api_key_env="MY_KEY")
        with pytest.raises(InterleaveError, match=r"Bad \*\*\*"):
            scorer.check()
    assert [key for _, key in requests] == ["Bearer secret-key"] * 2


def test_giving_up_ends_a_wait_for_the_server(scorer_at):
    asked = threading.Event()
    limited = 429, {}, {}
    with (
        scoring_server(lambda path, body: asked.set() or limited) as (url, _),
        ThreadPoolExecutor(1) as thread,
    ):
        scorer = scorer_at(url, patience=60)
        scoring = thread.submit(scorer.score, CONTINUATIONS[:1])
        assert asked.wait(30)
        scorer.give_up()
        assert isinstance(scoring.exception(30), CancelledError)


def test_another_model_is_refused(answer, scorer_at):
    with scoring_server(answer) as (url, _), pytest.raises(InterleaveError, match="It has: served"):
        scorer_at(url, served_name=None).check()


def test_it_needs_no_torch_and_exits_quietly(answer, tiny_folder):
    code = (
        "import sys; from interleave.models import *;"
        "s = ScorerSettings(name=sys.argv[1], base_url=sys.argv[2], served_name='served');"
        "scorer = open_scorer(s); scorer.check();"
        "assert not {'torch', 'transformers'} & {*sys.modules}"
    )
    with scoring_server(answer) as (url, _):
        done = subprocess.run([sys.executable, "-c", code, tiny_folder, url], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
