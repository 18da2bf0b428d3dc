"""The exceptions. Each names `weebill` as its module, since that is where callers find it."""

import errno


class Error(Exception):
    """The base of all that Weebill raises. An executor stays usable, with the state that it had."""

    __module__ = "weebill"


class InvalidArgumentError(Error, ValueError):
    """A damaged model, or an input or option that is wrong."""

    __module__ = "weebill"


class ElementTypeError(InvalidArgumentError, TypeError):
    """An array's element type is not the one wanted. Arrays are never cast."""

    __module__ = "weebill"


class NotFoundError(Error, KeyError):
    """The model has no such input, output, tensor or entry point."""

    __module__ = "weebill"
    __str__ = Exception.__str__  # KeyError would quote the message.


class MissingFileError(Error, FileNotFoundError):
    """There is no such file."""

    __module__ = "weebill"
    errno = errno.ENOENT


class UnsupportedError(Error, NotImplementedError):
    """The model needs something that Weebill lacks."""

    __module__ = "weebill"


class ResourceExhaustedError(Error, MemoryError):
    """A model or an input is past one of the `Limits`, or memory has run out."""

    __module__ = "weebill"


class CancelledError(Error):
    """`Executor.cancel` ended the run."""

    __module__ = "weebill"


class TimedOutError(Error, TimeoutError):
    """The run took longer than the executor's `timeout`."""

    __module__ = "weebill"


class BusyError(Error, RuntimeError):
    """Another thread is using the executor."""

    __module__ = "weebill"


class InternalError(Error, RuntimeError):
    """A fault in Weebill itself."""

    __module__ = "weebill"
