"""Pooling and resizing against LiteRT. Each model holds several independent cases."""

import numpy as np
import pytest
from support.check import check, check_refused
from support.random_operands import random_type
from support.tflite_builder import Model

DTYPES = [np.float32, np.int8, np.uint8, np.int16]


def pool(g, name, x, size, stride=(1, 1), **options):
    sizes = {"filter_height": size[0], "filter_width": size[1]}
    return g.op(name, [x], stride_h=stride[0], stride_w=stride[1], **sizes, **options)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("L2_POOL_2D", np.float32)]
    + [(name, dtype) for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D") for dtype in DTYPES],
)
def test_pool(name, dtype):
    rng = np.random.default_rng(1)
    g = Model()
    for case in range(16):
        shape = (case % 2 + 1, *rng.integers(5, 14, 2), rng.choice([1, 3, 16, 28, 70]))
        options = {
            "padding": ["SAME", "VALID"][case // 2 % 2],
            "fused_activation_function": ["NONE", "RELU6", "RELU_N1_TO_1"][case % 3],
        }
        size, stride = rng.integers(1, 6, 2).tolist(), rng.integers(1, 4, 2).tolist()
        g.output(pool(g, name, g.input(shape, random_type(rng, dtype)), size, stride, **options))
    whole = g.input((2, 25, 13, 24), random_type(rng, dtype))
    g.output(pool(g, name, whole, (25, 13), padding="VALID"))
    g.output(pool(g, name, whole, (60, 60), (9, 20), padding="SAME"))
    check(g)


def test_local_response_normalization():
    g = Model()
    x = g.input((2, 3, 4, 11))
    for radius, beta in [(0, 0.5), (2, 0.75), (30, 1.0)]:
        options = {"radius": radius, "bias": 1.5, "alpha": 0.8, "beta": beta}
        g.output(g.op("LOCAL_RESPONSE_NORMALIZATION", [x], **options))
    # The reference kernel leaves out each window's last channel, unlike TensorFlow.
    check(g, path="optimized")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
def test_resize(name, dtype):
    rng = np.random.default_rng(2)
    modes = [(False, False), (True, False), (False, True), (True, True)]
    g = Model()
    for corners, centers in modes[:3] if name == "RESIZE_BILINEAR" else modes:
        sizes = [((1, 1), (3, 4)), ((7, 5), (1, 1)), ((6, 6), (12, 12)), ((2, 20), (2, 6))]
        sizes += [(rng.integers(1, 14, 2), rng.integers(1, 40, 2)) for _ in range(5)]
        for old, new in sizes:
            shape = (rng.integers(1, 3), *old, rng.choice([1, 3, 8, 21]))
            operands = [g.input(shape, random_type(rng, dtype)), np.array(new, np.int32)]
            g.output(g.op(name, operands, align_corners=corners, half_pixel_centers=centers))
    check(g, steps=1 if name == "RESIZE_BILINEAR" else 0)


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"align_corners": False}, [5, 4.2]),
        ({"align_corners": True}, [5, 5 - 4 / 9]),
        ({"half_pixel_centers": True}, [5, 5, 5, 4.2]),
    ],
)
def test_resize_to_a_size_from_data(options, start):
    g = Model()
    g.output(g.op("RESIZE_BILINEAR", [g.input((1, 2, 2, 1)), g.input((2,), np.int32)], **options))
    image = np.array([5, 1, 1, 5], np.float32).reshape(1, 2, 2, 1)
    (resized,) = check(g, [image, np.array([10, 10], np.int32)])
    np.testing.assert_allclose(resized[0, 0, : len(start), 0], start, rtol=1e-6)
    check_refused(g, "-3", [image, np.array([-3, 10], np.int32)])


@pytest.mark.parametrize(
    ("shape", "size", "stride", "message"),
    [
        ((1, 4, 4, 2), (2, 2), (0, 1), "stride is 0"),
        ((1, 4, 4, 2), (2, -1), (1, 1), "filter size is -1"),
        ((4, 4, 2), (2, 2), (1, 1), "rank"),
    ],
)
def test_pool_refuses(shape, size, stride, message):
    g = Model()
    g.output(pool(g, "MAX_POOL_2D", g.input(shape), size, stride))
    check_refused(g, message)


@pytest.mark.parametrize(
    ("shape", "size", "both", "message"),
    [
        ((1, 4, 4, 2), [8, 8], True, "both set"),
        ((1, 4, 4, 2), [8, 8, 8], False, "new size"),
        ((1, 4, 4, 2), [8, -8], False, "-8"),
        ((1, 0, 4, 2), [8, 8], False, "input's height"),
    ],
)
def test_resize_refuses(shape, size, both, message):
    g = Model()
    options = {"align_corners": both, "half_pixel_centers": both}
    g.output(g.op("RESIZE_BILINEAR", [g.input(shape), size], **options))
    check_refused(g, message)
