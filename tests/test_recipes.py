"""Wrong results and failures that people have reported of other engines, as small models.

Each is compared with LiteRT or ONNX Runtime where that can run it, and with the value worked out
by hand where that is short.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import runner
from support.check import check, check_refused, check_results, check_stream
from support.litert import random_array
from support.onnx_builder import Input, OnnxModel, one_node
from support.onnx_check import check_onnx
from support.onnx_runtime import OnnxRuntime
from support.tflite_builder import Model, Type, int8


def floats(values):
    return np.array(values, np.float32)


def check_by_hand(model, inputs, expected):
    check_results(bytes(model), [inputs], [[floats(expected)]], 1e-6, [0])


@pytest.mark.parametrize(
    ("rounding", "indices"),
    [("round_prefer_ceil", [1, 5, 8, 11, 15, 18]), ("round_prefer_floor", [1, 4, 8, 11, 14, 18])],
)
@pytest.mark.parametrize("outer", [[], [1, 1, 1]], ids=["list", "image"])
def test_nearest_resize_at_a_tie(outer, rounding, indices):
    rule = {"mode": "nearest", "nearest_mode": rounding}
    model = one_node("Resize", Input([*outer, 20]), None, None, [*outer, 6], **rule)
    (taken,) = check_onnx(model, [floats(range(20)).reshape(*outer, 20)])
    assert_array_equal(taken.ravel(), indices)


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"align_corners": False}, [5, 4.2]),
        ({"align_corners": True}, [5, 5 - 4 / 9]),
        ({"half_pixel_centers": True}, [5, 5, 5, 4.2]),
    ],
)
def test_bilinear_resize_in_each_convention(options, start):
    g = Model()
    g.output(g.op("RESIZE_BILINEAR", [g.input((1, 2, 2, 1)), [10, 10]], **options))
    (image,) = check(g, [floats([5, 1, 1, 5]).reshape(1, 2, 2, 1)])
    assert_allclose(image[0, 0, : len(start), 0], start, rtol=1e-6)


def test_same_padding_with_dilation(rng):
    image, weights = random_array(rng, (1, 1, 8, 8)), random_array(rng, (1, 1, 3, 3))
    same, padded = (
        one_node("Conv", Input(image.shape), weights, dilations=[2, 2], **padding)
        for padding in ({"auto_pad": "SAME_UPPER"}, {"pads": [2] * 4})
    )
    (expected,) = OnnxRuntime(padded).run([image])
    assert expected.shape == (1, 1, 8, 8)
    check_by_hand(same, [image], expected)


@pytest.mark.parametrize("dilation", [2, 4])
@pytest.mark.parametrize("op", ["CONV_2D", "DEPTHWISE_CONV_2D"])
def test_dilation_spreads_an_impulse(op, dilation):
    g = Model()
    weights = np.ones((2 if op == "CONV_2D" else 1, 3, 3, 2), np.float32)
    options = {"dilation_w_factor": dilation, "dilation_h_factor": dilation}
    operands = [g.input((1, 11, 11, 2)), weights, floats([0, 0])]
    g.output(g.op(op, operands, padding="SAME", stride_w=1, stride_h=1, **options))
    impulse, expected = np.zeros((1, 11, 11, 2), np.float32), np.zeros((11, 11))
    impulse[0, 5, 5, 0] = 1
    taps = slice(5 - dilation, 6 + dilation, dilation)
    expected[taps, taps] = 1
    assert_array_equal(check(g, [impulse])[0][0, :, :, 0], expected)


def test_quantized_convolution_with_a_long_even_filter(rng):
    g = Model()
    weights = g.constant(rng.integers(-127, 128, (16, 32, 1, 1)), int8(0.01))
    bias = g.constant(np.zeros(16), Type(np.int32, 0.0002))
    operands = [g.input((1, 256, 1, 1), int8(0.02, 3)), weights, bias]
    options = {"padding": "SAME", "fused_activation_function": "RELU"}
    g.output(g.op("CONV_2D", operands, int8(0.05, -128), stride_w=1, stride_h=1, **options))
    assert check(g)[0].shape == (1, 256, 1, 16)


@pytest.mark.parametrize("filter_size", [(3, 5), (4, 2)])
def test_transposed_convolution_pads_height_and_width_apart(filter_size, rng):
    g = Model()
    operands = [[1, 100, 108, 8], random_array(rng, (8, *filter_size, 3)), g.input((1, 50, 54, 3))]
    g.output(g.op("TRANSPOSE_CONV", operands, np.float32, padding="SAME", stride_w=2, stride_h=2))
    assert check(g)[0].shape == (1, 100, 108, 8)


def test_an_average_counts_padding_but_not_what_lies_past_it():
    window = {"kernel_shape": [7], "strides": [3], "pads": [3, 3], "ceil_mode": 1}
    model = one_node("AveragePool", Input([1, 2, 9]), count_include_pad=1, **window)
    (means,) = check_onnx(model, [np.ones((1, 2, 9), np.float32)])
    assert_allclose(means[0, 0], [4 / 7, 1, 6 / 7, 3 / 6], rtol=1e-6)


def test_no_window_starts_in_the_padding():
    window = {"kernel_shape": [2], "strides": [2], "pads": [1, 1], "ceil_mode": 1}
    model = one_node("AveragePool", Input([1, 1, 3]), opset=22, **window)
    assert_array_equal(check_onnx(model, [floats([[[1, 2, 4]]])])[0], [[[1, 3]]])


def test_a_pool_rounds_its_size_up():
    window = {"kernel_shape": [2, 2], "strides": [2, 2], "ceil_mode": 1}
    (image,) = check_onnx(one_node("MaxPool", Input([1, 32, 23, 23]), **window))
    assert image.shape == (1, 32, 12, 12)


@pytest.mark.parametrize(
    ("op", "a", "b"), [("Add", [2, 3], [1, 3]), ("Mul", [8, 32, 900, 4], [8, 1, 900, 4])]
)
def test_a_broadcast_reaches_every_element(op, a, b):
    check_onnx(one_node(op, Input(a), Input(b)))


def test_a_broadcast_aligns_the_last_axes():
    model = one_node("Add", Input([5, 2]), [0.0, 1.0])
    assert_array_equal(check_onnx(model, [np.zeros((5, 2), np.float32)])[0], [[0, 1]] * 5)


def test_gemm_keeps_its_scales():
    model = one_node("Gemm", Input([1, 2]), [[1.0], [2.0]], [3.0], alpha=10.0, beta=0.5)
    assert_array_equal(check_onnx(model, [floats([[4, 5]])])[0], [[141.5]])


def test_negative_indices_and_axes():
    rows = floats([[1, 2, 3], [4, 5, 6]])
    assert_array_equal(check_onnx(one_node("Gather", Input([2, 3]), -1), [rows])[0], rows[1])
    g = Model()
    g.output(*g.ops("UNPACK", [g.input((2, 3))], [np.float32] * 3, num=3, axis=-1))
    assert_array_equal(check(g, [rows]), rows.T)


def test_a_slice_with_too_few_ends_is_refused():
    g = Model()
    operands = [g.input((128, 8, 32)), [0, 0, 0], g.input((1,), np.int32), [1, 1, 1]]
    g.output(g.op("STRIDED_SLICE", operands))
    check_refused(g, "STRIDED_SLICE.*1")


@pytest.mark.parametrize(
    ("bounds", "masks", "index"),
    [
        (
            ([0, 0, 0], [0, 3, 0], [1, 1, 1]),
            {"ellipsis_mask": 1, "begin_mask": 6, "end_mask": 4},
            np.s_[..., :3, :],
        ),
        (([1], [0], [-1]), {"shrink_axis_mask": 1}, np.s_[1]),
    ],
)
def test_slice_masks(bounds, masks, index, rng):
    g, x = Model(), random_array(rng, (2, 4, 2))
    g.output(g.op("STRIDED_SLICE", [g.input(x.shape), *bounds], **masks))
    check_by_hand(g, [x], x[index])
    if "ellipsis_mask" in masks:
        check(g, [x])


def test_products_of_empty_tensors(rng):
    g = OnnxModel()
    product = g.node("MatMul", Input([1, "n", 1030]), random_array(rng, (1030, 768)))
    g.output(g.node("Add", product, random_array(rng, (768,))))
    assert check_onnx(g, sizes=[0])[0].shape == (1, 0, 768)
    model = one_node("MatMul", Input([0, 2]), Input([2]))
    check_by_hand(model, [np.zeros((0, 2), np.float32), floats([1, 2])], [])


@pytest.mark.parametrize("op", ["MEAN", "MUL", "FULLY_CONNECTED"])
def test_int8_rounds_once_and_alike_on_every_instruction_set(op, rng):
    g = Model()
    x, weights = random_array(rng, (400, 5), np.int8), rng.integers(-127, 128, (1, 5))
    a, b, reals = g.input(x.shape, int8(0.031, 3)), g.constant(weights, int8(0.007)), x - 3.0
    operands, exact = {
        "MEAN": ([a, [1]], 0.031 * reals.mean(1)),
        "MUL": ([a, b], 0.031 * 0.007 * reals * weights),
        "FULLY_CONNECTED": ([a, b, None], 0.031 * 0.007 * reals @ weights.T),
    }[op]
    g.output(g.op(op, operands, int8(0.043, -2)))
    (stored,) = check(g, [x])
    # One rounding is never more than half a step out.
    assert np.abs(stored - np.clip(exact / 0.043 - 2, -128, 127)).max() <= 0.5001
    for isa in runner.isas():
        assert_array_equal(runner.run(g, [x], isa=isa)[0], stored)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_approximations_hold_at_extremes(dtype):
    g = OnnxModel()
    x = g.input([4], dtype)
    g.output(g.node("Sigmoid", x), g.node("Gelu", x, approximate="tanh"))
    numbers = np.array([-100, -90, 90, 100], dtype)
    check_onnx(g, [numbers])
    for isa in runner.isas():
        outputs = runner.run(g, [numbers], isa=isa)
        assert_allclose(outputs, [[0, 0, 1, 1], [0, 0, 90, 100]], atol=1e-6)


def test_a_run_leaves_its_input_alone(tmp_path):
    """Each run of `verify` reads the same memory, which its two executors share."""
    g = Model()
    g.output(g.op("NEG", [g.op("ADD", [g.op("SQUARE", [g.input((64,))]), 1.0])]))
    x = np.linspace(-2, 2, 64, dtype=np.float32)
    first, second = check_stream(g, [[x], [x]])
    assert_array_equal(first, second)
    (tmp_path / "model").write_bytes(bytes(g))
    assert runner.output_of("verify", tmp_path / "model", "--runs", 2).startswith("ok")


def test_a_cache_grows_from_nothing(rng):
    """tests/engine/shapes_test.cc also has one executor go back to a smaller size."""
    g = OnnxModel()
    past, token = g.input([1, "past", 3], name="past"), g.input([1, 1, 3])
    present = g.node("Concat", past, token, axis=1)
    g.output(present, g.node("ReduceSum", present, [1]))
    check_onnx(g, sizes=[0, 1, 2, 1])
    tokens = random_array(rng, (3, 1, 1, 3))
    cache, sums = runner.run(g, [tokens], flags=["--stream", "--carry", f"{present}=past"])
    assert_array_equal(cache[0], tokens[:, 0, 0])
    assert_allclose(sums, np.cumsum(tokens, 0), atol=1e-6)
