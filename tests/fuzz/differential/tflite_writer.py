"""Writes a random graph as TFLite, in float or int8."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from fuzz.differential.writer import Extent, Pair, Window
from support.litert import Array
from support.products import ACTIVATIONS, between, pick
from support.tflite_builder import Model, Tensor, Type, int8

_FIXED_RESULTS = {
    "LOGISTIC": int8(1 / 256, -128),
    "SOFTMAX": int8(1 / 256, -128),
    "TANH": int8(1 / 128),
}
_NAMES = {"Sigmoid": "LOGISTIC", "HardSwish": "HARD_SWISH", "LeakyRelu": "LEAKY_RELU"}


class TfliteWriter:
    """A `Writer`. What the graph leaves open, such as scales and biases, it draws itself."""

    channel_axis = 3
    image_axes = (1, 2)

    def __init__(self, rng: np.random.Generator, is_quantized: bool) -> None:
        self.model = Model()
        self.is_quantized = is_quantized
        functions = ["Relu", "Relu6", "Sigmoid", "Tanh", "HardSwish", "LeakyRelu"]
        self.unary_functions: Sequence[str] = functions + (
            ["Quantize"] if is_quantized else ["Neg", "Abs", "Elu", "Gelu"]
        )
        self._rng = rng

    def input(self, shape: Sequence[Any]) -> Tensor:
        return self.model.input(shape, self._new_type())

    def constant(self, values: Array) -> Tensor:
        if not self.is_quantized:
            return self.model.constant(values, np.float32)
        scale, zero_point = np.abs(values).max() / 100, between(self._rng, -20, 20)
        return self.model.constant(np.rint(values / scale) + zero_point, int8(scale, zero_point))

    def output(self, x: Tensor) -> None:
        self.model.output(x)

    def unary(self, function: str, x: Tensor) -> Tensor:
        name = _NAMES.get(function, function.upper())
        return self._compute(name, [x], **({"alpha": 0.2} if name == "LEAKY_RELU" else {}))

    def binary(self, function: str, a: Tensor, b: Tensor) -> Tensor:
        if function in ("Max", "Min"):
            return self.model.op(function.upper() + "IMUM", [a, self._like(b, a)])
        return self._compute(function.upper(), [a, b], fused_activation_function="NONE")

    def prelu(self, x: Tensor, slopes: Array) -> Tensor:
        return self._compute("PRELU", [x, self.constant(slopes)])

    def conv(self, x: Tensor, filters: Array, groups: int, window: Window) -> Tensor:
        x, options = self._slide(x, window)
        options["dilation_h_factor"], options["dilation_w_factor"] = window.dilations
        if groups > 1 and filters.shape[3] == 1:
            operands = self._weights_and_bias(x, filters.transpose(3, 1, 2, 0), axis=3)
            options["depth_multiplier"] = len(filters) // groups
            return self._compute("DEPTHWISE_CONV_2D", [x, *operands], **options)
        return self._compute("CONV_2D", [x, *self._weights_and_bias(x, filters)], **options)

    def transpose_conv(
        self, x: Tensor, filters: Array, stride: int, shape: Sequence[int]
    ) -> Tensor:
        weights, bias = self._weights_and_bias(x, filters)
        options = {"padding": "VALID", "stride_h": stride, "stride_w": stride}
        return self._compute("TRANSPOSE_CONV", [list(shape), weights, x, bias], **options)

    def dense(self, x: Tensor, weights: Array) -> Tensor:
        return self._compute(
            "FULLY_CONNECTED",
            [x, *self._weights_and_bias(x, weights)],
            keep_num_dims=True,
            fused_activation_function=self._activation(),
        )

    def matmul(self, a: Tensor, b: Tensor) -> Tensor:
        return self._compute("BATCH_MATMUL", [a, b], adj_x=False)

    def pool(self, function: str, x: Tensor, window: Window) -> Tensor:
        x, options = self._slide(x, window)
        options["filter_height"], options["filter_width"] = window.taps
        return self.model.op(f"{function.upper()}_POOL_2D", [x], **options)

    def enlarge(self, x: Tensor, factor: int, shape: Sequence[int]) -> Tensor:
        name = pick(self._rng, ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
        option = pick(self._rng, ["align_corners", "half_pixel_centers"])
        return self.model.op(name, [x, list(shape[1:3])], **{option: self._rng.random() < 0.7})

    def reduce(self, function: str, x: Tensor, axes: list[int], keep: bool) -> Tensor:
        if function == "Max":
            return self.model.op("REDUCE_MAX", [x, axes], keep_dims=keep)
        return self._compute("MEAN", [x, axes], keep_dims=keep)

    def softmax(self, x: Tensor) -> Tensor:
        return self._compute("SOFTMAX", [x], beta=1.0)

    def pad(self, x: Tensor, pads: Sequence[Pair], reflect: bool) -> Tensor:
        if reflect:
            return self.model.op("MIRROR_PAD", [x, pads], mode="REFLECT")
        return self.model.op("PAD", [x, pads])

    def transpose(self, x: Tensor, order: list[int]) -> Tensor:
        return self.model.op("TRANSPOSE", [x, order])

    def reshape(self, x: Tensor, extents: Sequence[Extent]) -> Tensor:
        return self.model.op("RESHAPE", [x, list(extents)])

    def concat(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        alike = [self._like(part, parts[0]) for part in parts]
        return self.model.op("CONCATENATION", alike, axis=axis)

    def split(self, x: Tensor, axis: int, sizes: list[int]) -> list[Tensor]:
        results = [x.type] * len(sizes)
        return self.model.ops("SPLIT_V", [x, sizes, axis], results, num_splits=len(sizes))

    def slice(self, x: Tensor, axis: int, margins: Pair, step: int) -> Tensor:
        begin, end = [0] * axis + [margins[0]], [0] * axis + [-margins[1]]
        open_ends = sum(1 << i for i, bound in enumerate(end) if bound == 0)
        steps = [1] * axis + [step]
        return self.model.op("STRIDED_SLICE", [x, begin, end, steps], end_mask=open_ends)

    def gather(self, x: Tensor, axis: int, indices: list[int]) -> Tensor:
        return self.model.op("GATHER", [x, indices], axis=axis)

    def _new_type(self) -> Type:
        if not self.is_quantized:
            return Type()
        return int8(self._rng.uniform(0.01, 0.04), between(self._rng, -40, 40))

    def _compute(self, name: str, inputs: Sequence[Any], **options: Any) -> Tensor:
        """Adds an operator whose result has a scale of its own."""
        fixed = _FIXED_RESULTS.get(name) if self.is_quantized else None
        return self.model.op(name, inputs, fixed or self._new_type(), **options)

    def _like(self, x: Tensor, other: Tensor) -> Tensor:
        return x if x.type == other.type else self.model.op("QUANTIZE", [x], other.type)

    def _activation(self) -> str:
        return pick(self._rng, ["NONE", "NONE", *ACTIVATIONS])

    def _slide(self, x: Tensor, window: Window) -> tuple[Tensor, dict[str, Any]]:
        if window.pads is not None and np.any(window.pads):
            x = self.pad(x, [(0, 0), *window.pads, (0, 0)], reflect=False)
        return x, {
            "padding": "SAME" if window.pads is None else "VALID",
            "stride_h": window.strides[0],
            "stride_w": window.strides[1],
            "fused_activation_function": self._activation(),
        }

    def _weights_and_bias(self, x: Tensor, weights: Array, axis: int = 0) -> list[Tensor]:
        bias = np.asarray(self._rng.uniform(-0.5, 0.5, weights.shape[axis]))
        if not self.is_quantized:
            return [self.constant(weights), self.constant(bias)]
        others = tuple(i for i in range(weights.ndim) if i != axis)
        scales = np.abs(weights).max(others, keepdims=True) / 127
        bias_scales = scales.ravel() * np.asarray(x.type.scale)
        per_channel = Type(np.int8, scales.ravel(), axis=axis)
        return [
            self.model.constant(np.rint(weights / scales), per_channel),
            self.model.constant(np.rint(bias / bias_scales), Type(np.int32, bias_scales)),
        ]
