"""Models with random weights, small enough to build in a test."""

import torch
from transformers import AutoConfig, AutoModelForCausalLM


def tiny_model(model_type, **overrides):
    sizes = {
        "vocab_size": 100,
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 8,
        "max_position_embeddings": 512,
        # Large weights make attention sharp, so that a wrong mask changes the output.
        "initializer_range": 0.3,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **sizes | overrides)
    return AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
