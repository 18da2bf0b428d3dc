"""Seeded options for convolutions and matrix products."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

ACTIVATIONS = ["NONE", "RELU", "RELU6", "RELU_N1_TO_1"]


def between(rng: np.random.Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high, endpoint=True))


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def window(
    rng: np.random.Generator, axes: str = "hw", dilated: bool = True
) -> tuple[dict[str, Any], list[int], list[int]]:
    """Options, filter sizes, and extents that the filter fits into."""
    options: dict[str, Any] = {
        "padding": pick(rng, ["SAME", "VALID"]),
        "fused_activation_function": pick(rng, ACTIVATIONS),
    }
    taps, extents = [], []
    for axis in axes:
        taps.append(pick(rng, [1, 2, 3, 3, 4, 5]))
        dilation = pick(rng, [1, 1, 2, 3]) if dilated else 1
        options[f"stride_{axis}"] = pick(rng, [1, 1, 2, 3])
        if dilated:
            options[f"dilation_{axis}_factor"] = dilation
        extents.append((taps[-1] - 1) * dilation + between(rng, 1, 24 // len(axes)))
    return options, taps, extents


def convolved(
    options: dict[str, Any], taps: list[int], extents: list[int], axes: str = "hw"
) -> list[int]:
    result = []
    for axis, size, extent in zip(axes, taps, extents, strict=True):
        if options["padding"] == "VALID":
            extent -= (size - 1) * options.get(f"dilation_{axis}_factor", 1)
        result.append(-(-extent // options[f"stride_{axis}"]))
    return result
