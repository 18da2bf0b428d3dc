"""Writes a random graph as ONNX."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from fuzz.differential.writer import Extent, Pair, Window
from support.litert import Array
from support.onnx_builder import OnnxModel
from support.products import pick

_TO_THE_END = 2**63 - 1


def _pad_list(pads: Sequence[Pair]) -> list[int]:
    return [pad[side] for side in (0, 1) for pad in pads]


def _window_attributes(window: Window) -> dict[str, Any]:
    attributes: dict[str, Any] = {"kernel_shape": window.taps, "strides": window.strides}
    if window.pads is not None:
        return {**attributes, "pads": _pad_list(window.pads)}
    if window.dilations == (1, 1):
        return {**attributes, "auto_pad": "SAME_UPPER"}
    # ONNX Runtime has no automatic padding for dilated filters.
    spans = [(taps - 1) * step for taps, step in zip(window.taps, window.dilations, strict=True)]
    return {**attributes, "pads": _pad_list([(span // 2, span - span // 2) for span in spans])}


class OnnxWriter:
    """A `Writer`. What the graph leaves open, such as biases, it draws itself."""

    channel_axis = 1
    image_axes = (2, 3)
    is_quantized = False
    unary_functions: Sequence[str] = (
        *("Relu", "Relu6", "Sigmoid", "Tanh", "HardSwish", "HardSigmoid", "LeakyRelu"),
        *("Neg", "Abs", "Elu", "Gelu", "Erf", "Identity"),
    )

    def __init__(self, rng: np.random.Generator) -> None:
        self.model = OnnxModel()
        self._rng = rng

    def input(self, shape: Sequence[int | str]) -> str:
        return self.model.input(shape)

    def constant(self, values: Array) -> str:
        return self.model.constant(np.asarray(values, np.float32))

    def output(self, x: str) -> None:
        self.model.output(x)

    def unary(self, function: str, x: str) -> str:
        if function == "Relu6":
            return self.model.node("Clip", x, 0.0, 6.0)
        if function == "Rsqrt":
            return self.model.node("Reciprocal", self.model.node("Sqrt", x))
        return self.model.node(function, x)

    def binary(self, function: str, a: str, b: str) -> str:
        return self.model.node(function, a, b)

    def prelu(self, x: str, slopes: Array) -> str:
        return self.model.node("PRelu", x, self.constant(slopes))

    def conv(self, x: str, filters: Array, groups: int, window: Window) -> str:
        operands = [x, self.constant(filters.transpose(0, 3, 1, 2)), *self._bias(len(filters))]
        attributes = _window_attributes(window)
        y = self.model.node(
            "Conv", *operands, group=groups, dilations=window.dilations, **attributes
        )
        if self._rng.random() < 0.8:
            return y
        statistics = self._rng.uniform(0.5, 1, (4, len(filters))).astype(np.float32)
        return self.model.node("BatchNormalization", y, *statistics)

    def transpose_conv(self, x: str, filters: Array, stride: int, shape: Sequence[int]) -> str:
        operands = [x, self.constant(filters.transpose(3, 0, 1, 2)), *self._bias(len(filters))]
        return self.model.node("ConvTranspose", *operands, strides=[stride, stride])

    def dense(self, x: str, weights: Array) -> str:
        y = self.matmul(x, self.constant(weights.T))
        return functools.reduce(functools.partial(self.binary, "Add"), self._bias(len(weights)), y)

    def matmul(self, a: str, b: str) -> str:
        return self.model.node("MatMul", a, b)

    def pool(self, function: str, x: str, window: Window) -> str:
        attributes = _window_attributes(window)
        if function == "Average":
            attributes["count_include_pad"] = pick(self._rng, [0, 1])
        return self.model.node(f"{function}Pool", x, **attributes)

    def enlarge(self, x: str, factor: int, shape: Sequence[int]) -> str:
        return self.model.node(
            "Resize",
            *(x, None, [1.0, 1.0, factor, factor]),
            mode=pick(self._rng, ["nearest", "linear"]),
            coordinate_transformation_mode=pick(self._rng, ["half_pixel", "asymmetric"]),
        )

    def reduce(self, function: str, x: str, axes: list[int], keep: bool) -> str:
        return self.model.node(f"Reduce{function}", x, axes, keepdims=int(keep))

    def softmax(self, x: str) -> str:
        return self.model.node("Softmax", x)

    def pad(self, x: str, pads: Sequence[Pair], reflect: bool) -> str:
        return self.model.node("Pad", x, _pad_list(pads), mode="reflect" if reflect else None)

    def transpose(self, x: str, order: list[int]) -> str:
        return self.model.node("Transpose", x, perm=order)

    def reshape(self, x: str, extents: Sequence[Extent]) -> str:
        node = self.model.node
        if sum(isinstance(extent, tuple) for extent in extents) <= 1:
            return node("Reshape", x, [-1 if isinstance(item, tuple) else item for item in extents])
        shape = node("Shape", x)

        def computed(extent: Extent) -> Any:
            if isinstance(extent, int):
                return [extent]
            factors = [node("Gather", shape, [axis]) for axis in extent]
            return functools.reduce(functools.partial(node, "Mul"), factors)

        return node("Reshape", x, node("Concat", *map(computed, extents), axis=0))

    def concat(self, parts: Sequence[str], axis: int) -> str:
        return self.model.node("Concat", *parts, axis=axis)

    def split(self, x: str, axis: int, sizes: list[int]) -> list[str]:
        return self.model.node_outputs("Split", len(sizes), x, sizes, axis=axis)

    def slice(self, x: str, axis: int, margins: Pair, step: int) -> str:
        end = -margins[1] or _TO_THE_END
        return self.model.node("Slice", x, [margins[0]], [end], [axis], [step])

    def gather(self, x: str, axis: int, indices: list[int]) -> str:
        return self.model.node("Gather", x, indices, axis=axis)

    def _bias(self, count: int) -> list[str]:
        """One, or none."""
        present = self._rng.random() < 0.7
        return [self.constant(self._rng.uniform(-0.5, 0.5, count))] if present else []
