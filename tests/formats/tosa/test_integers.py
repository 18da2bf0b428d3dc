"""Integer graphs of several operators, which fuse, and results that TOSA calls unpredictable."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import runner
from support.tosa_integers import ONE, IntegerModel, residual_block
from support.tosa_reference import run_reference

INTEGERS = (np.int8, np.int16, np.int32)
LOWEST, HIGHEST = -(1 << 31), (1 << 31) - 1


def assert_everywhere(g, inputs, expected):
    runs = [(isa, 1, []) for isa in runner.isas()]
    with runner.through_wbm() as stored:
        for isa, threads, flags in [*runs, (None, 3, stored)]:
            got = runner.run(g, inputs, isa=isa, threads=threads, flags=flags)
            for ours, theirs in zip(got, expected, strict=True):
                assert_array_equal(ours, theirs, err_msg=isa or "stored")


def check(g, operators=None):
    inputs = g.random_inputs()
    expected = run_reference(g, inputs)
    assert all(np.unique(result).size > 16 for result in expected), "a result is nearly constant"
    assert_everywhere(g, inputs, expected)
    if operators is not None:
        nodes = [node for node in runner.nodes(g) if node["kernel"] != "view"]
        assert [node["op"] for node in nodes] == operators
        assert all(node["kernel"] != "reference" for node in nodes if "+" in node["op"])


def test_a_residual_block_is_a_chain_and_a_sum():
    chain = "Chain(Conv+Rescale, Conv+Rescale, Conv+Rescale)"
    check(residual_block(53), [chain, "RescaledBinary", "Pool", "LookUp"])


CONVOLUTIONS = {
    "dense": ("CONV2D", (2, 9, 8, 5), (19, 3, 2, 5), (2, 5, 7, 19)),
    "depthwise": ("DEPTHWISE_CONV2D", (2, 9, 8, 11), (3, 2, 11, 2), (2, 5, 7, 22)),
    "volume": ("CONV3D", (1, 3, 5, 4, 3), (7, 2, 3, 2, 3), (1, 3, 3, 4, 7)),
    "transposed": ("TRANSPOSE_CONV2D", (1, 4, 5, 6), (18, 3, 3, 6), (1, 9, 10, 18)),
}
WINDOWS = {
    "dense": {"pad": [1, 1, 1, 0], "stride": [2, 1], "dilation": [1, 2]},
    "depthwise": {"pad": [1, 1, 1, 0], "stride": [2, 1], "dilation": [1, 2]},
    "volume": {"pad": [1, 0, 0, 0, 0, 1]},
    "transposed": {"out_pad": [-1, 1, 0, -1], "stride": [2, 2]},
}


@pytest.mark.parametrize("kind", CONVOLUTIONS)
@pytest.mark.parametrize(("rounding", "low"), [("SINGLE", -90), ("DOUBLE", -90), ("DOUBLE", -7)])
def test_a_convolution_takes_its_rescale_and_clamp(kind, rounding, low):
    code, image, filters, shape = CONVOLUTIONS[kind]
    g = IntegerModel()
    sums = g.convolve(code, g.input(image, np.int8), filters, shape, (-31, 6), **WINDOWS[kind])
    g.output(g.clamp(g.narrow(sums, 38, -7, rounding_mode=f"{rounding}_ROUND"), low, 111))
    check(g)
    last = [node for node in runner.nodes(g) if node["kernel"] != "view"][-1]
    assert last["op"].endswith("Conv+Rescale")
    assert last["kernel"].startswith("int8")


@pytest.mark.parametrize("kind", CONVOLUTIONS)
def test_convolutions_of_int16(kind):
    code, image, filters, shape = CONVOLUTIONS[kind]
    g = IntegerModel()
    sums = g.convolve(code, g.input(image, np.int16), filters, shape, (0, 6), **WINDOWS[kind])
    g.output(sums, g.table(g.clamp(g.rescale(sums, np.int16, 23), -30000, 20000)))
    check(g)


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize("batch", [1, 3])
def test_a_matmul_takes_its_rescale_and_table(batch, constant):
    g = IntegerModel()
    a = g.input((batch, 7, 13), np.int8)
    shape = (batch, 13, 21)
    b = g.constant(g.random(shape), np.int8) if constant else g.input(shape, np.int8)
    zero_points = [g.zero_point(value, np.int8) for value in (17, 0 if constant else -128)]
    sums = g.op("MATMUL", [a, b, *zero_points], (batch, 7, 21), np.int32)
    g.output(g.table(g.narrow(sums, 39, 4)))
    check(g, ["MatMul+Rescale+LookUp"])


@pytest.mark.parametrize(("fill", "zero_point"), [(-9, -9), (0, 0), (0, -9), (-9, 0)])
def test_only_a_pad_of_the_zero_point_joins_a_convolution(fill, zero_point):
    g = IntegerModel()
    x = g.input((1, 5, 6, 4), np.int8)
    margins = g.shape([0, 0, 1, 2, 1, 0, 0, 0])
    x = g.op("PAD", [x, margins, g.zero_point(fill, np.int8)], (1, 8, 7, 4))
    g.output(g.narrow(g.convolve("CONV2D", x, (8, 3, 3, 4), (1, 6, 5, 8), (zero_point, 0)), 39))
    check(g, ["Conv+Rescale"] if fill == zero_point else ["Pad", "Conv+Rescale"])


def test_sums_that_are_an_output_too_are_kept():
    g = IntegerModel()
    sums = g.convolve("CONV2D", g.input((1, 5, 6, 4), np.int8), (9, 1, 1, 4), (1, 5, 6, 9), (3, 0))
    narrow = g.narrow(sums, 37)
    g.output(sums, narrow, g.clamp(narrow, -20, 20))
    check(g)


@pytest.mark.parametrize("other", [(2, 9, 7, 19), (2, 1, 1, 19), (1, 9, 7, 1), (1, 1, 1, 1)])
def test_quantized_sums_and_products_are_one_node(other):
    g = IntegerModel()
    a, b = g.input((2, 9, 7, 19), np.int8), g.input(other, np.int8)
    product = g.op("MUL", [a, b, g.zero_point(0, np.int8)], dtype=np.int32)
    g.output(g.clamp(g.add_bytes(a, b, (-128, 7, -2)), -2, 120), g.rescale(product, np.int8, 37))
    check(g, ["RescaledBinary"] * 2)


def test_transposes_cancel_around_rescales():
    g = IntegerModel()
    x = g.op("TRANSPOSE", [g.input((2, 5, 6, 7), np.int8)], (2, 7, 5, 6), perms=[0, 3, 1, 2])
    x = g.rescale(x, np.int16, 24, zero_points=(3, 0))
    g.output(g.op("TRANSPOSE", [x], (2, 5, 6, 7), perms=[0, 2, 3, 1]))
    check(g, ["Rescale"])


def test_a_function_of_one_byte_is_a_table():
    g = IntegerModel()
    x = g.input((3, 300), np.int8)
    negated = g.op("NEGATE", [x, g.zero_point(-128, np.int8), g.zero_point(100, np.int8)])
    g.output(negated)
    check(g, ["LookUp"])


def add_random_operator(g, x, earlier):
    """Every tensor keeps the rank and the element count of the input."""

    def pick(*choices):
        return choices[g.rng.integers(len(choices))]

    shape, dtype = tuple(g[x]["shape"]), g.dtype(x)
    zero = g.zero_point(0, np.int8)
    other = pick(*(t for t in earlier if (tuple(g[t]["shape"]), g.dtype(t)) == (shape, dtype)))
    if pick(True, False, False):
        other = g.constant(g.random([pick(1, 1, extent) for extent in shape], dtype), dtype)

    def zero_point(of=np.int8):
        return pick(0, -128, 19) if of == np.int8 else 0

    def rescale():
        result = pick(np.int8, np.int8, np.int16, np.int32)
        largest = np.iinfo(dtype).bits + 31 - np.iinfo(result).bits
        shifts = np.clip(largest - g.rng.integers(0, pick(3, 14), pick(1, 1, shape[-1])), 2, 62)
        multiplier = pick(None, [ONE] * shifts.size)
        ends = (zero_point(dtype), zero_point(result))
        mode = pick("SINGLE_ROUND", "DOUBLE_ROUND")
        return g.rescale(x, result, shifts, multiplier, ends, rounding_mode=mode)

    def convolve(code, filters, pad):
        zero_points = (zero_point(), pick(0, 0, 5))
        sums = g.convolve(code, x, filters, shape, zero_points, pad=[pad] * 4)
        return g.narrow(sums, pick(30, 38, 38), zero_point()) if pick(0, 1, 1) else sums

    def move(code):
        moved = (shape[0], shape[2], shape[1], shape[3])
        if code == "RESHAPE":
            return g.op(code, [x, g.shape(moved)], moved)
        order = pick([0, 2, 1, 3], [0, 3, 1, 2], [0, 2, 3, 1])
        return g.op(code, [x], [shape[axis] for axis in order], perms=order)

    steps = [rescale] * 4 + [
        lambda: move(pick("RESHAPE", "TRANSPOSE")),
        lambda: g.op("CAST", [x], dtype=pick(*(t for t in INTEGERS if t != dtype))),
        lambda: g.op(pick("BITWISE_XOR", "LOGICAL_RIGHT_SHIFT"), [x, other]),
        lambda: g.op("NEGATE", [x, *(g.zero_point(zero_point(dtype), dtype) for _ in "io")]),
        lambda: g.op("MUL", [x, other, zero], dtype=np.int32),
    ]
    if dtype == np.int32:
        steps += [lambda: g.op(pick("ADD", "SUB"), [x, other])] * 3
        steps.append(lambda: g.op("MUL", [x, other, g.zero_point(31, np.int8)]))
    else:
        steps += [lambda: g.clamp(x, pick(-128, -100, 19), pick(90, 127)), lambda: g.table(x)] * 2
        steps.append(lambda: g.average(x, (2, 3), (zero_point(dtype), zero_point(dtype))))
    if dtype == np.int8:
        steps += [
            lambda: convolve("CONV2D", (shape[3], 1, 1, shape[3]), 0),
            lambda: convolve("DEPTHWISE_CONV2D", (3, 3, shape[3], 1), 1),
        ] * 2
    return pick(*steps)()


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.large) for n in range(12, 200))]
)
def test_random_graphs_keep_their_bits_when_rewritten(seed):
    g = IntegerModel(seed)
    tensors = [g.input((2, 5, 9, 19), np.int8)]
    for _ in range(30):
        x = tensors[-1] if g.rng.random() < 0.85 else str(g.rng.choice(tensors))
        tensors.append(add_random_operator(g, x, tensors))
    g.output(*tensors[6::6])
    inputs = g.random_inputs()
    assert_everywhere(g, inputs, runner.run(g, inputs, isa="reference"))


# TOSA leaves these results open. They are the same on every instruction set.


def test_sums_and_rescales_wrap_around():
    g = IntegerModel()
    x = g.input((4,), np.int32)
    zero = g.zero_point(0, np.int32)
    g.output(g.op("ADD", [x, x]), g.op("NEGATE", [x, zero, zero]), g.op("ABS", [x]))
    g.output(g.op("INTDIV", [x, g.constant([-1], np.int32)]))
    g.output(g.op("MUL", [x, x, g.zero_point(1, np.int8)]), g.rescale(x, np.int32, 28, ONE))
    values = np.int32([LOWEST, HIGHEST, ONE + 1, -3])
    wide = values.astype(np.int64)
    expected = [2 * wide, -wide, abs(wide), -wide, (wide * wide + 1) >> 1, 4 * wide]
    assert_everywhere(g, [values], [result.astype(np.int32) for result in expected])


@pytest.mark.parametrize("dtype", INTEGERS)
def test_shift_counts_are_clamped(dtype):
    g = IntegerModel()
    operands = [g.input((4,), dtype), g.input((4,), dtype)]
    g.output(g.op("LOGICAL_LEFT_SHIFT", operands), g.op("LOGICAL_RIGHT_SHIFT", operands))
    g.output(*(g.op("ARITHMETIC_RIGHT_SHIFT", operands, round=mode) for mode in (False, True)))
    limits = np.iinfo(dtype)
    inputs = [np.array([-3] * 4, dtype), np.array([0, limits.bits - 1, limits.bits, 127], dtype)]
    expected = [[-3, *[last] * 3] for last in (limits.min, 1, -1, 0)]
    assert_everywhere(g, inputs, expected)


def test_division_by_zero_is_an_error():
    g = IntegerModel()
    g.output(g.op("INTDIV", [g.input((2,), np.int32), g.input((2,), np.int32)]))
    with pytest.raises(runner.RunnerError, match="7 is divided by zero"):
        runner.run(g, [np.int32([6, 7]), np.int32([1, 0])])


@pytest.mark.parametrize(("multiplier", "shift"), [(ONE, 1), (ONE, 63), (ONE, -128), (-1, 30)])
def test_a_scale_out_of_range_is_refused(multiplier, shift):
    g = IntegerModel()
    g.output(g.rescale(g.input((2,), np.int32), np.int8, shift, multiplier))
    with pytest.raises(
        runner.RunnerError, match=f"RESCALE.*multiplier is {multiplier}.*shift {shift}"
    ):
        runner.inspect(g)


@pytest.mark.parametrize(("dtype", "shift"), [(np.int32, 64), (np.int32, -1), (np.int8, 1)])
def test_a_products_shift_out_of_range_is_refused(dtype, shift):
    g = IntegerModel()
    x = g.input((2,), dtype)
    g.output(g.op("MUL", [x, x, g.zero_point(shift, np.int8)], dtype=np.int32))
    with pytest.raises(runner.RunnerError, match=f"MUL.*its shift is {shift}"):
        runner.inspect(g)
