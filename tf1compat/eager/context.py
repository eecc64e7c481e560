"""Switches between eager and graph mode, and the settings of `tensorflow.python.eager.context`."""

import contextlib
from collections.abc import Iterator
from typing import Any

from tf1compat.eager.graphs import eager_graph
from tf1compat.eager.state import get_eager_state
from tf1compat.eager.tensors import HOST_DEVICE
from tf1compat.graph.defaults import executing_eagerly, get_default_graph, get_symbolic_graph
from tf1compat.graph.devices import merge_devices
from tf1compat.graph.graphs import Graph

GRAPH_MODE, EAGER_MODE = 0, 1
SYNC, ASYNC = 0, 1
DEVICE_PLACEMENT_EXPLICIT, DEVICE_PLACEMENT_WARN, DEVICE_PLACEMENT_SILENT = 0, 1, 2
DEVICE_PLACEMENT_SILENT_FOR_INT32 = 3


def eager_mode() -> contextlib.AbstractContextManager[Graph]:
    """Run ops eagerly in a block."""
    return eager_graph.as_default()


def graph_mode() -> contextlib.AbstractContextManager[Graph]:
    """Add nodes to the default graph in a block."""
    return get_symbolic_graph().as_default()


def in_eager_mode() -> bool:
    """Return whether ops run eagerly."""
    return executing_eagerly()


def in_graph_mode() -> bool:
    """Return whether ops are added to a graph."""
    return not executing_eagerly()


def list_devices() -> list[str]:
    """Return the names of the devices."""
    devices = get_eager_state().devices
    return [device.name for task in devices.tasks for device in devices.listing(task)]


def num_gpus() -> int:
    """Return the number of GPUs."""
    return sum(":GPU:" in name for name in list_devices())


def device(name: str | None) -> contextlib.AbstractContextManager[None]:
    """Request a device for a block."""
    return get_default_graph().device(name)


def global_seed() -> int | None:
    """Return the seed of eager mode."""
    return eager_graph.seed


def set_global_seed(seed: int | None) -> None:
    """Set the seed of eager mode."""
    eager_graph.seed = seed


def set_execution_mode(mode: int | None) -> None:
    """Validate `mode`. Ops always finish before they return, which satisfies ASYNC as well."""
    if mode not in (None, SYNC, ASYNC):
        raise ValueError(f"mode must be None, SYNC or ASYNC, not {mode!r}.")


@contextlib.contextmanager
def execution_mode(mode: int | None) -> Iterator[None]:
    """Apply `set_execution_mode` to a block."""
    set_execution_mode(mode)
    yield


def async_wait() -> None:
    """Return at once: no op is ever pending, and no error is deferred."""


async_clear_error = ensure_initialized = async_wait


class Context:
    """The object that libraries query for the mode, the name scope and the devices."""

    executing_eagerly = staticmethod(executing_eagerly)
    num_gpus, devices, device = staticmethod(num_gpus), staticmethod(list_devices), staticmethod(device)
    ensure_initialized, execution_mode = staticmethod(ensure_initialized), SYNC

    @property
    def scope_name(self) -> str:
        return eager_graph.scopes.name and eager_graph.scopes.name + "/"

    @property
    def device_name(self) -> str:
        name = ""
        for requested in eager_graph.scopes.devices:
            name = merge_devices(name, requested)
        return name and merge_devices(HOST_DEVICE, name)

    @property
    def _seed(self) -> Any:
        return eager_graph.seed


_context = Context()


def context() -> Context:
    """Return the process's context."""
    return _context


context_safe = context
