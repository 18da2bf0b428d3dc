"""Products, pools, resizing, padding and normalizations, against ONNX Runtime.

ONNX's own cases pass every operand as an input. Here they are constants, as in real models, and
sizes are dynamic.
"""

import numpy as np
import pytest
from support import runner
from support.onnx_builder import Input, OnnxModel, one_node
from support.onnx_check import check_onnx

SEQUENCE, IMAGE, VOLUME = ["n", 4, "w"], ["n", 4, "h", "w"], ["n", 4, "d", "h", "w"]
SIZES = [{"n": 2, "d": 5, "h": 7, "w": 10}, {"n": 1, "d": 6, "h": 8, "w": 9}]


def floats(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


def positive(*shape):
    return floats(*shape) + 1.5


def scales(*values):
    return np.array(values, np.float32)


def case(op, *operands, **attributes):
    return pytest.param(op, operands, attributes, id=op)


def resize(shape, factors=None, sizes=None, coordinates=None, **attributes):
    operands = [Input(shape), None, factors and scales(*factors), sizes]
    return case("Resize", *operands, coordinate_transformation_mode=coordinates, **attributes)


CEILED = {"kernel_shape": [3, 2], "strides": [2, 3], "pads": [1, 1, 1, 1], "ceil_mode": 1}
CASES = [
    case("Gemm", Input(["n", 4]), floats(5, 4), floats(1, 5), transB=1, beta=0.5),
    case("Gemm", Input([4, "n"]), floats(4, 5), floats(5), transA=1, alpha=0.5),
    case("MatMul", Input(["n", 2, 3], np.int32), np.arange(12, dtype=np.int32).reshape(3, 4)),
    case("MatMul", Input([4]), floats(2, 4, 3)),
    case("Conv", Input(SEQUENCE), floats(6, 2, 3), floats(6), group=2, dilations=[2], pads=[3, 1]),
    case("Conv", Input(IMAGE), floats(8, 1, 2, 3), group=4, strides=[1, 2], auto_pad="SAME_LOWER"),
    case("Conv", Input(VOLUME), floats(6, 2, 2, 3, 1), group=2, strides=[2, 1, 3], pads=[1] * 6),
    case("ConvTranspose", Input(SEQUENCE), floats(4, 3, 8), floats(3), strides=[4], pads=[2, 2]),
    case("ConvTranspose", Input(IMAGE), floats(4, 3, 3, 3), group=2, strides=[2, 3],
         output_padding=[1, 0], dilations=[1, 2], pads=[1, 0, 2, 1]),
    case("ConvTranspose", Input(IMAGE), floats(4, 1, 3, 4), strides=[2, 1], auto_pad="SAME_LOWER"),
    case("ConvTranspose", Input(VOLUME), floats(4, 1, 3, 2, 2), group=2, strides=[2, 1, 2],
         pads=[1, 0, 0, 0, 1, 0]),
    case("MaxPool", Input(IMAGE), outputs=2, **CEILED),
    case("MaxPool", Input(IMAGE, np.uint8), **CEILED),
    case("MaxPool", Input(VOLUME), outputs=2, kernel_shape=[2, 3, 2], dilations=[2, 1, 1],
         storage_order=1),
    case("AveragePool", Input(IMAGE), count_include_pad=1, **CEILED),
    case("AveragePool", Input(SEQUENCE), kernel_shape=[3], pads=[1, 2], count_include_pad=1),
    case("LpPool", Input(IMAGE), kernel_shape=[2, 2], p=3),
    case("GlobalLpPool", Input(IMAGE), p=1),
    case("LRN", Input(IMAGE), size=3, alpha=0.5),
    case("BatchNormalization", Input(IMAGE), floats(4), floats(4) * 2, -floats(4), positive(4)),
    case("InstanceNormalization", Input(SEQUENCE), floats(4), positive(4)),
    case("GroupNormalization", Input(IMAGE), floats(4), positive(4), num_groups=2),
    case("Pad", Input(IMAGE), [0, 0, 2, -1, 0, 1, -3, 2], 1.5),
    case("Pad", Input(IMAGE), [0, 0, 2, 3, 0, 0, 1, 0], mode="edge"),
    case("Pad", Input(IMAGE), [1, 1, 1, 0], None, [2, -1], mode="edge"),
    case("Pad", Input(IMAGE), [0, 0, 2, 3, 0, 0, 1, 0], mode="reflect"),
    case("Pad", Input(IMAGE), [0, 0, 2, 3, 0, 0, 1, 0], mode="wrap"),
    case("Pad", Input(IMAGE), opset=9, pads=[0, 0, 2, 3, 0, 0, 1, 0], value=2.0),
    case("DepthToSpace", Input(["n", 8, "h", "w"]), blocksize=2, mode="CRD"),
    case("SpaceToDepth", Input(["n", 3, 4, 6]), blocksize=2),
    case("Upsample", Input(IMAGE), opset=7, scales=[1.0, 1.0, 2.0, 1.5]),
    case("Upsample", Input(IMAGE), scales(1, 1, 2, 3), opset=9, mode="linear"),
    case("Resize", Input(IMAGE), scales(1, 1, 0.6, 2), opset=10),
    resize(IMAGE, [1, 1, 41, 3], coordinates="asymmetric", nearest_mode="floor"),
    resize(IMAGE, [1, 1, 2, 2]),
    resize(IMAGE, [1, 1, 0.5, 1.3], mode="linear"),
    resize(IMAGE, [1, 1, 0.5, 0.6], mode="linear", coordinates="align_corners"),
    resize(IMAGE, [1, 1, 2, 2], mode="cubic", coordinates="pytorch_half_pixel"),
    resize(IMAGE, [1, 1, 0.4, 0.5], mode="linear", antialias=1),
    resize(SEQUENCE, [1, 1, 3], coordinates="asymmetric", nearest_mode="ceil"),
    resize(VOLUME, [1, 1, 2, 2, 2], mode="linear"),
    resize(["n", "h", "w", 3], [1, 2, 2, 1], mode="linear"),
    resize(IMAGE, sizes=[1, 13], axes=[2, 3], mode="linear", coordinates="pytorch_half_pixel"),
    resize(IMAGE, sizes=[4, 5], axes=[2, 3], nearest_mode="round_prefer_ceil"),
]  # fmt: skip


@pytest.mark.parametrize(("op", "operands", "attributes"), CASES)
def test_agrees(op, operands, attributes):
    check_onnx(one_node(op, *operands, **attributes), sizes=SIZES)


def test_unpooling_undoes_a_pool_of_any_size():
    model = OnnxModel()
    x = model.input(IMAGE)
    window = {"kernel_shape": [2, 2], "strides": [2, 2]}
    pooled = model.node_outputs("MaxPool", 2, x, **window)
    model.output(model.node("MaxUnpool", *pooled, model.node("Shape", x), **window))
    check_onnx(model, sizes=SIZES)


def test_a_reflection_may_be_longer_than_its_axis():
    x = floats(3, 2)
    (actual,) = runner.run(one_node("Pad", Input(x.shape), [0, 5, 4, 0], mode="reflect"), [x])
    np.testing.assert_array_equal(actual, np.pad(x, [(0, 4), (5, 0)], "reflect"))


def test_a_decoder_transposes_only_at_its_edges():
    model = OnnxModel()
    x = model.node("Conv", model.input(IMAGE), floats(4, 4, 3, 3), pads=[1] * 4)
    x = model.node("BatchNormalization", x, floats(4), floats(4) * 2, -floats(4), positive(4))
    skip = model.node("PRelu", x, floats(4, 1, 1))
    x = model.node("MaxPool", skip, kernel_shape=[2, 2], strides=[2, 2])
    x = model.node("GroupNormalization", x, floats(4), positive(4), num_groups=2)
    x = model.node("Resize", x, None, None, model.node("Shape", skip), mode="linear")
    x = model.node("Pad", model.node("Concat", x, skip, axis=1), [0, 0, 1, 1] * 2, mode="reflect")
    model.output(model.node("Softmax", model.node("Conv", x, floats(3, 8, 3, 3)), axis=1))
    check_onnx(model, sizes=SIZES)
    nodes = runner.inspect(model)["entry_points"][0]["nodes"]
    assert [i for i, node in enumerate(nodes) if node["op"] == "Transpose"] == [0, len(nodes) - 1]
    assert nodes[1]["op"] == "Conv+Prelu"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_node("Conv", Input(IMAGE), floats(4, 4, 1, 1), group=3), "'group' is 3"),
        (one_node("Conv", Input(IMAGE), floats(4, 4, 1, 1), strides=[1, 2**40]), "'strides' is"),
        (one_node("Conv", Input(IMAGE), floats(4, 4, 1, 1), kernel_shape=[3, 3]), "kernel_shape"),
        (one_node("MaxPool", Input(IMAGE), kernel_shape=[2]), "must be 2 numbers"),
        (one_node("Resize", Input(IMAGE), None, scales(1, 1, np.nan, 1)), "a scale is"),
        (one_node("Pad", Input([2, 3]), [0, -4, 0, 0]), "Pad"),
        (one_node("DepthToSpace", Input(IMAGE), blocksize=-2), "'blocksize' is"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_options_are_named(model, message):
    with pytest.raises(runner.RunnerError, match=message):
        runner.inspect(model)
