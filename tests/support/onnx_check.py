"""One call that checks a model against ONNX Runtime, on every instruction set."""

from collections.abc import Sequence
from pathlib import Path

from support.check import check_results
from support.compare import OPERATOR_TOLERANCE
from support.litert import Array, Arrays, ModelSource
from support.onnx_runtime import OnnxRuntime, Sizes
from support.whole_model import check_model_results


def check_onnx(
    model: ModelSource,
    inputs: Arrays | None = None,
    *,
    sizes: Sequence[Sizes] = (1, 5),
    tolerance: float = OPERATOR_TOLERANCE,
    steps: int = 0,
    optimized: bool = False,
    flags: Sequence[str] = (),
) -> list[Array]:
    """Checks a small model on `inputs`, or else on seeded noise at each of `sizes`.

    Floats must be within `tolerance` of the largest magnitude, and integers within `steps`. The
    richest instruction set must give the same bits on two threads as on one. Returns its outputs
    from the last run.
    """
    if not isinstance(model, Path):
        model = bytes(model)
    oracle = OnnxRuntime(model, optimized=optimized)
    if inputs is not None:
        runs = [inputs]
    else:
        sizes = sizes if oracle.is_dynamic() else [1]
        runs = [oracle.random_inputs(seed, size) for seed, size in enumerate(sizes)]
    allowed = [steps] * len(oracle.outputs)
    results = [
        check_results(model, [run], [oracle.run(run)], tolerance, allowed, flags=flags)
        for run in runs
    ]
    return results[-1][0]


def check_onnx_model(
    model: ModelSource,
    runs: Sequence[Arrays],
    *,
    quantized: bool = False,
    flags: Sequence[str] = (),
    reference_runs: int | None = None,
) -> None:
    """Checks a whole network, by the rules that allow for rounding that compounds.

    The runs may differ in shape. A quantized model wants several of each shape, and may be twice
    as far from the unoptimised oracle as the optimised one is. The slow reference loops take only
    the first `reference_runs` of each shape.
    """
    if not isinstance(model, Path):
        model = bytes(model)
    oracles = [OnnxRuntime(model)] + ([OnnxRuntime(model, optimized=True)] if quantized else [])
    by_shape: dict[object, list[Arrays]] = {}
    for inputs in runs:
        by_shape.setdefault(tuple(array.shape for array in inputs), []).append(inputs)
    for group in by_shape.values():
        expected, *peers = ([oracle.run(inputs) for inputs in group] for oracle in oracles)
        check_model_results(
            model, group, expected, peers, flags=flags, reference_runs=reference_runs
        )
