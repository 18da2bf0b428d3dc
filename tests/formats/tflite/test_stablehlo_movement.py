"""StableHLO's pad, gather, scatter and reduce_window."""

import numpy as np
import pytest
from support.check import check, check_refused
from support.tflite_builder import Model, Type


def body(g, name, dtype=np.float32):
    subgraph = g.subgraph()
    old, new = subgraph.input((), dtype), subgraph.input((), dtype)
    subgraph.output(subgraph.op(f"STABLEHLO_{name}", [old, new]) if name else new)
    return subgraph


@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_pad(dtype):
    rng = np.random.default_rng(1)
    g = Model()
    for rank in [1, 2, 3, 4] * 3:
        low, high = rng.integers(-1, 3, (2, rank))
        inputs = [g.input(rng.integers(4, 7, rank), dtype), g.input((), dtype)]
        options = {"edge_padding_low": low, "edge_padding_high": high}
        g.output(
            g.op("STABLEHLO_PAD", inputs, interior_padding=rng.integers(0, 3, rank), **options)
        )
    check(g, path="optimized", tolerance=0)


def test_reduce_window():
    rng = np.random.default_rng(1)
    g = Model()
    for case, name in enumerate(["ADD", "MULTIPLY", "MINIMUM", "MAXIMUM"] * 3):
        rank = 1 + case % 3
        taps, strides, spreads, dilations = rng.integers(1, 3, (4, rank))
        reduced = g.op(
            "STABLEHLO_REDUCE_WINDOW",
            [g.input(rng.integers(5, 9, rank)), g.input(())],
            window_dimensions=taps,
            window_strides=strides,
            base_dilations=spreads,
            window_dilations=dilations,
            padding=rng.integers(0, 3, 2 * rank),
            body_subgraph_index=body(g, name),
        )
        g.output(reduced)
    check(g, path="optimized")


# In an operand of [5, 4, 3]: the starts' shape, the axis of their coordinates, the operand's axes
# that those are for, the window, the axes that it drops, and where the others go.
WINDOWS = [
    ((6, 1), 1, [0], [1, 4, 3], [0], [1, 2]),
    ((2, 3, 2), 2, [1, 0], [1, 2, 2], [0], [2, 3]),
    ((2, 4), 0, [2, 0], [3, 4, 1], [2], [0, 2]),
    ((3,), 1, [1], [5, 1, 3], [1], [0, 2]),
    ((3,), 0, [0, 1, 2], [2, 2, 2], [], [0, 1, 2]),
]
PICKED_SHAPES = [(6, 4, 3), (2, 3, 2, 2), (3, 4, 4), (5, 3, 3), (2, 2, 2)]


def gather(g, operand, starts, window, shape=None):
    _, axis, start_axes, size, dropped, kept = window
    return g.op(
        "STABLEHLO_GATHER",
        [operand, starts],
        Type(shape=shape),
        offset_dims=kept,
        collapsed_slice_dims=dropped,
        start_index_map=start_axes,
        index_vector_dim=axis,
        slice_sizes=size,
    )


@pytest.mark.parametrize("name", [None, "ADD", "MULTIPLY", "MINIMUM", "MAXIMUM"])
def test_gather_and_scatter_back(name):
    rng = np.random.default_rng(1)
    g = Model()
    source, target = g.input((5, 4, 3)), g.input((5, 4, 3))
    for case, (window, picked_shape) in enumerate(zip(WINDOWS, PICKED_SHAPES, strict=True)):
        shape, axis, start_axes, _, dropped, kept = window
        starts = g.constant(rng.integers(0, 5, shape, [np.int32, np.int64][case % 2]))
        picked = gather(g, source, starts, window, picked_shape)
        scattered = g.op(
            "STABLEHLO_SCATTER",
            [target, starts, picked],
            update_window_dims=kept,
            inserted_window_dims=dropped,
            scatter_dims_to_operand_dims=start_axes,
            index_vector_dim=axis,
            update_computation_subgraph_index=body(g, name),
        )
        g.output(picked, scattered)
    check(g, path="optimized")


@pytest.mark.parametrize(
    ("window", "message"),
    [
        (((6, 1), 3, [0], [1, 4, 3], [0], [1, 2]), "index_vector_dim is .3."),
        (((6, 1), 1, [3], [1, 4, 3], [0], [1, 2]), "different axes below 3"),
        (((6, 1), 1, [0], [1, 4], [0], [1, 2]), "slice_sizes has 2 elements"),
        (((6, 1), 1, [0], [1, -4, 3], [0], [1, 2]), "is -4"),
        (((6, 1), 1, [0], [1, 4, 3], [0], [1, 1]), "offset_dims is .1, 1."),
    ],
)
def test_bad_windows(window, message):
    g = Model()
    g.output(gather(g, g.input((5, 4, 3)), g.input(window[0], np.int32), window))
    check_refused(g, message)


def test_other_bodies_are_refused():
    g = Model()
    options = {"window_dimensions": [2], "body_subgraph_index": body(g, "DIVIDE")}
    g.output(g.op("STABLEHLO_REDUCE_WINDOW", [g.input((4,)), 1.0], **options))
    check_refused(g, "starting with STABLEHLO_DIVIDE")


def test_plain_reduce_window(rng):
    g = Model()
    numeric = [(code, dtype) for code in (1, 2, 3, 4) for dtype in (np.float32, np.int32, np.int64)]
    for case, (code, dtype) in enumerate([*numeric, (5, np.bool_), (6, np.bool_)] * 2):
        rank = 1 + case // 2 % 3
        inputs = [g.input(rng.integers(5, 9, rank), dtype), g.input((), dtype)]
        window = rng.integers(1, 3, (3, rank))
        g.output(g.op("REDUCE_WINDOW", [*inputs, *window], reduce_function=code))
    check(g)


@pytest.mark.parametrize(
    ("code", "window", "message"),
    [
        (0, [[2], [1], [1]], "reduce_function is 0"),
        (7, [[2], [1], [1]], "reduce_function is 7"),
        (5, [[2], [1], [1]], "float32"),
        (1, [[2], [0], [1]], "stride"),
        (1, [[-2], [1], [1]], "window size"),
        (1, [[2, 2], [1, 1], [1, 1]], "2 elements, but must have 1"),
    ],
)
def test_bad_plain_reduce_window(code, window, message):
    g = Model()
    g.output(g.op("REDUCE_WINDOW", [g.input((4,)), 0.0, *np.int64(window)], reduce_function=code))
    check_refused(g, r"\(REDUCE_WINDOW\).*" + message)
