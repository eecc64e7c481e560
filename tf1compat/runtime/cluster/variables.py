"""A server's variables, which outlive its sessions and are known by name to every graph."""

from collections.abc import Callable, Hashable, Iterator, MutableMapping
from typing import Any

from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import Array
from tf1compat.runtime.devices import SessionConfig
from tf1compat.runtime.state import SessionState, VariableStore


class ServerState(SessionState):
    """What one server keeps: resources, and `named_arrays` under the names that `variable_name` gives."""

    def __init__(self, is_shared: Callable[[str], bool]) -> None:
        super().__init__()
        self.is_shared = is_shared
        self.named_arrays: dict[str, Array] = {}  # guarded by the lock and the version of `variables`

    def get_shared_arrays(self) -> dict[str, Array]:
        """Return the variables of which every task has a replica."""
        with self.variables.lock:
            return {name: array for name, array in self.named_arrays.items() if self.is_shared(name)}

    def replace_arrays(self, is_dropped: Callable[[str], bool], arrays: dict[str, Array]) -> None:
        """Forget some variables, and store others."""
        with self.variables.lock:
            self.variables.version += 1
            for name in list(filter(is_dropped, self.named_arrays)):
                del self.named_arrays[name]
            self.named_arrays.update(arrays)


def variable_name(home: str, op: Operation) -> str:
    """Return what tells a variable apart in a cluster: its task, its container and its name."""
    return f"{home} {op.attrs.get('container', '')} {op.attrs.get('shared_name') or op.name}"


def container_of(name: str) -> str:
    """Return the container in a `variable_name`."""
    return name.split(" ")[1]


class _ArraysByNode(MutableMapping[Operation, Array]):
    """A view of named variables by their nodes. A node's private state, such as a random counter, stays here."""

    def __init__(self, named: dict[str, Array], name_of: Callable[[Operation], str]) -> None:
        self._named, self._name_of = named, name_of
        self._private: dict[Operation, Array] = {}
        self._locations: dict[Operation, tuple[dict[Any, Array], Hashable]] = {}

    def _locate(self, op: Operation) -> tuple[dict[Any, Array], Hashable]:
        if op not in self._locations:
            is_private = op.kernel and op.kernel.create_state
            self._locations[op] = (self._private, op) if is_private else (self._named, self._name_of(op))
        return self._locations[op]

    def __getitem__(self, op: Operation) -> Array:
        arrays, key = self._locate(op)
        return arrays[key]

    def __setitem__(self, op: Operation, array: Array) -> None:
        arrays, key = self._locate(op)
        arrays[key] = array

    def __delitem__(self, op: Operation) -> None:
        arrays, key = self._locate(op)
        del arrays[key]

    def __iter__(self) -> Iterator[Operation]:
        return (op for op, (arrays, key) in list(self._locations.items()) if key in arrays)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def clear(self) -> None:
        """Leave the server's variables as they are."""
        self._private.clear()


class _SharedVariableStore(VariableStore):
    """A session's view of a server's variables, with the server's lock and version."""

    def __init__(self, server: ServerState, name_of: Callable[[Operation], str]) -> None:
        self._owner = server.variables
        self.arrays, self.lock = _ArraysByNode(server.named_arrays, name_of), server.variables.lock

    @property
    def version(self) -> int:
        return self._owner.version

    @version.setter
    def version(self, version: int) -> None:
        self._owner.version = version


class SharedState(SessionState):
    """A session's state, whose variables and named resources are a server's."""

    def __init__(
        self, server: ServerState, name_of: Callable[[Operation], str], config: SessionConfig | None = None
    ) -> None:
        super().__init__(config)
        self._server, self.variables = server, _SharedVariableStore(server, name_of)

    def resource[T](self, key: Hashable, create: Callable[[], T]) -> T:
        is_named = isinstance(key, tuple) and key[0] in ("queue", "table")
        return self._server.resource(key, create) if is_named else super().resource(key, create)
