import pytest
import torch

from clot.model.architectures import PACKED_TEXT, packing_obstacle
from interleave.models.embedded import attention, pool
from interleave.models.embedded.linear import prepack
from interleave.models.embedded.spans import Memory, Span
from schemas.pretrained import choose_device
from tests.models.tiny import tiny_model

WINDOW = {"sliding_window": 20}
MIXED = WINDOW | {"layer_types": ["sliding_attention", "full_attention"]}
SWITCH = {"use_sliding_window": True}
VARIANTS = {
    "gemma2": MIXED | {"attn_logit_softcapping": 1.0},
    "gemma3_text": MIXED,
    "granite": {"attention_multiplier": 0.2, "logits_scaling": 2.0},
    "llama": {"num_key_value_heads": 4},
    "mistral": WINDOW,
    "olmo2": {"num_key_value_heads": 1},
    "phi3": WINDOW,
    "qwen2": MIXED | SWITCH,
    "qwen3": MIXED | SWITCH | {"head_dim": 16},
    "qwen3_moe": WINDOW | SWITCH | {"num_experts": 4, "num_experts_per_tok": 2},
    "smollm3": MIXED | SWITCH | {"no_rope_layer_interval": 2},
}


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("varied", [False, True])
@pytest.mark.parametrize("model_type", PACKED_TEXT)
def test_packed_sequences_match_separate_ones(model_type, varied, pooled):
    model = tiny_model(model_type, **VARIANTS[model_type] if varied else {})
    assert packing_obstacle(model.config) is None
    shared, *own = torch.randint(3, 100, (4, 70)).tolist()
    texts = [shared + own[0], shared + own[1], own[2]]
    expected = [model(torch.tensor([text])).logits[0] for text in texts]

    model.to(choose_device("auto" if pooled else "cpu"))
    model.set_attn_implementation(pool.NAME if pooled else attention.NAME)
    forward = pool.Pool().forward if pooled else attention.forward
    prefix = Memory()
    forward(model, [Span(prefix, shared[:30])])
    forward(model, [Span(prefix, shared[30:])])
    memories = [Memory(prefix), Memory(prefix), Memory()]
    for sizes in [(60, 0, 5), (1, 3, 1), (1, 1, 60), (8, 66, 1), (0, 0, 1)]:
        rows = [row for row, size in enumerate(sizes) if size]
        spans = [Span(memories[r], own[r][memories[r].length :][: sizes[r]]) for r in rows]
        wanted = [expected[r][span.positions[-1]] for r, span in zip(rows, spans, strict=True)]
        found = forward(model, spans)
        torch.testing.assert_close(found, torch.stack(wanted), atol=1e-3, rtol=1e-3)


def test_the_pool_reclaims_what_finished_sequences_held():
    model, shared = tiny_model("llama"), pool.Pool()
    expected = model(torch.arange(3, 43)[None]).logits[0]
    model.set_attn_implementation(pool.NAME)
    lasting = Memory()
    for place, token in enumerate(range(3, 43)):
        found = shared.forward(model, [Span(Memory(), [7] * 50), Span(lasting, [token])])
        torch.testing.assert_close(found[1], expected[place], atol=1e-3, rtol=1e-3)
    assert shared._buffer.room < 150


@pytest.mark.parametrize("model_type", PACKED_TEXT)
def test_prepacked_weights_give_the_same_logits(model_type):
    model = tiny_model(model_type, **VARIANTS[model_type]).bfloat16().requires_grad_(False)
    model.set_attn_implementation(attention.NAME)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_()
    expected = attention.forward(model, [Span(Memory(), [5, 6, 7])])
    prepack(model)
    found = attention.forward(model, [Span(Memory(), [5, 6, 7])])
    torch.testing.assert_close(found, expected, atol=0.1, rtol=0.02)


@pytest.mark.parametrize(
    ("model_type", "options", "cause"),
    [
        ("gpt2", {}, "gpt2, is not one of"),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}}, "dynamic"),
    ],
)
def test_other_architectures_are_refused(model_type, options, cause):
    assert cause in packing_obstacle(tiny_model(model_type, **options).config)
