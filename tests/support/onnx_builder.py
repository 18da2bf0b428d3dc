"""Builds small ONNX models.

model = OnnxModel(opset=13)
x = model.input(["batch", 8])
model.output(model.node("Softmax", model.node("Add", x, np.float32(2)), axis=1))
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# A string names a dynamic dimension, and None is one without a name.
Shape = Sequence[int | str | None]
# A value's name, an `Input`, None for an input left out, or else a constant. Python's integers
# become int64, and its floats float32.
Operand = Any


@dataclass(frozen=True)
class Input:
    """An operand that becomes the model's next input."""

    shape: Shape
    dtype: Any = np.float32


def element_type(dtype: Any) -> int:
    """ONNX's number for a type, as Cast wants it."""
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _value_info(name: str, shape: Shape | None, dtype: Any) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, element_type(dtype), shape)


class OnnxModel:
    """A graph under construction. `bytes(model)` is the file."""

    def __init__(self, opset: int = 21, *, numbers: Iterator[int] | None = None) -> None:
        self.graph = onnx.GraphProto(name="graph")
        self.opsets = {"": opset}
        self.functions: list[onnx.FunctionProto] = []
        self._numbers = numbers or itertools.count()

    def subgraph(self) -> "OnnxModel":
        """A branch or a body, to pass as an attribute. It may use this graph's values."""
        inner = OnnxModel(numbers=self._numbers)
        inner.opsets = self.opsets
        return inner

    def input(self, shape: Shape | None, dtype: Any = np.float32, name: str = "") -> str:
        name = name or self._new_name("input")
        self.graph.input.append(_value_info(name, shape, dtype))
        return name

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        if array.dtype == np.float64 and not isinstance(value, np.ndarray | np.generic):
            array = array.astype(np.float32)
        name = self._new_name("constant")
        self.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def node(self, op: str, *operands: Operand, **attributes: Any) -> str:
        """Adds a node with one output."""
        return self.node_outputs(op, 1, *operands, **attributes)[0]

    def node_outputs(
        self, op: str, count: int, *operands: Operand, domain: str = "", **attributes: Any
    ) -> list[str]:
        """Adds a node with `count` outputs. Attributes that are None are left out."""
        inputs = [self._name_of(operand) for operand in operands]
        outputs = [self._new_name(op.lower()) for _ in range(count)]
        values = {key: _attribute(value) for key, value in attributes.items()}
        self.opsets.setdefault(domain, 1)
        self.graph.node.append(helper.make_node(op, inputs, outputs, domain=domain, **values))
        return outputs

    def output(self, *names: str) -> "OnnxModel":
        """Their types are whatever ONNX's own inference finds."""
        self.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
        return self

    def proto(self) -> onnx.ModelProto:
        opsets = [helper.make_opsetid(domain, version) for domain, version in self.opsets.items()]
        version = helper.find_min_ir_version_for(opsets, ignore_unknown=True)
        model = helper.make_model(
            self.graph,
            opset_imports=opsets,
            functions=self.functions,
            # Before 4, constants must be inputs too. Functions came with 8.
            ir_version=max(version, 8 if self.functions else 4),
        )
        return onnx.shape_inference.infer_shapes(model)

    def __bytes__(self) -> bytes:
        return bytes(self.proto().SerializeToString())

    def unchecked(self) -> bytes:
        """The file, without the inference that may refuse it."""
        opsets = [helper.make_opsetid(*item) for item in self.opsets.items()]
        model = helper.make_model(self.graph, opset_imports=opsets, functions=self.functions)
        return bytes(model.SerializeToString())

    def _new_name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def _name_of(self, operand: Operand) -> str:
        if operand is None or isinstance(operand, str):
            return operand or ""
        if isinstance(operand, Input):
            return self.input(operand.shape, operand.dtype)
        return self.constant(operand)


def _attribute(value: Any) -> Any:
    if isinstance(value, OnnxModel):
        return value.graph
    return numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value


def one_node(
    op: str, *operands: Operand, opset: int = 21, outputs: int = 1, **attributes: Any
) -> OnnxModel:
    """A model of one node, such as `one_node("TopK", Input(["n", 9]), [3], outputs=2)`."""
    model = OnnxModel(opset)
    return model.output(*model.node_outputs(op, outputs, *operands, **attributes))
