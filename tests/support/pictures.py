"""The zoo's pictures, as inputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from support.litert import Array

PICTURES = ["input_grace_hopper.bmp", "input_cat.png"]


def picture(path: Path, shape: Sequence[int], dtype: Any) -> Array | None:
    """The picture as an input, or None if the input is no image."""
    if len(shape) != 4 or shape[2] < 32:
        return None
    channels_first = shape[1] == 3
    height, width, channels = (*shape[2:], 3) if channels_first else shape[1:]
    image = Image.open(path).convert("RGB" if channels == 3 else "L").resize((width, height))
    pixels = np.asarray(image, np.float32).reshape(1, height, width, channels)
    if channels_first:
        pixels = pixels.transpose(0, 3, 1, 2)
    pixels = np.broadcast_to(pixels, shape)
    if dtype == np.float32:
        return pixels / 127.5 - 1
    return (pixels + np.iinfo(dtype).min).astype(dtype)
