"""Norms, GELU and attention: ONNX's own operators, and spellings that no export here has."""

import numpy as np
import pytest
from support import runner
from support.onnx_builder import Input, OnnxModel, one_node
from support.onnx_check import check_onnx
from support.transformer import operator_counts

MICROSOFT = "com.microsoft"
ROWS = Input(["n", 3, 8])
WEIGHTS = np.linspace(-1, 2, 8, dtype=np.float32)
HIDDEN = np.float32(-np.inf)


@pytest.mark.parametrize(
    ("op", "operands", "attributes"),
    [
        ("Gelu", [ROWS], {}),
        ("BiasGelu", [ROWS, WEIGHTS], {}),
        ("FastGelu", [ROWS, WEIGHTS], {}),
        ("QuickGelu", [ROWS], {}),
        ("QuickGelu", [ROWS], {"alpha": 1.0}),
        ("SkipLayerNormalization", [ROWS, ROWS, WEIGHTS, WEIGHTS**2, -WEIGHTS], {"epsilon": 0.1}),
        ("SkipSimplifiedLayerNormalization", [ROWS, ROWS, WEIGHTS, -WEIGHTS], {}),
        ("FusedMatMul", [ROWS, ROWS], {"alpha": 0.5, "transB": 1}),
        ("FusedMatMul", [ROWS, ROWS], {"transA": 1, "transBatchA": 1, "transBatchB": 1}),
    ],
)
def test_microsoft_operators(op, operands, attributes):
    check_onnx(one_node(op, *operands, domain=MICROSOFT, **attributes), sizes=[2])


def test_norms():
    check_onnx(one_node("SimplifiedLayerNormalization", ROWS, WEIGHTS, opset=14))
    check_onnx(one_node("LayerNormalization", ROWS, WEIGHTS, WEIGHTS, axis=1, outputs=3))
    check_onnx(one_node("RMSNormalization", ROWS, Input([3, 8]), axis=1, opset=23))


QUERY, KEY = Input([2, 4, "n", 6]), Input([2, 2, "m", 6])
PAST = Input([2, 2, "p", 6])


@pytest.mark.parametrize(
    ("operands", "attributes"),
    [
        ([], {"is_causal": 1}),
        ([Input(["n", "m"], bool)], {"scale": 0.3}),
        ([Input([2, 1, "n", "m"])], {"is_causal": 1}),
        ([None, PAST, PAST], {"is_causal": 1, "outputs": 3}),
        ([None, None, None, [1, 0]], {"is_causal": 1}),
        ([], {"left_window_size": 2, "right_window_size": 1}),
        ([Input(["n", "m"])], {"softcap": 0.5, "qk_matmul_output_mode": 1}),
    ],
)
def test_attention_operator(operands, attributes):
    model = one_node("Attention", QUERY, KEY, KEY, *operands, opset=25, **attributes)
    check_onnx(model, sizes=[{"n": 1, "m": 1, "p": 9}, {"n": 6, "m": 6, "p": 3}, {"n": 9, "m": 2}])
    assert operator_counts(bytes(model))["Attention"] == ("softcap" not in attributes)


def test_attention_with_two_meanings_is_refused():
    model = one_node("Attention", QUERY, KEY, KEY, Input(["n", "m"]), opset=23, softcap=2.0)
    with pytest.raises(runner.RunnerError, match="softcap with a float mask needs opset 25"):
        runner.inspect(bytes(model))


def attention(between, *, leading=("b", 2), length="n", after=lambda model, weights: weights):
    """Its keys are stored transposed."""
    model = OnnxModel(18)
    query, key = model.input([*leading, length, 4]), model.input([*leading, 4, length])
    weights = model.node("Softmax", between(model, model.node("MatMul", query, key)))
    value = Input([*leading, length, 3])
    return model.output(model.node("MatMul", after(model, weights), value))


def masked_fill(model, scores):
    biased = model.node("Add", Input([2, "n", "n"]), scores)
    return model.node("Div", model.node("Where", Input(["n", 1], bool), -5.0, biased), 2.0)


def where_then_bias(model, scores):
    masked = model.node("Where", Input(["n", "n"], bool), scores, -3.0)
    return model.node("Sub", masked, Input(["b", 1, 1, "n"]))


def mask_between_reshapes(model, scores):
    heads = model.node("Reshape", scores, [3, 2, 5, 5])
    return model.node("Reshape", model.node("Add", heads, Input([3, 1, 5, 5])), [6, 5, 5])


def constant_mask(diagonal):
    mask = np.tril(np.ones((5, 5), bool), diagonal)
    return attention(lambda m, scores: m.node("Where", mask, scores, HIDDEN), length=5)


def keras_additive_mask():
    def floats(model):
        return model.node("Cast", "mask", to=1)

    def hide(model, scores):
        model.input(["b", 1, "n", "n"], bool, "mask")
        bias = model.node("Mul", model.node("Sub", 1.0, floats(model)), -1e9)
        return model.node("Add", scores, bias)

    return attention(hide, after=lambda model, weights: model.node("Mul", weights, floats(model)))


FUSED_ATTENTIONS = {
    "one_head": attention(lambda _, scores: scores, leading=()),
    "windows": attention(
        lambda m, x: m.node("Add", x, Input([3, 1, "n", "n"])), leading=("b", 3, 2)
    ),
    "masked_fill": attention(masked_fill),
    "where_then_bias": attention(where_then_bias),
    "mask_between_reshapes": attention(mask_between_reshapes, leading=(6,), length=5),
    "causal_constant": constant_mask(0),
    "nearly_causal_constant": constant_mask(1),
    "keras_additive_mask": keras_additive_mask(),
}


@pytest.mark.parametrize("name", FUSED_ATTENTIONS)
def test_attention_spellings(name):
    check_onnx(FUSED_ATTENTIONS[name], sizes=(2, 5))
    assert operator_counts(bytes(FUSED_ATTENTIONS[name]))["Attention"] == 1


def test_weights_that_are_needed_stay_unfused():
    model = attention(lambda _, x: x, after=lambda m, weights: m.output(weights) and weights)
    check_onnx(model)
    assert operator_counts(bytes(model))["Attention"] == 0


def tensorflow_norm(axis=-1, other_mean=False):
    model = OnnxModel(13)
    x = model.input(ROWS.shape)
    mean = model.node("ReduceMean", ROWS if other_mean else x, axes=[axis])
    deviation = model.node("Sub", x, mean)
    variance = model.node("ReduceMean", model.node("Mul", deviation, deviation), axes=[axis])
    root = model.node("Sqrt", model.node("Add", variance, 1e-3))
    factor = model.node("Mul", model.node("Reciprocal", root), WEIGHTS)
    shift = model.node("Sub", WEIGHTS**2, model.node("Mul", mean, factor))
    return model.output(model.node("Add", model.node("Mul", x, factor), shift))


@pytest.mark.parametrize(("options", "fused"), [({}, 1), ({"axis": 1}, 0), ({"other_mean": 1}, 0)])
def test_tensorflow_norm(options, fused):
    model = tensorflow_norm(**options)
    check_onnx(model)
    assert operator_counts(bytes(model))["LayerNorm"] == fused


def test_a_lone_residual_joins_the_norm():
    model = OnnxModel(17)
    model.output(model.node("LayerNormalization", model.node("Add", ROWS, ROWS), WEIGHTS))
    check_onnx(model)
    assert operator_counts(bytes(model)) == {"LayerNorm": 1}


@pytest.mark.parametrize("curve", ["Erf", "Tanh"])
@pytest.mark.parametrize("slope", [1.0, 1.01])
def test_only_the_true_gelu_is_recognised(curve, slope):
    model = OnnxModel(13)
    x = inner = model.input(ROWS.shape)
    if curve == "Tanh":
        square = model.node("Mul", model.node("Mul", x, 0.044715), x)
        inner = model.node("Mul", x, model.node("Add", square, 1.0))
    inner = model.node("Mul", inner, slope * (0.5**0.5 if curve == "Erf" else 0.7978845608))
    gate = model.node("Add", model.node(curve, inner), 1.0)
    model.output(model.node("Mul", model.node("Mul", x, 0.5), gate))
    check_onnx(model)
    assert (operator_counts(bytes(model)) == {"Gelu" if curve == "Erf" else "GeluTanh": 1}) == (
        slope == 1
    )
