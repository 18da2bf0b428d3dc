"""Quantizes ONNX models with ONNX Runtime's tools, and checks which kernels run the result."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support import runner
from support.litert import Array, Arrays, ModelSource
from support.onnx_runtime import OnnxRuntime

PRODUCTS = ("Conv", "TransposeConv", "MatMul")


class _Calibration:
    def __init__(self, model: Path, runs: Sequence[Arrays]) -> None:
        names = [item.name for item in OnnxRuntime(model).inputs]
        self._feeds = (dict(zip(names, inputs, strict=True)) for inputs in runs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def quantize(model: ModelSource, runs: Sequence[Arrays] | None = None, **options: Any) -> bytes:
    """Static quantization for the ranges of `runs`, or else dynamic quantization."""
    from onnxruntime import quantization  # It takes a moment to import.

    for key in ("activation_type", "weight_type"):
        if key in options:
            options[key] = quantization.QuantType[options[key]]
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "quantized.onnx")
        source.write_bytes(model.read_bytes() if isinstance(model, Path) else bytes(model))
        if runs is None:
            quantization.quantize_dynamic(source, target, **options)
        else:
            options["quant_format"] = quantization.QuantFormat[options.get("quant_format", "QDQ")]
            quantization.quantize_static(source, target, _Calibration(source, runs), **options)
        return target.read_bytes()


def _operator(node: Any) -> str:
    """Without its epilogue."""
    return str(node["op"]).partition("+")[0]


def operators(model: ModelSource) -> list[str]:
    """Those of the nodes that run, in order."""
    return [_operator(node) for node in runner.nodes(model)]


def assert_on_integer_kernels(model: ModelSource, products: int) -> None:
    """There must be so many products, each on a tuned int8 kernel."""
    kernels = [node["kernel"] for node in runner.nodes(model) if _operator(node) in PRODUCTS]
    assert len(kernels) == products and all("int8" in kernel for kernel in kernels), kernels
