"""Operators that the program supplies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray


@dataclass(frozen=True)
class TensorScale:
    """real = scale * (stored - zero_point). The scale is 0 unless the tensor has exactly one."""

    scale: float
    zero_point: int


@dataclass(frozen=True)
class CustomCall:
    """One use of a custom operator. It comes from the model's file, so check what you rely on.

    Attributes:
        inputs: Copies, which the function may change or keep.
        input_scales, output_scales: How each tensor is quantized.
        attributes: An ONNX node's, or the entries of TFLite options that are a FlexBuffer map.
            Each is a string or a tuple of numbers, and a single number is a tuple of one.
        options: A TFLite node's custom options, as the file has them.
    """

    inputs: tuple[NDArray[Any], ...]
    input_scales: tuple[TensorScale, ...]
    output_scales: tuple[TensorScale, ...]
    attributes: dict[str, Any]
    options: bytes


@dataclass(frozen=True)
class ShapeQuery:
    """What a shape rule is told, at load and whenever shapes change.

    Attributes:
        dtypes, shapes: Those of the inputs. At load, an extent that is not known yet is negative.
        inputs: Copies of those whose values are known, and None for the others.
        input_scales, output_scales, attributes, options: As in `CustomCall`.
    """

    dtypes: tuple[np.dtype[Any], ...]
    shapes: tuple[tuple[int, ...], ...]
    inputs: tuple[NDArray[Any] | None, ...]
    input_scales: tuple[TensorScale, ...]
    output_scales: tuple[TensorScale, ...]
    attributes: dict[str, Any]
    options: bytes


@dataclass(frozen=True)
class CustomOperator:
    """An operator in Python, for `Model(custom_operators=...)`.

    Both functions may be called from any thread. An exception from one ends the load or the run
    with an `InvalidArgumentError`.

    Attributes:
        name: A TFLite custom code, or an ONNX domain and type: "com.example.Swish".
        shape_rule: Returns a (dtype, shape) for each output. An extent may be a copy of an
            input's, known or not. For any other that cannot be told yet, give None: each run then
            asks again, with the inputs' values.
        run: Returns an array for each output, as the rule described it.
    """

    name: str
    shape_rule: Callable[[ShapeQuery], Sequence[tuple[DTypeLike, Sequence[int | None]]]]
    run: Callable[[CustomCall], Sequence[ArrayLike]]
