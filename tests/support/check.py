"""One call that checks a model against LiteRT, on every instruction set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from support import runner
from support.compare import OPERATOR_TOLERANCE, assert_close, assert_equal, assert_within_steps
from support.litert import Array, Arrays, LiteRt, LiteRtPath, ModelSource


def check_stream(
    model: ModelSource,
    runs: Sequence[Arrays] | int = 20,
    *,
    tolerance: float = OPERATOR_TOLERANCE,
    steps: int = 1,
    path: LiteRtPath = "reference",
    entry: str | None = None,
    flags: Sequence[str] = (),
) -> list[list[Array]]:
    """Checks runs that follow each other, on given inputs or on so many of seeded noise.

    Floats must be within `tolerance` of the largest magnitude, quantized numbers within `steps`,
    and all else equal. The richest instruction set must give the same bits on two threads,
    from a .wbm file, as on one thread from the source. Returns its outputs.
    """
    if not isinstance(model, Path):
        model = bytes(model)
    oracle = LiteRt(model, path, entry)
    if isinstance(runs, int):
        runs = [oracle.random_inputs(seed) for seed in range(runs)]
    expected = [oracle.run(inputs) for inputs in runs]
    quantized = [item["quantization_parameters"]["scales"].size > 0 for item in oracle.outputs]
    allowed = [steps if is_quantized else 0 for is_quantized in quantized]
    return check_results(model, runs, expected, tolerance, allowed, entry=entry, flags=flags)


def check_results(
    model: ModelSource,
    runs: Sequence[Arrays],
    expected: Sequence[Arrays],
    tolerance: float,
    steps: Sequence[int],
    *,
    entry: str | None = None,
    flags: Sequence[str] = (),
) -> list[list[Array]]:
    """`check_stream` against any oracle's results. `steps` has an entry for each output."""

    def ours(isa: str, threads: int, *more: str) -> list[list[Array]]:
        options: Any = {"isa": isa, "threads": threads, "entry": entry, "flags": [*flags, *more]}
        if len(runs) == 1:
            return [runner.run(model, runs[0], **options)]
        return runner.stream(model, runs, **options)

    for isa in runner.isas():
        actual = ours(isa, 1)
        for run, (outputs, wanted) in enumerate(zip(actual, expected, strict=True)):
            for i, (a, b) in enumerate(zip(outputs, wanted, strict=True)):
                try:
                    _compare(a, b, tolerance, steps[i])
                except AssertionError as error:
                    raise AssertionError(f"{isa}, run {run}, output {i}: {error}") from None
    with runner.through_wbm() as cache:
        converted = ours(runner.isas()[-1], 2, *cache)
    for threaded, single in zip(converted, actual, strict=True):
        for a, b in zip(threaded, single, strict=True):
            assert_equal(a, b)
    return actual


def check(model: ModelSource, inputs: Arrays | None = None, **options: Any) -> list[Array]:
    """Checks one run, by default on seeded noise. Takes the options of `check_stream`."""
    return check_stream(model, 1 if inputs is None else [inputs], **options)[0]


def check_refused(model: ModelSource, pattern: str, inputs: Arrays | None = None) -> None:
    """Loading must fail with a message that matches, or else running must, given inputs."""
    with pytest.raises(runner.RunnerError, match=pattern):
        if inputs is None:
            runner.inspect(model)
        else:
            runner.run(model, inputs)


def _compare(actual: Array, expected: Array, tolerance: float, steps: int) -> None:
    if expected.dtype.kind in "fc":
        assert_close(actual, expected, tolerance)
    elif steps:
        assert_within_steps(actual, expected, steps)
    else:
        assert_equal(actual, expected)
