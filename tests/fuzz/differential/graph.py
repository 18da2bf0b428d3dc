"""A graph under construction, which knows its tensors' shapes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from fuzz.differential.writer import Handle, Writer
from support.litert import Array
from support.products import between, pick

MOST_ELEMENTS = 500_000


@dataclass(eq=False)
class Value:
    handle: Handle
    # A row of extents for each run. An axis is dynamic where the rows differ.
    shapes: Array

    @property
    def rank(self) -> int:
        return int(self.shapes.shape[1])

    @property
    def size(self) -> int:
        return int(self.shapes.prod(axis=1).max())

    def least(self, axis: int) -> int:
        return int(self.shapes[:, axis].min())

    def static(self, axis: int) -> int:
        """The extent of an axis that has to be the same in all runs."""
        require(self.shapes[:, axis].max() == self.least(axis))
        return self.least(axis)

    def resized(self, axis: int | Sequence[int], extents: int | Array) -> Array:
        shapes = self.shapes.copy()
        shapes[:, axis] = extents
        return shapes


class UnsuitableError(Exception):
    """A step does not apply to the value that it was given."""


def require(condition: object) -> None:
    if not condition:
        raise UnsuitableError


class Graph:
    def __init__(self, writer: Writer, rng: np.random.Generator) -> None:
        self.writer = writer
        self.rng = rng
        self.inputs: list[Value] = []
        self.values: list[Value] = []

    def add(self, handle: Handle, shapes: Array) -> Value:
        self.values.append(Value(handle, shapes))
        return self.values[-1]

    def input(self, shapes: Array) -> Value:
        """Axes that have the same extents in all runs share a name."""
        declared = [
            int(extents[0]) if len(set(extents)) == 1 else "n" + "_".join(map(str, extents))
            for extents in shapes.T
        ]
        self.inputs.append(self.add(self.writer.input(declared), shapes))
        return self.inputs[-1]

    def constant(self, values: Array) -> Value:
        shapes = np.tile(np.array(values.shape, int), (len(self.inputs[0].shapes), 1))
        return Value(self.writer.constant(values), shapes)

    def weights(self, *shape: int) -> Array:
        """Scaled so that a product keeps the magnitude of its input."""
        return np.asarray(self.rng.uniform(-2, 2, shape) / np.sqrt(np.prod(shape[1:])))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def axis_of(self, x: Value) -> int:
        return between(self.rng, 0, x.rank - 1)

    def find(self, fits: Callable[[Array], object]) -> Value:
        """Any value whose shapes fit."""
        found = [value for value in self.values if fits(value.shapes)]
        require(found)
        return pick(self.rng, found)
