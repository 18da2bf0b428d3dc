"""What the real converter writes for dynamic batches, image sizes and sequence lengths."""

from pathlib import Path

import pytest
from support import runner
from support.litert import random_array
from support.transformer import operator_counts
from support.whole_model import check_model

MODELS = sorted(Path(__file__).with_name("keras_exports").glob("*.tflite"))
SHAPES = {
    "convolutional": [(1, 2, 2, 3), (1, 16, 10, 3), (3, 6, 22, 3)],
    "attention": [(1, 1, 8), (1, 17, 8), (3, 6, 8)],
    "masked": [(1, 1, 8), (1, 17, 8), (3, 6, 8)],
    "lstm": [(1, 1, 8), (1, 2, 8), (1, 23, 8)],
    "gru": [(1, 1, 8), (1, 2, 8), (1, 23, 8)],
}
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)


def kind(model):
    return model.stem.split("_")[0]


@each_model
@pytest.mark.parametrize("case", range(3))
def test_agrees_with_litert(model, case, rng):
    check_model(model, [[random_array(rng, SHAPES[kind(model)][case])] for _ in range(8)])


@each_model
def test_shape_arithmetic_folds_away(model):
    (entry,) = runner.inspect(model)["entry_points"]
    assert -1 in entry["outputs"][0]["shape"]
    # A loop counts its turns in a tensor, and slices by that count.
    outside_loops = [
        node for node in entry["nodes"] if node["depth"] == 0 and node["op"] != "While"
    ]
    for node in outside_loops:
        assert node["op"] != "ReadDims", node["name"]
        if kind(model) == "masked":
            continue  # Its causal mask counts positions in tensors.
        if node["op"] != "DimValues" or kind(model) in ("convolutional", "attention"):
            assert any(output["type"] != "int32" for output in node["outputs"]), node["name"]


@each_model
def test_pinned_shape(model, rng):
    shape = SHAPES[kind(model)][2]
    flags = ["--shape", "x=" + "x".join(map(str, shape))]
    check_model(model, [[random_array(rng, shape)] for _ in range(8)], flags=flags)
    if kind(model) in ("convolutional", "attention"):
        (entry,) = runner.inspect(model, *flags)["entry_points"]
        assert entry["outputs"][0]["shape"][:-1] == list(shape[:-1])


@pytest.mark.parametrize(
    ("name", "norms", "attentions"),
    [("attention_f32", 4, 2), ("attention_dynrange", 4, 2), ("masked_f32", 2, 3)],
)
def test_transformers_are_fused(name, norms, attentions):
    counts = operator_counts(MODELS[0].with_stem(name))
    assert (counts["LayerNorm"], counts["Attention"]) == (norms, attentions)
    assert counts["Softmax"] == counts["Transpose"] == 0
