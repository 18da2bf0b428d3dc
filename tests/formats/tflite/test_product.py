"""Float convolutions and matrix products, against LiteRT."""

import struct

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.compare import assert_close
from support.litert import random_array
from support.products import ACTIVATIONS, between, convolved, pick, window
from support.tflite_builder import Model, Type


def weights(g, rng, shape, constant=True):
    return g.constant(random_array(rng, shape)) if constant else g.input(shape)


def add_conv(g, rng):
    options, taps, extents = window(rng)
    groups, inputs, outputs = pick(rng, [1, 1, 2, 3]), between(rng, 1, 9), between(rng, 1, 20)
    x = g.input((between(rng, 1, 2), *extents, groups * inputs))
    w = weights(g, rng, (groups * outputs, *taps, inputs), rng.random() < 0.8)
    return g.op("CONV_2D", [x, w, weights(g, rng, [groups * outputs])], **options)


def add_depthwise_conv(g, rng):
    options, taps, extents = window(rng)
    channels, multiplier = between(rng, 1, 36), pick(rng, [1, 1, 2, 3])
    x = g.input((between(rng, 1, 2), *extents, channels))
    w = weights(g, rng, (1, *taps, channels * multiplier), rng.random() < 0.8)
    bias = weights(g, rng, [channels * multiplier])
    return g.op("DEPTHWISE_CONV_2D", [x, w, bias], depth_multiplier=multiplier, **options)


def add_transpose_conv(g, rng):
    options, taps, extents = window(rng, dilated=False)
    batch, inputs, outputs = between(rng, 1, 2), between(rng, 1, 12), between(rng, 1, 20)
    x = g.input((batch, *convolved(options, taps, extents), inputs))
    w = weights(g, rng, (outputs, *taps, inputs), rng.random() < 0.8)
    bias = [weights(g, rng, [outputs])] if rng.random() < 0.5 else []
    return g.op("TRANSPOSE_CONV", [[batch, *extents, outputs], w, x, *bias], np.float32, **options)


def add_fully_connected(g, rng):
    depth, outputs = between(rng, 1, 40), between(rng, 1, 80)
    leading = [between(rng, 1, 4) for _ in range(between(rng, 0, 3))]
    keep = rng.random() < 0.5
    shape = [*leading, depth] if keep or rng.random() < 0.5 else [depth, *leading]
    w = weights(g, rng, (outputs, depth), rng.random() < 0.8)
    bias = weights(g, rng, [outputs], rng.random() < 0.8) if rng.random() < 0.7 else None
    return g.op(
        "FULLY_CONNECTED",
        [g.input(shape), w, bias],
        keep_num_dims=keep,
        fused_activation_function=pick(rng, ACTIVATIONS),
    )


def add_batch_matmul(g, rng):
    rows, depth, columns = (between(rng, 1, 24) for _ in range(3))
    batch = [between(rng, 2, 3) for _ in range(3)]
    adj_x, adj_y = rng.random(2) < 0.5

    def shape(matrix, swapped):
        leading = [pick(rng, [1, extent]) for extent in batch[between(rng, 0, 3) :]]
        return [*leading, *(matrix[::-1] if swapped else matrix)]

    a = g.input(shape((rows, depth), adj_x))
    b = weights(g, rng, shape((depth, columns), adj_y), rng.random() < 0.5)
    return g.op("BATCH_MATMUL", [a, b], adj_x=adj_x, adj_y=adj_y)


def add_conv_3d(g, rng):
    options, taps, extents = window(rng, "dhw")
    inputs, outputs = between(rng, 1, 4), between(rng, 1, 9)
    x = g.input((between(rng, 1, 2), *extents, inputs))
    bias = weights(g, rng, [outputs]) if rng.random() < 0.5 else None
    return g.op("CONV_3D", [x, weights(g, rng, (*taps, inputs, outputs)), bias], **options)


def add_transpose_conv_3d(g, rng):
    options, taps, extents = window(rng, "dhw")
    batch, inputs, outputs = between(rng, 1, 2), between(rng, 1, 4), between(rng, 1, 9)
    x = g.input((batch, *convolved(options, taps, extents, "dhw"), inputs))
    w, bias = weights(g, rng, (*taps, outputs, inputs)), weights(g, rng, [outputs])
    shape = [batch, *extents, outputs]
    return g.op("CONV_3D_TRANSPOSE", [shape, w, x, bias], np.float32, **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "add",
    [
        add_conv,
        add_depthwise_conv,
        add_transpose_conv,
        add_fully_connected,
        add_batch_matmul,
        add_conv_3d,
        add_transpose_conv_3d,
    ],
)
def test_random_options(add, seed, rng):
    g = Model()
    g.output(*(add(g, rng) for _ in range(12)))
    check(g)


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize("height", [11, 19])
def test_winograd(padding, height, rng):
    g = Model()
    inputs = [
        g.input((2, height, height + 3, 64)),
        weights(g, rng, (32, 3, 3, 64)),
        weights(g, rng, [32]),
    ]
    g.output(g.op("CONV_2D", inputs, padding=padding, stride_h=1, stride_w=1))
    check(g)


@pytest.mark.parametrize("shape", [(1, 1, 1, 8), (2, 7, 12, 8), (1, 16, 5, 8)])
def test_dynamic_images(shape, rng):
    g = Model()
    options = {"padding": "SAME", "stride_h": 2, "stride_w": 2}
    x = g.input((-1, -1, -1, 8))
    w, bias = weights(g, rng, (8, 3, 3, 8)), weights(g, rng, [8])
    dense = g.op("CONV_2D", [x, w, bias], **options)
    depthwise = g.op("DEPTHWISE_CONV_2D", [x, weights(g, rng, (1, 5, 5, 8)), bias], **options)
    size = g.op("SHAPE", [x], np.int32, out_type=np.int32)
    g.output(depthwise, g.op("TRANSPOSE_CONV", [size, w, dense], np.float32, **options))
    g.output(g.op("FULLY_CONNECTED", [dense, weights(g, rng, (5, 4)), None]))
    check(g, [random_array(rng, shape)])


@pytest.mark.parametrize("depth", [1, 4, 7])
def test_dynamic_volumes(depth, rng):
    g = Model()
    options = {"padding": "SAME", "stride_d": 2, "stride_h": 1, "stride_w": 2}
    x, w = g.input((1, -1, 3, 4, 2)), weights(g, rng, (3, 2, 2, 2, 5))
    y = g.op("CONV_3D", [x, w], **options)
    size = g.op("SHAPE", [x], np.int32, out_type=np.int32)
    g.output(y, g.op("CONV_3D_TRANSPOSE", [size, w, y], np.float32, **options))
    check(g, [random_array(rng, (1, depth, 3, 4, 2))])


def test_transpose_conv_with_a_size_from_data(rng):
    g = Model()
    size, x = g.input([4], np.int32), g.input((1, 5, 6, 3))
    options = {"padding": "SAME", "stride_h": 2, "stride_w": 2}
    w = weights(g, rng, (8, 3, 4, 3))
    g.output(g.op("TRANSPOSE_CONV", [size, w, x], np.float32, **options))
    image = random_array(rng, (1, 5, 6, 3))
    check(g, [np.int32([1, 9, 12, 8]), image])
    check_refused(g, "height", [np.int32([1, -9, 12, 8]), image])


@pytest.mark.parametrize(
    ("padding", "taps", "stride", "size"),
    [(1, 2, 2, (8, 12)), (1, 4, 2, (8, 12)), (1, 3, 1, (4, 6)), (2, 3, 2, (9, 13))],
)
def test_mediapipe_transpose_conv(padding, taps, stride, size, rng):
    g = Model()
    inputs = [g.input((1, 4, 6, 16)), weights(g, rng, (3, taps, taps, 16)), weights(g, rng, [3])]
    options = struct.pack("<3i", padding, stride, stride)
    out = Type(shape=(1, *size, 3))
    g.output(g.op("Convolution2DTransposeBias", inputs, out, custom_options=options))
    check(g, path="xnnpack")


def test_empty_operands(rng):
    g = Model()
    x, w, bias = g.input((1, -1, 6)), weights(g, rng, (4, 6)), random_array(rng, [4])
    g.output(g.op("FULLY_CONNECTED", [x, w, None], keep_num_dims=True))
    g.output(
        g.op("FULLY_CONNECTED", [g.input((3, -1)), g.input((4, -1)), bias], keep_num_dims=True)
    )
    inputs = [np.zeros(shape, np.float32) for shape in [(1, 0, 6), (3, 0), (4, 0)]]
    for isa in runner.isas():
        no_rows, no_terms = runner.run(g, inputs, isa=isa)
        assert no_rows.shape == (1, 0, 4)
        assert_close(no_terms, np.tile(bias, (3, 1)), 0)


STRIDES = {"stride_h": 1, "stride_w": 1}


@pytest.mark.parametrize(
    ("name", "shapes", "options", "message"),
    [
        ("CONV_2D", [(1, 4, 4, 5), (2, 1, 1, 3)], STRIDES, "5 channels"),
        ("CONV_2D", [(1, 4, 4, 6), (3, 1, 1, 3)], STRIDES, "group count is 2"),
        ("CONV_2D", [(1, 4, 4, 3), (2, 1, 1, 3), (3,)], STRIDES, "bias"),
        ("CONV_2D", [(1, 4, 4, 3), (2, 0, 1, 3)], STRIDES, "filter size is 0"),
        ("CONV_2D", [(1, 4, 4, 3), (2, 1, 1, 3)], {"stride_h": 1}, "stride is 0"),
        ("CONV_2D", [(4, 4, 3), (2, 1, 1, 3)], STRIDES, "rank"),
        ("CONV_2D", [(1, 4, 4, 3), (2, -1, 1, 3)], STRIDES, "must be static"),
        ("DEPTHWISE_CONV_2D", [(1, 4, 4, 4), (1, 3, 3, 6)], STRIDES, "6 output channels"),
        ("DEPTHWISE_CONV_2D", [(1, 4, 4, 4), (2, 3, 3, 4)], STRIDES, "first extent"),
        ("FULLY_CONNECTED", [(2, 5), (3, 4)], {}, "element"),
        ("FULLY_CONNECTED", [(2, 4), (3, 4)], {"weights_format": 1}, "weights format is 1"),
        ("BATCH_MATMUL", [(2, 5), (4, 3)], {}, "left operand"),
        ("BATCH_MATMUL", [(2, 2, 4), (3, 4, 3)], {}, "broadcast"),
        ("CONV_3D", [(1, 2, 2, 2, 3), (1, 1, 1, 3, 2)], STRIDES, "depth's stride is 0"),
        ("Convolution2DTransposeBias", [(1, 2, 2, 3), (1, 2, 2, 3)], {}, "padding is 0"),
    ],
)
def test_refuses(name, shapes, options, message):
    g = Model()
    g.output(g.op(name, [g.input(shape) for shape in shapes], **options))
    check_refused(g, message)
