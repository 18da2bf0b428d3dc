"""Constants, casts, shapes and movement, in each opset's spelling."""

import numpy as np
import pytest
from onnx import TensorProto
from support import runner
from support.check import check_refused
from support.onnx_builder import Input, OnnxModel, one_node
from support.onnx_check import check_onnx

X = Input(["n", 3, 4])
END = np.iinfo(np.int64).max


def ints(*values):
    return np.array(values, np.int64)


def nodes_of(model):
    return [node["op"] for node in runner.inspect(model)["entry_points"][0]["nodes"]]


@pytest.mark.parametrize(
    ("op", "operands", "options"),
    [
        ("Reshape", [X, [0, -1, 2]], {"opset": 7}),
        ("Reshape", [Input([3, 0]), [0, 3]], {"allowzero": 1}),
        ("Flatten", [X], {"axis": -1}),
        ("Flatten", [X], {"axis": 3, "opset": 9}),
        ("Squeeze", [Input(["n", 1, 2, 1])], {"axes": [-1], "opset": 11}),
        ("Squeeze", [Input([1, 3, 1])], {}),
        ("Unsqueeze", [X], {"axes": [4, 0], "opset": 9}),
        ("Unsqueeze", [X, [-1, 1]], {}),
        ("Shape", [X], {"start": -7, "end": -1}),
        ("Size", [X], {}),
        ("Concat", [X, Input(["n", 0, 4]), X], {"axis": -2}),
        ("Split", [X], {"split": [1, 3], "axis": 2, "outputs": 2, "opset": 11}),
        ("Split", [X], {"axis": 2, "outputs": 2, "opset": 13}),
        ("Split", [X], {"axis": 1, "outputs": 2, "num_outputs": 2}),
        ("Slice", [X], {"starts": [1, -3], "ends": [END, -1], "opset": 9}),
        ("Slice", [X, [-1, -99], [-END, -END], [0, 2], [-2, -1]], {}),
        ("Slice", [X, [-3], [END], [0], [-1]], {}),
        ("Gather", [X, [[-1, 0]]], {"axis": -1}),
        ("Transpose", [X], {}),
        ("Expand", [Input(["n", 1, 4]), [2, 1, 3, 1]], {}),
        ("Tile", [X, [2, 1, 3]], {}),
        ("Range", [np.int16(9), np.int16(-3), np.int16(-4)], {}),
        ("Range", [0.5, 2.0, 0.25], {}),
        ("Dropout", [X, 0.5], {"outputs": 2}),
        ("Cast", [X], {"to": TensorProto.FLOAT16}),
        ("CastLike", [X, np.float16(0)], {}),
        ("Constant", [], {"value_ints": [1, 2]}),
        ("Constant", [], {"value_float": 1.5}),
        ("ConstantOfShape", [[2, 3]], {"value": np.array([7], np.int32)}),
    ],
)
def test_operator(op, operands, options):
    check_onnx(one_node(op, *operands, **options))


@pytest.mark.parametrize(
    ("op", "shape", "lists"),
    [
        ("Reshape", [2, 3, 4], [ints(0, -1, 2)]),
        ("Squeeze", [1, 3, 1, 2, 1], [ints(-1, 0)]),
        ("Unsqueeze", [2, 3], [ints(3, -5, 2)]),
        ("Expand", [3, 1], [ints(2, 1, 4)]),
        ("Tile", [2, 3], [ints(2, 0)]),
        ("Slice", [5, 6], [ints(-END, 2), ints(END, -1)]),
        ("Slice", [5, 2, 6], [ints(9, 1), ints(-END, END), ints(-1, 0), ints(-2, 3)]),
    ],
)
def test_lists_from_data(op, shape, lists, rng):
    model = one_node(op, Input(shape), *(Input(item.shape, np.int64) for item in lists))
    check_onnx(model, [rng.random(shape, np.float32), *lists])


def test_bad_lists_from_data():
    x = np.zeros((3, 1), np.float32)
    for op, values, message in [
        ("Unsqueeze", ints(0, 0), "distance between two axes"),
        ("Squeeze", ints(5), "highest axis"),
        ("Expand", ints(2, 1), "mismatch"),
    ]:
        model = one_node(op, Input(x.shape), Input(values.shape, np.int64))
        check_refused(model, message, [x, values])


def test_training_is_refused():
    model = one_node("Dropout", Input([3]), 0.5, Input([], bool))
    check_onnx(model, [np.ones(3, np.float32), np.array(False)])
    check_refused(model, "training", [np.ones(3, np.float32), np.array(True)])


def as_pytorch_expands(g, x, shape):
    ones = g.node("ConstantOfShape", g.node("Shape", shape), value=ints(1))
    is_kept = g.node("Equal", shape, g.node("Mul", ones, -1))
    return g.node("Expand", x, g.node("Where", is_kept, ones, shape))


def through_floats(g, length, *steps):
    value = g.node("Cast", length, to=TensorProto.FLOAT)
    for op, *operands in steps:
        value = g.node(op, value, *operands)
    return g.node("Cast", value, to=TensorProto.INT64)


@pytest.mark.parametrize(
    "size",
    [
        lambda g, n: g.node("Max", g.node("Min", n, [4]), [2]),
        lambda g, n: g.node("Sub", n, g.node("Mod", n, [3])),
        lambda g, n: through_floats(g, n, ("Mul", 1.5), ("Floor",)),
        lambda g, n: through_floats(g, n, ("Div", 7.0), ("Ceil",), ("Mul", 7.0)),
        lambda g, n: through_floats(g, n, ("Sub", 0.5), ("Div", 3.0)),
        lambda g, n: g.node("Where", g.node("Greater", n, [4]), n, [9]),
    ],
)
def test_shape_arithmetic_reads_no_data(size):
    g = OnnxModel()
    x = g.input(["n", 1])
    length = g.node("Gather", g.node("Shape", x), [0])
    g.output(as_pytorch_expands(g, x, g.node("Concat", [-1], size(g, length), axis=0)))
    check_onnx(g, sizes=(1, 8, 21))
    assert "ReadDims" not in nodes_of(g)


def test_rounding_of_floats_is_kept():
    g = OnnxModel()
    length = g.node("Shape", g.input(["n"]))
    g.output(through_floats(g, length, ("Div", 41.0), ("Mul", 41.0)))
    assert check_onnx(g, sizes=[1])[0] == 0


def test_float_range_follows_a_shape():
    g = OnnxModel()
    length = g.node("Cast", g.node("Size", g.input(["n"])), to=TensorProto.FLOAT)
    g.output(g.node("Range", 0.0, length, 2.0))
    check_onnx(g)
    assert "ReadDims" not in nodes_of(g)


def test_known_extents_survive_beside_one_from_data(rng):
    g = OnnxModel()
    x = g.input(["n"])
    g.output(g.node("Reshape", x, g.node("Concat", Input([1], np.int64), [4], axis=0)))
    check_onnx(g, [rng.random(12, np.float32), ints(3)])
    assert runner.inspect(g)["entry_points"][0]["outputs"][0]["shape"][1] == 4


def test_the_bits_of_a_size_are_not_taken_for_the_size():
    g = OnnxModel(26)
    size = g.node("Cast", g.node("Shape", Input(["n"])), to=TensorProto.FLOAT)
    g.output(g.node("Cast", g.node("BitCast", size, to=TensorProto.INT32), to=TensorProto.INT64))
    (bits,) = runner.run(g.unchecked(), [np.zeros(3, np.float32)])
    assert bits.tolist() == [np.float32(3).view(np.int32)]
