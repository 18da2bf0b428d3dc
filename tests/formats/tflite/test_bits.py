"""BITCAST and STABLEHLO_SHIFT_LEFT."""

import itertools

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused
from support.litert import random_array
from support.tflite_builder import Model, uint8


@pytest.mark.parametrize(
    ("source", "target"),
    [(np.float32, np.int32), (np.int32, np.uint32), (uint8(0.5), np.int8), (np.int8, uint8(0.5))],
)
def test_bitcast(source, target):
    g = Model()
    g.output(g.op("BITCAST", [g.input((2, 5), source)], target))
    check(g, steps=0)


def test_bitcast_between_widths():
    g = Model()
    kinds = [(np.int8, 1), (uint8(0.5), 1), (np.int16, 2), (np.uint32, 4), (np.int64, 8)]
    for (source, before), (target, after) in itertools.permutations(kinds, 2):
        last = [after // before] if after > before else []
        for shape in ([2, 3], []):
            g.output(g.op("BITCAST", [g.input(shape + last, source)], target))
    g.output(g.op("BITCAST", [[1.5, -2.0]], np.uint8))
    check(g, steps=0)


def test_bitcast_of_a_dynamic_shape(rng):
    g = Model()
    g.output(g.op("BITCAST", [g.input((-1, -1), np.uint8)], np.int32))
    for rows in (3, 0):
        check(g, [random_array(rng, (rows, 4), np.uint8)])
    check_refused(g, "last extent", [random_array(rng, (4, 3), np.uint8)])


@pytest.mark.parametrize(
    ("shape", "source", "target", "message"),
    [
        ((2, 3), np.int8, np.int32, "last extent.*3.*4"),
        ((), np.int8, np.int32, "rank"),
        ((1,) * 8, np.int32, np.int8, "rank"),
        ((2,), np.int32, np.bool_, "bool"),
    ],
)
def test_bad_bitcast(shape, source, target, message):
    g = Model()
    g.output(g.op("BITCAST", [g.input(shape, source)], target))
    check_refused(g, r"\(BITCAST\).*" + message)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
def test_shift_left(dtype, rng):
    bits = np.iinfo(dtype).bits
    g = Model()
    g.output(g.op("STABLEHLO_SHIFT_LEFT", [g.input((3, bits), dtype) for _ in range(2)]))
    values = random_array(rng, (3, bits), dtype)
    counts = np.tile(np.arange(bits, dtype=dtype), (3, 1))
    check(g, [values, counts])
    assert not runner.run(g, [values, counts + bits])[0].any()
    check_refused(g, "negative", [values, counts - 1])


def test_shift_left_takes_integers_only():
    g = Model()
    g.output(g.op("STABLEHLO_SHIFT_LEFT", [g.input((2,)), g.input((2,))]))
    check_refused(g, "float32, but must be int8, int16 or int32")
