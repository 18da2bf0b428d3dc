"""Networks that ONNX Runtime's tools quantize, in each of their formats."""

import numpy as np
import pytest
from support import runner
from support.onnx_builder import OnnxModel
from support.onnx_check import check_onnx, check_onnx_model
from support.onnx_quantize import assert_on_integer_kernels, operators, quantize
from support.onnx_runtime import OnnxRuntime

# Weights keep to 7 bits, since ONNX Runtime's products of uint8 by int8 saturate without VNNI.
SEVEN_BITS = {"weight_type": "QInt8", "reduce_range": True}


def noise(model, count=4, sizes=1):
    oracle = OnnxRuntime(model)
    return [oracle.random_inputs(seed, sizes) for seed in range(count)]


def weights(*shape):
    spread = 2 / np.sqrt(np.prod(shape[1:]) if len(shape) > 1 else 100)
    return np.random.default_rng(shape).normal(0, spread, shape).astype(np.float32)


def convolutional(upsamples=True):
    """It has six products, and a seventh if it upsamples with one."""
    model = OnnxModel(13)
    node = model.node

    def conv(x, outputs, inputs, taps=1, **attributes):
        operands = [weights(outputs, inputs, taps, taps), weights(outputs)]
        return node("Conv", x, *operands, pads=[taps // 2] * 4, **attributes)

    x = node("Relu", conv(model.input(["n", 3, 16, 16]), 8, 3, 3))
    y = node("Clip", conv(x, 8, 1, 3, group=8), 0.0, 6.0)
    x = node("Add", x, conv(y, 8, 8))
    x = node("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    gate = node("Sigmoid", conv(node("GlobalAveragePool", x), 8, 8))
    y = node("LeakyRelu", conv(x, 4, 8, 3), alpha=0.1)
    x = node("Concat", node("Mul", x, gate), y, axis=1)
    x = node("Resize", x, None, np.float32([1, 1, 2, 2]), mode="nearest")
    x = node("AveragePool", x, kernel_shape=[4, 4], strides=[4, 4])
    if upsamples:
        x = node("ConvTranspose", x, weights(12, 3, 2, 2), weights(3), strides=[2, 2])
    x = node("Gemm", node("Flatten", x), weights(10, 192), weights(10), transB=1)
    return model.output(x)


def dense(squares=False):
    """It has two products, and a third of two computed matrices if it squares."""
    model = OnnxModel(13)
    node = model.node
    x = model.input([2, "n", 24])
    y = node("Relu", node("Add", node("MatMul", x, weights(24, 32)), weights(32)))
    y = node("Add", weights(24), node("MatMul", y, weights(32, 24)))
    return model.output(node("MatMul", y, node("Transpose", x, perm=[0, 2, 1])) if squares else y)


def float_nodes(model):
    """Those that make floats, by operator."""
    return [n["op"] for n in runner.nodes(model) if "float32" in str(n["outputs"])]


@pytest.mark.parametrize(
    "options",
    [
        {"activation_type": "QInt8", "per_channel": True},
        {"activation_type": "QUInt8", "extra_options": {"DedicatedQDQPair": True}},
        # As PyTorch writes it: float weights with their own pair, and clamps left in.
        {"extra_options": {"AddQDQPairToWeight": True, "QDQKeepRemovableActivations": True}},
        {"activation_type": "QUInt8", "per_channel": True, "quant_format": "QOperator"},
    ],
    ids=["int8", "uint8", "pairs", "operators"],
)
def test_static_convolutional(options):
    in_pairs = "quant_format" not in options
    source = convolutional(upsamples=in_pairs)
    runs = noise(source, sizes=2)
    model = quantize(source, runs, **SEVEN_BITS, **options)
    check_onnx_model(model, runs, quantized=True)
    assert_on_integer_kernels(model, products=7 if in_pairs else 6)
    # Only in pairs does the average pool keep its input's scale.
    assert float_nodes(model) == (["Convert"] if in_pairs else ["Convert", "Pool", "Convert"])


@pytest.mark.parametrize("quant_format", ["QDQ", "QOperator"])
def test_static_dense(quant_format):
    runs = noise(dense(), sizes=9)
    types = {"activation_type": "QUInt8", "weight_type": "QUInt8"}
    model = quantize(dense(squares=True), runs, quant_format=quant_format, **types)
    check_onnx_model(model, runs, quantized=True)
    assert_on_integer_kernels(model, products=3)


def test_sixteen_bits_run_in_float():
    runs = noise(dense(), sizes=9)
    extra = {"UseQDQContribOps": True}
    check_onnx_model(quantize(dense(), runs, activation_type="QUInt16", extra_options=extra), runs)


def test_dynamic_dense_is_a_quantizer_and_a_product():
    model = quantize(dense(), per_channel=True, **SEVEN_BITS)
    check_onnx(model)
    assert operators(model) == ["DynamicQuantize", "MatMul"] * 2


def test_dynamic_dense_with_a_zero_point_for_each_channel():
    model = quantize(dense(), per_channel=True, weight_type="QUInt8")
    check_onnx_model(model, noise(model, sizes=9), quantized=True)
    assert all(node["kernel"] != "reference" for node in runner.nodes(model))


def test_dynamic_convolutional():
    model = quantize(convolutional(upsamples=False), weight_type="QUInt8")
    check_onnx_model(model, noise(model, sizes=2), quantized=True)
    assert_on_integer_kernels(model, products=6)
    assert "Cast" not in operators(model)
    assert operators(model).count("Transpose") <= 2


@pytest.mark.parametrize(
    "options", [{"per_channel": True, **SEVEN_BITS}, {"weight_type": "QUInt8"}]
)
def test_dynamic_lstm(options):
    source = OnnxModel(13)
    operands = [source.input([6, 2, 8]), weights(2, 64, 8), weights(2, 64, 16), weights(2, 128)]
    source.output(source.node("LSTM", *operands, hidden_size=16, direction="bidirectional"))
    model = quantize(source, **options)
    assert b"DynamicQuantizeLSTM" in model
    check_onnx_model(model, noise(model), quantized=True)


@pytest.mark.large
@pytest.mark.parametrize("quant_format", ["QDQ", "QOperator"])
def test_mobilenet_runs_as_its_tflite_twin_does(zoo, quant_format):
    source = zoo / "mobilenet_v2_224_f32.onnx"
    runs = noise(source)
    options = {"activation_type": "QUInt8", "per_channel": True, "quant_format": quant_format}
    model = quantize(source, runs, **SEVEN_BITS, **options)
    check_onnx_model(model, runs, quantized=True, reference_runs=0)
    ours, twin = operators(model), operators(zoo / "mobilenet_v2_224_int8.tflite")
    for op in ("Chain", "Conv", "Binary"):
        assert ours.count(op) <= twin.count(op), op
