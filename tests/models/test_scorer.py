import pytest
import torch
from transformers import AutoModelForCausalLM

from interleave.models import ScorerSettings, open_scorer
from schemas.errors import InterleaveError, PromptTooLongError
from schemas.models import Continuation
from tests.llama_server import SMALL_MODEL
from tests.models.tiny import tiny_model

STORY = "A block slides down a slope of 25°, and friction slows it. "
CONTINUATIONS = [
    Continuation(context=context, target=target)
    for context, target in [
        ("The capital of France is", " Paris."),
        (STORY * 3, "Draw the forces."),
        ("", "Draw the forces."),
        (STORY, ""),
        (STORY * 2, STORY),
        ("The mass is 1", "2 kg"),
    ]
]


def plain(name, tokenizer):
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    for each in CONTINUATIONS:
        context = tokenizer.encode(each.context) or [tokenizer.bos_token_id]
        target = tokenizer.encode(each.target)
        table = model(torch.tensor([context + target])).logits[0].log_softmax(-1).detach()
        yield sum(float(table[len(context) - 1 + i, token]) for i, token in enumerate(target))


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-3), ("auto", 1.0)])
def test_matches_a_plain_forward_pass(dtype, tolerance, tokenizer):
    scores = open_scorer(ScorerSettings(dtype=dtype)).score(CONTINUATIONS)
    expected = pytest.approx(list(plain(SMALL_MODEL, tokenizer)), abs=tolerance)
    assert [score.log_probability for score in scores] == expected
    assert [s.tokens for s in scores] == [len(tokenizer.encode(c.target)) for c in CONTINUATIONS]


@pytest.mark.parametrize("model_type", ["gpt2", "mistral", "gemma2", "qwen3"])
def test_other_architectures_match_too(model_type, tokenizer, tmp_path):
    tiny_model(model_type, vocab_size=len(tokenizer), sliding_window=8).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    scores = open_scorer(ScorerSettings(name=str(tmp_path), dtype="float32")).score(CONTINUATIONS)
    expected = pytest.approx(list(plain(tmp_path, tokenizer)), abs=1e-2)
    assert [score.log_probability for score in scores] == expected


def test_nothing_is_cut_to_fit(tiny_folder):
    with pytest.raises(PromptTooLongError, match="512"):
        open_scorer(ScorerSettings(name=tiny_folder)).score(
            [Continuation(context=STORY * 40, target="x")]
        )


def test_the_model_loads_only_when_needed():
    scorer = open_scorer(ScorerSettings(name="no/such/model"))
    assert scorer.score([]) == []
    with pytest.raises(InterleaveError, match="no/such/model"):
        scorer.score(CONTINUATIONS)
