"""Makes values into arrays that the engine can read. `_core` imports this when it needs it."""

from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ._errors import ElementTypeError, InvalidArgumentError
from ._pictures import PixelFormat

Array = NDArray[Any]

# The kinds of Python's own numbers that each kind of element can be made from.
_MADE_FROM = {"b": "b", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}
_SINGLE_PRECISION = {"f": np.dtype(np.float32), "c": np.dtype(np.complex64)}

_CHANNELS = {"grey": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
_USUAL_FORMATS = {1: "grey", 3: "rgb", 4: "rgba"}
# The channels of each plane after Y.
_CHROMA_CHANNELS = {"nv12": [2], "nv21": [2], "yuv420": [1, 1]}


def as_tensor(value: object, dtype: np.dtype[Any] | None, kind: str, name: str) -> Array:
    """Row-major, aligned and in the machine's byte order, with no copy if it is so already.

    An array must have the type wanted. Python's numbers, and lists of them, have none of their
    own, and so take it if they fit.
    """
    subject = f"{kind} {name!r}"
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InvalidArgumentError(f"{subject} is not an array: {error}") from None
    if _is_plain(value):
        wanted = _SINGLE_PRECISION.get(array.dtype.kind, array.dtype) if dtype is None else dtype
        return _fitted(array, wanted, subject)
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    if array.dtype.kind not in _MADE_FROM:
        raise ElementTypeError(f"{subject} must hold numbers, not {_contents(value, array)}")
    if dtype is not None and native != dtype:
        raise ElementTypeError(
            f"{subject} has the type {native}, but the model takes {dtype}; "
            f"if its values are what the model expects, convert it with .astype(np.{dtype})"
        )
    return np.require(array, native, ["C_CONTIGUOUS", "ALIGNED"])


def _contents(value: object, array: Array) -> str:
    return str(array.dtype) if array.ndim else type(value).__name__


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple | range):
        return all(map(_is_plain, value))
    return isinstance(value, int | float | complex) and not isinstance(value, np.generic)


def _fitted(array: Array, dtype: np.dtype[Any], subject: str) -> Array:
    if array.dtype.kind == "O":
        raise InvalidArgumentError(f"{subject} has an integer of more than 64 bits")
    if array.size and array.dtype.kind not in _MADE_FROM[dtype.kind]:
        raise ElementTypeError(
            f"{subject} holds numbers of the type {array.dtype}, but the model takes {dtype}"
        )
    with np.errstate(over="ignore"):
        result = array.astype(dtype)
    lost = np.isinf(result) & ~np.isinf(array) if dtype.kind in "fc" else result != array
    if lost.any():
        raise InvalidArgumentError(f"{subject} holds {array[lost][0]}, which does not fit {dtype}")
    return result


class Frame(NamedTuple):
    """Each plane has rows, pixels and channels, and strides that the engine can follow."""

    format: str
    height: int
    width: int
    planes: list[Array]


def as_frame(picture: Any, format: str | None) -> Frame:
    """Takes what `Executor.set_picture` does."""
    if format is not None and format not in get_args(PixelFormat):
        raise InvalidArgumentError(f"format must be one of {get_args(PixelFormat)}, not {format!r}")
    if format is not None and format in _CHROMA_CHANNELS:
        if isinstance(picture, list | tuple):
            return _from_planes([_as_plane(plane) for plane in picture], format)
        return _from_block(_as_plane(picture), format)
    # Pillow's other modes, such as a palette or CMYK, would pass for grey or RGBA.
    if hasattr(picture, "getbands") and picture.mode not in ("L", "RGB", "RGBA"):
        picture = picture.convert("RGB")
    plane = _as_plane(picture)
    height, width, channels = plane.shape
    format = format or _USUAL_FORMATS.get(channels, "rgb")
    _check_plane(plane, (height, width, _CHANNELS[format]), format)
    return Frame(format, height, width, [plane])


def _as_plane(value: object) -> Array:
    plane = np.asarray(value)
    if plane.dtype != np.uint8:
        raise ElementTypeError(f"a picture must hold uint8, not {_contents(value, plane)}")
    if plane.ndim not in (2, 3):
        raise InvalidArgumentError(
            f"a picture must be [height, width] or [height, width, channels], "
            f"not {list(plane.shape)}"
        )
    plane = np.atleast_3d(plane)
    _, width, channels = plane.shape
    row, pixel, channel = plane.strides
    packed = channels == 1 or channel == 1
    in_order = pixel >= channels and width * pixel <= row < 2**31
    return plane if packed and in_order else plane.copy()


def _check_plane(plane: Array, shape: tuple[int, int, int], format: str) -> None:
    if plane.shape != shape:
        raise InvalidArgumentError(
            f"a plane of this {format} picture must be {list(shape)}, not {list(plane.shape)}"
        )


def _from_planes(planes: list[Array], format: str) -> Frame:
    chroma = _CHROMA_CHANNELS[format]
    if len(planes) != 1 + len(chroma):
        raise InvalidArgumentError(f"{format} has {1 + len(chroma)} planes, not {len(planes)}")
    height, width, _ = planes[0].shape
    _check_plane(planes[0], (height, width, 1), format)
    for plane, channels in zip(planes[1:], chroma, strict=True):
        _check_plane(plane, ((height + 1) // 2, (width + 1) // 2, channels), format)
    return Frame(format, height, width, planes)


def _from_block(block: Array, format: str) -> Frame:
    rows, width, channels = block.shape
    if rows % 3 or width % 2 or channels != 1:
        raise InvalidArgumentError(
            f"{format} in one array must be [height * 3 / 2, width], for an even height and "
            f"width, not {list(block.shape)}; otherwise pass a list of planes"
        )
    return Frame(format, rows // 3 * 2, width, [np.ascontiguousarray(block)])
