"""ONNX Runtime, the oracle for ONNX files."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from support.litert import Array, Arrays, ModelSource, random_array

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort  # noqa: E402

# The extents of dynamic dimensions: one for all, or by name, with 1 for any that is left out.
Sizes = int | Mapping[str, int]

_DTYPES = {"float": "float32", "double": "float64"}


class OnnxRuntime:
    """One session, on one thread. Tensors go in the model's order."""

    def __init__(self, model: ModelSource, *, optimized: bool = False) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        if not optimized:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        source = str(model) if isinstance(model, Path) else bytes(model)
        self._session = ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])
        self.inputs = self._session.get_inputs()
        self.outputs = self._session.get_outputs()

    def run(self, inputs: Arrays) -> list[Array]:
        feeds = {
            item.name: np.asarray(array) for item, array in zip(self.inputs, inputs, strict=True)
        }
        return list(self._session.run(None, feeds))

    def random_inputs(self, seed: int = 0, sizes: Sizes = 1) -> list[Array]:
        """Noise, as `random_array` makes it."""
        rng = np.random.default_rng(seed)

        def extent(dim: int | str | None) -> int:
            if isinstance(dim, int):
                return dim
            return sizes if isinstance(sizes, int) else sizes.get(dim or "", 1)

        def noise(item: ort.NodeArg) -> Array:
            element = item.type.removeprefix("tensor(").removesuffix(")")
            shape = [extent(dim) for dim in item.shape]
            return random_array(rng, shape, _DTYPES.get(element, element))

        return [noise(item) for item in self.inputs]

    def is_dynamic(self) -> bool:
        return not all(isinstance(dim, int) for item in self.inputs for dim in item.shape)
