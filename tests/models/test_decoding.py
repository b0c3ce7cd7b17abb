import json

import numpy as np
import pytest

from interleave.models.embedded.decoding import Decoder, Vocabulary, is_looping
from tests.models.asking import record, request


@pytest.fixture(scope="module")
def vocabulary(tokenizer):
    return Vocabulary(tokenizer, len(tokenizer))


def favouring(tokenizer, *texts):
    """Logits that rank these one-token texts first, in order."""
    logits = np.full(len(tokenizer), -100, np.float32)
    for rank, text in enumerate(texts):
        [token] = tokenizer.encode(text)
        logits[token] = -rank
    return logits


def test_forced_text_needs_no_logits(vocabulary):
    decoder = Decoder(vocabulary, request(schema=record(city={"enum": ["Paris"]})))
    assert (decoder.complete, decoder.text) == (True, '{"city":"Paris"}')


def test_a_looping_string_is_closed(vocabulary, tokenizer):
    decoder = Decoder(vocabulary, request(max_tokens=200))
    while not decoder.finished:
        decoder.advance(favouring(tokenizer, " again", '":"', '"}'))
    assert json.loads(decoder.text) == {"city": " again" * 24}


@pytest.mark.parametrize("text", [{"type": "string"}, {"type": "string", "pattern": "^.{1,50}$"}])
def test_latex_does_not_become_a_control_character(text, vocabulary, tokenizer):
    decoder = Decoder(vocabulary, request(schema=record(city=text)))
    for choices in [('":"',), ("\\",), ("theta", "\\"), ("theta",), ('"}',)]:
        decoder.advance(favouring(tokenizer, *choices))
    assert json.loads(decoder.text) == {"city": "\\theta"}


def test_sampling_follows_the_temperature(vocabulary, tokenizer):
    logits = favouring(tokenizer, "1", "2", '":')
    schema = record(n={"enum": [1, 2]})
    ones = 0
    for seed in range(300):
        decoder = Decoder(vocabulary, request(str(seed), schema, temperature=2))
        while not decoder.finished:
            decoder.advance(logits)
        ones += json.loads(decoder.text)["n"] == 1
    assert ones / 300 == pytest.approx(1 / (1 + np.exp(-1 / 2)), abs=0.07)


@pytest.mark.parametrize(
    ("tokens", "looping"),
    [
        ([9] + [1, 2, 3] * 8, True),
        (list(range(15)) * 2, True),
        ([1, 0, 0, 0] * 5, False),
        ([*range(15), 99, *range(15)], False),
        ([], False),
    ],
)
def test_only_a_long_immediate_repeat_is_a_loop(tokens, looping):
    assert is_looping(tokens) is looping
