"""Writes small .tflite files.

    g = Model()
    x = g.input((1, 8, 8, 3), int8(0.02, -5))
    w = g.constant(weights, Type(np.int8, scale=scales, axis=0))
    g.output(g.op("CONV_2D", [x, w, None], int8(0.1), padding="SAME", stride_w=1, stride_h=1))
    check(g)

Nothing is validated, so that tests can write bad files too. `Tensor.raw`, `Subgraph.raw` and
`Model.file` are LiteRT's own schema objects, for whatever this interface lacks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as fb
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Type:
    """An element type: a NumPy one, or TFLite's name for it, such as "INT4" or "RESOURCE"."""

    dtype: Any = np.float32
    scale: ArrayLike | None = None  # One, or one for each index along `axis`.
    zero_point: ArrayLike = 0
    axis: int = 0
    shape: Sequence[int] | None = None  # For an operator's output, which needs none.


def int8(scale: float, zero_point: int = 0) -> Type:
    return Type(np.int8, scale, zero_point)


def uint8(scale: float, zero_point: int = 128) -> Type:
    return Type(np.uint8, scale, zero_point)


def int16(scale: float) -> Type:
    return Type(np.int16, scale)


@dataclass(frozen=True)
class Tensor:
    index: int
    type: Type
    raw: Any


# Where an operator's name does not give that of its options table.
_OPTION_TABLES = {
    "AVERAGE_POOL_2D": "Pool2D",
    "MAX_POOL_2D": "Pool2D",
    "L2_POOL_2D": "Pool2D",
    "L2_NORMALIZATION": "L2Norm",
    "CONV_3D_TRANSPOSE": "Conv3D",
    "UNIDIRECTIONAL_SEQUENCE_RNN": "SequenceRNN",
    "MEAN": "Reducer",
    "SUM": "Reducer",
    "MULTINOMIAL": "Random",
    "RANDOM_STANDARD_NORMAL": "Random",
    "RANDOM_UNIFORM": "Random",
    **{f"REDUCE_{name}": "Reducer" for name in ("MAX", "MIN", "PROD", "ANY", "ALL")},
}
_OPTION_ENUMS = {
    "padding": fb.Padding,
    "fused_activation_function": fb.ActivationFunctionType,
    "mode": fb.MirrorPadMode,
    "kernel_type": fb.LSTMKernelType,
    "weights_format": fb.FullyConnectedOptionsWeightsFormat,
}


def _as_type(kind: Any) -> Type:
    return kind if isinstance(kind, Type) else Type(kind)


def _type_code(dtype: Any) -> int:
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    return int(getattr(fb.TensorType, name.upper()))


def _find(names: Any, wanted: str) -> str:
    """The one of `names` that is `wanted`, but for case and underscores."""
    return str({name.lower(): name for name in names}[wanted.replace("_", "").lower()])


def _set_options(op: Any, name: str, options: Mapping[str, Any]) -> None:
    unions = {**vars(fb.BuiltinOptions), **vars(fb.BuiltinOptions2)}
    table_name = _find(unions, _OPTION_TABLES.get(name, name) + "Options")
    table = getattr(fb, table_name + "T")()
    for key, value in options.items():
        if key in _OPTION_ENUMS and isinstance(value, str):
            value = getattr(_OPTION_ENUMS[key], value)
        elif key.endswith("_type") and not isinstance(value, int):
            value = _type_code(value)
        elif isinstance(value, Subgraph):
            value = value.index
        setattr(table, _find(vars(table), key), value)
    if hasattr(fb.BuiltinOptions, table_name):
        op.builtinOptionsType, op.builtinOptions = unions[table_name], table
    else:
        op.builtinOptions2Type, op.builtinOptions2 = unions[table_name], table


def _pack_int4(values: NDArray[Any]) -> NDArray[np.uint8]:
    halves = values.astype(np.uint8).ravel() & 15
    halves = np.pad(halves, (0, halves.size % 2))
    return (halves[::2] | halves[1::2] << 4).astype(np.uint8)


class Subgraph:
    """Wherever a `Type` is wanted, a bare dtype will do."""

    def __init__(self, file: Any) -> None:
        self.file = file
        self.index = len(file.subgraphs)
        self.raw = fb.SubGraphT()
        self.raw.tensors, self.raw.operators, self.raw.inputs, self.raw.outputs = [], [], [], []
        file.subgraphs.append(self.raw)

    def subgraph(self) -> "Subgraph":
        """Another subgraph of the same file."""
        return Subgraph(self.file)

    def tensor(self, shape: Sequence[int] | None, kind: Any, name: str | None = None) -> Tensor:
        """A tensor that nothing writes yet. An extent of -1 is dynamic."""
        kind = _as_type(kind)
        raw = fb.TensorT()
        raw.name = name or f"t{self.index}_{len(self.raw.tensors)}"
        raw.type = _type_code(kind.dtype)
        raw.hasRank = shape is not None
        extents = [] if shape is None else [int(extent) for extent in shape]
        raw.shape = [1 if extent == -1 else extent for extent in extents]
        if -1 in extents:
            raw.shapeSignature = extents
        if kind.scale is not None:
            raw.quantization = fb.QuantizationParametersT()
            raw.quantization.scale = np.atleast_1d(kind.scale).astype(np.float32)
            zero_points = np.asarray(kind.zero_point, np.int64)
            if zero_points.ndim == 0:
                zero_points = np.full(raw.quantization.scale.shape, zero_points)
            raw.quantization.zeroPoint = zero_points
            raw.quantization.quantizedDimension = kind.axis
        self.raw.tensors.append(raw)
        return Tensor(len(self.raw.tensors) - 1, kind, raw)

    def input(
        self, shape: Sequence[int], kind: Any = np.float32, name: str | None = None
    ) -> Tensor:
        tensor = self.tensor(shape, kind, name)
        self.raw.inputs.append(tensor.index)
        return tensor

    def variable(self, shape: Sequence[int], kind: Any = np.float32) -> Tensor:
        """An `is_variable` tensor, such as an LSTM's state."""
        tensor = self.tensor(shape, kind)
        tensor.raw.isVariable = True
        return tensor

    def constant(self, values: ArrayLike, kind: Any = None, name: str | None = None) -> Tensor:
        """Without a type, an array keeps its own, and Python numbers are int32 or float32."""
        array = np.asarray(values)
        if kind is None:
            narrow = {"i": np.int32, "f": np.float32}.get(array.dtype.kind, array.dtype)
            kind = array.dtype if isinstance(values, np.ndarray | np.generic) else narrow
        tensor = self.tensor(array.shape, kind, name)
        dtype = tensor.type.dtype
        stored = _pack_int4(array) if isinstance(dtype, str) else array.astype(dtype)
        tensor.raw.buffer = self.buffer(stored.tobytes())
        return tensor

    def blockwise_constant(
        self, values: ArrayLike, scales: ArrayLike, dtype: Any = "INT4"
    ) -> Tensor:
        """Weights with one float16 scale for each block along their last axis."""
        tensor = self.constant(values, dtype)
        details = fb.BlockwiseQuantizationT()
        details.scales = self.constant(scales, np.float16).index
        details.zeroPoints = -1
        details.blockSize = int(np.size(values) // np.size(scales))
        tensor.raw.quantization = fb.QuantizationParametersT()
        tensor.raw.quantization.detailsType = fb.QuantizationDetails.BlockwiseQuantization
        tensor.raw.quantization.details = details
        return tensor

    def buffer(self, data: bytes) -> int:
        buffer = fb.BufferT()
        buffer.data = np.frombuffer(data, np.uint8)
        self.file.buffers.append(buffer)
        return len(self.file.buffers) - 1

    def op(self, name: str, inputs: Sequence[Any], out: Any = None, /, **options: Any) -> Tensor:
        """Adds an operator with one output, by default of the first input's type. See `ops`."""
        return self.ops(name, inputs, [inputs[0].type if out is None else out], **options)[0]

    def ops(
        self,
        name: str,
        inputs: Sequence[Any],
        outs: Sequence[Any],
        /,
        *,
        custom_options: bytes | None = None,
        intermediates: Sequence[Type] = (),
        op_version: int = 1,
        **options: Any,
    ) -> list[Tensor]:
        """Adds an operator, which is a custom one unless `name` is a builtin's.

        An input is a tensor, None if left out, or numbers to make a constant of. An output is a
        type or a tensor. Options have the schema's names, and an enum may go by its name.
        """
        code = fb.OperatorCodeT()
        code.builtinCode = getattr(fb.BuiltinOperator, name, fb.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.version = op_version
        if code.builtinCode == fb.BuiltinOperator.CUSTOM:
            code.customCode = name
        self.file.operatorCodes.append(code)

        outputs = [
            out if isinstance(out, Tensor) else self.tensor(_as_type(out).shape, out)
            for out in outs
        ]
        op = fb.OperatorT()
        op.opcodeIndex = len(self.file.operatorCodes) - 1
        op.inputs = [self._index(item) for item in inputs]
        op.outputs = [tensor.index for tensor in outputs]
        op.intermediates = [self.tensor((0,), kind).index for kind in intermediates] or None
        if custom_options is not None:
            op.customOptions = np.frombuffer(custom_options, np.uint8)
        if options:
            _set_options(op, name, options)
        self.raw.operators.append(op)
        return outputs

    def output(self, *tensors: Tensor) -> None:
        self.raw.outputs += [tensor.index for tensor in tensors]

    def signature(
        self, key: str, inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor]
    ) -> None:
        def entry(name: str, tensor: Tensor) -> Any:
            item = fb.TensorMapT()
            item.name, item.tensorIndex = name, tensor.index
            return item

        signature = fb.SignatureDefT()
        signature.signatureKey, signature.subgraphIndex = key, self.index
        signature.inputs = [entry(*item) for item in inputs.items()]
        signature.outputs = [entry(*item) for item in outputs.items()]
        self.file.signatureDefs.append(signature)

    def _index(self, item: Any) -> int:
        if item is None:
            return -1
        return item.index if isinstance(item, Tensor) else self.constant(item).index


class Model(Subgraph):
    """A file, and its main subgraph."""

    def __init__(self) -> None:
        file = fb.ModelT()
        file.version = 3
        file.subgraphs, file.operatorCodes, file.signatureDefs = [], [], []
        file.buffers = [fb.BufferT()]
        super().__init__(file)

    def __bytes__(self) -> bytes:
        return pack(self.file)


def make_sparse(
    graph: Subgraph,
    values: NDArray[Any],
    order: Sequence[int],
    sparse_levels: Sequence[int],
    blocks: Mapping[int, int],
    index_type: Any = np.int32,
) -> Tensor:
    """A constant in TFLite's sparse format. `blocks` gives the block's size on some axes."""
    tree = values
    for axis, size in blocks.items():
        split = (*tree.shape[:axis], -1, size, *tree.shape[axis + 1 :])
        tree = np.moveaxis(tree.reshape(split), axis + 1, -1)
    tree = tree.transpose(order)
    table = np.dtype(index_type).name.capitalize() + "Vector"

    sparsity = fb.SparsityParametersT()
    sparsity.traversalOrder, sparsity.blockMap, sparsity.dimMetadata = list(order), list(blocks), []
    nodes = [tree]
    for level in range(len(order)):
        metadata = fb.DimensionMetadataT()
        sparsity.dimMetadata.append(metadata)
        if level not in sparse_levels:
            metadata.denseSize = tree.shape[level]
            nodes = [child for node in nodes for child in node]
            continue
        kept = [[i for i, child in enumerate(node) if child.any()] for node in nodes]
        nodes = [node[i] for node, indices in zip(nodes, kept, strict=True) for i in indices]
        metadata.format = fb.DimensionType.SPARSE_CSR
        metadata.arraySegmentsType = metadata.arrayIndicesType = getattr(
            fb.SparseIndexVector, table
        )
        metadata.arraySegments = getattr(fb, table + "T")()
        metadata.arrayIndices = getattr(fb, table + "T")()
        metadata.arraySegments.values = np.cumsum([0, *map(len, kept)]).astype(index_type)
        metadata.arrayIndices.values = np.concatenate(kept).astype(index_type)
    tensor = graph.constant(np.array(nodes, values.dtype))
    tensor.raw.shape, tensor.raw.sparsity = list(values.shape), sparsity
    return tensor


def pack(file: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(file.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def unpack(data: bytes) -> Any:
    return fb.ModelT.InitFromPackedBuf(data, 0)
