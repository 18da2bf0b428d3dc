"""Loading and converting."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

from . import _core
from ._custom import CustomOperator
from ._errors import Error
from ._executor import Executor
from ._info import ConvertReport, EntryPoint, ImageLayout, NodeInfo, TensorInfo
from ._options import BufferPolicy, Limits

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Path = str | PathLike[str]


class Model:
    """A loaded model. It never changes, and any number of threads and executors may share it.

    A name in an option is a signature name or a tensor name. One that the model lacks is an error.

    Args:
        source: A file's path, or its contents, which tell the format. A file is mapped, and must
            not change while the model is in use.
        isa: The richest instruction set to use, such as "neon-dot". See `available_isas`.
        shapes: Replaces inputs' shapes, in the file's own order of axes. A number pins a
            dimension, which folds what depends on it, and None frees one.
        constants: Fixes inputs to these values. They are then no inputs. Python's integers become
            int64, and its floats float32.
        outputs: The outputs, in place of the file's. Any tensor may be one.
        layouts: The layout in which to pass or receive images of rank 4.
        float_inputs, float_outputs: Take or return float32 in place of each quantized tensor.
        fp16_arithmetic: Lets float products multiply in fp16, on Arm CPUs that can.
        limits: What a model or an input may ask for.
        threads: How many threads may pack weights. `executor` says how many run the model.
        cache_dir: A folder that keeps the model as a .wbm, so that later loads are quicker.
        custom_operators: For operators that Weebill lacks.
    """

    def __init__(
        self,
        source: Path | bytes | bytearray | memoryview,
        *,
        isa: str | None = None,
        shapes: Mapping[str, Sequence[int | None]] | None = None,
        constants: Mapping[str, ArrayLike] | None = None,
        outputs: Sequence[str] | None = None,
        layouts: Mapping[str, ImageLayout] | None = None,
        float_inputs: bool = False,
        float_outputs: bool = False,
        fp16_arithmetic: bool = False,
        limits: Limits | None = None,
        threads: int = 1,
        cache_dir: Path | None = None,
        custom_operators: Iterable[CustomOperator] = (),
    ) -> None:
        # The engine borrows these two. Contents that could change under it are copied.
        self._source = bytes(source) if isinstance(source, bytearray | memoryview) else source
        self._custom_operators = tuple(custom_operators)
        self._core = _core.load(
            self._source,
            isa=isa,
            shapes=shapes,
            constants=constants,
            outputs=outputs,
            layouts=layouts,
            float_inputs=float_inputs,
            float_outputs=float_outputs,
            fp16_arithmetic=fp16_arithmetic,
            limits=limits,
            threads=threads,
            cache_dir=cache_dir,
            custom_operators=self._custom_operators,
        )

    def executor(
        self,
        *,
        threads: int = 1,
        entry_point: str | None = None,
        buffer_policy: BufferPolicy | None = None,
        carry: Mapping[str, str] | None = None,
        timeout: float | None = None,
        largest_shapes: Mapping[str, Sequence[int]] | None = None,
    ) -> Executor:
        """Makes an executor, which has memory and state of its own.

        Args:
            threads: From 1 to 256, the caller included. Results do not depend on it.
            entry_point: By default the first. The options below speak of its tensors.
            buffer_policy: By default `BufferPolicy.default()`.
            carry: From outputs to the inputs that they become after each run. Such an input starts
                from what it is given, else from zeros, or empty if each run makes it longer.
            timeout: In seconds. A run that takes longer raises `TimedOutError`. 0 is no limit.
            largest_shapes: Passed to `Executor.reserve`.
        """
        core = self._core.executor(
            threads=threads,
            entry_point=entry_point,
            buffer_policy=buffer_policy,
            carry=carry,
            timeout=timeout,
            largest_shapes=largest_shapes,
        )
        return Executor(self, core)

    @cached_property
    def entry_points(self) -> tuple[EntryPoint, ...]:
        """The model's signatures. There is at least one."""
        return self._core.entry_points()

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        """Those of the first entry point."""
        return self.entry_points[0].inputs

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        """Those of the first entry point."""
        return self.entry_points[0].outputs

    @property
    def variables(self) -> tuple[TensorInfo, ...]:
        """What an executor keeps between runs."""
        return self._core.variables()

    @property
    def requirements(self) -> tuple[str, ...]:
        """The profiles and extensions that a TOSA graph needs, such as "PRO-INT"."""
        return self._core.requirements()

    def nodes(self, entry_point: str | int = 0) -> tuple[NodeInfo, ...]:
        """The nodes, in the order in which they run."""
        return self._core.nodes(entry_point)

    @property
    def isa(self) -> str:
        """The instruction set in use."""
        return self._core.isa()

    @property
    def fp16_arithmetic(self) -> bool:
        """Whether it was asked for, and this CPU has it."""
        return self._core.fp16_arithmetic()

    @property
    def weight_bytes(self) -> int:
        """Packed weights, and constants that are used where they lie."""
        return self._core.weight_bytes()

    @property
    def cache_status(self) -> Error | None:
        """Why the model could not be kept in `cache_dir`, if so. It has loaded all the same."""
        try:
            self._core.check_cache()
        except Error as error:
            return error
        return None

    def __repr__(self) -> str:
        source = self._source
        origin = f"of {len(source)} bytes" if isinstance(source, bytes) else repr(str(source))
        return f"<weebill.Model {origin}: {list(self.inputs)} -> {list(self.outputs)}>"


def convert(
    source: Path,
    destination: Path,
    *,
    float16_weights: bool = False,
    shapes: Mapping[str, Sequence[int | None]] | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    outputs: Sequence[str] | None = None,
    layouts: Mapping[str, ImageLayout] | None = None,
    float_inputs: bool = False,
    float_outputs: bool = False,
    limits: Limits | None = None,
    custom_operators: Iterable[CustomOperator] = (),
) -> ConvertReport:
    """Writes a model of any format as a .wbm file, which loads quickest.

    `float16_weights` halves a float model's size. The other options are those of `Model`, and what
    they change becomes part of the file. It keeps only the names of custom operators.
    """
    return _core.convert(
        source,
        destination,
        float16_weights=float16_weights,
        isa=None,
        shapes=shapes,
        constants=constants,
        outputs=outputs,
        layouts=layouts,
        float_inputs=float_inputs,
        float_outputs=float_outputs,
        fp16_arithmetic=False,
        limits=limits,
        threads=1,
        cache_dir=None,
        custom_operators=tuple(custom_operators),
    )


def available_isas() -> tuple[str, ...]:
    """The instruction sets that this CPU runs, the richest last."""
    return _core.available_isas()
