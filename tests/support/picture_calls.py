"""Fills a model's input from a picture, through the C API of libweebill.so."""

import ctypes as c
import functools
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from support import runner, tflite_builder
from support.litert import Array

# In the order of the header's constants.
FORMATS = ("rgb", "bgr", "rgba", "bgra", "grey", "nv12", "nv21", "yuv420")
ENCODINGS = ("bt601_full", "bt601_video", "bt709_full", "bt709_video")
FITS = ("stretch", "letterbox", "crop")
CHANNEL_ORDERS = ("rgb", "bgr")

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Picture:
    """Each plane is a uint8 array, whose strides are passed on."""

    format: str
    width: int
    height: int
    planes: Sequence[Array]
    encoding: str = "bt601_video"  # What OpenCV's conversions assume.


@dataclass(frozen=True)
class Options:
    region: tuple[float, float, float, float, float] | None = None
    rotation: int = 0
    mirror: bool = False
    fit: str = "stretch"
    antialias: bool = False
    padding: tuple[int, int, int] = (0, 0, 0)
    repeat_edges: bool = False
    channel_order: str = "rgb"
    mean: Triple = (0, 0, 0)
    deviation: Triple = (1, 1, 1)


def _struct(**fields: Any) -> Any:
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


# A struct that starts with its size may leave out its later fields.
_LoadOptions = _struct(struct_size=c.c_size_t, isa=c.c_char_p)
_Shape = _struct(rank=c.c_int32, extents=c.c_int64 * 8)
_Tensor = _struct(type=c.c_int32, shape=_Shape, data=c.c_void_p, bytes=c.c_size_t)
_Plane = _struct(data=c.c_void_p, bytes=c.c_size_t, row_stride=c.c_int32, pixel_stride=c.c_int32)
_Picture = _struct(
    format=c.c_int32, encoding=c.c_int32, width=c.c_int32, height=c.c_int32, planes=_Plane * 3
)
_Options = _struct(
    struct_size=c.c_size_t,
    region=c.POINTER(c.c_float),
    rotation=c.c_int32,
    mirror=c.c_bool,
    width=c.c_int32,
    height=c.c_int32,
    fit=c.c_int32,
    antialias=c.c_bool,
    padding=c.c_uint8 * 3,
    repeat_edges=c.c_bool,
    channel_order=c.c_int32,
    normalization=c.POINTER(c.c_float),
)
_Transform = _struct(matrix=c.c_float * 6, width=c.c_int32, height=c.c_int32)


@functools.cache
def _library() -> c.CDLL:
    library = c.CDLL(str(Path(runner.COMMAND[-1]).with_name("libweebill.so").resolve()))
    library.weebill_last_error.restype = c.c_char_p
    return library


def _check(status: int) -> None:
    if status != 0:
        raise RuntimeError(_library().weebill_last_error().decode())


def _c_picture(picture: Picture) -> Any:
    result = _Picture(
        FORMATS.index(picture.format),
        ENCODINGS.index(picture.encoding),
        picture.width,
        picture.height,
    )
    for i, plane in enumerate(picture.planes):
        first, end = np.lib.array_utils.byte_bounds(plane)
        result.planes[i] = _Plane(first, end - first, *plane.strides[:2])
    return result


def _c_options(options: Options) -> Any:
    return _Options(
        struct_size=c.sizeof(_Options),
        region=options.region and (c.c_float * 5)(*options.region),
        rotation=options.rotation,
        mirror=options.mirror,
        fit=FITS.index(options.fit),
        antialias=options.antialias,
        padding=options.padding,
        repeat_edges=options.repeat_edges,
        channel_order=CHANNEL_ORDERS.index(options.channel_order),
        normalization=(c.c_float * 6)(*options.mean, *options.deviation),
    )


class Input:
    """An executor of a model that gives back its one input."""

    def __init__(self, shape: Sequence[int], kind: tflite_builder.Type, isa: str) -> None:
        self._shape, self._dtype = shape, kind.dtype
        graph = tflite_builder.Model()
        graph.output(graph.input(shape, kind))
        self._file = bytes(graph)  # The model borrows it.
        library, model, self._executor = _library(), c.c_void_p(), c.c_void_p()
        options = _LoadOptions(c.sizeof(_LoadOptions), isa.encode())
        size = c.c_size_t(len(self._file))
        _check(library.weebill_model_load_bytes(self._file, size, c.byref(options), c.byref(model)))
        _check(library.weebill_model_new_executor(model, None, c.byref(self._executor)))
        library.weebill_model_free(model)
        weakref.finalize(self, library.weebill_executor_free, self._executor)
        self._transform = _Transform()

    def prepare(self, picture: Picture, options: Options) -> Callable[[], int]:
        """The bare call, which returns its status. Keep `picture` for as long."""
        structs = (_c_picture(picture), _c_options(options), self._transform)
        set_picture = _library().weebill_executor_set_picture
        return functools.partial(set_picture, self._executor, c.c_size_t(0), *map(c.byref, structs))

    def fill(self, picture: Picture, options: Options) -> Array:
        """What the model then gets."""
        _check(self.prepare(picture, options)())
        _check(_library().weebill_executor_run(self._executor))
        tensor = _Tensor()
        _check(_library().weebill_executor_output(self._executor, c.c_size_t(0), c.byref(tensor)))
        data = c.string_at(tensor.data, tensor.bytes)
        return np.frombuffer(data, self._dtype).reshape(self._shape)

    def to_frame(self) -> Array:
        """The last call's transform, as two rows of three."""
        return np.array(self._transform.matrix).reshape(2, 3)
