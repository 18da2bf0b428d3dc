"""Exports the tiny transformers beside this file, with seeded random weights.

They hold the ways in which PyTorch's two exporters spell norms, GELU and attention. They are
committed so that the tests need no PyTorch. Run this with `tests/` on PYTHONPATH and the packages
of `tests/requirements-large.txt`. It makes only the files that are missing.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
import transformers as hf
from support.torch_export import Call, Recipe, decoder, export
from torch import nn

SEQUENCE = {0: "batch", 1: "length"}
SIZES: dict[str, Any] = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 1}


def encoder(model: Any) -> Recipe:
    tokens = {name: torch.ones(2, 5, dtype=torch.int64) for name in ("ids", "mask")}
    call = Call(model, lambda m, ids, mask: m(input_ids=ids, attention_mask=mask)[0])
    return Recipe(call, tokens, {"ids": SEQUENCE, "mask": SEQUENCE})


def bert(attention: str) -> Recipe:
    config = hf.BertConfig(**SIZES, num_attention_heads=2, intermediate_size=16)
    config.hidden_size = 8  # Its table has 512 positions.
    config._attn_implementation = attention
    return encoder(hf.BertModel(config, add_pooling_layer=False))


def t5(attention: str) -> Recipe:
    """RMS norm, and unscaled scores with a bias for each head."""
    config = hf.T5Config(vocab_size=20, d_model=16, d_kv=4, d_ff=16, num_layers=1, num_heads=2)
    config._attn_implementation = attention
    return encoder(hf.T5EncoderModel(config))


def gpt2(attention: str) -> Recipe:
    """Packed projections, GELU by tanh, a causal mask and a cache."""
    config = hf.GPT2Config(**SIZES, n_head=2, n_inner=16, n_positions=64)
    config._attn_implementation = attention
    return decoder(hf.GPT2Model(config), layers=1, key_heads=2, depth=8)


def llama(attention: str) -> Recipe:
    """RMS norm, rotary positions, grouped key heads and a cache."""
    config = hf.LlamaConfig(
        **SIZES, num_attention_heads=4, num_key_value_heads=2, intermediate_size=16
    )
    config._attn_implementation = attention
    return decoder(hf.LlamaModel(config), layers=1, key_heads=2, depth=4)


def on_features(module: Any, function: Any) -> Recipe:
    return Recipe(Call(module, function), {"x": torch.randn(2, 5, 16)}, {"x": SEQUENCE})


def vit(attention: str) -> Recipe:
    """One projection, reshaped to five axes and then split."""
    block: Any = timm.models.vision_transformer.Block(16, 2, mlp_ratio=1, qkv_bias=True)
    block.attn.fused_attn = attention == "sdpa"
    return on_features(block, lambda m, x: m(x))


def builtin(_: str) -> Recipe:
    """PyTorch's own layers, which put the sequence first and join batch and heads."""
    torch.backends.mha.set_fastpath_enabled(False)  # It cannot be exported.
    layers = nn.MultiheadAttention(16, 2, batch_first=True)

    def forward(m: Any, x: Any) -> Any:
        x = m(x, x, x, need_weights=False)[0]
        x = nn.functional.gelu(m(x, x, x)[0] + x, approximate="tanh")
        normed: Any = nn.functional.layer_norm(x, [16])
        heads = normed.unflatten(-1, (2, 8)).transpose(1, 2)
        heads = nn.functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True)
        return heads.transpose(1, 2).flatten(2)

    return on_features(layers, forward)


EXPORTS: list[tuple[Callable[[str], Recipe], str, str, int]] = [
    (bert, "eager", "script", 11),
    (bert, "sdpa", "script", 14),
    (bert, "eager", "dynamo", 18),
    (bert, "sdpa", "dynamo", 20),
    (bert, "sdpa", "dynamo", 23),
    (t5, "eager", "script", 13),
    (gpt2, "eager", "script", 14),
    (gpt2, "sdpa", "dynamo", 18),
    (llama, "sdpa", "script", 17),
    (llama, "eager", "dynamo", 18),
    (llama, "sdpa", "dynamo", 23),
    (vit, "eager", "script", 12),
    (vit, "sdpa", "dynamo", 18),
    (builtin, "sdpa", "script", 14),
    (builtin, "sdpa", "dynamo", 18),
]

if __name__ == "__main__":
    for make, attention, exporter, opset in EXPORTS:
        path = Path(__file__).with_name(f"{make.__name__}_{attention}_{exporter}_{opset}.onnx")
        if path.exists():
            continue
        torch.manual_seed(1)
        recipe = make(attention)
        # Scales start at one and biases at zero, which would let the exporter drop them.
        for weights in recipe.module.parameters():
            weights.data += 0.3 * torch.randn(weights.shape)
        export(recipe, path, dynamo=exporter == "dynamo", opset=opset)
