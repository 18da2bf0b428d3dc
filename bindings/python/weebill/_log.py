"""The engine's messages."""

from collections.abc import Callable
from typing import Literal

from . import _core

LogLevel = Literal["info", "warning"]
LogCallback = Callable[[LogLevel, str], object]

_callback: LogCallback | None = None


def set_log_callback(callback: LogCallback | None) -> None:
    """Sends the process's messages to `callback(level, message)`. None, the default, is silence.

    They come one at a time, on the thread that loads a model. An "info" says what was chosen, and
    a "warning" that something is slower than it could be.
    """
    global _callback
    _callback = callback
    _core.enable_log(callback is not None)


def deliver(level: LogLevel, message: str) -> None:
    """Called by `_core`."""
    if callback := _callback:
        callback(level, message)
