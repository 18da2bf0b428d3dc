"""Operators that read or change a shape."""

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.compare import assert_equal
from support.litert import random_array
from support.tflite_builder import Model, Type, int8, int16, uint8

TYPES = [np.uint8, np.int8, np.uint16, np.int16, np.uint32, np.int32, np.int64, np.bool_]
TYPES += [np.float16, np.float32, np.float64, np.complex64]


@pytest.mark.parametrize("dtype", TYPES)
def test_reshape_keeps_row_major_order_at_every_rank(dtype, rng):
    g = Model()
    inputs, expected = [], []
    for rank in range(9):
        shape = rng.integers(1, 4, rank)
        inputs.append(random_array(rng, shape, dtype))
        x = g.input(shape, dtype)
        for target in [shape[::-1], [-1], [1] * 7 + [-1]]:
            g.output(g.op("RESHAPE", [x, np.int32(target)]))
            expected.append(inputs[-1].reshape(target))
    for actual, wanted in zip(check(g, inputs, tolerance=0), expected, strict=True):
        assert_equal(actual, wanted)


@pytest.mark.parametrize("kind", [int8(0.5, 3), uint8(0.25, 7), int16(0.1)])
def test_reshape_copies_quantized_bytes_whatever_the_result_declares(kind):
    g = Model()
    x = g.input((4, 6), kind)
    for result in [kind, Type(kind.dtype, 2.0), kind.dtype]:
        g.output(g.op("RESHAPE", [x, [3, -1]], result))
    check(g, steps=0)


def test_reshape_falls_back_on_its_options():
    g = Model()
    g.output(g.op("RESHAPE", [g.input((2, 6))], new_shape=[-1, 4]))
    g.output(g.op("RESHAPE", [g.input((1, 1))], new_shape=[0]))
    g.output(g.op("RESHAPE", [g.input((2, 6)), [[3, 4]]], new_shape=[12]))
    assert [output.shape for output in check(g)] == [(3, 4), (), (12,)]


@pytest.mark.parametrize("shape", [(4, 3), (-1, 2), (12, -1)])
def test_reshape_to_a_shape_from_data(shape, rng):
    g = Model()
    g.output(g.op("RESHAPE", [g.input((2, 6)), g.input((2,), np.int32)]))
    check(g, [random_array(rng, (2, 6)), np.int32(shape)])


def test_a_long_chain_of_shapes_from_data(rng):
    g = Model()
    x, shape = g.input((2, 3, 4)), g.input((3,), np.int32)
    for _ in range(10):
        shape = g.op("REVERSE_V2", [shape, [0]])
        x = g.op("RESHAPE", [x, shape])
    g.output(x)
    check(g, [random_array(rng, (2, 3, 4)), np.int32([-1, 2, 3])])


@pytest.mark.parametrize("batch", [0, 1, 5])
def test_reshape_with_a_dynamic_batch(batch, rng):
    g = Model()
    g.output(g.op("RESHAPE", [g.input((-1, 2, 6)), [-1, 4]]))
    check(g, [random_array(rng, (batch, 2, 6))])


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ([5, 2], "element count"),
        ([-1, 5], "element count"),
        ([-1, -1], "only one"),
        ([-2, 6], "-2"),
    ],
)
def test_reshape_refuses(shape, message, rng):
    g = Model()
    g.output(g.op("RESHAPE", [g.input((2, 6)), shape]))
    check_refused(g, "RESHAPE.*" + message)

    g = Model()
    g.output(g.op("RESHAPE", [g.input((2, 6)), g.input((2,), np.int32)]))
    check_refused(g, "node 't0_2'", [random_array(rng, (2, 6)), np.int32(shape)])


def test_squeeze_and_expand_dims(rng):
    g = Model()
    x = g.input((1, 3, 1, -1))
    g.output(g.op("SQUEEZE", [x]))
    g.output(*(g.op("SQUEEZE", [x], squeeze_dims=axes) for axes in [[0], [-2], [2, 0, 2]]))
    g.output(*(g.op("EXPAND_DIMS", [x, axis]) for axis in [0, [2], 4, -1, -5, np.int64(1)]))
    check(g, [random_array(rng, (1, 3, 1, 2))])


@pytest.mark.parametrize(
    ("name", "operands", "options", "message"),
    [
        ("SQUEEZE", [], {"squeeze_dims": [1]}, "squeezed extent"),
        ("SQUEEZE", [], {"squeeze_dims": [2]}, "axis"),
        ("EXPAND_DIMS", [3], {}, "axis"),
        ("EXPAND_DIMS", [[0, 1]], {}, "2 axes"),
        ("SHAPE", [], {}, "int32 or int64"),
    ],
)
def test_bad_arguments(name, operands, options, message):
    g = Model()
    g.output(g.op(name, [g.input((1, 3)), *operands], **options))
    check_refused(g, f"{name}.*{message}")


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_shape_and_rank(dtype, rng):
    g = Model()
    for x in [g.input((-1, 3, -1)), g.input(())]:
        g.output(g.op("SHAPE", [x], dtype, out_type=dtype), g.op("RANK", [x], np.int32))
    check(g, [random_array(rng, (2, 3, 5)), random_array(rng, ())])


def test_broadcast_args():
    g = Model()
    g.output(g.op("BROADCAST_ARGS", [g.input((3,), np.int32), g.input((2,), np.int32)]))
    assert check(g, [np.int32([4, 1, 3]), np.int32([5, 1])])[0].tolist() == [4, 5, 3]
    check_refused(g, "broadcast", [np.int32([4, 2, 3]), np.int32([5, 1])])


def test_symbols_are_named_by_axis():
    g = Model()
    g.output(g.input((-1, -1, -1, -1)), g.input((2, -1, -1)))
    inputs = runner.inspect(g)["entry_points"][0]["inputs"]
    names = [[dim["expression"] for dim in item["dimensions"]] for item in inputs]
    assert names == [["n", "h", "w", "c"], ["2", "d1", "d2"]]
