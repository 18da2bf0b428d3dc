"""Running."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from . import _core
from ._info import EntryPoint, MemoryPlan, MemoryUsage, Profile
from ._options import BufferPolicy
from ._pictures import Normalization, PictureTransform, PixelFormat, Region, YuvEncoding

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._model import Model

_Value = TypeVar("_Value")
# A value for each input: by name, by index, or all in model order.
ByInput = Mapping[str, _Value] | Mapping[int, _Value] | Sequence[_Value]


class SupportsArrayInterface(Protocol):
    """Such as Pillow's images, which NumPy reads but its `ArrayLike` leaves out."""

    @property
    def __array_interface__(self) -> object: ...


class Executor:
    """Runs a model, and owns the memory and state for it. `Model.executor` makes one.

    One thread uses it at a time, and a second gets `BusyError`. Only `cancel` and `trim` may be
    called alongside. Inputs, outputs and entry points go by name or by index.
    """

    def __init__(self, model: Model, core: _core.Executor) -> None:
        self._core = core
        self._model = model

    @property
    def model(self) -> Model:
        """The model, which an executor keeps alive."""
        return self._model

    def run(self, inputs: ByInput[ArrayLike] | None = None) -> dict[str, NDArray[Any]]:
        """Sets these inputs as `set_input` does, and runs the model without the GIL.

        An input that is left out keeps what it was last given. Ctrl-C stops the run.

        Returns:
            New arrays that own their memory, by name and in model order. An output whose name an
            earlier one has gets its index too, as in "scores#1".
        """
        return self._core.run(inputs)

    def run_lists(self, inputs: ByInput[Sequence[ArrayLike]]) -> dict[str, list[NDArray[Any]]]:
        """Runs a list of samples for each input, and returns a list for each output.

        A sample is a whole input, batch axis included. Each runs in its own shape, without padding,
        and they are spread over the threads. It cannot be used with `carry`.
        """
        return self._core.run_lists(inputs)

    def set_input(self, input: str | int, value: ArrayLike) -> None:
        """Binds a value, in any shape that the model admits, until it is replaced.

        An array must have the input's element type. Python's numbers, and lists of them, are
        converted if they fit. A contiguous, aligned array is kept and not copied, so each run reads
        it anew. No run writes to it.
        """
        self._core.set_input(input, value)

    def set_picture(
        self,
        input: str | int,
        picture: ArrayLike | Sequence[ArrayLike] | SupportsArrayInterface,
        *,
        format: PixelFormat | None = None,
        encoding: YuvEncoding = "bt601_full",
        region: Region | None = None,
        rotation: int = 0,
        mirror: bool = False,
        width: int = 0,
        height: int = 0,
        fit: Literal["stretch", "letterbox", "crop"] = "stretch",
        antialias: bool = False,
        padding: int | Sequence[int] = 0,
        repeat_edges: bool = False,
        channel_order: Literal["rgb", "bgr"] = "rgb",
        normalization: Normalization | None = None,
    ) -> PictureTransform:
        """Fills an image input from a picture, which is not needed afterwards.

        Args:
            picture: A uint8 array of [height, width] or [height, width, channels], or a Pillow
                image. YUV is one array of [height * 3 / 2, width], or a list of planes: Y and
                [height / 2, width / 2, 2], or Y, U and V.
            format: By default "grey", "rgb" or "rgba", by the number of channels. OpenCV's pictures
                are "bgr".
            encoding: How Y, U and V make a colour.
            region: The part to take. By default, the whole frame.
            rotation: Turns it upright, clockwise by a multiple of 90 degrees.
            mirror: Exchanges left and right.
            width, height: For an input whose size is dynamic. If both are 0 it takes the region's
                size, and if one is, the region's proportions.
            fit: What to do when the region's proportions are not the input's.
            antialias: Averages all the pixels that it shrinks. Otherwise sampling is bilinear.
            padding: The level, or red, green and blue, of the bars and of all outside the frame.
            repeat_edges: Repeats the frame's edge outside it, in place of `padding`.
            channel_order: That of the model's input.
            normalization: By default from the model's metadata. With none there, pixels become
                -1..1 in float32, 0..255 in uint8 and -128..127 in int8.

        Returns:
            What takes points and boxes back to the frame.
        """
        return self._core.set_picture(
            input,
            picture,
            format=format,
            encoding=encoding,
            region=region,
            rotation=rotation,
            mirror=mirror,
            width=width,
            height=height,
            fit=fit,
            antialias=antialias,
            padding=padding,
            repeat_edges=repeat_edges,
            channel_order=channel_order,
            normalization=normalization,
        )

    def output(self, output: str | int) -> NDArray[Any]:
        """Another copy of one output of the last run, if that succeeded."""
        return self._core.output(output)

    def cancel(self) -> None:
        """Ends the run in progress, if any, with `CancelledError`. From any thread."""
        self._core.cancel()

    @property
    def entry_point(self) -> EntryPoint:
        """The one that the other calls speak of."""
        return self._core.entry_point()

    def select_entry_point(self, entry_point: str | int) -> None:
        """Each keeps its own inputs and outputs, and all share the variables."""
        self._core.select_entry_point(entry_point)

    def reset_state(self) -> None:
        """Returns the variables and the carried inputs to their start."""
        self._core.reset_state()

    def save_state(self) -> bytes:
        """The variables and carried inputs, for any executor of the same model and options."""
        return self._core.save_state()

    def load_state(self, state: bytes | bytearray | memoryview) -> None:
        """Takes what `save_state` gave."""
        self._core.load_state(bytes(memoryview(state)))

    def bind_shapes(self) -> None:
        """Checks the inputs' shapes and sizes the buffers for them, as a run would."""
        self._core.bind_shapes()

    def reserve(self, largest_shapes: Mapping[str, Sequence[int]]) -> None:
        """Allocates for these input shapes now, and keeps the policy from shrinking below.

        Inputs with no dynamic dimension may be left out.
        """
        self._core.reserve(largest_shapes)

    def trim(self) -> None:
        """Frees all but state and the last outputs: now, or when the run in progress ends."""
        self._core.trim()

    def set_buffer_policy(self, policy: BufferPolicy) -> None:
        """Says when buffers grow and shrink from now on."""
        self._core.set_buffer_policy(policy)

    def memory_usage(self) -> MemoryUsage:
        """Bytes held, by purpose."""
        return self._core.memory_usage()

    def memory_plan(self) -> MemoryPlan:
        """The arena's layout for the shapes last bound or reserved."""
        return self._core.memory_plan()

    def start_profiling(self, max_events: int = 0) -> None:
        """Times each node in later runs. The first `max_events` calls are kept for a trace."""
        self._core.start_profiling(max_events)

    def stop_profiling(self) -> Profile:
        """The sums since `start_profiling`."""
        return self._core.stop_profiling()

    def __repr__(self) -> str:
        entry = self.entry_point
        return f"<weebill.Executor {entry.name!r}: {list(entry.inputs)} -> {list(entry.outputs)}>"
