"""Runs of operators that passes look for, and whole random graphs."""

import contextlib
from collections.abc import Callable

import numpy as np
from fuzz.differential import steps
from fuzz.differential.graph import Graph, UnsuitableError, Value, require
from fuzz.differential.steps import combine, unary
from support.litert import Array
from support.products import between, pick


def _number(g: Graph, value: float) -> Value:
    return g.constant(np.array(value))


def _convolutions(g: Graph, x: Value) -> Value:
    """Such as join into a chain."""
    for _ in range(between(g.rng, 2, 5)):
        x = pick(g.rng, [steps.pointwise, steps.depthwise])(g, x)
        if g.chance(0.5):
            x = pick(g.rng, [unary, steps.residual, steps.prelu, steps.with_constant])(g, x)
    return x


def _padded_residual(g: Graph, x: Value) -> Value:
    count, extra = steps.channels(g, x), between(g.rng, 1, 9)
    y = steps.convolve(g, x, count + extra, 1, steps.POINTWISE)
    pads = [(0, extra if axis == g.writer.channel_axis else 0) for axis in range(4)]
    return combine(g, "Add", y, steps.pad_by(g, x, pads))


def _squeeze_and_excite(g: Graph, x: Value) -> Value:
    count = steps.channels(g, x)
    gate = steps.convolve(g, steps.mean(g, x, list(g.writer.image_axes)), count, 1, steps.POINTWISE)
    return combine(g, "Mul", x, unary(g, gate, "Sigmoid"))


def _shuffle_channels(g: Graph, x: Value) -> Value:
    count, axis = steps.channels(g, x), g.writer.channel_axis
    require(count % 2 == 0)
    before, after = [(i,) for i in range(axis)], [(i,) for i in range(axis + 1, 4)]
    y = steps.regroup(g, x, [*before, 2, count // 2, *after])
    y = steps.permute(g, y, [*range(axis), axis + 1, axis, *range(axis + 2, 5)])
    return steps.regroup(g, y, [*before, count, *((i + 1,) for (i,) in after)])


def _convolve_moved(g: Graph, x: Value) -> Value:
    """A pointwise convolution may go before these."""
    return steps.pointwise(g, pick(g.rng, [steps.enlarge, steps.concat])(g, x))


def _swish(g: Graph, x: Value) -> Value:
    return combine(g, "Mul", x, unary(g, x, "Sigmoid"))


def _gelu(g: Graph, x: Value) -> Value:
    require("Erf" in g.writer.unary_functions)
    erf = unary(g, combine(g, "Div", x, _number(g, 2**0.5)), "Erf")
    doubled = combine(g, "Mul", x, combine(g, "Add", erf, _number(g, 1)))
    return combine(g, "Mul", doubled, _number(g, 0.5))


def _norm(g: Graph, x: Value) -> Value:
    """Layer norm or RMS norm. A large epsilon keeps it from magnifying rounding errors."""
    require(not g.writer.is_quantized)
    axes = [x.rank - 1 if g.chance(0.8) else g.axis_of(x)]
    if g.chance(0.7):
        x = combine(g, "Sub", x, steps.mean(g, x, axes))
    variance = steps.mean(g, combine(g, "Mul", x, x), axes)
    factor = unary(g, combine(g, "Add", variance, _number(g, 0.1)), "Rsqrt")
    return steps.with_constant(g, combine(g, "Mul", x, factor))


def _attention(g: Graph, x: Value) -> Value:
    require(x.rank in (3, 4) and x.shapes[:, -2:].max() < 100)
    key, value = (g.find(lambda shapes: np.array_equal(shapes, x.shapes)) for _ in range(2))
    key = steps.permute(g, key, [*range(x.rank - 2), x.rank - 1, x.rank - 2])
    scores = combine(g, "Mul", steps.multiply(g, x, key), _number(g, 1 / x.shapes[:, -1].max()))
    if g.chance(0.4):
        scores = steps.with_input(g, scores)
    return steps.multiply(g, steps.softmax(g, scores), value)


_STEPS: list[Callable[[Graph, Value], Value]] = [
    *[unary, steps.residual, steps.with_constant, steps.conv, steps.transpose] * 3,
    *[steps.pointwise, steps.depthwise, steps.pad, steps.reshape, steps.concat] * 2,
    *[steps.broadcast, steps.with_input, steps.prelu, steps.transpose_conv, steps.dense],
    *[steps.pool, steps.enlarge, steps.reduce, steps.softmax, steps.split, steps.crop],
    *[steps.gather, _convolutions, _convolutions, _padded_residual, _squeeze_and_excite],
    *[_shuffle_channels, _convolve_moved, _swish, _gelu, _norm, _attention],
]


def _image_shapes(g: Graph, runs: int, is_large: bool) -> Array:
    """Only large images, and dynamic ones, are convolved in chains."""
    side = (80, 110) if g.writer.is_quantized else (40, 64)
    shapes = np.empty((runs, 4), int)
    shapes[:, 0] = 1 if is_large else g.rng.choice([1, 1, 2, 3], pick(g.rng, [1, runs]))
    shapes[:, g.writer.channel_axis] = pick(g.rng, [24, 32] if is_large else [1, 3, 4, 8, 16, 19])
    for axis in g.writer.image_axes:
        low, high = side if is_large else (1, 20)
        shapes[:, axis] = g.rng.integers(low, high, pick(g.rng, [1, runs, runs]))
    return shapes


def grow(g: Graph, runs: int) -> list[Value]:
    """Fills an empty graph, whose input shapes differ between runs. Returns its outputs."""
    is_large = g.chance(0.1)
    x = g.input(_image_shapes(g, runs, is_large))
    ends: list[Value] = []
    wanted = between(g.rng, 3, 12 if is_large else 30)
    while len(g.values) < wanted:
        if g.chance(0.15):
            ends.append(x)
            x = pick(g.rng, g.values)
        with contextlib.suppress(UnsuitableError):
            x = (_convolutions if is_large and g.chance(0.4) else pick(g.rng, _STEPS))(g, x)
    # Any tensor may be an output, so that some lie in the middle of a run that could be fused.
    ends += [x, *(pick(g.rng, g.values) for _ in range(between(g.rng, 0, 2)))]
    outputs = [value for value in dict.fromkeys(ends) if value not in g.inputs] or g.values[-1:]
    for value in outputs:
        g.writer.output(value.handle)
    return outputs
