"""Seeded shapes and types for the tests of the arithmetic operators."""

from typing import Any

import numpy as np

from support.tflite_builder import Type


def random_shape(rng: np.random.Generator, rank: int) -> tuple[int, ...]:
    """Small extents, but for a last one that crosses the widths of vectors."""
    extents = [*rng.integers(1, 7, 8), rng.choice([1, 3, 8, 21, 37, 70])]
    return tuple(int(extent) for extent in extents[len(extents) - rank :])


def random_type(rng: np.random.Generator, dtype: Any, reach: float = 4) -> Type:
    """Integers of up to 16 bits get a scale, by which they cover about -reach..reach."""
    kind = np.dtype(dtype)
    if kind.kind not in "iu" or kind.itemsize > 2:
        return Type(dtype)
    scale = reach * rng.uniform(0.5, 2) / 2 ** (8 * kind.itemsize - 1)
    if kind.itemsize == 2:
        return Type(dtype, scale)
    return Type(dtype, scale, int(rng.integers(-60, 60)) + (128 if kind.kind == "u" else 0))
