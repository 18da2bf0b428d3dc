"""Weebill runs neural networks on CPUs, with NumPy arrays in and out.

model = weebill.Model("mobilenet.onnx")
outputs = model.executor(threads=2).run({"image": pixels})
"""

from . import _core
from ._custom import CustomCall, CustomOperator, ShapeQuery, TensorScale
from ._errors import (
    BusyError,
    CancelledError,
    ElementTypeError,
    Error,
    InternalError,
    InvalidArgumentError,
    MissingFileError,
    NotFoundError,
    ResourceExhaustedError,
    TimedOutError,
    UnsupportedError,
)
from ._executor import Executor
from ._info import (
    ArenaBlock,
    ConvertReport,
    EntryPoint,
    ImageLayout,
    MemoryPlan,
    MemoryUsage,
    NodeInfo,
    NodeProfile,
    Profile,
    Quantization,
    TensorInfo,
)
from ._log import LogLevel, set_log_callback
from ._model import Model, available_isas, convert
from ._options import BufferPolicy, Limits
from ._pictures import Normalization, PictureTransform, PixelFormat, Region, YuvEncoding

__version__: str = _core.version()

__all__ = [
    "ArenaBlock",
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
    "ImageLayout",
    "InternalError",
    "InvalidArgumentError",
    "Limits",
    "LogLevel",
    "MemoryPlan",
    "MemoryUsage",
    "MissingFileError",
    "Model",
    "NodeInfo",
    "NodeProfile",
    "Normalization",
    "NotFoundError",
    "PictureTransform",
    "PixelFormat",
    "Profile",
    "Quantization",
    "Region",
    "ResourceExhaustedError",
    "ShapeQuery",
    "TensorInfo",
    "TensorScale",
    "TimedOutError",
    "UnsupportedError",
    "YuvEncoding",
    "__version__",
    "available_isas",
    "convert",
    "set_log_callback",
]
