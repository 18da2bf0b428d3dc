"""Real exporters' transformers: their parts are fused, and their results are right."""

from pathlib import Path

import pytest
from support import runner
from support.onnx_check import check_onnx
from support.onnx_runtime import OnnxRuntime
from support.transformer import arena_bytes, check_carried_cache, operator_counts, text_inputs

FOLDER = Path(__file__).with_name("transformer_exports")
MODELS = sorted(FOLDER.glob("*.onnx"))
# The norms and attentions of each.
PARTS = {
    "bert": (3, 1),
    "builtin": (1, 3),
    "gpt2": (3, 1),
    "llama": (3, 1),
    "masked": (2, 3),
    "t5": (3, 1),
    "vit": (2, 1),
}
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)


def kind(model):
    return model.stem.split("_")[0]


@each_model
def test_is_fused(model):
    counts = operator_counts(model)
    assert (counts["LayerNorm"], counts["Attention"]) == PARTS[kind(model)]
    assert counts["Softmax"] == counts["Reduce"] - (kind(model) == "masked") == 0
    if kind(model) in ("bert", "vit"):
        assert counts["Transpose"] == counts["Slice"] - (kind(model) == "bert") == 0
        # GELU is one stage of the product before it.
        assert counts["Erf"] == counts["Gelu"] == 0


@each_model
def test_agrees_with_onnx_runtime(model, rng):
    oracle = OnnxRuntime(model)
    sizes = [(1, 1, 0), (2, 7, 0), (3, 1, 9), (1, 51, 4)]
    if model.stem == "builtin_sdpa_script_14":
        sizes = [(2, 5, 0)]  # Tracing this layer fixes the example's shape.
    for batch, length, past in sizes:
        if oracle.inputs[0].name == "ids":
            inputs = text_inputs(oracle, rng, batch, length, past)
        else:
            inputs = [rng.uniform(-1, 1, (batch, length, oracle.inputs[0].shape[2])).astype("f")]
        check_onnx(model, inputs, tolerance=1e-4)


@pytest.mark.parametrize("model", [m for m in MODELS if kind(m) == "bert"], ids=lambda m: m.stem)
def test_a_padding_mask_never_becomes_a_square(model):
    small, large = (arena_bytes(model, ids=(1, n), mask=(1, n)) for n in (128, 512))
    assert large <= 4 * small


@pytest.mark.parametrize("model", sorted(FOLDER.glob("builtin*")), ids=lambda path: path.stem)
def test_a_causal_mask_becomes_a_flag(model):
    (entry,) = runner.inspect(model)["entry_points"]
    assert not any(node["op"] in ("Select", "Range") for node in entry["nodes"])


@pytest.mark.parametrize("name", ["gpt2_eager_script_14", "llama_sdpa_dynamo_23"])
def test_a_cache_is_carried_from_empty(name, rng, tmp_path):
    check_carried_cache(FOLDER / f"{name}.onnx", rng, tmp_path)
