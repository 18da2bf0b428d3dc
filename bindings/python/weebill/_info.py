"""What the engine reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import numpy as np

ImageLayout = Literal["nhwc", "nchw"]


@dataclass(frozen=True)
class Quantization:
    """real = scale * (stored - zero_point).

    With several scales, there is one for each index along `axis`, or for each block of
    `block_size` elements along the last axis.
    """

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int
    block_size: int


@dataclass(frozen=True, repr=False)
class TensorInfo:
    """Describes a tensor.

    Attributes:
        name: For an input or output, its name in the signature if it has one.
        tensor_name: Its name in the graph.
        type: Such as "float32".
        shape: A static dimension is a number, and a dynamic one an expression such as "(h+1)/2".
        quantization: None if the tensor holds plain numbers.
        is_constant: Whether it is a weight.
        layout: The order of axes, for an input or output of rank 4.
        mean, deviation: From the model's metadata, if any: input = (pixel - mean) / deviation.
        labels: From the model's metadata, if any: the names of an output's classes.
    """

    name: str
    tensor_name: str
    type: str
    shape: tuple[int | str, ...]
    quantization: Quantization | None
    is_constant: bool
    layout: ImageLayout
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    labels: tuple[str, ...]

    @property
    def dtype(self) -> np.dtype[Any]:
        """`type`, as NumPy has it. It has no "int4", which only weights can be."""
        import numpy as np

        return np.dtype(self.type)

    @property
    def is_dynamic(self) -> bool:
        """Whether any dimension is."""
        return any(isinstance(dimension, str) for dimension in self.shape)

    def __repr__(self) -> str:
        kind = f"quantized {self.type}" if self.quantization else self.type
        return f"<TensorInfo {self.name!r}: {kind}{list(self.shape)}>"


@dataclass(frozen=True)
class EntryPoint:
    """A signature: one function that the model offers."""

    name: str
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]


@dataclass(frozen=True)
class NodeInfo:
    """A node as it runs, after folding and fusion.

    Attributes:
        op: Such as "Conv+Add+Clamp".
        kernel: Such as "gemm 6x16 avx2", "view" or "reference".
        depth: Nodes inside If and While follow that node, one level deeper.
        source_names: The model's own nodes whose work it does.
        why_not_fused, why_reference: Empty unless there is something to explain.
    """

    name: str
    op: str
    kernel: str
    inputs: tuple[TensorInfo, ...] = field(repr=False)
    outputs: tuple[TensorInfo, ...] = field(repr=False)
    depth: int = field(repr=False)
    source_names: tuple[str, ...] = field(repr=False)
    why_not_fused: str = field(repr=False)
    why_reference: str = field(repr=False)


@dataclass(frozen=True)
class MemoryUsage:
    """Bytes held, by purpose.

    Attributes:
        weight_bytes: The model's, shared by all its executors.
        arena_bytes: Activations and scratch.
        state_bytes: Variables, carried inputs, and pictures.
        crossing_bytes: Values that live across control flow, or a shape that comes from data.
        growths, shrinks: How often the arena has been reallocated. The first time is a growth.
    """

    weight_bytes: int
    arena_bytes: int
    output_bytes: int
    state_bytes: int
    crossing_bytes: int
    growths: int
    shrinks: int


@dataclass(frozen=True)
class ArenaBlock:
    """Part of the arena, and the nodes between which it is in use, as indices of `Model.nodes`."""

    name: str
    offset: int
    bytes: int
    first_node: int
    last_node: int
    is_scratch: bool


@dataclass(frozen=True)
class MemoryPlan:
    """The arena's layout.

    Attributes:
        live_bytes: The largest sum of blocks in use at once, which no plan can beat.
        unshared_bytes: The sum of all blocks.
    """

    blocks: tuple[ArenaBlock, ...] = field(repr=False)
    arena_bytes: int
    live_bytes: int
    unshared_bytes: int


@dataclass(frozen=True)
class NodeProfile:
    """One node's sums over all the runs of a profile. Times are in seconds."""

    node: NodeInfo
    calls: int
    time: float
    fastest_call: float
    multiply_adds: float


@dataclass(frozen=True)
class Profile:
    """Where the time went, in seconds.

    Attributes:
        time: Of all runs. It is the nodes' times and `between_nodes` together.
        trace_json: The events that were kept, for Perfetto or Chrome.
        dropped_events: How many were past `max_events`.
    """

    runs: int
    threads: int
    time: float
    between_nodes: float
    nodes: tuple[NodeProfile, ...] = field(repr=False)
    trace_json: str = field(repr=False)
    dropped_events: int = field(repr=False)


@dataclass(frozen=True)
class ConvertReport:
    """The file's size, how many weights became float16, and the largest change to one."""

    file_bytes: int
    float16_weights: int
    largest_weight_error: float
