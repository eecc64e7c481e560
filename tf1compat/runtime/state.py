"""What a session keeps between runs, and the context of one run."""

import sys
import threading
import time
from collections.abc import Callable, Collection, Hashable, Mapping, MutableMapping
from typing import cast

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import Array
from tf1compat.runtime.devices import Devices, SessionConfig
from tf1compat.runtime.ir.program import Program


def make_uninitialized_error(variable: Operation) -> errors.OpError:
    message = f"Attempting to use uninitialized value {variable.name}: run its initializer first."
    return errors.FailedPreconditionError(None, variable, message)


def is_unaliased[Key](arrays: Mapping[Key, Array], key: Key) -> bool:
    """Return whether `arrays` holds the only reference to the memory of an array, which may then be edited in place."""
    flags = getattr(arrays.get(key), "flags", None)
    owns_memory = flags is not None and flags.owndata and flags.writeable and flags.c_contiguous
    del flags  # It refers to the array too.
    return owns_memory and sys.getrefcount(arrays[key]) == 2


class VariableStore:
    """The arrays of variables, and of nodes with private state. Each is a NumPy array or a JAX array."""

    def __init__(self) -> None:
        self.arrays: MutableMapping[Operation, Array] = {}
        self.lock = threading.RLock()  # held from reading variables until their new values are stored
        self.version = 0  # changes when an executable must check the shapes and devices of its variables again

    def read(self, variable: Operation) -> Array:
        """Return a variable's array, or None if it is uninitialized. Private state is created when first read."""
        array = self.arrays.get(variable)
        if array is None and variable.kernel and variable.kernel.create_state:
            array = self.arrays.setdefault(variable, variable.kernel.create_state(variable))
        return array

    def commit(self, arrays: Mapping[Operation, Array]) -> None:
        """Store arrays that were computed outside an executable."""
        self.version += 1
        self.arrays.update(arrays)

    def clear(self) -> None:
        with self.lock:
            self.version += 1
            self.arrays.clear()


class SessionState:
    """The variables, resources and devices of one session."""

    def __init__(self, config: SessionConfig | None = None) -> None:
        self.config, self.devices = config, Devices(config)
        self.variables = VariableStore()
        self.closed = False
        self._resources: dict[Hashable, object] = {}
        self._resource_lock = threading.RLock()

    def resource[T](self, key: Hashable, create: Callable[[], T]) -> T:
        """Return this session's queue, table or iterator for `key`, calling `create` on first use."""
        with self._resource_lock:
            if key not in self._resources:
                self._resources[key] = create()
            return cast(T, self._resources[key])

    def split_shared_updates(self, program: Program) -> Program:
        """The pass that only a session in a cluster needs."""
        return program

    def close(self) -> None:
        """Free the variables and resources."""
        self.closed = True
        self.release_resources()
        self.variables.clear()

    def release_resources(self) -> None:
        """Drop the resources. One with a `release` method is told, and wakes its blocked threads."""
        with self._resource_lock:
            resources, self._resources = list(self._resources.values()), {}
        for resource in resources:
            if hasattr(resource, "release"):
                resource.release()


class RunContext:
    """One call of `Session.run`. Host kernels see it as a `kernels.context.KernelContext`."""

    __slots__ = ("blocking_ops", "deadline", "saved_microseconds", "state")

    def __init__(self, state: SessionState, timeout_in_ms: int = 0) -> None:
        self.state = state
        self.saved_microseconds = 0.0  # the estimate of what compiling would have saved so far
        self.blocking_ops: Collection[Operation] = ()
        self.deadline = time.monotonic() + timeout_in_ms / 1000 if timeout_in_ms > 0 else None

    def check_alive(self) -> None:
        """Raise if the session is closed or the run has timed out."""
        if self.state.closed:
            raise errors.CancelledError(None, None, "Session has been closed.")
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise errors.DeadlineExceededError(None, None, "Timed out waiting for the run to finish.")
