"""Operators that read, write or make indices. Each model holds many seeded cases side by side."""

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.litert import random_array
from support.tflite_builder import Model, Type, int8, uint8

COMMON = [np.float32, int8(0.05, -7)]
CASES = 10


def ints(*values):
    return np.array(values, np.int32)


def extents(rng, rank):
    return [int(n) for n in rng.integers(1, 6, rank)]


class Cases(Model):
    """A model that keeps the data for its inputs."""

    def __init__(self):
        super().__init__()
        self.rng = np.random.default_rng(1)
        self.data = []

    def feed(self, values, kind=None):
        """An input that will hold these values."""
        self.data.append(np.asarray(values))
        return self.input(np.shape(values), kind or self.data[-1].dtype)

    def noise(self, shape, kind=np.float32):
        dtype = kind.dtype if isinstance(kind, Type) else kind
        return self.feed(random_array(self.rng, shape, dtype), kind)

    def positions(self, count_shape, shape):
        return self.feed(self.rng.integers(0, shape, (*count_shape, len(shape)), np.int32))

    def check(self, tolerance=0, **options):
        return check(self, self.data, tolerance=tolerance, steps=0, **options)


@pytest.fixture
def g():
    return Cases()


@pytest.mark.parametrize("kind", [*COMMON, uint8(0.1), np.int64, np.bool_])
def test_gathers(g, kind):
    rng = g.rng
    for case in range(CASES):
        shape = extents(rng, rng.integers(1, 5))
        x = g.noise(shape, kind)
        axis = int(rng.integers(len(shape)))
        batch = int(rng.integers(axis + 1))
        dtype = [np.int32, np.int64, np.int16][case % 3]
        picks = g.feed(rng.integers(0, shape[axis], shape[:batch] + extents(rng, case % 3), dtype))
        g.output(g.op("GATHER", [x, picks], axis=axis - case % 2 * len(shape), batch_dims=batch))
        g.output(g.op("GATHER_ND", [x, g.positions(extents(rng, case % 3), shape[: axis + 1])]))
    g.check()


@pytest.mark.parametrize("dtype", [np.int8, "INT4"])
def test_quantized_tables(g, dtype):
    values = g.rng.integers(-8, 8, (9, 64))
    rows = g.feed(ints(8, 0, 3, 3))
    per_tensor = g.constant(values, Type(dtype, 0.25))
    per_row = g.constant(values, Type(dtype, g.rng.uniform(0.1, 1, 9)))
    tables = [per_tensor, per_row, g.constant(values, np.float32)]
    if dtype == "INT4":
        tables.append(g.blockwise_constant(values, g.rng.uniform(0.1, 1, (9, 2))))
    for table in tables:
        g.output(g.op("EMBEDDING_LOOKUP", [rows, table], np.float32))
    picked = g.op("GATHER", [per_tensor, rows], int8(0.25), axis=0)
    g.output(g.op("DEQUANTIZE", [picked], np.float32))
    g.check()


def test_int4_rows_of_odd_length(g):
    values = g.rng.integers(-8, 8, (5, 3))
    table = g.constant(values, Type("INT4", [1.0, 2.0, 3.0, 4.0, 5.0]))
    picks = g.feed(ints(1, 2))
    g.output(g.op("GATHER", [table, picks], np.float32, axis=0))
    g.output(g.op("GATHER", [table, picks], np.int8, axis=1))
    rows, columns = runner.run(g, g.data)
    np.testing.assert_array_equal(rows, values[1:3] * [[2], [3]])
    np.testing.assert_array_equal(columns, values[:, 1:3])


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.int64, np.bool_])
def test_one_hot(g, dtype):
    for case in range(CASES):
        rank = case % 4
        indices = g.feed(g.rng.integers(-1, 6, extents(g.rng, rank), np.int32))
        depth = g.feed(np.int32(4)) if case % 2 else 5
        axis = int(g.rng.integers(-1, rank + 1))
        inputs = [indices, depth, g.feed(dtype(1)), g.constant(dtype(0))]
        g.output(g.op("ONE_HOT", inputs, dtype, axis=axis))
    g.check()


@pytest.mark.parametrize("from_data", [False, True])
def test_range(g, from_data):
    argument = g.feed if from_data else g.constant
    whole = [(0, 100, 1), (3, 11, 3), (5, -6, -2), (4, 4, 1)]
    for dtype, cases in [
        (np.int32, whole),
        (np.int64, [*whole, (2**40, 2**40 + 9, 2)]),
        (np.float32, [*whole, (0.5, 20, 0.1), (1, -1, -0.3)]),
    ]:
        for case in cases:
            g.output(g.op("RANGE", [argument(dtype(number)) for number in case]))
    g.output(g.op("NEG", [g.noise((1,))]))
    g.check()


@pytest.mark.parametrize("length", [1, 70])
def test_range_over_a_dynamic_extent(length):
    g = Model()
    shape = g.op("SHAPE", [g.input((-1,))], np.int32, out_type=np.int32)
    extent = g.op("STRIDED_SLICE", [shape, [0], [1], [1]], shrink_axis_mask=1)
    g.output(g.op("RANGE", [0, extent, 2], np.int32), g.op("RANGE", [extent, 0, -1]))
    check(g, [np.zeros(length, np.float32)])


def test_where(g):
    for case, dtype in enumerate([np.bool_, np.float32, np.int8, np.int32, np.int64] * 2):
        values = g.rng.integers(-1, 2, extents(g.rng, 1 + case % 4)).astype(dtype)
        g.output(g.op("WHERE", [g.feed(values)], np.int64))
    g.output(g.op("WHERE", [g.feed(np.zeros((2, 3), np.bool_))], np.int64))
    g.check()


@pytest.mark.parametrize("kind", [*COMMON, uint8(0.1), np.int32, np.int64])
def test_top_k_and_unique_with_ties(g, kind):
    dtype = kind.dtype if isinstance(kind, Type) else kind
    for case, (count, k) in enumerate([(1, 1), (7, 7), (9, 0), (300, 1), (700, 40), (90, 60)]):
        values = g.rng.integers(-20, 20, (*extents(g.rng, case % 3), count)).astype(dtype)
        size = g.feed(np.int32(k)) if case % 2 else k
        index = np.int16 if case == 4 else np.int32
        g.output(*g.ops("TOPK_V2", [g.feed(values, kind), size], [kind, index]))
        index = np.int64 if case % 2 else np.int32
        flat = g.feed(values.ravel(), kind)
        g.output(*g.ops("UNIQUE", [flat], [kind, index], idx_out_type=index))
    g.check()


@pytest.mark.parametrize("kind", [*COMMON, np.int64])
def test_updates(g, kind):
    rng = g.rng
    for _ in range(CASES):
        shape = extents(rng, rng.integers(1, 5))
        x = g.noise(shape, kind)
        part = np.where(rng.random(len(shape)) < 0.5, shape, rng.integers(1, np.add(shape, 1)))
        starts = g.feed(rng.integers(-2, 6, len(shape), np.int32))
        once = g.op("DYNAMIC_UPDATE_SLICE", [x, g.noise(part, kind), starts])
        g.output(g.op("DYNAMIC_UPDATE_SLICE", [once, g.noise(part, kind), ints(*[1] * len(shape))]))
        dilations = rng.integers(1, 4, len(shape), np.int32)
        g.output(g.op("DILATE", [x, dilations, g.noise((), kind)]))
        g.output(g.op("MATRIX_DIAG", [x]))
        if len(shape) > 1:
            g.output(g.op("MATRIX_SET_DIAG", [x, g.noise([*shape[:-2], min(shape[-2:])], kind)]))
    g.check(path="optimized")


@pytest.mark.parametrize("kind", [*COMMON, uint8(0.1, 9), np.int32, np.int64])
def test_scatters(g, kind):
    rng = g.rng
    for case in range(CASES):
        shape = extents(rng, rng.integers(1, 5))
        depth = int(rng.integers(1, len(shape) + 1))
        counts = extents(rng, 1 + case % 2)
        inputs = [g.positions(counts, shape[:depth]), g.noise(counts + shape[depth:], kind)]
        size = g.feed(ints(*shape)) if case % 2 else ints(*shape)
        g.output(g.op("SCATTER_ND", [*inputs, size], kind))
        values = g.noise([3] * (case % 2), kind)
        inputs = [g.positions([3], shape), size, values, g.noise((), kind)]
        g.output(g.op("SPARSE_TO_DENSE", inputs, kind, validate_indices=False))
    for indices in (np.int32(2), ints(4, 1)):
        inputs = [g.feed(indices), ints(5), g.noise(indices.shape, kind), g.noise((), kind)]
        g.output(g.op("SPARSE_TO_DENSE", inputs, kind, validate_indices=False))
    g.check()


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_segments_sequences_and_buckets(g, dtype):
    rng = g.rng
    for case in range(CASES):
        shape = extents(rng, rng.integers(2, 5))
        x = g.noise(shape, dtype)
        sorted_ids = np.cumsum([0, *rng.integers(0, 2, shape[0] - 1)], dtype=np.int32)
        g.output(g.op("SEGMENT_SUM", [x, g.feed(sorted_ids) if case % 2 else sorted_ids]))
        ids = g.feed(rng.integers(-1, 4, shape[: 1 + case % 2], np.int32))
        for name in ("SUM", "PROD", "MIN", "MAX"):
            g.output(g.op(f"UNSORTED_SEGMENT_{name}", [x, ids, 5]))
        sequence, batch = (int(axis) for axis in rng.permutation(len(shape))[:2])
        lengths = g.feed(rng.integers(1, shape[sequence] + 1, shape[batch]))
        g.output(g.op("REVERSE_SEQUENCE", [x, lengths], seq_dim=sequence, batch_dim=batch))
        g.output(g.op("BUCKETIZE", [x], np.int32, boundaries=[-50, -0.5, 0, 0, 0.25, 7]))
    g.check()


def test_complex_numbers_and_transforms(g):
    for shape, lengths in [
        ((5, 1, 512), (1, 512)),
        ((2, 3, 8, 16), (8, 16)),
        ((3, 5), (4, 8)),
        ((2, 9, 70), (2, 64)),
        ((5, 1), (4, 2)),
    ]:
        g.output(g.op("RFFT2D", [g.noise(shape), ints(*lengths)], np.complex64))
    numbers = g.noise((3, 7), np.complex64)
    g.output(*(g.op(name, [numbers], np.float32) for name in ("REAL", "IMAG", "COMPLEX_ABS")))
    g.check(tolerance=1e-6)


TABLE = np.ones((3, 2), np.float32)
INDICES = object()


@pytest.mark.parametrize("index", [3, -1, 2**31 - 1])
@pytest.mark.parametrize(
    ("name", "inputs", "shape"),
    [
        ("GATHER", [TABLE, INDICES], (1,)),
        ("GATHER_ND", [TABLE, INDICES], (1, 1)),
        ("EMBEDDING_LOOKUP", [INDICES, "quantized"], (1,)),
        ("SCATTER_ND", [INDICES, TABLE[:1], [3, 2]], (1, 1)),
        ("SPARSE_TO_DENSE", [INDICES, [3], 1.0, 0.0], (1,)),
    ],
)
def test_index_out_of_range(g, name, inputs, shape, index):
    def tensor(item):
        if isinstance(item, str):
            return g.constant(TABLE, int8(0.5))
        return g.feed(np.full(shape, index, np.int32)) if item is INDICES else item

    g.output(g.op(name, [tensor(item) for item in inputs], np.float32))
    check_refused(g, f"index {index} is outside an axis of extent 3", g.data)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("GATHER", [ints(0)], {"axis": 2}, "axis is 2"),
        ("GATHER", [np.float32(0)], {"axis": 0}, "accepted: int32, int64"),
        ("GATHER_ND", [ints(0, 0, 0)], {}, "at most 2"),
        ("REVERSE_SEQUENCE", [ints(1, 9, 1)], {"seq_dim": 1, "batch_dim": 0}, "length is 9"),
        ("REVERSE_SEQUENCE", [ints(1, 1, 1)], {"seq_dim": 0, "batch_dim": 0}, "must differ"),
        ("DYNAMIC_UPDATE_SLICE", [np.ones((3, 5), np.float32), [0, 0]], {}, "at least 5"),
        ("UNSORTED_SEGMENT_SUM", [ints(0, 2, 1), 2], {}, "index 2 is outside"),
        ("SEGMENT_SUM", [ints(0, 2, 1)], {}, "index 2 is outside"),
        ("MATRIX_SET_DIAG", [np.ones(4, np.float32)], {}, "is 4, but must be 3"),
        ("DILATE", [ints(1, 0), 0.0], {}, "dilation is 0"),
        ("BUCKETIZE", [], {"boundaries": [1, np.nan]}, "rising order"),
        ("RFFT2D", [ints(1, 6)], {}, "length is 6"),
    ],
)
def test_bad_arguments(g, name, arguments, options, message):
    g.output(g.op(name, [g.noise((3, 4)), *arguments], **options))
    check_refused(g, message, g.data)


@pytest.mark.parametrize(
    ("numbers", "message"),
    [((0, 1, 0), "step is 0"), ((0, np.nan, 1), "NaN"), ((0, np.inf, 1), "at most")],
)
def test_bad_range(g, numbers, message):
    g.output(g.op("RANGE", [g.feed(np.float32(number)) for number in numbers]))
    check_refused(g, message, g.data)


@pytest.mark.parametrize(("k", "message"), [(5, "is 4, but must be at least 5"), (-1, "is -1")])
def test_bad_k(g, k, message):
    g.output(*g.ops("TOPK_V2", [g.noise((4,)), g.feed(np.int32(k))], [np.float32, np.int32]))
    check_refused(g, message, g.data)


@pytest.mark.parametrize("kind", [Type(np.float16), int8(0.05, -7), uint8(0.05, 100)])
@pytest.mark.parametrize("has_other_user", [False, True])
def test_dequantized_table_stays_narrow(rng, kind, has_other_user):
    g = Model()
    stored = random_array(rng, (500, 16), kind.dtype)
    table = g.op("DEQUANTIZE", [g.constant(stored, kind)], np.float32)
    indices = g.input((3,), np.int32)
    g.output(g.op("GATHER", [table, indices]))
    g.output(g.op("EMBEDDING_LOOKUP", [indices, table], np.float32))
    if has_other_user:
        g.output(g.op("GATHER", [table, indices], axis=1), table)
    else:
        assert runner.inspect(g)["weight_bytes"] < 4 * stored.size
    check(g, [ints(15, 0, 7)])
