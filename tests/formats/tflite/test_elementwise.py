"""Elementwise operators against LiteRT. Each model holds several independent cases."""

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.compare import assert_close, assert_within_steps
from support.litert import random_array
from support.random_operands import random_shape, random_type
from support.tflite_builder import Model, Type, int8, int16, uint8

F32, I8, U8, I16, I32, I64 = np.float32, np.int8, np.uint8, np.int16, np.int32, np.int64


def cases(table):
    return [(name, dtype) for name, dtypes in table.items() for dtype in dtypes]


UNARY = {
    "ABS": [F32, I8, I16, I32],
    "CEIL": [F32],
    "COS": [F32],
    "ELU": [F32, I8],
    "EXP": [F32, I8, I16],
    "FLOOR": [F32],
    "GELU": [F32, I8, U8, I16],
    "HARD_SWISH": [F32, I8, U8],
    "LEAKY_RELU": [F32, I8, U8, I16],
    "LOG": [F32, I8, I16],
    "LOGICAL_NOT": [np.bool_],
    "LOGISTIC": [F32, I8, U8, I16],
    "NEG": [F32, I32, I64],
    "RELU": [F32, I8, U8, I16],
    "RELU6": [F32, I8, U8, I16],
    "RELU_0_TO_1": [F32, I8, U8],
    "RELU_N1_TO_1": [F32, I8, U8],
    "ROUND": [F32],
    "RSQRT": [F32, I8, I16],
    "SIGN": [F32, np.float64, I32],
    "SIN": [F32],
    "SQRT": [F32, I8, I16],
    "SQUARE": [F32],
    "TANH": [F32, I8, U8],
}
# LiteRT demands these.
FIXED_RESULTS = {
    ("LOGISTIC", I8): int8(1 / 256, -128),
    ("LOGISTIC", U8): uint8(1 / 256, 0),
    ("LOGISTIC", I16): int16(2**-15),
    ("TANH", I8): int8(1 / 128),
    ("TANH", U8): uint8(1 / 128),
}


@pytest.mark.parametrize(("name", "dtype"), cases(UNARY))
def test_unary(name, dtype):
    rng = np.random.default_rng(1)
    g, inputs = Model(), []
    for case, rank in enumerate([1, 2, 4, 5]):
        kind = random_type(rng, dtype)
        values = random_array(rng, random_shape(rng, rank), dtype)
        if dtype == F32:
            values *= 8
        if name in ("LOG", "SQRT", "RSQRT"):
            values = np.abs(values) if dtype == F32 else np.maximum(values, kind.zero_point + 1)
        options = {
            "GELU": {"approximate": case % 2 == 0},
            "LEAKY_RELU": {"alpha": [0.2, 0.01, 1.5, 0.6][case]},
        }.get(name, {})
        result = FIXED_RESULTS.get((name, dtype)) or random_type(rng, dtype)
        g.output(g.op(name, [g.input(values.shape, kind)], result, **options))
        inputs.append(values)
    check(g, inputs)


@pytest.mark.parametrize("scale", [2**-14, 2**-13, 2**-12, 2**-10, 2e-5, 7.7e-5, 1e-3])
def test_int16_tanh_over_its_whole_range(scale):
    values = np.arange(-32768, 32768).astype(I16)
    g = Model()
    g.output(g.op("TANH", [g.input(values.shape, int16(scale))], int16(2**-15)))
    check(g, [values])


def test_activations_at_extremes():
    values = np.array([-np.inf, -1e30, -100, -90, -20, 0, 20, 90, 1e30, np.inf, np.nan], F32)
    g = Model()
    x = g.input(values.shape)
    g.output(g.op("LOGISTIC", [x]), g.op("TANH", [x]), g.op("HARD_SWISH", [x]))
    g.output(g.op("GELU", [x], approximate=False), g.op("GELU", [x], approximate=True))
    for isa in runner.isas():
        sigmoid, tanh, *gated = runner.run(g, [values], isa=isa)
        assert_close(sigmoid, np.array([0, 0, 0, 0, 0, 0.5, 1, 1, 1, 1, np.nan], F32))
        assert_close(tanh, np.sign(values))
        for output in gated:
            np.testing.assert_allclose(output, np.maximum(values, 0), rtol=1e-6, atol=1e-30)


COMPARISONS = ["EQUAL", "NOT_EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL"]
BINARY = {
    "ADD": [F32, I8, U8, I16, I32, I64],
    "SUB": [F32, I8, U8, I16, I32, I64],
    "MUL": [F32, I8, U8, I16, I32, I64],
    "DIV": [F32, I32],
    "FLOOR_DIV": [F32, I32],
    "FLOOR_MOD": [F32, I32, I64],
    "MAXIMUM": [F32, I8, U8, I16, I32, I64],
    "MINIMUM": [F32, I8, U8, I16, I32, I64],
    "POW": [F32, I32],
    "PRELU": [F32, I8, U8],
    "SQUARED_DIFFERENCE": [F32, I8, I32],
    "LOGICAL_AND": [np.bool_],
    "LOGICAL_OR": [np.bool_],
    "BITWISE_XOR": [I32, np.uint32],
    "RIGHT_SHIFT": [I32, np.uint32],
    **{name: [F32, I8, I64] for name in COMPARISONS},
}
BROADCASTS = [
    ((2, 5, 7, 19), (2, 5, 7, 19)),
    ((1, 9, 11, 3), (3,)),
    ((4, 37), ()),
    ((2, 3), (1, 3)),
    ((5, 2), (2,)),
    ((2, 4, 9, 4), (2, 1, 9, 4)),
    ((3, 6, 33), (3, 6, 1)),
    ((1,), (3, 70)),
    ((3, 1, 5), (2, 1, 4, 1)),
]


@pytest.mark.parametrize(("name", "dtype"), cases(BINARY))
def test_binary(name, dtype):
    rng = np.random.default_rng(2)
    g, inputs = Model(), []
    for case, shapes in enumerate(BROADCASTS[:7] if name == "PRELU" else BROADCASTS):
        a, b = (random_array(rng, shape, dtype) for shape in shapes)
        kinds = [random_type(rng, dtype) for _ in range(3)]
        if name in ("MAXIMUM", "MINIMUM", *COMPARISONS):
            kinds = [kinds[0]] * 3  # As converters make them.
        if "DIV" in name or "MOD" in name:
            b = np.where(b == kinds[1].zero_point, b + 1, b).astype(dtype)
        if name == "POW":
            a, b = (np.abs(a), b) if dtype == F32 else (a % 9 - 4, b % 7)
        if name in COMPARISONS:
            kinds[2] = Type(np.bool_)
            a, b = (np.round(2 * x) if dtype == F32 else x % 3 for x in (a, b))
        options = {}
        if name in ("ADD", "SUB", "MUL", "DIV"):
            activations = ["NONE", "RELU", "RELU6", "RELU_N1_TO_1"]
            options["fused_activation_function"] = activations[case % 4]
        inputs.append(np.asarray(a, dtype))
        first = g.input(a.shape, kinds[0])
        if case % 3 == 0:
            inputs.append(np.asarray(b, dtype))
            second = g.input(b.shape, kinds[1])
        else:
            second = g.constant(b, kinds[1])
        g.output(g.op(name, [first, second], kinds[2], **options))
    check(g, inputs)


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
def test_int8_with_extreme_scales_and_zero_points(name):
    rng = np.random.default_rng(3)
    g = Model()
    for _ in range(24):
        a, b, result = (
            int8(10 ** rng.uniform(-3, 0), int(rng.choice([-128, 0, 127]))) for _ in range(3)
        )
        g.output(g.op(name, [g.input((300,), a), g.input((300,), b)], result))
    check(g)


def test_quantized_division_is_the_rounded_true_value():
    """LiteRT's kernel gives 0 or 255 for some small quotients, so it is no oracle here."""
    a, b = np.arange(256).reshape(-1, 1), np.setdiff1d(np.arange(256), 120)
    g = Model()
    operands = [g.input(a.shape, uint8(0.03, 100)), g.input(b.shape, uint8(0.04, 120))]
    g.output(g.op("DIV", operands, uint8(0.05, 130)))
    exact = np.clip(np.rint((a - 100) * 0.03 / ((b - 120) * 0.04) / 0.05) + 130, 0, 255)
    for isa in runner.isas():
        (actual,) = runner.run(g, [a.astype(U8), b.astype(U8)], isa=isa)
        assert_within_steps(actual, exact.astype(U8))


def test_other_float_arithmetic():
    g = Model()
    x, y, z = (g.input((3, 37)) for _ in range(3))
    g.output(g.op("ADD_N", [x, y, z]), g.op("ATAN2", [x, y]))
    g.output(g.op("POW", [x, 2.0]), g.op("POW", [x, 3.0]))
    for low, high, bits in [(-0.7, 0.9, 8), (0.1, 0.8, 4), (-2.0, -0.2, 16)]:
        g.output(g.op("FAKE_QUANT", [x], min=low, max=high, num_bits=bits))
    check(g)


def test_stablehlo():
    rng = np.random.default_rng(4)
    a, b = (rng.uniform(0.1, 2, (3, 21)).astype(F32) for _ in range(2))
    unary = {
        "ABS": np.abs(a),
        "COSINE": np.cos(a),
        "EXPONENTIAL": np.exp(a),
        "FLOOR": np.floor(a),
        "LOG": np.log(a),
        "LOGISTIC": 1 / (1 + np.exp(-a)),
        "NEGATE": -a,
        "RSQRT": a**-0.5,
        "TANH": np.tanh(a),
    }
    binary = {
        "ADD": a + b,
        "SUBTRACT": a - b,
        "MULTIPLY": a * b,
        "DIVIDE": a / b,
        "POWER": a**b,
        "MAXIMUM": np.maximum(a, b),
        "MINIMUM": np.minimum(a, b),
        "REMAINDER": np.fmod(a, b),
    }
    g = Model()
    x, y = g.input(a.shape), g.input(b.shape)
    g.output(*(g.op(f"STABLEHLO_{name}", [x]) for name in unary))
    g.output(*(g.op(f"STABLEHLO_{name}", [x, y]) for name in binary))
    g.output(g.op("STABLEHLO_CLAMP", [0.5, x, 1.5], F32))
    expected = [*unary.values(), *binary.values(), np.clip(a, 0.5, 1.5)]
    for actual, wanted in zip(runner.run(g, [a, b]), expected, strict=True):
        assert_close(actual, wanted)


@pytest.mark.parametrize("source", [F32, np.float16, np.float64, I8, U8, I16, I32, I64, np.bool_])
def test_cast(source):
    g = Model()
    x = g.input((2, 35), source)
    targets = [F32, np.float16, np.float64, I8, U8, I16, np.uint16, I32, np.uint32, I64, np.bool_]
    g.output(*(g.op("CAST", [x], target) for target in [*targets, np.complex64]))
    values = random_array(np.random.default_rng(5), (2, 35), source)
    check(g, [np.abs(values) * source(100) if values.dtype.kind == "f" else values])


def test_cast_sees_stored_values():
    g = Model()
    g.output(g.op("CAST", [g.input((40,), uint8(0.5, 100))], F32))
    g.output(g.op("CAST", [g.input((40,), I32)], uint8(0.5, 100)))
    check(g, steps=0)


@pytest.mark.parametrize(
    ("source", "targets"),
    [(F32, [I8, U8, I16]), (I8, [I8, U8, F32]), (U8, [I8, U8, F32]), (I16, [I8, I16, F32])],
)
def test_quantize_and_dequantize(source, targets):
    rng = np.random.default_rng(6)
    g = Model()
    for target in targets * 3:
        x = g.input(random_shape(rng, 3), random_type(rng, source, 1))
        g.output(
            g.op("DEQUANTIZE" if target == F32 else "QUANTIZE", [x], random_type(rng, target, 1))
        )
    check(g)


def test_conversions_with_other_encodings():
    rng = np.random.default_rng(7)
    g = Model()
    x = g.input((4, 3, 5))
    per_axis = Type(I8, [0.01, 0.02, 0.03], [0, 5, -7], axis=1)
    for weights in [
        g.constant(random_array(rng, (4, 3, 5), I8), per_axis),
        g.constant(random_array(rng, (4, 3, 5), np.float16)),
    ]:
        g.output(g.op("ADD", [x, g.op("DEQUANTIZE", [weights], F32)]))
    g.output(g.op("QUANTIZE", [x], per_axis))
    g.output(g.op("QUANTIZE", [g.input((50,), int16(0.01))], Type(I32, 0.003)))
    check(g)


@pytest.mark.parametrize("dtype", [F32, I8, U8, I16, I64, np.bool_])
def test_select(dtype):
    g = Model()
    kind = random_type(np.random.default_rng(8), dtype)
    for name, condition, *choices in [
        ("SELECT", (3, 4, 5), (3, 4, 5), (3, 4, 5)),
        ("SELECT", (3,), (3, 4, 3), (3, 4, 3)),
        ("SELECT", (), (2, 5), (2, 5)),
        ("SELECT_V2", (3,), (3, 4, 3), (3, 4, 3)),
        ("SELECT_V2", (2, 1, 1), (), (1, 4, 7)),
        ("SELECT_V2", (), (), ()),
    ]:
        operands = [g.input(condition, np.bool_), *(g.input(shape, kind) for shape in choices)]
        g.output(g.op(name, operands, kind))
    check(g, steps=0)


@pytest.mark.parametrize(
    ("name", "operands", "options", "message"),
    [
        ("ADD", [((2, 3), F32), ((4,), F32)], {}, "broadcast"),
        ("ADD", [((2,), I32), ((2,), I64)], {}, "int32 and int64"),
        ("ADD", [((2,), F32), ((2,), I32)], {}, "second operand is int32"),
        ("LOGISTIC", [((2,), I32)], {}, "must be float"),
        ("LOGICAL_AND", [((2,), F32), ((2,), F32)], {}, "float32"),
        ("QUANTIZE", [((2,), I8)], {}, "without a scale"),
        ("FAKE_QUANT", [((2,), F32)], {"min": 1.0, "max": 1.0, "num_bits": 8}, "range"),
        ("FAKE_QUANT", [((2,), F32)], {"max": 1.0, "num_bits": 40}, "num_bits is 40"),
        ("SELECT_V2", [((2,), F32)] * 3, {}, "bool"),
    ],
)
def test_refuses(name, operands, options, message):
    g = Model()
    g.output(g.op(name, [g.input(*operand) for operand in operands], **options))
    check_refused(g, message)


@pytest.mark.parametrize("name", ["DIV", "FLOOR_DIV", "FLOOR_MOD"])
def test_integer_division_by_zero_fails_the_run(name):
    g = Model()
    g.output(g.op(name, [[7, 8], g.input((2,), I32)], I32))
    check_refused(g, "8 is divided by zero", [np.array([1, 0], I32)])
