"""LiteRT, the oracle."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, SupportsBytes

import numpy as np
from ai_edge_litert import schema_py_generated as fb
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Sequence[Array]
ModelSource = Path | SupportsBytes
LiteRtPath = Literal["reference", "optimized", "xnnpack"]

_RESOLVERS = {
    "reference": OpResolverType.BUILTIN_REF,
    "optimized": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "xnnpack": OpResolverType.AUTO,
}


class LiteRt:
    """One interpreter, which keeps its state between runs. Tensors go in the subgraph's order."""

    def __init__(
        self, model: ModelSource, path: LiteRtPath = "reference", entry: str | None = None
    ) -> None:
        content = model.read_bytes() if isinstance(model, Path) else bytes(model)
        self._interpreter = Interpreter(
            model_content=content, experimental_op_resolver_type=_RESOLVERS[path], num_threads=1
        )
        # Only the wrapper underneath reaches other subgraphs by position.
        self._core = self._interpreter._interpreter
        self._subgraph = 0 if entry is None else self._core.GetSubgraphIndexFromSignature(entry)
        graph = fb.Model.GetRootAs(content).Subgraphs(self._subgraph)
        self.inputs = [self._details(graph.Inputs(i)) for i in range(graph.InputsLength())]
        self.outputs = [self._details(graph.Outputs(i)) for i in range(graph.OutputsLength())]
        self._shapes: list[tuple[int, ...]] | None = None

    def _details(self, index: int) -> dict[str, Any]:
        return dict(self._interpreter._get_tensor_details(index, self._subgraph))

    def run(self, inputs: Arrays) -> list[Array]:
        shapes = [array.shape for array in inputs]
        if shapes != self._shapes:
            for details, shape in zip(self.inputs, shapes, strict=True):
                extents = np.array(shape, np.int32)
                self._core.ResizeInputTensor(details["index"], extents, False, self._subgraph)
            self._core.AllocateTensors(self._subgraph)
            self._shapes = shapes
        for details, array in zip(self.inputs, inputs, strict=True):
            if array.size:
                self._core.SetTensor(details["index"], array, self._subgraph)
        self._core.Invoke(self._subgraph)
        return [self._output(details["index"]) for details in self.outputs]

    def _output(self, index: int) -> Array:
        details = self._details(index)
        if 0 in details["shape"]:  # LiteRT will not read a tensor without bytes.
            return np.zeros(details["shape"], details["dtype"])
        return np.asarray(self._core.GetTensor(index, self._subgraph))

    def random_inputs(self, seed: int = 0) -> list[Array]:
        """Noise in the shapes that the file stores."""
        rng = np.random.default_rng(seed)
        return [random_array(rng, item["shape"], item["dtype"]) for item in self.inputs]


def random_array(rng: np.random.Generator, shape: Sequence[int], dtype: Any = np.float32) -> Array:
    """Floats in -1..1, integers of up to 16 bits over their whole range, and wider ones to 100."""
    kind, size = np.dtype(dtype), tuple(shape)
    if kind.kind == "b":
        return np.asarray(rng.random(size) < 0.5)
    if kind.kind == "c":
        return np.asarray(rng.uniform(-1, 1, size) + 1j * rng.uniform(-1, 1, size), kind)
    if kind.kind == "f":
        return np.asarray(rng.uniform(-1, 1, size), kind)
    low, high = np.iinfo(kind).min, np.iinfo(kind).max
    if kind.itemsize > 2:
        low, high = max(low, -100), 100
    return np.asarray(rng.integers(low, high, size, endpoint=True), kind)
