"""Joins, pads, slices and block shuffles. Each model holds many seeded cases side by side."""

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.compare import assert_equal
from support.litert import random_array
from support.tflite_builder import Model, int8, int16, uint8

COMMON = [np.float32, int8(0.05, -7)]
ALL = [*COMMON, uint8(0.05, 100), int16(0.01), np.int32, np.int64]
CASES = 12


def ints(*values):
    return np.array(values, np.int32)


def shape_of(rng, low=1, high=5):
    return [int(n) for n in rng.integers(1, 7, rng.integers(low, high, endpoint=True))]


def exactly(g, inputs=None):
    return check(g, inputs, tolerance=0, steps=0)


def agrees(g, inputs, expected):
    """For what LiteRT does not run."""
    for isa in runner.isas():
        for actual, wanted in zip(runner.run(g, inputs, isa=isa), expected, strict=True):
            assert_equal(actual, np.asarray(wanted))


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("kind", ALL)
def test_concatenation_pack_and_transpose(rng, kind):
    g = Model()
    for _ in range(CASES):
        shape = shape_of(rng, 1, 4)
        axis = int(rng.integers(-len(shape), len(shape)))
        x, y = g.input(shape, kind), g.input(shape, kind)
        g.output(g.op("PACK", [x, y, x], values_count=3, axis=axis))
        g.output(g.op("PACK", [y], values_count=1, axis=len(shape)))
        g.output(g.op("TRANSPOSE", [x, ints(*rng.permutation(len(shape)))]))
        shape[axis] = int(rng.integers(1, 9))
        g.output(g.op("CONCATENATION", [x, g.input(shape, kind), y], axis=axis))
    exactly(g)


def test_concatenation_requantizes():
    g = Model()
    parts = [g.input((5, 7), uint8(0.1, 3)), g.input((5, 9), uint8(0.03, 200))]
    g.output(g.op("CONCATENATION", parts, uint8(0.07, 90), axis=1))
    check(g)


def test_concatenation_applies_its_activation(rng):
    g = Model()
    x = g.input((2, 3))
    g.output(g.op("CONCATENATION", [x, x], axis=0, fused_activation_function="RELU"))
    data = random_array(rng, (2, 3))
    agrees(g, [data], [np.maximum(np.concatenate([data, data]), 0)])


@pytest.mark.parametrize("kind", ALL)
def test_pads(rng, kind):
    g = Model()
    for _ in range(CASES):
        shape = shape_of(rng, 1, 4)
        x = g.input(shape, kind)
        pads = rng.integers(0, 3, (len(shape), 2))
        g.output(g.op("PAD", [x, pads]))
        g.output(g.op("PADV2", [x, pads.astype(np.int32), g.input((), kind)]))
        for mode, less in [("REFLECT", 1), ("SYMMETRIC", 0)]:
            limits = np.array(shape)[:, None] - less
            g.output(g.op("MIRROR_PAD", [x, np.minimum(pads, limits).astype(np.int32)], mode=mode))
    exactly(g)


@pytest.mark.parametrize("kind", [*COMMON, np.int32])
def test_splits_and_slices(rng, kind):
    g = Model()
    for _ in range(CASES):
        shape = shape_of(rng, 1, 4)
        axis = int(rng.integers(-len(shape), len(shape)))
        shape[axis] = 6
        x = g.input(shape, kind)
        g.output(*g.ops("UNPACK", [x], [kind] * 6, num=6, axis=axis))
        g.output(*g.ops("SPLIT", [axis, x], [kind] * 3, num_splits=3))
        sizes = ints(*rng.permutation([1, -1, 0, 2]))
        g.output(*g.ops("SPLIT_V", [x, sizes, axis], [kind] * 4, num_splits=4))
        begin = rng.integers(0, shape)
        size = np.where(rng.random(len(shape)) < 0.4, -1, rng.integers(1, shape - begin + 1))
        g.output(g.op("SLICE", [x, begin, size]))
        g.output(g.op("REVERSE_V2", [x, ints(axis)]))
    exactly(g)


def test_split_into_very_many_parts():
    g = Model()
    sizes = ints(*[1, 2] * 40)
    g.output(*g.ops("SPLIT_V", [g.input((120,)), sizes, 0], [np.float32] * 80, num_splits=80))
    exactly(g)


def random_subscript(rng, shape, empty_ellipsis=False):
    """A NumPy subscript with ranges, indices, new axes and perhaps an ellipsis."""

    def bound():
        return None if rng.random() < 0.3 else int(rng.integers(-8, 9))

    def entry(extent):
        if rng.random() < 0.25:
            return int(rng.integers(-extent, extent))
        return slice(bound(), bound(), int(rng.choice([1, 1, 2, 3, -1, -2])))

    items = [entry(extent) for extent in shape]
    start, stop = sorted(rng.integers(0, len(shape) + 1, 2))
    if rng.random() < 0.5 and (start < stop or empty_ellipsis):
        items[start:stop] = [...]
    elif rng.random() < 0.3:
        del items[max(start, 1) :]
    if rng.random() < 0.3:
        items.insert(rng.integers(0, len(items) + 1), None)
    return tuple(items)


def strided_slice(g, x, subscript, bounds=lambda values: values):
    masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
    rows = []
    for i, item in enumerate(subscript):
        if isinstance(item, slice):
            masks["begin"] |= (item.start is None) << i
            masks["end"] |= (item.stop is None) << i
            rows.append((item.start or 0, item.stop or 0, item.step or 1))
        else:
            masks[{...: "ellipsis", None: "new_axis"}.get(item, "shrink_axis")] |= 1 << i
            rows.append((item, item + 1, 1) if isinstance(item, int) else (0, 0, 1))
    begin, end, strides = np.array(rows, np.int32).T
    options = {f"{name}_mask": mask for name, mask in masks.items()}
    return g.op("STRIDED_SLICE", [x, bounds(begin), bounds(end), strides], **options)


@pytest.mark.parametrize("kind", COMMON)
def test_strided_slice(rng, kind):
    g = Model()
    for _ in range(6 * CASES):
        shape = shape_of(rng, 1, 4)
        # LiteRT's source asserts that a backward range is not empty.
        while not np.zeros(shape)[subscript := random_subscript(rng, shape)].size:
            pass
        g.output(strided_slice(g, g.input(shape, kind), subscript))
    exactly(g)


@pytest.mark.parametrize("bounds_from_data", [False, True])
def test_strided_slice_of_dynamic_extents(rng, bounds_from_data):
    g, inputs, expected = Model(), [], []

    def as_input(values):
        inputs.append(values)
        return g.input(values.shape, np.int32) if bounds_from_data else inputs.pop()

    for _ in range(4 * CASES):
        data = random_array(rng, shape_of(rng, 1, 3))
        # LiteRT gives an ellipsis at least one axis. TensorFlow and NumPy allow it none.
        subscript = random_subscript(rng, data.shape, empty_ellipsis=True)
        inputs.append(data)
        g.output(strided_slice(g, g.input([-1] * data.ndim), subscript, as_input))
        expected.append(data[subscript])
    agrees(g, inputs, expected)


def test_strided_slice_with_offsets():
    g = Model()
    x, begin = g.input((6, 9)), g.input((2,), np.int32)
    g.output(g.op("STRIDED_SLICE", [x, begin, ints(3, 5), ints(1, 2)], offset=True))
    g.output(g.op("STRIDED_SLICE", [x, ints(-1, 7), ints(-2, -6), ints(-1, -3)], offset=True))
    data = np.arange(54, dtype=np.float32).reshape(6, 9)
    exactly(g, [data, ints(2, 3)])


def test_reported_strided_slices(rng):
    g = Model()
    x, end = g.input((2, 4, 2)), g.input((1,), np.int32)
    g.output(strided_slice(g, x, np.s_[..., :3, :]))
    g.output(g.op("STRIDED_SLICE", [x, ints(1), ints(0), ints(-1)], shrink_axis_mask=1))
    data = random_array(rng, (2, 4, 2))
    agrees(g, [data, ints(1)], [data[..., :3, :], data[1]])
    g.output(g.op("STRIDED_SLICE", [x, ints(0, 0, 0), end, ints(1, 1, 1)]))
    check_refused(g, "end has 1 elements, but must have 3")


def test_sizes_from_data(rng):
    g = Model()
    x = g.input((4, 6))
    begin, size, multiples, shape = (g.input((2,), np.int32) for _ in range(4))
    g.output(g.op("SLICE", [x, begin, size]))
    g.output(*g.ops("SPLIT_V", [x, size, 1], [np.float32] * 2, num_splits=2))
    g.output(g.op("TILE", [x, multiples]))
    g.output(g.op("FILL", [shape, 2.5], np.float32))
    g.output(g.op("PAD", [x, g.input((2, 2), np.int32)]))
    inputs = [random_array(rng, (4, 6)), ints(1, 2), ints(-1, 3), ints(2, 3), ints(3, 0)]
    exactly(g, [*inputs, ints([0, 1], [2, 3])])
    check_refused(g, "is -2, but must be from 0", [*inputs, ints([0, 1], [-2, 3])])
    inputs[1] = ints(1, 4)
    check_refused(g, "is 6, but must be at least 7", [*inputs, ints([0, 1], [2, 3])])


@pytest.mark.parametrize("length", [0, 1, 2])
def test_appends_to_a_cache_that_starts_empty(rng, length):
    g = Model()
    g.output(g.op("CONCATENATION", [g.input((2, -1, 3)), g.input((2, 1, 3))], axis=1))
    inputs = [random_array(rng, (2, length, 3)), random_array(rng, (2, 1, 3))]
    agrees(g, inputs, [np.concatenate(inputs, 1)])


@pytest.mark.parametrize("kind", [*COMMON, uint8(0.05, 100)])
def test_blocks(rng, kind):
    g = Model()
    for _ in range(CASES):
        n, h, w, c = (int(extent) for extent in rng.integers(1, 5, 4))
        b = int(rng.integers(1, 4))
        g.output(g.op("DEPTH_TO_SPACE", [g.input((n, h, w, c * b * b), kind)], block_size=b))
        g.output(g.op("SPACE_TO_DEPTH", [g.input((n, h * b, w * b, c), kind)], block_size=b))
        blocks = rng.integers(1, 4, rng.integers(1, 3), np.int32)
        pads = rng.integers(0, 2, (len(blocks), 2), np.int32)
        space = blocks * rng.integers(3, 6, len(blocks)) - pads.sum(1)
        batched = g.op("SPACE_TO_BATCH_ND", [g.input((n, *space, c), kind), blocks, pads])
        g.output(batched, g.op("BATCH_TO_SPACE_ND", [batched, blocks, pads[:, ::-1]]))
    exactly(g)


@pytest.mark.parametrize("kind", [*COMMON, np.int64, np.bool_])
def test_repeats(rng, kind):
    g = Model()
    for _ in range(CASES):
        shape = shape_of(rng)
        narrow = [extent if rng.random() < 0.5 else 1 for extent in shape[rng.integers(2) :]]
        x = g.input(narrow, kind)
        g.output(g.op("BROADCAST_TO", [x, ints(*shape)], op_version=2))
        g.output(g.op("TILE", [g.input(shape, kind), rng.integers(1, 3, len(shape))]))
        g.output(g.op("FILL", [ints(*shape), g.input((), kind)], kind))
        if kind in (np.float32, np.int64):
            g.output(g.op("ZEROS_LIKE", [x]))
    exactly(g)


@pytest.mark.parametrize(
    ("name", "arguments", "outputs", "options", "message"),
    [
        ("CONCATENATION", [], 1, {"axis": 4}, "axis is 4"),
        ("PACK", [], 1, {"values_count": 2}, "values_count is 2"),
        ("PAD", [ints([1, 1])], 1, {}, "has 2 elements, but must have 8"),
        ("PAD", [np.full((4, 2), 2**62)], 1, {}, "overflows|large|must"),
        ("MIRROR_PAD", [np.ones((4, 2), np.int32)], 1, {"mode": 0}, "mirrored axis 0 is 1"),
        ("MIRROR_PAD", [np.ones((4, 2), np.int32)], 1, {"mode": 2}, "mode is 2"),
        ("TRANSPOSE", [ints(0, 1, 2, 2)], 1, {}, "each of the input's 4 axes once"),
        ("TILE", [ints(1, -1, 1, 1)], 1, {}, "is -1"),
        ("BROADCAST_TO", [ints(1, 4, 4, 5)], 1, {}, "not broadcast"),
        ("SLICE", [ints(0, 0, 0, 0), ints(1, -2, 1, 1)], 1, {}, "is -2"),
        ("STRIDED_SLICE", [ints(0), ints(1), ints(0)], 1, {}, "stride 0 is 0"),
        ("STRIDED_SLICE", [ints(1), ints(2), ints(1)], 1, {"shrink_axis_mask": 1}, "at least 2"),
        ("STRIDED_SLICE", [ints(1, 1)] * 3, 1, {"ellipsis_mask": 3}, "2 ellipses"),
        ("SPLIT_V", [ints(-1, -1), 1], 2, {"num_splits": 2}, "is 8, but must be 4"),
        ("UNPACK", [], 3, {"num": 3, "axis": 1}, "is 3, but must be 4"),
        ("UNPACK", [], 3, {"num": 4, "axis": 1}, "4 parts"),
        ("REVERSE_V2", [ints(1, -3)], 1, {}, "named twice"),
        ("DEPTH_TO_SPACE", [], 1, {"block_size": 0}, "block size is 0"),
        ("DEPTH_TO_SPACE", [], 1, {"block_size": 2}, "remainder of the channel count"),
        ("SPACE_TO_DEPTH", [], 1, {"block_size": 2**31 - 1}, "remainder of the height"),
        ("SPACE_TO_BATCH_ND", [ints(3, 1), np.zeros((2, 2), np.int32)], 1, {}, "remainder"),
        ("BATCH_TO_SPACE_ND", [ints(1, 1), np.full((2, 2), 3, np.int32)], 1, {}, "is -2"),
    ],
)
def test_bad_arguments(name, arguments, outputs, options, message):
    g = Model()
    g.output(*g.ops(name, [g.input((1, 4, 4, 6)), *arguments], [np.float32] * outputs, **options))
    check_refused(g, message)


def test_a_scalar_that_looks_like_the_sequence_of_a_dilated_convolution():
    g = Model()
    image = g.op("RESHAPE", [g.input(()), ints(1, 1, 1, 1)])
    weights, bias = np.full((2, 1, 1, 1), 2, np.float32), np.zeros(2, np.float32)
    window = {"stride_w": 1, "stride_h": 1, "padding": "VALID"}
    sequence = g.op("RESHAPE", [g.op("CONV_2D", [image, weights, bias], **window), ints(1, 1, 2)])
    g.output(g.op("BATCH_TO_SPACE_ND", [sequence, ints(1), np.zeros((1, 2), np.int32)]))
    exactly(g)
