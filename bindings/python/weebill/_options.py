"""Options that have several parts."""

from __future__ import annotations

from dataclasses import dataclass

from . import _core


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A model or an input past a limit is refused. None keeps the engine's own.

    Attributes:
        max_memory_bytes: For the packed weights, and again for each executor's buffers together.
        max_folded_bytes: For constants that are computed or expanded at load.
        max_nodes: For the nodes of all graphs.
        max_nesting: For If and While, and other calls of subgraphs.
    """

    max_memory_bytes: int | None = None
    max_folded_bytes: int | None = None
    max_nodes: int | None = None
    max_nesting: int | None = None


@dataclass(frozen=True)
class BufferPolicy:
    """When a buffer grows and shrinks.

    Asked for n bytes at capacity c, it grows to max(n, c * growth_factor) if n is above c. If n is
    below c * shrink_threshold for `shrink_after` runs in a row, it shrinks to the largest of those
    requests.

    Attributes:
        growth_factor: 1 to 4.
        shrink_threshold: 0 (never) to 1.
        shrink_after: 1 or more.
    """

    growth_factor: float = 1.25
    shrink_threshold: float = 0.25
    shrink_after: int = 64

    def __post_init__(self) -> None:
        _core.check_buffer_policy(self)

    @classmethod
    def default(cls) -> BufferPolicy:
        """The policy of executors that are given none.

        It starts from WEEBILL_GROWTH_FACTOR, WEEBILL_SHRINK_THRESHOLD and WEEBILL_SHRINK_AFTER in
        the environment.
        """
        return cls(*_core.default_buffer_policy())

    @staticmethod
    def set_default(policy: BufferPolicy) -> None:
        """Replaces the default, for the whole process."""
        _core.set_default_buffer_policy(policy)
