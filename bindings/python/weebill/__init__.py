"""Weebill runs neural networks on CPUs, with NumPy arrays in and out.

    model = weebill.Model("mobilenet.onnx")
    outputs = model.executor(threads=2).run({"image": pixels})
"""

from . import _core
from ._custom import CustomCall, CustomOperator, ShapeQuery
from ._errors import (
    BusyError,
    CancelledError,
    ElementTypeError,
    Error,
    InvalidArgumentError,
    MissingFileError,
    NotFoundError,
    ResourceExhaustedError,
    TimedOutError,
    UnsupportedError,
)
from ._executor import Executor
from ._info import (
    ConvertReport,
    EntryPoint,
    MemoryUsage,
    NodeInfo,
    NodeProfile,
    Profile,
    Quantization,
    TensorInfo,
)
from ._model import Model, available_isas, convert
from ._options import BufferPolicy, Limits
from ._pictures import Normalization, PictureTransform, Region

__version__: str = _core.version()

__all__ = [
    "BufferPolicy",
    "BusyError",
    "CancelledError",
    "ConvertReport",
    "CustomCall",
    "CustomOperator",
    "ElementTypeError",
    "EntryPoint",
    "Error",
    "Executor",
    "InvalidArgumentError",
    "Limits",
    "MemoryUsage",
    "MissingFileError",
    "Model",
    "NodeInfo",
    "NodeProfile",
    "Normalization",
    "NotFoundError",
    "PictureTransform",
    "Profile",
    "Quantization",
    "Region",
    "ResourceExhaustedError",
    "ShapeQuery",
    "TensorInfo",
    "TimedOutError",
    "UnsupportedError",
    "__version__",
    "available_isas",
    "convert",
]
