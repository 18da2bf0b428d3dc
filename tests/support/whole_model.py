"""Checks real models, by rules that allow for rounding that compounds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from support import runner
from support.compare import (
    MODEL_TOLERANCE,
    assert_close,
    assert_equal,
    assert_quantized_model_close,
)
from support.litert import Array, Arrays, LiteRt, LiteRtPath, ModelSource

Results = list[list[Array]]  # By run, and then by output.


def is_float_model(path: Path) -> bool:
    """A model's name ends in its arithmetic."""
    return path.stem.endswith(("_f32", "_fp16"))


def _litert(
    model: ModelSource, path: LiteRtPath, entry: str | None, runs: Sequence[Arrays]
) -> Results:
    oracle = LiteRt(model, path, entry)
    return [oracle.run(inputs) for inputs in runs]


def _stacked(results: Results, output: int, count: int) -> Array:
    return np.stack([outputs[output] for outputs in results[:count]])


def _assert_agree(actual: Results, expected: Results, peers: list[Results]) -> None:
    count = len(actual)
    assert len(actual[0]) == len(expected[0])
    for i in range(len(actual[0])):
        if peers:
            others = [_stacked(peer, i, count) for peer in peers]
            assert_quantized_model_close(
                _stacked(actual, i, count), _stacked(expected, i, count), others
            )
            continue
        for ours, theirs in zip(actual, expected[:count], strict=True):
            if theirs[i].dtype.kind == "f":
                assert_close(ours[i], theirs[i], MODEL_TOLERANCE)
            else:
                assert_equal(ours[i], theirs[i])


def check_model(
    model: Path,
    runs: Sequence[Arrays],
    *,
    entry: str | None = None,
    flags: Sequence[str] = (),
    reference_runs: int | None = None,
    oracle_model: ModelSource | None = None,
    float_oracle: LiteRtPath = "optimized",
) -> None:
    """Checks runs that follow each other, on each instruction set.

    Converted to a .wbm and on two threads, the model must give the same bits.

    The slow reference loops take only the first `reference_runs`. LiteRT reads `oracle_model`,
    where it cannot read the model itself.
    """
    theirs = oracle_model or model
    paths: list[LiteRtPath] = ["reference", "optimized", "xnnpack"]
    if is_float_model(model):
        paths = [float_oracle]
    expected, *peers = (_litert(theirs, path, entry, runs) for path in paths)
    check_model_results(
        model, runs, expected, peers, entry=entry, flags=flags, reference_runs=reference_runs
    )


def check_model_results(
    model: ModelSource,
    runs: Sequence[Arrays],
    expected: Results,
    peers: list[Results],
    *,
    entry: str | None = None,
    flags: Sequence[str] = (),
    reference_runs: int | None = None,
) -> None:
    """`check_model` against any oracle's results. Only a quantized model has `peers`."""
    for isa in runner.isas():
        ours = runs[:reference_runs] if isa == "reference" else runs
        if not ours:
            continue
        actual = runner.stream(model, ours, isa=isa, entry=entry, flags=flags)
        try:
            _assert_agree(actual, expected, peers)
        except AssertionError as error:
            raise AssertionError(f"{isa}: {error}") from None
        if isa != "reference":
            with runner.through_wbm() as cache:
                both = [*flags, *cache]
                threaded = runner.stream(model, ours, isa=isa, threads=2, entry=entry, flags=both)
            for i in range(len(actual[0])):
                assert_equal(_stacked(threaded, i, len(ours)), _stacked(actual, i, len(ours)))
