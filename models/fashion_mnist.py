"""Reads Fashion-MNIST from Debian's `dataset-fashion-mnist` package."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FOLDER = Path("/usr/share/datasets/fashion-mnist")
SIDE = 28
CLASSES = [
    "T-shirt",
    "trousers",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle boot",
]


def _read(name: str, header_bytes: int) -> NDArray[np.uint8]:
    data = gzip.decompress((FOLDER / name).read_bytes())
    return np.frombuffer(data, np.uint8, offset=header_bytes)


def load(part: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The pixels and the labels of "train" or "t10k", which is the test set."""
    pixels = _read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, SIDE, SIDE, 1)
    return pixels, _read(f"{part}-labels-idx1-ubyte.gz", 8)


def to_float(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Scales to -1..1, which is the runner's default for a float input."""
    return (pixels / 127.5 - 1).astype(np.float32)
