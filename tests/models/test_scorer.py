import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import AutoModelForCausalLM

from clot.model.architectures import PACKED_TEXT
from interleave.models import ScorerSettings, open_scorer
from interleave.models.embedded import likelihood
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
        ("The mass is 1", "2 kg"),
        ("The mass is 1", "3 kg"),
        ("The mass is 12 kg", ", so"),
        ("The mass", " is 12 kg, so it falls."),
        (STORY * 25, "Draw the slope."),
        ("Read this. " + STORY * 25, "Draw the slope."),
    ]
]


def plain(name, tokenizer):
    model = AutoModelForCausalLM.from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager"
    )
    for each in CONTINUATIONS:
        context = tokenizer.encode(each.context) or [tokenizer.bos_token_id]
        target = tokenizer.encode(each.target)
        with torch.no_grad():
            logits = model(torch.tensor([context + target]), logits_to_keep=len(target) + 1).logits
        yield sum(float(logits[0, i].log_softmax(-1)[token]) for i, token in enumerate(target))


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-3), ("auto", 1.0)])
def test_matches_a_plain_forward_pass(dtype, tolerance, tokenizer):
    scores = open_scorer(ScorerSettings(dtype=dtype)).score(CONTINUATIONS)
    expected = pytest.approx(list(plain(SMALL_MODEL, tokenizer)), abs=tolerance)
    assert [score.log_probability for score in scores] == expected
    assert [s.tokens for s in scores] == [len(tokenizer.encode(c.target)) for c in CONTINUATIONS]


@pytest.mark.parametrize("model_type", ["gpt2", *PACKED_TEXT])
def test_other_architectures_match_too(model_type, tokenizer, tmp_path):
    experts = {"num_experts": 4, "num_experts_per_tok": 2} if "moe" in model_type else {}
    window = {"sliding_window": 8} if model_type.startswith(("gemma", "mistral", "phi")) else {}
    tiny_model(model_type, vocab_size=len(tokenizer), **experts, **window).save_pretrained(tmp_path)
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


def test_small_trees_and_passes_give_the_same(tiny_folder, monkeypatch):
    scorer = open_scorer(ScorerSettings(name=tiny_folder, dtype="float32"))
    whole = [each.log_probability for each in scorer.score(CONTINUATIONS)]
    for name, size in ("_TREE_TOKENS", 60), ("_CPU_PASS_TOKENS", 37), ("_GPU_PASS_TOKENS", 37):
        monkeypatch.setattr(likelihood, name, size)
    cut = [each.log_probability for each in scorer.score(CONTINUATIONS)]
    assert cut == pytest.approx(whole, abs=1e-3)


def test_threads_do_not_disturb_each_other(tiny_folder):
    scorer = open_scorer(ScorerSettings(name=tiny_folder, dtype="float32"))
    calls = [CONTINUATIONS[start:] for start in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(scorer.score, calls)) == [scorer.score(each) for each in calls]


def test_only_empty_targets(tiny_folder):
    [score] = open_scorer(ScorerSettings(name=tiny_folder)).score([CONTINUATIONS[3]])
    assert (score.log_probability, score.tokens) == (0, 0)


def test_the_check_needs_no_torch(tiny_folder, tmp_path):
    code = (
        "import sys; from interleave.models import *;"
        "open_scorer(ScorerSettings(name=sys.argv[1])).check(); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tiny_folder], check=True)
    with pytest.raises(InterleaveError, match=r"config\.json"):
        open_scorer(ScorerSettings(name=str(tmp_path))).check()
