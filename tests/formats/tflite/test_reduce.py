"""Reductions against LiteRT. Each model holds several independent cases."""

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.compare import assert_within_steps
from support.litert import random_array
from support.random_operands import random_shape, random_type
from support.tflite_builder import Model, Type, int8, int16, uint8

F32, I8, U8, I16, I32, I64 = np.float32, np.int8, np.uint8, np.int16, np.int32, np.int64

REDUCTIONS = {
    "MEAN": [F32, I8, U8, I16, I32, I64],
    "SUM": [F32, I8, U8, I16, I32, I64],
    "REDUCE_MAX": [F32, I8, U8, I16, I32, I64],
    "REDUCE_MIN": [F32, I8, U8, I16, I32, I64],
    "REDUCE_ANY": [np.bool_],
    "REDUCE_ALL": [np.bool_],
}
SHAPES_AND_AXES = [
    ((2, 7, 7, 70), [1, 2]),
    ((1, 28, 29, 16), [2, 1]),
    ((3, 5), [1]),
    ((4, 3, 37), -1),
    ((4, 3, 5, 2), [0, 2]),
    ((4, 1, 5, 2), [0, -2, 0]),
    ((3, 2, 4), [0, 1, 2]),
    ((2, 3, 2, 3, 4), [0]),
    ((3, 4), []),
    ((0, 4), [1]),
]


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, dtype) for name, dtypes in REDUCTIONS.items() for dtype in dtypes]
)
def test_reduce(name, dtype):
    rng = np.random.default_rng(1)
    g = Model()
    for case, (shape, axes) in enumerate(SHAPES_AND_AXES):
        kind = random_type(rng, dtype)
        result = (
            random_type(rng, dtype, {"MEAN": 3, "SUM": 40}[name])
            if name in ("MEAN", "SUM")
            else kind
        )
        operands = [g.input(shape, kind), np.array(axes, I32)]
        g.output(g.op(name, operands, result, keep_dims=case % 3 == 0))
    check(g)


@pytest.mark.parametrize("dtype", [F32, I32, I64])
def test_product(dtype):
    g = Model()
    for shape, axes in [((5, 4), [1]), ((2, 9, 2), [0, 2]), ((0, 3), [0]), ((), [0])]:
        g.output(g.op("REDUCE_PROD", [g.input(shape, dtype), axes], keep_dims=False))
    check(g)


def test_quantized_product_is_the_rounded_true_value():
    """LiteRT rounds after each factor, so the true value is the better oracle."""
    values = random_array(np.random.default_rng(2), (50, 3), I8)
    g = Model()
    g.output(g.op("REDUCE_PROD", [g.input(values.shape, int8(0.01, 5)), [1]], int8(0.02, -3)))
    exact = np.rint(np.prod((values - 5.0) * 0.01, axis=1) / 0.02) - 3
    assert_within_steps(runner.run(g, [values])[0], exact.astype(I8))


@pytest.mark.parametrize(
    ("name", "dtype", "result"),
    [
        ("SOFTMAX", F32, F32),
        ("SOFTMAX", I8, int8(1 / 256, -128)),
        ("SOFTMAX", U8, uint8(1 / 256, 0)),
        ("SOFTMAX", I8, Type(I16, 1 / 65536, -32768)),
        ("SOFTMAX", I16, int16(2**-15)),
        ("LOG_SOFTMAX", F32, F32),
        ("LOG_SOFTMAX", I8, int8(1 / 16, 127)),
        ("LOG_SOFTMAX", U8, uint8(1 / 16, 255)),
        ("L2_NORMALIZATION", F32, F32),
        ("L2_NORMALIZATION", I8, int8(1 / 128)),
        ("L2_NORMALIZATION", U8, uint8(1 / 128)),
    ],
)
def test_along_the_last_axis(name, dtype, result):
    rng = np.random.default_rng(3)
    g, inputs = Model(), []
    for shape in [(1, 1001), *(random_shape(rng, rank) for rank in (1, 2, 3, 4, 4))]:
        options = {
            "SOFTMAX": {"beta": float(rng.choice([1, 0.3, 2.5]))},
            "L2_NORMALIZATION": {"fused_activation_function": "NONE"},
        }.get(name, {})
        g.output(g.op(name, [g.input(shape, random_type(rng, dtype))], result, **options))
        values = random_array(rng, shape, dtype)
        inputs.append(values * F32(rng.choice([1, 10, 300])) if dtype == F32 else values)
    check(g, inputs)


def test_l2_normalization_of_zeros():
    g = Model()
    g.output(g.op("L2_NORMALIZATION", [g.input((2, 3))], fused_activation_function="NONE"))
    check(g, [np.array([[0, 0, 0], [1e-8, 0, 0]], F32)])


@pytest.mark.parametrize("dtype", [F32, I8, U8, I32, np.bool_])
@pytest.mark.parametrize("name", ["ARG_MAX", "ARG_MIN"])
def test_arg_extreme(name, dtype):
    rng = np.random.default_rng(5)
    g = Model()
    for case, (shape, axis) in enumerate(
        [((1, 9, 9, 21), 3), ((1, 600, 17), 1), ((700,), 0), ((3, 1), -1), ((4, 5, 6), [-3])]
    ):
        result = [I32, I64][case % 2]
        x = g.input(shape, random_type(rng, dtype))
        g.output(g.op(name, [x, axis], result, output_type=result))
    check(g)


@pytest.mark.parametrize("dtype", [F32, I32, I64])
def test_cumsum(dtype):
    g = Model()
    x = g.input((3, 5, 7), dtype)
    for case in range(12):
        g.output(g.op("CUMSUM", [x, case % 3 - 1], exclusive=case % 2 == 0, reverse=case % 4 < 2))
    check(g)


@pytest.mark.parametrize(
    ("name", "shape", "axis", "result", "message"),
    [
        ("MEAN", (2, 3), [2], F32, "axis"),
        ("SUM", (2, 3), [-3], F32, "axis"),
        ("REDUCE_ANY", (2, 3), [0], F32, "bool"),
        ("CUMSUM", (), 0, F32, "axis"),
        ("ARG_MAX", (2, 0), 1, I32, "searched axis"),
        ("ARG_MAX", (2, 3), 1, F32, "int32 or int64"),
    ],
)
def test_refuses(name, shape, axis, result, message):
    g = Model()
    g.output(g.op(name, [g.input(shape), axis], result))
    check_refused(g, message)
