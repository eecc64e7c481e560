"""`tf.Graph`: a table of nodes, with its collections and the scopes that apply to new nodes."""

import contextlib
import functools
import itertools
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tf1compat.graph.devices import DeviceSpec, canonical_device, merge_devices
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.signatures import get_op_signature

_NODE_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_.\-/]*")
_INNER_SCOPE_NAME = re.compile(r"[A-Za-z0-9_.\-/]*")


class Scopes(threading.local):
    """What the open `with` blocks of one thread ask of new nodes."""

    name = ""
    control_inputs: tuple[Operation, ...] = ()
    devices: tuple[Any, ...] = ()  # strings and functions, outermost first
    colocation: tuple[Operation, ...] = ()
    context: Any = None  # the innermost open branch or loop
    gradient_overrides: dict[str, str] = {}
    container = ""
    variable_creators: tuple[Any, ...] = ()  # outermost first


class ScopeOverride:
    """A `with` block that sets some of a thread's `Scopes`, and yields `result`."""

    def __init__(self, scopes: Scopes, result: Any = None, **changes: Any) -> None:
        self._scopes, self._result, self._changes = scopes, result, changes

    def __enter__(self) -> Any:
        self._saved = {key: getattr(self._scopes, key) for key in self._changes}
        vars(self._scopes).update(self._changes)
        return self._result

    def __exit__(self, *_: Any) -> None:
        vars(self._scopes).update(self._saved)


class _Defaults(threading.local):
    def __init__(self) -> None:
        self.graphs: list[Graph] = []
        self.sessions: list[Any] = []


defaults = _Defaults()


@contextlib.contextmanager
def push_default(stack: list[Any], item: Any) -> Iterator[Any]:
    """Keep `item` on `stack` for a block. Blocks may end out of order, as InteractiveSessions do."""
    stack.append(item)
    try:
        yield item
    finally:
        if item in stack:
            del stack[len(stack) - 1 - stack[::-1].index(item)]


class Graph:
    """A dataflow graph of Operations."""

    building_function = False
    executes_eagerly = False

    def __init__(self) -> None:
        self.seed: int | None = None
        self.scopes = Scopes()
        self.edits = 0  # how often a node that some plan may hold was rewired
        self.planned_up_to = 0  # the last node id that existed when a plan was made
        self._last_id = 0
        self.extra_nodes = 0  # how many nodes TF would not have made, which seeds must not count
        self._nodes_by_name: dict[str, Operation] = {}
        self._names_in_use: dict[str, int] = {}
        self._collections: dict[Any, list[Any]] = {}
        self._unfeedable: set[Tensor] = set()
        self._unfetchable: set[Operation] = set()
        self.eager_captures: dict[Tensor, Tensor] = {}  # the node output for each eager tensor that is used
        self._finalized = False
        self._lock = threading.RLock()

    # Nodes

    def create_op(
        self,
        op_type: str,
        inputs: Sequence[Tensor],
        dtypes: Sequence[DType] | None = None,
        input_types: Any = None,
        name: str | None = None,
        attrs: dict[str, Any] | None = None,
        op_def: Any = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Add a node. A `name` that ends in "/" is taken as it stands; any other is made unique."""
        self._check_not_finalized()
        attrs = attrs or {}
        if dtypes is None:
            known = get_op_signature(op_type)
            if known is None:
                raise ValueError(f"'{op_type}' is not an op type that tf1compat knows.")
            attrs = known.defaults | attrs
            dtypes = known.output_dtypes(attrs)
        name = name.decode() if isinstance(name, bytes) else name
        name = name[:-1] if name and name[-1] == "/" else self.unique_name(name or op_type)
        if not _NODE_NAME.fullmatch(name):
            raise ValueError(f"'{name}' is not a valid node name")
        if name in self._nodes_by_name:
            raise ValueError(f"Duplicate node name in graph: '{name}'")
        op = Operation(
            self, op_type, name, [t if t.op.graph is self else self.capture(t) for t in inputs], dtypes, attrs
        )
        op.infer_shapes()
        with self._lock:
            op._id = self._last_id = self._last_id + 1
            self._nodes_by_name[name] = op
        for tensor in op.inputs:
            tensor._consumers.append(op)
        scopes = self.scopes
        op.control_inputs.extend(scopes.control_inputs)
        if scopes.gradient_overrides:
            op.gradient = scopes.gradient_overrides.get(op_type)
        if compute_device and (scopes.devices or scopes.colocation):
            self._place(op)
        if scopes.context is not None:
            scopes.context.adopt(op)
        else:
            for tensor in op.inputs:
                if tensor.op.context is not None:
                    tensor.op.context.check_escape(tensor, op)
        return op

    def _add_op(self, op: Operation) -> None:
        """Register a node that was constructed from a NodeDef, unless it is registered."""
        self._check_not_finalized()
        with self._lock:
            if self._nodes_by_name.setdefault(op.name, op) is not op:
                raise ValueError(f"Duplicate node name in graph: '{op.name}'")
            if not op._id:
                op._id = self._last_id = self._last_id + 1

    def _record_op_seen_by_control_dependencies(self, op: Operation) -> None:
        op._add_control_inputs(self.scopes.control_inputs)

    _colocation_stack = property(lambda self: self.scopes.colocation)
    _container = property(lambda self: self.scopes.container)

    def capture(self, tensor: Tensor) -> Tensor:
        """Return this graph's stand-in for another graph's tensor."""
        return tensor.capture_in(self)

    def _apply_device_functions(self, op: Any) -> None:
        """Give a node, or Keras's stand-in for one, the device that the scopes request."""
        if isinstance(op, Operation):
            return self._place(op)
        requested = functools.reduce(merge_devices, (d for d in self.scopes.devices if not callable(d)), "")
        if requested:
            op._set_device(DeviceSpec.from_string(requested))

    def _place(self, op: Operation) -> None:
        for device in reversed(self.scopes.devices):
            if callable(device):
                op._set_device(device(op))
            else:
                op.device = merge_devices(device, op.device)
        groups = (anchor.colocated_with or (anchor,) for anchor in self.scopes.colocation)
        op.colocated_with = tuple(dict.fromkeys(member for group in groups for member in group))
        for anchor in self.scopes.colocation:
            op.device = anchor.device or op.device

    def note_edit(self, op: Operation) -> None:
        """Record that `op` was rewired, so that sessions drop the plans that may hold it."""
        self.edits += op._id <= self.planned_up_to

    @property
    def main_graph(self) -> Graph:
        """The graph in which variables are created: this one, unless it is a function's."""
        return self

    def generate_op_seed(self) -> int:
        """Return the seed of a new random op that has none of its own."""
        return self._last_id - self.extra_nodes

    @property
    def version(self) -> int:
        return self._last_id

    @property
    def finalized(self) -> bool:
        return self._finalized

    def finalize(self) -> None:
        """Make the graph read-only."""
        self._finalized = True

    def _unsafe_unfinalize(self) -> None:
        self._finalized = False

    def _check_not_finalized(self) -> None:
        if self._finalized:
            raise RuntimeError("Graph is finalized and cannot be modified.")

    def get_operations(self) -> list[Operation]:
        """Return every node, oldest first."""
        return list(self._nodes_by_name.values())

    def get_operations_after(self, version: int) -> list[Operation]:
        """Return the nodes added since the graph had `version`, oldest first."""
        return list(itertools.takewhile(lambda op: op._id > version, reversed(self._nodes_by_name.values())))[::-1]

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        """Return the Tensor or Operation of this graph that an object or a name stands for."""
        wanted = " or ".join(["Tensor"] * allow_tensor + ["Operation"] * allow_operation)
        if hasattr(obj, "_as_graph_element"):
            obj = obj._as_graph_element()
        if getattr(obj, "is_eager", False):
            obj = self.capture(obj)
        if isinstance(obj, str | bytes):
            name = obj if isinstance(obj, str) else obj.decode()
            op_name, colon, index = name.partition(":")
            if not (allow_tensor if colon else allow_operation) or (colon and not index.isdigit()):
                raise ValueError(f"'{name}' does not name a {wanted}: a tensor's name is '<op_name>:<output_index>'.")
            op = self._nodes_by_name.get(op_name)
            if op is None or (colon and int(index) >= len(op.outputs)):
                raise KeyError(f"The name '{name}' refers to a {wanted} which does not exist in the graph.")
            return op.outputs[int(index)] if colon else op
        if not ((allow_tensor and isinstance(obj, Tensor)) or (allow_operation and isinstance(obj, Operation))):
            raise TypeError(f"Can not convert a {type(obj).__name__} into a {wanted}.")
        if obj.graph is not self:
            op = obj.op if isinstance(obj, Tensor) else obj
            raise ValueError(f"{obj!r} is not an element of this graph.\n  {op.format_source_location()}")
        return obj

    def _by_name(self, name: Any, tensor: bool) -> Any:
        if not isinstance(name, str):
            raise TypeError(f"Names are strings, not {type(name).__name__}.")
        return self.as_graph_element(name, tensor, not tensor)

    def get_operation_by_name(self, name: str) -> Operation:
        """Return the node with this name."""
        return self._by_name(name, tensor=False)

    def get_tensor_by_name(self, name: str) -> Tensor:
        """Return the tensor with this name."""
        return self._by_name(name, tensor=True)

    def as_graph_def(self, from_version: int | None = None, add_shapes: bool = False) -> Any:
        """Return the graph as a GraphDef."""
        from tf1compat.ops.serialization.graph_export import graph_to_proto

        return graph_to_proto(self, from_version, add_shapes)

    @property
    def graph_def_versions(self) -> Any:
        return self.as_graph_def(from_version=self.version).versions

    def prevent_feeding(self, tensor: Tensor) -> None:
        """Forbid feeding `tensor`."""
        self._unfeedable.add(tensor)

    def is_feedable(self, tensor: Tensor) -> bool:
        """Tell whether `tensor` may be fed."""
        return tensor not in self._unfeedable and not (tensor.op.context and tensor.op.context.loop)

    def prevent_fetching(self, op: Operation) -> None:
        """Forbid fetching `op` and its outputs."""
        self._unfetchable.add(op)

    def is_fetchable(self, tensor_or_op: Any) -> bool:
        """Tell whether a tensor or node may be fetched."""
        op = getattr(tensor_or_op, "op", tensor_or_op)
        return op.context is None and op not in self._unfetchable

    # Collections

    @property
    def collections(self) -> list[Any]:
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        """Return the names of the collections."""
        return [key for key in self._collections if isinstance(key, str)]

    def add_to_collection(self, name: Any, value: Any) -> None:
        """Append `value` to a collection."""
        self._check_not_finalized()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Any, value: Any) -> None:
        """Append `value` to each named collection, once."""
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        """Return the collection's own list."""
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """Return a copy of a collection, or of its items whose names start with the pattern `scope`."""
        items = self._collections.get(name, [])
        if scope is None:
            return list(items)
        return [item for item in items if hasattr(item, "name") and re.match(scope, item.name)]

    def clear_collection(self, name: Any) -> None:
        """Drop a collection."""
        self._check_not_finalized()
        self._collections.pop(name, None)

    # Scopes

    def as_default(self) -> contextlib.AbstractContextManager[Graph]:
        """Make this the thread's default graph for a block."""
        return push_default(defaults.graphs, self)

    def switch_to_thread_local(self) -> None:
        """Do nothing: scopes always belong to one thread here."""

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """Return `name` within the current scope, numbered if it is taken. Case does not tell names apart."""
        if self.scopes.name:
            name = f"{self.scopes.name}/{name}"
        key, used = name.lower(), self._names_in_use
        with self._lock:
            count = used.get(key, 0)
            while count and f"{key}_{count}" in used:
                count += 1
            if mark_as_used:
                used[key] = count + 1
                if count:
                    used[f"{key}_{count}"] = 1
        return f"{name}_{count}" if count else name

    def scope_name(self, name: str | None) -> str:
        """Claim and return the full name, without its slash, of the scope that `name_scope(name)` opens."""
        if not name:
            return ""
        name = name.decode() if isinstance(name, bytes) else name
        if not (_INNER_SCOPE_NAME if self.scopes.name else _NODE_NAME).fullmatch(name):
            raise ValueError(f"'{name}' is not a valid scope name")
        return name[:-1] if name[-1] == "/" else self.unique_name(name)

    @contextlib.contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Prefix the names of new nodes for a block."""
        full = self.scope_name(name)
        with ScopeOverride(self.scopes, name=full):
            yield full and full + "/"

    def get_name_scope(self) -> str:
        """Return the current name scope."""
        return self.scopes.name

    @property
    def _c_graph(self) -> Graph:
        return self

    @property
    def _name_stack(self) -> str:
        return self.scopes.name

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> ScopeOverride:
        """Make new nodes wait for these. None lifts all waiting, and leaves any branch or loop."""
        if control_inputs is None:
            return ScopeOverride(self.scopes, control_inputs=(), context=None)
        ops = list(self.scopes.control_inputs)
        for item in control_inputs:
            if self.building_function and (item is None or getattr(item, "graph", self).executes_eagerly):
                continue  # It has already run.
            element = self.as_graph_element(item.op if hasattr(item, "dense_shape") else item)
            ops.append(element.op if isinstance(element, Tensor) else element)
        return ScopeOverride(self.scopes, control_inputs=tuple(dict.fromkeys(ops)))

    @contextlib.contextmanager
    def device(self, device_name_or_function: Any) -> Iterator[None]:
        """Ask for a device for new nodes. None lifts the outer requests."""
        device = device_name_or_function
        if device is not None:
            device = (*self.scopes.devices, device if callable(device) else canonical_device(device))
        with ScopeOverride(self.scopes, devices=device or ()):
            yield

    def colocate_with(self, op: Any, ignore_existing: bool = False) -> ScopeOverride:
        """Put new nodes on the device of a node, tensor or variable."""
        if op is None and not ignore_existing:
            raise ValueError("Trying to reset colocation (op is None) but ignore_existing is not True")
        anchors = () if ignore_existing else self.scopes.colocation
        if op is not None:
            anchors += (op if isinstance(op, Operation) else op.op,)
        return ScopeOverride(self.scopes, devices=(), colocation=anchors)

    def container(self, container_name: str) -> ScopeOverride:
        """Name the container of new stateful nodes."""
        return ScopeOverride(self.scopes, container_name, container=container_name)

    def gradient_override_map(self, op_type_map: dict[str, str]) -> ScopeOverride:
        """Give new nodes of the listed types the gradient that is registered under another name."""
        if not isinstance(op_type_map, dict) or not all(isinstance(s, str) for p in op_type_map.items() for s in p):
            raise TypeError("op_type_map must be a dictionary mapping strings to strings")
        return ScopeOverride(self.scopes, gradient_overrides=self.scopes.gradient_overrides | op_type_map)

    def _get_control_flow_context(self) -> Any:
        return self.scopes.context
