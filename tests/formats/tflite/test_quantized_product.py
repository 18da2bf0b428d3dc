"""Integer and dynamic-range products, against LiteRT's reference kernels."""

import numpy as np
import pytest
from support.check import check, check_refused
from support.products import ACTIVATIONS, between, convolved, pick, window
from support.tflite_builder import Model, Type, int8


class Operands:
    """Draws the tensors of one product, with scales that leave most results unsaturated."""

    def __init__(self, g, rng, scheme):
        self.g, self.rng, self.scheme = g, rng, scheme
        self.dtype = {"uint8": np.uint8, "int16": np.int16}.get(scheme, np.int8)
        self.dynamic = scheme.startswith("dynamic")
        self.int4 = scheme.endswith("int4")
        self.scale = 1 if self.dynamic else 10 ** rng.uniform(-4, 1)
        self.weight_scales = self.spread = None

    def kind(self, scale):
        if self.dynamic:
            return Type()
        if self.scheme == "int16":
            return Type(np.int16, scale)
        low, high = np.iinfo(self.dtype).min, np.iinfo(self.dtype).max
        middle = (low + high) // 2 + between(self.rng, -20, 20)
        return Type(self.dtype, scale, pick(self.rng, [low, high, middle, middle, middle]))

    def input(self, shape):
        return self.g.input(shape, self.kind(self.scale))

    def weights(self, shape, axis=0, per_channel=True):
        low, high = (-8, 7) if self.int4 else (0, 255) if self.scheme == "uint8" else (-127, 127)
        values = self.rng.integers(low, high, shape, endpoint=True)
        if self.rng.random() < 0.2:
            values = self.rng.choice([low, high], shape)
        count = shape[axis] if per_channel and self.scheme != "uint8" else 1
        self.spread = (high - low) * np.sqrt(values.size / shape[axis])
        # Most results span a few units, so that the activations cut through them.
        span = pick(self.rng, [1, 2, 4, 8, 1e-2, 1e3])
        largest = 1 if self.dynamic else 32768 if self.scheme == "int16" else 128
        typical = span / (self.scale * largest * self.spread)
        self.weight_scales = self.rng.uniform(0.5, 1, count) * typical
        if self.scheme == "uint8":
            return self.g.constant(values, self.kind(self.weight_scales))
        dtype = "INT4" if self.int4 else np.int8
        return self.g.constant(values, Type(dtype, self.weight_scales, axis=axis))

    def bias(self, channels, wide=True):
        if self.dynamic:
            return self.g.constant(
                self.rng.uniform(-1, 1, channels) * self.weight_scales * self.spread / 8, np.float32
            )
        dtype = np.int64 if self.scheme == "int16" and wide else np.int32
        values = self.rng.uniform(-20, 20, channels) * self.spread
        return self.g.constant(values, Type(dtype, self.scale * self.weight_scales))

    def output(self):
        gain = pick(self.rng, [1, 1, 1, 0.1, 30])
        return self.kind(self.scale * self.weight_scales.max() * self.spread * gain)

    def per_channel(self):
        return self.rng.random() < 0.7


def add_conv(o, rng):
    options, taps, extents = window(rng)
    groups, inputs, outputs = pick(rng, [1, 1, 2, 3]), between(rng, 1, 12), between(rng, 1, 24)
    x = o.input((between(rng, 1, 2), *extents, groups * inputs))
    # LiteRT needs a scale for each channel when it groups a dynamic-range convolution.
    per_channel = o.per_channel() or (o.dynamic and groups > 1)
    w = o.weights((groups * outputs, *taps, inputs), per_channel=per_channel)
    bias = o.bias(groups * outputs, rng.random() < 0.5)
    if o.scheme == "int16":
        options["quantized_bias_type"] = bias.type.dtype
    return o.g.op("CONV_2D", [x, w, bias], o.output(), **options)


def add_depthwise_conv(o, rng):
    options, taps, extents = window(rng)
    channels, multiplier = between(rng, 2, 40), pick(rng, [1, 1, 2, 3])
    x = o.input((between(rng, 1, 2), *extents, channels))
    w = o.weights((1, *taps, channels * multiplier), 3, o.per_channel() or o.dynamic)
    inputs = [x, w, o.bias(channels * multiplier)]
    return o.g.op("DEPTHWISE_CONV_2D", inputs, o.output(), depth_multiplier=multiplier, **options)


def add_transpose_conv(o, rng):
    options, taps, extents = window(rng, dilated=False)
    batch, inputs, outputs = between(rng, 1, 2), between(rng, 1, 12), between(rng, 2, 20)
    x = o.input((batch, *convolved(options, taps, extents), inputs))
    w = o.weights((outputs, *taps, inputs), per_channel=o.per_channel() or o.dynamic)
    operands = [[batch, *extents, outputs], w, x, o.bias(outputs)]
    return o.g.op("TRANSPOSE_CONV", operands, o.output(), **options)


def add_fully_connected(o, rng):
    depth, outputs = between(rng, 1, 100), between(rng, 1, 80)
    x = o.input([*(between(rng, 1, 4) for _ in range(between(rng, 1, 2))), depth])
    w = o.weights((outputs, depth), per_channel=o.per_channel())
    return o.g.op(
        "FULLY_CONNECTED",
        [x, w, o.bias(outputs) if rng.random() < 0.8 else None],
        o.output(),
        keep_num_dims=rng.random() < 0.5,
        asymmetric_quantize_inputs=rng.random() < 0.5,
        fused_activation_function=pick(rng, ACTIVATIONS),
    )


def add_batch_matmul(o, rng):
    rows, depth, columns = (between(rng, 1, 40) for _ in range(3))
    adj_x, adj_y = rng.random(2) < 0.5
    batch = between(rng, 2, 3)
    a = o.input([pick(rng, [1, batch]), *((depth, rows) if adj_x else (rows, depth))])
    shape = [pick(rng, [1, batch]), *((columns, depth) if adj_y else (depth, columns))]
    b = o.weights(shape, 1 if adj_y else 2, per_channel=False)
    if not o.dynamic and (o.scheme == "int16" or rng.random() < 0.7):
        b = o.g.input(shape, o.kind(o.weight_scales[0] / (256 if o.scheme == "int16" else 1)))
    raw = o.scheme == "int8" and rng.random() < 0.2
    return o.g.op(
        "BATCH_MATMUL",
        [a, b],
        np.int32 if raw else o.output(),
        adj_x=adj_x,
        adj_y=adj_y,
        asymmetric_quantize_inputs=rng.random() < 0.5,
    )


SCHEMES = {
    add_conv: ["int8", "uint8", "int16", "int4", "dynamic", "dynamic int4"],
    add_depthwise_conv: ["int8", "uint8", "int16", "int4", "dynamic"],
    add_transpose_conv: ["int8", "uint8", "int16", "dynamic"],
    add_fully_connected: ["int8", "uint8", "int16", "int4", "dynamic", "dynamic int4"],
    add_batch_matmul: ["int8", "int16", "dynamic"],
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("add", "scheme"), [(add, scheme) for add, schemes in SCHEMES.items() for scheme in schemes]
)
def test_random_options(add, scheme, seed, rng):
    g = Model()
    g.output(*(add(Operands(g, rng, scheme), rng) for _ in range(12)))
    outputs = check(g)
    assert sum(len(np.unique(output)) > 8 for output in outputs) >= 4, "too many saturate"


@pytest.mark.parametrize("block_size", [4, 8, 32, 64])
def test_int4_in_blocks(block_size, rng):
    g = Model()
    for rows, blocks, outputs in [(1, 8, 4), (1, 16, 70), (7, 9, 33)]:
        depth = blocks * block_size
        w = g.blockwise_constant(
            rng.integers(-8, 8, (outputs, depth)), rng.uniform(0.01, 0.1, (outputs, blocks))
        )
        bias = g.constant(rng.uniform(-1, 1, outputs), np.float32)
        inputs = [g.input((rows, depth)), w, bias]
        g.output(g.op("FULLY_CONNECTED", inputs, fused_activation_function="NONE"))
    check(g, path="optimized")  # LiteRT's reference kernels refuse blocks.


@pytest.mark.parametrize("value", [-128, 127])
@pytest.mark.parametrize("weight", [-128, 127])
def test_the_largest_sums_are_exact(value, weight):
    g = Model()
    x = g.input((1, 3, 3, 512), int8(1, -1 - value))
    dense = g.constant(np.full((20, 3, 3, 512), weight), int8(1))
    depthwise = g.constant(np.full((1, 3, 3, 512), weight), int8(1))
    options = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
    for name, w, channels, scale in [
        ("CONV_2D", dense, 20, 2e6),
        ("DEPTHWISE_CONV_2D", depthwise, 512, 4e3),
    ]:
        bias = g.constant(np.zeros(channels), Type(np.int32, 1))
        g.output(g.op(name, [x, w, bias], int8(scale), **options))
    for output in check(g, [np.full((1, 3, 3, 512), value, np.int8)]):
        assert 70 < np.abs(output[0, 1, 1]).min() < 80


def test_old_files_hold_symmetric_weights_as_uint8(rng):
    g = Model()
    w = g.constant(rng.integers(-127, 128, (9, 20)), Type(np.uint8, 0.01, 0))
    g.output(g.op("FULLY_CONNECTED", [g.input((3, 20)), w, None], keep_num_dims=False))
    check(g)


@pytest.mark.parametrize("asymmetric", [False, True])
def test_dynamic_range_takes_rows_of_any_size(asymmetric, rng):
    g = Model()
    w = g.constant(rng.integers(-127, 128, (9, 20)), int8(0.01))
    inputs = [g.input((-1, 20)), w, None]
    g.output(g.op("FULLY_CONNECTED", inputs, asymmetric_quantize_inputs=asymmetric))
    x = rng.uniform(0.1, 1, (4, 20)) * np.array([[0], [1], [-1], [0.01]])
    check(g, [x.astype(np.float32)])


@pytest.mark.parametrize(
    ("weights", "bias", "message"),
    [
        (Type(np.int8, [1, 1, 1, 1], axis=1), np.int32, "scales along axis 1"),
        (Type(np.int8, [1, 1, 1]), np.int32, "3 scales"),
        (Type(np.int8, 0), np.int32, "scale"),
        (Type(np.int8), np.int32, "scale"),
        (Type(np.float32), np.int32, "float32"),
        (int8(1), np.float32, "float32"),
    ],
)
def test_refusals(weights, bias, message):
    g = Model()
    operands = [g.constant(np.ones((4, 4)), weights), g.constant(np.ones(4), bias)]
    g.output(g.op("FULLY_CONNECTED", [g.input((1, 4), int8(1)), *operands]))
    check_refused(g, message)
