"""TOSA's integer operators, in the forms that converters give them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from support.litert import Array
from support.tosa_builder import Fields, Model

ONE = 1 << 30  # With a shift of 30.


class IntegerModel(Model):
    """Weights, biases and multipliers are random."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.rng = np.random.default_rng(seed)

    def dtype(self, tensor: str) -> Any:
        return np.dtype(self[tensor]["type"].lower().replace("48", "64"))

    def random(self, shape: Sequence[int], dtype: Any = np.int8) -> Array:
        limits = np.iinfo(dtype)
        return np.array(self.rng.integers(limits.min, limits.max, shape, dtype, endpoint=True))

    def random_inputs(self) -> list[Array]:
        return [self.random(self[name]["shape"], self.dtype(name)) for name in self.inputs]

    def zero_point(self, value: int, dtype: Any) -> str:
        return self.constant(np.array([value]).astype(dtype), dtype)

    def rescale(
        self,
        x: str,
        dtype: Any,
        shift: ArrayLike,
        multiplier: ArrayLike | None = None,
        zero_points: tuple[int, int] = (0, 0),
        **fields: Any,
    ) -> str:
        """Several shifts are one for each channel. The sums of int16 take a 16-bit multiplier."""
        shifts = np.atleast_1d(shift)
        scale32 = self.dtype(x) != np.int64
        if multiplier is None:
            multiplier = self.rng.integers(ONE, 2 * ONE, shifts.shape) >> (0 if scale32 else 16)
        operands = [
            x,
            self.constant(np.atleast_1d(multiplier), np.int32 if scale32 else np.int16),
            self.constant(shifts, np.int8),
            self.zero_point(zero_points[0], self.dtype(x)),
            self.zero_point(zero_points[1], dtype),
        ]
        fields.setdefault("rounding_mode", "DOUBLE_ROUND" if scale32 else "SINGLE_ROUND")
        return self.op(
            "RESCALE", operands, dtype=dtype, scale32=scale32, per_channel=shifts.size > 1, **fields
        )

    def narrow(self, sums: str, shift: int, zero_point: int = 0, **fields: Any) -> str:
        """To int8, with a scale for each channel and shifts from `shift` to two more."""
        shifts = shift + self.rng.integers(0, 3, self[sums]["shape"][-1])
        return self.rescale(sums, np.int8, shifts, zero_points=(0, zero_point), **fields)

    def clamp(self, x: str, low: int, high: int) -> str:
        low_bytes, high_bytes = (np.array(v, self.dtype(x)).tobytes() for v in (low, high))
        return self.op("CLAMP", [x], min_val=low_bytes, max_val=high_bytes, nan_mode="PROPAGATE")

    def table(self, x: str) -> str:
        if self.dtype(x) == np.int8:
            return self.op("TABLE", [x, self.constant(self.random([256]), np.int8)])
        # Neighbouring knots may differ by no more than int16 holds.
        knots = self.constant(self.random([513], np.int16) // 2, np.int16)
        return self.op("TABLE", [x, knots], dtype=np.int32)

    def convolve(
        self,
        code: str,
        x: str,
        filters: Sequence[int],
        shape: Sequence[int],
        zero_points: tuple[int, int] = (0, 0),
        **fields: Any,
    ) -> str:
        """Without `fields`, steps are 1 and there is no padding."""
        sums = np.int32 if self.dtype(x) == np.int8 else np.int64
        axes = len(shape) - 2
        defaults: Fields = {
            "stride": [1] * axes,
            "acc_type": "INT32" if sums == np.int32 else "INT48",
        }
        if code != "TRANSPOSE_CONV2D":
            defaults |= {"pad": [0] * 2 * axes, "dilation": [1] * axes}
        operands = [
            x,
            self.constant(self.random(filters), np.int8),
            self.constant(self.random(shape[-1:], np.int16) // 4, sums),
            self.zero_point(zero_points[0], self.dtype(x)),
            self.zero_point(zero_points[1], np.int8),
        ]
        return self.op(code, operands, shape, sums, **defaults | fields)

    def average(self, x: str, kernel: Sequence[int], zero_points: tuple[int, int]) -> str:
        """Keeps the image's size, so the windows at its edges have fewer pixels."""
        pad = [side for taps in kernel for side in (taps // 2, (taps - 1) // 2)]
        operands = [x, *(self.zero_point(value, self.dtype(x)) for value in zero_points)]
        return self.op(
            "AVG_POOL2D", operands, kernel=kernel, stride=[1, 1], pad=pad, acc_type="INT32"
        )

    def add_bytes(self, a: str, b: str, zero_points: tuple[int, int, int]) -> str:
        """The sum of two quantized tensors, of which the second may be broadcast."""
        wide_a = self.rescale(a, np.int32, 11, ONE, (zero_points[0], 0))
        wide_b = self.rescale(self.rescale(b, np.int32, 10, ONE, (zero_points[1], 0)), np.int32, 32)
        total = self.op("ADD", [wide_a, wide_b])
        return self.rescale(total, np.int8, 50, zero_points=(0, zero_points[2]))


def residual_block(size: int = 6) -> IntegerModel:
    """As in MobileNetV2, and then a pool and a table."""
    g = IntegerModel()
    x = g.input((1, size, size, 12), np.int8)
    wide = (1, size, size, 72)
    y = g.narrow(g.convolve("CONV2D", x, (72, 1, 1, 12), wide, (5, 0)), 38, -128)
    y = g.convolve(
        "DEPTHWISE_CONV2D", g.clamp(y, -128, 100), (3, 3, 72, 1), wide, (-128, 0), pad=[1] * 4
    )
    y = g.clamp(g.narrow(y, 38, -128), -128, 127)
    y = g.narrow(g.convolve("CONV2D", y, (12, 1, 1, 72), g[x]["shape"], (-128, 0)), 40, -3)
    g.output(g.table(g.average(g.add_bytes(x, y, (5, -3, 9)), (2, 3), (9, -4))))
    return g
