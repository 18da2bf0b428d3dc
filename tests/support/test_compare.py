"""A comparator that passes everything would hide every other fault."""

import numpy as np
import pytest

from support.compare import (
    assert_close,
    assert_equal,
    assert_quantized_model_close,
    assert_within_steps,
)


def floats(*values):
    return np.array(values, np.float32)


def test_close_allows_a_share_of_the_largest_magnitude():
    assert_close(floats(-100, 0.05), floats(-100, 0), 1e-3)
    assert_close(floats(np.nan, np.inf, 1), floats(np.nan, np.inf, 1))
    assert_close(floats(), floats())


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ((-100, 0.2), (-100, 0)),
        ((-2,), (-1,)),
        ((1e-9,), (0,)),
        ((np.nan,), (1,)),
        ((1,), (np.nan,)),
        ((-np.inf,), (np.inf,)),
        ((np.inf, 2), (np.inf, 1)),
    ],
)
def test_close_refuses(actual, expected):
    with pytest.raises(AssertionError):
        assert_close(floats(*actual), floats(*expected), 1e-3)


@pytest.mark.parametrize("compare", [assert_close, assert_equal, assert_within_steps])
def test_types_shapes_and_scalars_count(compare):
    with pytest.raises(AssertionError, match="type"):
        compare(np.zeros(2, np.int8), np.zeros(2, np.uint8))
    with pytest.raises(AssertionError, match="shape"):
        compare(np.zeros((1, 2)), np.zeros(2))
    with pytest.raises(AssertionError, match="1 of 1"):
        compare(np.array(5), np.array(1))


def test_steps_do_not_wrap():
    assert_within_steps(np.uint8([0, 255]), np.uint8([1, 254]))
    with pytest.raises(AssertionError):
        assert_within_steps(np.int8([-128]), np.int8([127]))


def test_quantized_model_rule():
    expected = np.arange(-100, 101).astype(np.int8)
    assert_quantized_model_close(expected + 2, expected, [])
    assert_quantized_model_close(expected + 6, expected, [expected, expected - 3])
    for actual, peers in [(expected + 3, []), (expected + 7, [expected - 3])]:
        with pytest.raises(AssertionError, match="RMS"):
            assert_quantized_model_close(actual, expected, peers)
