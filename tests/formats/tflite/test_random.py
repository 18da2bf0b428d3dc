"""RANDOM_UNIFORM, RANDOM_STANDARD_NORMAL and MULTINOMIAL."""

import numpy as np
import pytest
from support import runner
from support.check import check, check_refused, check_stream
from support.tflite_builder import Model, Type

DISTRIBUTIONS = ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL"]
SEEDS = [(1, 2), (0, 7), (87654321, 0), (-3, -4), (2**40 + 5, 2**31 + 6)]


def clocked_model():
    """A stream needs an input to count its runs by."""
    g = Model()
    g.output(g.op("NEG", [g.input((1,))]))
    return g


@pytest.mark.parametrize(("name", "tolerance"), [(DISTRIBUTIONS[0], 0), (DISTRIBUTIONS[1], 1e-6)])
def test_seeds_give_the_same_numbers_run_after_run(name, tolerance):
    g = clocked_model()
    for (seed, seed2), shape in zip(SEEDS, [[2, 3], [1000], [2, 1, 5], [4], [2]], strict=True):
        g.output(g.op(name, [shape], np.float32, seed=seed, seed2=seed2))
    check_stream(g, 5, tolerance=tolerance)


@pytest.mark.parametrize("shape", [[3, 3], [1, 1], [0, 4]])
def test_shape_from_data(shape):
    g = Model()
    g.output(g.op("RANDOM_UNIFORM", [g.input((2,), np.int32)], np.float32, seed=5))
    check_stream(g, [[np.int32(shape)]] * 3, tolerance=0)


def test_an_odd_count_of_normal_numbers():
    # LiteRT writes past the end of such a tensor, so it cannot be asked.
    g = clocked_model()
    g.output(*(g.op("RANDOM_STANDARD_NORMAL", [[n]], np.float32, seed=9) for n in (5, 6)))
    for _, odd, even in runner.stream(g, [[np.float32([0])]] * 3):
        np.testing.assert_array_equal(odd, even[:5])


def test_a_subgraph_draws_new_numbers_for_each_call():
    g = Model()
    noisy, vector = g.subgraph(), Type(shape=(4,))
    noise = noisy.op("RANDOM_UNIFORM", [[4]], vector, seed=3)
    noisy.output(noisy.op("ADD", [noisy.input((4,)), noise], vector))
    condition, x = g.input((1,), np.bool_), g.input((4,))
    for _ in range(2):
        x = g.op("IF", [condition, x], vector, then_subgraph_index=noisy, else_subgraph_index=noisy)
    g.output(x)
    # LiteRT seeds again whenever it prepares a subgraph, so a plain operator is the measure.
    g.output(g.op("RANDOM_UNIFORM", [[2, 4]], np.float32, seed=3))
    runs = [[np.array([taken]), np.zeros(4, np.float32)] for taken in (True, False, True)]
    for total, draws in runner.stream(g, runs):
        np.testing.assert_array_equal(total, draws.sum(axis=0))


@pytest.mark.parametrize(
    ("name", "mean", "variance"), [(DISTRIBUTIONS[0], 0.5, 1 / 12), (DISTRIBUTIONS[1], 0, 1)]
)
def test_without_seeds(name, mean, variance):
    g = clocked_model()
    g.output(*(g.op(name, [[10000]], np.float32) for _ in range(2)))
    first, again = (
        np.concatenate([outputs[1:] for outputs in runner.stream(g, [[np.float32([0])]] * 2)])
        for _ in range(2)
    )
    np.testing.assert_array_equal(first, again)
    np.testing.assert_allclose(first.mean(axis=1), mean, atol=0.05)
    np.testing.assert_allclose(first.var(axis=1), variance, rtol=0.05)
    np.testing.assert_allclose(np.corrcoef(first), np.eye(4), atol=0.05)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_multinomial(dtype):
    g = Model()
    cases = [((1, 1000), 1), ((3, 5), 7), ((2, 1), 4), ((4, 9), 100), ((2, 3), 0)]
    for (seed, seed2), (shape, samples) in zip(SEEDS, cases, strict=True):
        g.output(g.op("MULTINOMIAL", [g.input(shape), samples], dtype, seed=seed, seed2=seed2))
    g.output(g.op("MULTINOMIAL", [[[0.0, 1.0, 2.0]], 9], dtype, seed=1))
    check_stream(g, 5)


def test_multinomial_with_extreme_logits_and_sizes_from_data():
    g = Model()
    g.output(g.op("MULTINOMIAL", [g.input((-1, -1)), g.input((), np.int32)], np.int64, seed=1))
    logits = np.float32([[-np.inf, 0, np.nan, 1], [np.inf, 3e38, -3e38, 3e38], [-np.inf] * 4])
    check(g, [logits, np.array(11, np.int32)])
    check_refused(g, "-1", [logits, np.array(-1, np.int32)])


@pytest.mark.parametrize(
    ("name", "inputs", "result", "message"),
    [
        ("RANDOM_UNIFORM", [[2, -3]], np.float32, "-3"),
        ("RANDOM_UNIFORM", [[[2]]], np.float32, "rank"),
        ("RANDOM_UNIFORM", [[1] * 9], np.float32, "rank"),
        ("RANDOM_UNIFORM", [[2.0]], np.float32, "float32"),
        ("RANDOM_UNIFORM", [[2**31 - 1] * 3], np.float32, "2147483647"),
        ("RANDOM_STANDARD_NORMAL", [[2]], np.int32, "int32"),
        ("MULTINOMIAL", [[0.0], 1], np.int32, "float32 of rank 2"),
        ("MULTINOMIAL", [[[0]], 1], np.int32, "float32 of rank 2"),
        ("MULTINOMIAL", [np.zeros((2, 0), np.float32), 1], np.int32, "number of classes"),
        ("MULTINOMIAL", [[[0.0]], -1], np.int32, "number of samples"),
        ("MULTINOMIAL", [[[0.0]], [1, 2]], np.int32, "number of samples"),
        ("MULTINOMIAL", [[[0.0]], 1], np.float32, "int32 or int64"),
    ],
)
def test_bad_arguments(name, inputs, result, message):
    g = Model()
    g.output(g.op(name, inputs, result))
    check_refused(g, rf"\({name}\).*{message}")
