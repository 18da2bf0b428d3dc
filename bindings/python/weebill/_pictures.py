"""The options and the result of `Executor.set_picture`.

Coordinates are in pixels, with x to the right and y down. The first pixel covers (0, 0) to (1, 1).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ._errors import InvalidArgumentError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

PixelFormat = Literal["rgb", "bgr", "rgba", "bgra", "grey", "nv12", "nv21", "yuv420"]
YuvEncoding = Literal["bt601_full", "bt601_video", "bt709_full", "bt709_video"]


@dataclass(frozen=True)
class Region:
    """A rectangle in a frame, turned clockwise about its centre by `angle` degrees."""

    center_x: float
    center_y: float
    width: float
    height: float
    angle: float = 0


@dataclass(frozen=True)
class Normalization:
    """value = (pixel - mean) / deviation, for pixels in 0..255.

    Each is one number, or three in the input's order of channels.
    """

    mean: float | Sequence[float] = 0
    deviation: float | Sequence[float] = 1

    @classmethod
    def to_range(cls, black: float, white: float) -> Normalization:
        """Takes 0 to `black` and 255 to `white`."""
        if black == white:
            raise InvalidArgumentError(f"black and white must differ, but both are {black}")
        step = 255 / (white - black)
        return cls(-black * step, step)


@dataclass(frozen=True)
class PictureTransform:
    """Takes coordinates in the input back to the frame.

    Attributes:
        matrix: Two rows of three, which multiply (x, y, 1).
        width, height: The input's size. Multiply by it first, if a model gives fractions.
    """

    matrix: tuple[float, ...]
    width: int
    height: int

    def to_frame(self, coordinates: ArrayLike) -> NDArray[np.float64]:
        """Maps points or boxes, by the last axis: (x, y), or (left, top, right, bottom).

        A box becomes the smallest upright one that holds its four corners.
        """
        import numpy as np

        values = np.asarray(coordinates, np.float64)
        if values.shape[-1:] == (4,):
            corners = self.to_frame(values[..., [[0, 1], [2, 1], [2, 3], [0, 3]]])
            return np.concatenate([corners.min(axis=-2), corners.max(axis=-2)], axis=-1)
        if values.shape[-1:] != (2,):
            raise InvalidArgumentError(
                f"the shape {values.shape} must end in 2 for points, or in 4 for boxes"
            )
        matrix = np.array(self.matrix, np.float64).reshape(2, 3)
        return values @ matrix[:, :2].T + matrix[:, 2]
