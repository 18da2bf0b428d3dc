"""The operators of a random graph. Each step draws its options, and adds to the graph."""

from collections.abc import Sequence

import numpy as np
from fuzz.differential.graph import MOST_ELEMENTS, Graph, Value, require
from fuzz.differential.writer import Extent, Pair, Window
from support.litert import Array
from support.products import between, pick

_MOST_RANK = 5  # LiteRT's, for several operators.
_MOST_MULTIPLY_ADDS = 10_000_000
_WIDTHS = [1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 24, 32, 33, 48]
POINTWISE = Window((1, 1), (1, 1), (1, 1), None)


def channels(g: Graph, x: Value) -> int:
    require(x.rank == 4)
    return x.static(g.writer.channel_axis)


def unary(g: Graph, x: Value, function: str = "") -> Value:
    function = function or pick(g.rng, g.writer.unary_functions)
    return g.add(g.writer.unary(function, x.handle), x.shapes)


def combine(g: Graph, function: str, a: Value, b: Value) -> Value:
    shapes = [np.broadcast_shapes(*pair) for pair in zip(a.shapes, b.shapes, strict=True)]
    return g.add(g.writer.binary(function, a.handle, b.handle), np.array(shapes))


def _combine_somehow(g: Graph, a: Value, b: Value) -> Value:
    function = pick(g.rng, ["Add", "Add", "Add", "Sub", "Mul", "Mul", "Max", "Min"])
    return combine(g, function, a, b) if g.chance(0.5) else combine(g, function, b, a)


def residual(g: Graph, x: Value) -> Value:
    return _combine_somehow(g, x, g.find(lambda shapes: np.array_equal(shapes, x.shapes)))


def broadcast(g: Graph, x: Value) -> Value:
    def fits(shapes: Array) -> bool:
        rank = min(x.rank, shapes.shape[1])
        a, b = x.shapes[:, -rank:], shapes[:, -rank:]
        return bool(((a == b).all(0) | (a == 1).all(0) | (b == 1).all(0)).all())

    other = g.find(fits)
    require(x.size * other.size <= MOST_ELEMENTS)
    return _combine_somehow(g, x, other)


def _noise_along(g: Graph, x: Value, axes: Sequence[int]) -> Array:
    shape = [x.static(axis) if axis in axes else 1 for axis in range(x.rank)]
    return g.rng.uniform(-1.5, 1.5, shape[between(g.rng, 0, min(axes, default=x.rank)) :])


def with_constant(g: Graph, x: Value) -> Value:
    usual = g.writer.channel_axis if x.rank == 4 else x.rank - 1
    axes = pick(g.rng, [[], [usual], [usual], [g.axis_of(x)], [g.axis_of(x), usual]])
    return _combine_somehow(g, x, g.constant(_noise_along(g, x, axes)))


def with_input(g: Graph, x: Value) -> Value:
    axes = [axis for axis in range(x.rank) if g.chance(0.3)]
    return _combine_somehow(g, x, g.input(x.resized(axes, 1)))


def prelu(g: Graph, x: Value) -> Value:
    require(x.rank == 4)
    slopes = _noise_along(g, x, [g.writer.channel_axis])
    return g.add(g.writer.prelu(x.handle, slopes), x.shapes)


def _window(g: Graph, dilated: bool) -> Window:
    def pair(choices: list[int]) -> Pair:
        first = pick(g.rng, choices)
        return first, first if g.chance(0.8) else pick(g.rng, choices)

    taps, strides = pair([1, 2, 3, 3, 3, 3, 5]), pair([1, 1, 1, 2, 2, 3])
    dilations = pair([1, 1, 1, 2, 3]) if dilated and strides == (1, 1) else (1, 1)
    height, width = ((between(g.rng, 0, n // 2), between(g.rng, 0, n // 2)) for n in taps)
    # ONNX Runtime crops an image where SAME padding comes out negative.
    is_same = g.chance(0.6) and taps[0] >= strides[0] and taps[1] >= strides[1]
    return Window(taps, strides, dilations, None if is_same else (height, width))


def _windowed(g: Graph, x: Value, window: Window) -> Array:
    extents = x.shapes[:, g.writer.image_axes]
    if window.pads is not None:
        extents = extents + np.sum(window.pads, 1) - (np.array(window.taps) - 1) * window.dilations
    require(extents.min() > 0)
    return x.resized(g.writer.image_axes, -(-extents // window.strides))


def convolve(g: Graph, x: Value, outputs: int, groups: int, window: Window) -> Value:
    filters = g.weights(outputs, *window.taps, channels(g, x) // groups)
    shapes = _windowed(g, x, window)
    shapes[:, g.writer.channel_axis] = outputs
    size = shapes.prod(axis=1).max()
    require(size <= MOST_ELEMENTS and size * filters[0].size <= _MOST_MULTIPLY_ADDS)
    return g.add(g.writer.conv(x.handle, filters, groups, window), shapes)


def _width(g: Graph, same: int) -> int:
    return same if g.chance(0.4) else pick(g.rng, _WIDTHS)


def pointwise(g: Graph, x: Value) -> Value:
    return convolve(g, x, _width(g, channels(g, x)), 1, POINTWISE)


def depthwise(g: Graph, x: Value) -> Value:
    count = channels(g, x)
    return convolve(g, x, count * pick(g.rng, [1, 1, 1, 1, 2]), count, _window(g, dilated=True))


def conv(g: Graph, x: Value) -> Value:
    count = channels(g, x)
    groups = 2 if count % 2 == 0 and g.chance(0.2) else 1
    return convolve(g, x, _width(g, count // groups) * groups, groups, _window(g, dilated=True))


def transpose_conv(g: Graph, x: Value) -> Value:
    inputs, outputs = channels(g, x), pick(g.rng, _WIDTHS)
    taps, stride = between(g.rng, 2, 4), between(g.rng, 1, 2)
    shapes = x.resized(g.writer.channel_axis, outputs)
    shapes[:, g.writer.image_axes] = (shapes[:, g.writer.image_axes] - 1) * stride + taps
    require(x.size * outputs * taps * taps <= MOST_ELEMENTS * 4)
    filters = g.weights(outputs, taps, taps, inputs)
    return g.add(g.writer.transpose_conv(x.handle, filters, stride, shapes[0].tolist()), shapes)


def dense(g: Graph, x: Value) -> Value:
    inputs = x.static(-1)
    outputs = _width(g, inputs)
    require(x.rank > 1 and x.size * outputs <= min(_MOST_MULTIPLY_ADDS, MOST_ELEMENTS * inputs))
    require(inputs * outputs <= 20_000)
    return g.add(g.writer.dense(x.handle, g.weights(outputs, inputs)), x.resized(-1, outputs))


def multiply(g: Graph, a: Value, b: Value) -> Value:
    require(a.size * b.shapes[:, -1].max() <= MOST_ELEMENTS)
    return g.add(g.writer.matmul(a.handle, b.handle), a.resized(-1, b.shapes[:, -1]))


def pool(g: Graph, x: Value) -> Value:
    require(x.rank == 4)
    window = _window(g, dilated=False)
    shapes = _windowed(g, x, window)
    return g.add(g.writer.pool(pick(g.rng, ["Max", "Average"]), x.handle, window), shapes)


def enlarge(g: Graph, x: Value) -> Value:
    factor = pick(g.rng, [2, 2, 4])
    require(x.rank == 4 and x.size * factor**2 <= MOST_ELEMENTS)
    shapes = x.resized(g.writer.image_axes, x.shapes[:, g.writer.image_axes] * factor)
    return g.add(g.writer.enlarge(x.handle, factor, shapes[0].tolist()), shapes)


def mean(g: Graph, x: Value, axes: list[int]) -> Value:
    return g.add(g.writer.reduce("Mean", x.handle, axes, True), x.resized(axes, 1))


def reduce(g: Graph, x: Value) -> Value:
    axes = sorted({g.axis_of(x), g.axis_of(x)})
    keep = len(axes) == x.rank or g.chance(0.7)
    shapes = x.resized(axes, 1) if keep else np.delete(x.shapes, axes, 1)
    return g.add(g.writer.reduce(pick(g.rng, ["Mean", "Max"]), x.handle, axes, keep), shapes)


def softmax(g: Graph, x: Value) -> Value:
    require(x.shapes[:, -1].max() < 500)  # LiteRT's int8 sum overflows on a longer row.
    return g.add(g.writer.softmax(x.handle), x.shapes)


def pad_by(g: Graph, x: Value, pads: Sequence[Pair], reflect: bool = False) -> Value:
    return g.add(g.writer.pad(x.handle, pads, reflect), x.shapes + np.sum(pads, 1))


def pad(g: Graph, x: Value) -> Value:
    axes = g.writer.image_axes if x.rank == 4 and g.chance(0.6) else [g.axis_of(x)]
    pads = [
        (between(g.rng, 0, 2), between(g.rng, 0, 2)) if axis in axes else (0, 0)
        for axis in range(x.rank)
    ]
    return pad_by(g, x, pads, g.chance(0.2) and all(x.least(axis) > 2 for axis in axes))


def permute(g: Graph, x: Value, order: list[int]) -> Value:
    return g.add(g.writer.transpose(x.handle, order), x.shapes[:, order])


def transpose(g: Graph, x: Value) -> Value:
    if x.rank == 4 and g.chance(0.5):
        return permute(g, x, pick(g.rng, [[0, 3, 1, 2], [0, 2, 3, 1]]))
    return permute(g, x, g.rng.permutation(x.rank).tolist())


def regroup(g: Graph, x: Value, extents: Sequence[Extent]) -> Value:
    """Reshapes, and states each extent as a number where it can."""
    require(1 <= len(extents) <= _MOST_RANK)
    columns = [
        x.shapes[:, item].prod(axis=1) if isinstance(item, tuple) else np.full(len(x.shapes), item)
        for item in extents
    ]
    stated = [
        int(column[0]) if len(set(column)) == 1 else item
        for item, column in zip(extents, columns, strict=True)
    ]
    return g.add(g.writer.reshape(x.handle, stated), np.stack(columns, 1))


def reshape(g: Graph, x: Value) -> Value:
    extents: list[Extent] = [(axis,) for axis in range(x.rank)]
    axis = g.axis_of(x)
    if g.chance(0.2):
        extents[axis : axis + 2] = reversed(extents[axis : axis + 2])
    elif axis + 1 < x.rank and g.chance(0.85 if x.rank > 3 else 0.2):
        extents[axis : axis + 2] = [(axis, axis + 1)]
    else:
        extent = x.static(axis)
        factor = pick(g.rng, [n for n in range(1, 9) if extent % n == 0])
        extents[axis : axis + 1] = [factor, extent // factor][:: pick(g.rng, [1, -1])]
    return regroup(g, x, extents)


def concat(g: Graph, x: Value) -> Value:
    axis = g.writer.channel_axis if x.rank == 4 and g.chance(0.5) else g.axis_of(x)

    def fits(shapes: Array) -> bool:
        return shapes.shape == x.shapes.shape and (x.resized(axis, shapes[:, axis]) == shapes).all()

    parts = [g.find(fits) for _ in range(between(g.rng, 1, 2))]
    parts.insert(between(g.rng, 0, len(parts)), x)
    require(sum(part.size for part in parts) <= MOST_ELEMENTS)
    shapes = x.resized(axis, np.sum([part.shapes[:, axis] for part in parts], 0))
    return g.add(g.writer.concat([part.handle for part in parts], axis), shapes)


def split(g: Graph, x: Value) -> Value:
    axis = g.axis_of(x)
    extent = x.static(axis)
    require(extent > 1)
    first = extent // 2 if g.chance(0.5) else between(g.rng, 1, extent - 1)
    sizes = [first, extent - first]
    handles = g.writer.split(x.handle, axis, sizes)
    return pick(g.rng, [g.add(handles[i], x.resized(axis, sizes[i])) for i in (0, 1)])


def crop(g: Graph, x: Value) -> Value:
    axis, step = g.axis_of(x), pick(g.rng, [1, 1, 1, 2, 3])
    margins = between(g.rng, 0, 2), between(g.rng, 0, 2)
    require(x.least(axis) > sum(margins))
    shapes = x.resized(axis, -((sum(margins) - x.shapes[:, axis]) // step))
    return g.add(g.writer.slice(x.handle, axis, margins, step), shapes)


def gather(g: Graph, x: Value) -> Value:
    axis = g.axis_of(x)
    indices = g.rng.integers(x.least(axis), size=between(g.rng, 1, min(5, x.least(axis) + 1)))
    return g.add(g.writer.gather(x.handle, axis, indices.tolist()), x.resized(axis, len(indices)))
