"""What it means to agree with an oracle. Each function raises AssertionError otherwise."""

from collections.abc import Sequence

import numpy as np

from support.litert import Array

OPERATOR_TOLERANCE = 1e-5
MODEL_TOLERANCE = 1e-3


def _assert_same_type(actual: Array, expected: Array) -> None:
    assert actual.dtype == expected.dtype, f"type {actual.dtype}, expected {expected.dtype}"
    assert actual.shape == expected.shape, f"shape {actual.shape}, expected {expected.shape}"


def _assert_none(wrong: Array, actual: Array, expected: Array, rule: str) -> None:
    if wrong.any():
        at = tuple(int(i) for i in np.argwhere(wrong)[0])
        raise AssertionError(
            f"{wrong.sum()} of {wrong.size} elements are not {rule}; "
            f"at {at}: {actual[at]}, expected {expected[at]}"
        )


def assert_equal(actual: Array, expected: Array) -> None:
    _assert_same_type(actual, expected)
    both_nan = (actual != actual) & (expected != expected)
    _assert_none((actual != expected) & ~both_nan, actual, expected, "equal")


def assert_close(actual: Array, expected: Array, tolerance: float = OPERATOR_TOLERANCE) -> None:
    """Within `tolerance` of the largest finite magnitude. Infinities and NaNs must match."""
    _assert_same_type(actual, expected)
    wide = expected.astype(np.result_type(expected, np.float64))
    finite = np.isfinite(wide)
    bound = tolerance * np.abs(wide[finite]).max(initial=0)
    with np.errstate(invalid="ignore"):
        near = np.abs(actual - wide) <= bound
    same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    _assert_none(~(near | same), actual, expected, f"within {bound:.3g}")


def assert_within_steps(actual: Array, expected: Array, steps: int = 1) -> None:
    _assert_same_type(actual, expected)
    distance = np.abs(actual.astype(np.int64) - expected.astype(np.int64))
    _assert_none(distance > steps, actual, expected, f"within {steps} steps")


def _rms(a: Array, b: Array) -> float:
    return float(np.sqrt(np.mean(np.square(a.astype(np.float64) - b))))


def assert_quantized_model_close(actual: Array, expected: Array, peers: Sequence[Array]) -> None:
    """The rule for a whole quantized model, on one output stacked over several inputs.

    The RMS distance to the reference kernels' result may be twice that of LiteRT's other paths,
    or 1% of the range of that result.
    """
    _assert_same_type(actual, expected)
    span = float(expected.max()) - float(expected.min())
    bound = max([0.01 * span, *(2 * _rms(peer, expected) for peer in peers)])
    distance = _rms(actual, expected)
    assert distance <= bound, f"RMS distance {distance:.4g}, at most {bound:.4g} allowed"
