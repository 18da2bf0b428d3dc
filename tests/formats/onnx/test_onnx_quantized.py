"""Single quantized operators, against ONNX Runtime."""

import ml_dtypes
import numpy as np
import pytest
from support import runner
from support.check import check_refused
from support.onnx_builder import Input, OnnxModel, element_type, one_node
from support.onnx_check import check_onnx
from support.onnx_quantize import assert_on_integer_kernels, operators

MICROSOFT = "com.microsoft"
f32 = np.float32


def integers(shape, dtype, seed=0):
    """int8 keeps to 7 bits, where ONNX Runtime's products cannot saturate."""
    low, high = (-63, 63) if dtype == np.int8 else (0, 255)
    return np.random.default_rng(seed).integers(low, high, shape, dtype, endpoint=True)


def scales(shape, typical=0.01):
    return np.random.default_rng(1).uniform(0.5 * typical, 2 * typical, shape).astype(f32)


def grid(scale, zero_point, dtype=np.uint8):
    """The zero point is given as for int8."""
    return [f32(scale), dtype(zero_point + (128 if dtype == np.uint8 else 0))]


def typed_node(op, *operands, dtype, **attributes):
    """ONNX's own inference knows no types for Microsoft's operators."""
    model = OnnxModel()
    model.output(model.node(op, *operands, domain=MICROSOFT, **attributes))
    model.graph.output[0].type.tensor_type.elem_type = element_type(dtype)
    return model


@pytest.mark.parametrize(
    ("scale", "zero_point", "attributes"),
    [
        (f32(0.01), np.uint8(100), {}),
        (f32(0.01), np.int8(-5), {}),
        (f32(1e-4), np.uint16(30000), {}),
        (f32(0.01), None, {}),
        (scales(7), integers(7, np.int8), {"axis": -2}),
        (scales((2, 3, 4)), integers((2, 3, 4), np.uint8), {"axis": 1, "block_size": 3}),
    ],
)
def test_conversions(scale, zero_point, attributes):
    model = OnnxModel()
    stored = model.node("QuantizeLinear", Input([2, 7, 4]), scale, zero_point, **attributes)
    given = Input([2, 7, 4], np.uint8 if zero_point is None else zero_point.dtype)
    reals = model.node("DequantizeLinear", given, scale, zero_point, **attributes)
    check_onnx(model.output(stored, reals), steps=1)


@pytest.mark.parametrize("dtype", [ml_dtypes.int4, ml_dtypes.uint4])
def test_four_bits(dtype):
    model = OnnxModel()
    pair = [f32(0.125), np.array(3, dtype)]
    x = model.node("DequantizeLinear", model.node("QuantizeLinear", Input([3, 8]), *pair), *pair)
    stored = (integers((8, 5), np.uint8) % 8).astype(dtype)
    weights = model.node("DequantizeLinear", stored, scales((2, 5)), axis=0, block_size=4)
    check_onnx(model.output(model.node("MatMul", x, weights)))


@pytest.mark.parametrize("offset", [-3, 0, 3])
def test_dynamic_quantize_rounds_exactly(offset):
    x = np.random.default_rng(0).uniform(-1, 2, (3, 7001)).astype(f32) + f32(offset)
    check_onnx(one_node("DynamicQuantizeLinear", Input(x.shape), outputs=3), [x], tolerance=0)


def test_dynamic_quantize_of_zeros():
    check_onnx(one_node("DynamicQuantizeLinear", Input([5]), outputs=3), [np.zeros(5, f32)])


@pytest.mark.parametrize(
    ("dtype", "groups", "space", "channels"),
    [(np.uint8, 1, (9, 8), ()), (np.int8, 8, (9, 8), 8), (np.uint8, 2, (11,), 8)],
)
def test_qlinear_conv(dtype, groups, space, channels):
    model = one_node(
        "QLinearConv",
        Input([2, 8, *space], dtype),
        *grid(0.02, 9, dtype),
        integers((8, 8 // groups, *[3] * len(space)), np.int8),
        scales(channels),
        np.zeros(channels, np.int8),
        *grid(0.1, -4, dtype),
        np.arange(-4000, 4000, 1000, np.int32),
        group=groups,
        pads=[1] * 2 * len(space),
    )
    check_onnx(model, steps=1)
    assert_on_integer_kernels(model, products=1)


@pytest.mark.parametrize("b", [integers((20, 9), np.uint8), Input([3, 20, 9], np.uint8)])
def test_qlinear_matmul(b):
    a = Input([3, 5, 20], np.uint8)
    model = one_node("QLinearMatMul", a, *grid(0.02, 9), b, *grid(0.01, -3), *grid(0.1, 0))
    check_onnx(model, steps=1)
    assert_on_integer_kernels(model, products=1)


@pytest.mark.parametrize("zero_point", [None, np.uint8(77), Input([], np.uint8)])
@pytest.mark.parametrize("op", ["MatMulInteger", "ConvInteger"])
def test_integer_sums_are_exact(op, zero_point):
    shape, attributes = (
        ((6, 19), {}) if op == "MatMulInteger" else ((19, 3, 3, 3), {"pads": [1] * 4})
    )
    operands = [Input([2, 3, 5, 6], np.uint8), integers(shape, np.uint8), zero_point, np.uint8(9)]
    model = one_node(op, *operands, **attributes)
    check_onnx(model)
    assert_on_integer_kernels(model, products=1)


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_a_pad_of_zeros_is_not_one_of_zero_points(dtype, is_constant):
    model = OnnxModel()
    padded = model.node("Pad", model.input([1, 3, 4, 5], dtype), [0, 0, 1, 1] * 2)
    zero_point = dtype(77) if is_constant else model.input([], dtype)
    model.output(model.node("ConvInteger", padded, integers((2, 3, 3, 3), dtype), zero_point))
    check_onnx(model)


@pytest.mark.parametrize("zero_points", [integers(7, np.uint8), Input([7], np.uint8)])
def test_a_zero_point_for_each_column(zero_points):
    b = integers((6, 7), np.uint8)
    check_onnx(one_node("MatMulInteger", Input([3, 6], np.uint8), b, np.uint8(4), zero_points))


IMAGE = [Input([2, 3, 6, 5], np.uint8), *grid(0.03, 5)]
SECOND = [Input([2, 3, 6, 5], np.uint8), *grid(0.02, -20)]
RESULT = grid(0.04, 10)


@pytest.mark.parametrize(
    ("op", "operands", "attributes"),
    [
        ("QLinearAdd", [*IMAGE, *SECOND, *RESULT], {}),
        ("QLinearAdd", [*IMAGE, np.uint8(200), *grid(0.01, 0), *RESULT], {}),
        ("QLinearMul", [*IMAGE, integers((3, 1, 1), np.uint8), *grid(0.01, 0), *RESULT], {}),
        ("QLinearSigmoid", [*IMAGE, *grid(1 / 256, -128)], {}),
        ("QLinearLeakyRelu", [*IMAGE, *RESULT], {"alpha": 0.2}),
        ("QLinearSoftmax", [*IMAGE, *grid(1 / 256, -128)], {"axis": 1, "opset": 13}),
        ("QLinearSoftmax", [*IMAGE, *grid(1 / 256, -128)], {"axis": 2, "opset": 11}),
        ("QLinearConcat", [*RESULT, *IMAGE, *SECOND], {"axis": 1}),
        ("QLinearWhere", [Input([2, 3, 6, 5], bool), *IMAGE, *SECOND, *RESULT], {}),
        ("QLinearGlobalAveragePool", [*IMAGE, *RESULT], {}),
        ("QLinearGlobalAveragePool", [*IMAGE, *RESULT], {"channels_last": 1}),
        ("QLinearAveragePool", [*IMAGE, *RESULT], {"kernel_shape": [3, 2], "pads": [1, 0, 1, 1]}),
        (
            "QGemm",
            [Input([4, 9], np.uint8), *grid(0.02, 3), integers((5, 9), np.int8), scales(5)]
            + [np.zeros(5, np.int8), np.arange(5, dtype=np.int32) * 900, *RESULT],
            {"transB": 1},
        ),
    ],
)
def test_microsoft_operators(op, operands, attributes):
    check_onnx(typed_node(op, *operands, dtype=np.uint8, **attributes), steps=1)


@pytest.mark.parametrize("zero_points", [None, integers(9, np.uint8)])
def test_dynamic_quantize_matmul(zero_points):
    b = integers((20, 9), np.int8 if zero_points is None else np.uint8)
    operands = [Input(["n", 20]), b, scales(9), zero_points, scales(9, 1)]
    model = typed_node("DynamicQuantizeMatMul", *operands, dtype=f32)
    check_onnx(model)
    assert_on_integer_kernels(model, products=1 if zero_points is None else 2)


def test_matmul_integer_to_float():
    operands = [Input([3, 20], np.uint8), integers((20, 9), np.int8), f32(0.1), scales(9)]
    check_onnx(typed_node("MatMulIntegerToFloat", *operands, np.uint8(7), dtype=f32))


@pytest.mark.parametrize(
    ("depth", "bits", "zero_points", "level"),
    [(40, 4, integers((6, 2), np.uint8), 0), (48, 8, None, 0), (48, 4, None, 4)],
)
def test_matmul_n_bits(depth, bits, zero_points, level):
    signed_scales = scales(18) * np.resize(f32([1, -1]), 18)
    operands = [Input([5, depth]), integers((6, 3, 2 * bits), np.uint8), signed_scales, zero_points]
    sizes = {"K": depth, "N": 6, "bits": bits, "block_size": 16, "accuracy_level": level}
    model = typed_node("MatMulNBits", *operands, dtype=f32, **sizes)
    # At level 4, each engine quantizes the input in its own way.
    check_onnx(model, tolerance=0.02 if level else 1e-5)
    assert ("DynamicQuantize" in operators(model)) == (level == 4)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_a_table_stays_in_bytes(axis):
    shape = (4000, 64)
    count = () if axis is None else shape[axis]
    model = OnnxModel()
    table = [integers(shape, np.uint8), scales(count), integers(count, np.uint8)]
    rows = model.node(
        "Gather", model.node("DequantizeLinear", *table, axis=axis), Input([2, 3], np.int64)
    )
    check_onnx(model.output(rows), [np.array([[0, 3999, -1], [7, 7, 8]])])
    assert runner.inspect(model)["weight_bytes"] < 1.5 * np.prod(shape)


def test_pairs_with_several_users():
    """The product's floats are an output too, so they must not be rounded for the others."""
    model = OnnxModel()

    def pair(x, scale):
        stored = model.node("QuantizeLinear", x, *grid(scale, 3))
        return model.node("DequantizeLinear", stored, *grid(scale, 3))

    x = model.input([4, 12])
    weights = model.node("DequantizeLinear", integers((12, 12), np.int8), f32(1 / 64))
    y = model.node("MatMul", pair(x, 1 / 64), weights)
    z = model.node("Add", pair(y, 1 / 16), pair(y, 1 / 32))
    check_onnx(
        model.output(y, pair(model.node("Relu", z), 1 / 32), model.node("MatMul", x, weights))
    )
    kernels = [node["kernel"] for node in runner.nodes(model) if "MatMul" in node["op"]]
    assert ["int8" in kernel for kernel in kernels] == [True, False]


@pytest.mark.parametrize(
    ("operands", "attributes", "message"),
    [
        ([Input([2, 3], np.uint8), scales(4)], {}, "element count"),
        ([Input([2, 3], np.uint8), scales(3)], {"axis": 2}, "axis"),
        ([Input([2, 3], np.uint8), f32(1), np.int8(0)], {}, "must be uint8"),
        ([Input([2, 3], np.uint8), scales((2, 1))], {"block_size": -3}, "block size is -3"),
    ],
)
def test_bad_grids(operands, attributes, message):
    check_refused(one_node("DequantizeLinear", *operands, **attributes), message)
