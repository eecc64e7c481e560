"""What a host kernel gets as its keyword `run`. `runtime.state` implements these protocols."""

from collections.abc import Callable, Collection, Hashable
from typing import Protocol

from tf1compat.graph.nodes import Operation


class ResourceOwner(Protocol):
    """The state of a session."""

    def resource[T](self, key: Hashable, create: Callable[[], T]) -> T:
        """Return the session's queue, table or iterator for `key`, calling `create` on first use."""


class KernelContext(Protocol):
    """One call of `Session.run`."""

    @property
    def state(self) -> ResourceOwner: ...

    @property
    def deadline(self) -> float | None:
        """The `time.monotonic` value at which the run times out."""

    @property
    def blocking_ops(self) -> Collection[Operation]:
        """The run's nodes that wait for elements."""

    def check_alive(self) -> None:
        """Raise if the session is closed or the run has timed out. A kernel calls this while it waits."""
