"""The default graph of eager mode, and the graphs that are built under it."""

import contextlib
import random
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from tf1compat.eager.execution import PreparedOp, SharedAttributes
from tf1compat.eager.raw_calls import RawCallCache
from tf1compat.eager.sessions import EagerSession
from tf1compat.eager.tensors import EagerOperation, EagerTensor, VariableHandle
from tf1compat.graph.defaults import GraphKeys, get_default_graph, get_symbolic_graph
from tf1compat.graph.dtypes import DType
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import find_kernel
from tf1compat.graph.shapes import TensorShape
from tf1compat.graph.signatures import get_op_signature

MAX_PREPARED_OPS = 4096
_MAX_SEED = 2**31 - 1
_FIRST_TRACED_NODE_ID = 1 << 40  # above the id of every eager variable, since plans order nodes by id
_NO_SCOPE: Any = contextlib.nullcontext()
_SCALAR_TYPES = frozenset({bool, int, float, str, bytes, DType, SharedAttributes, type(None)})
_GRAPH_ONLY_TYPES = frozenset({"Placeholder", "PlaceholderV2", "VariableV2", "Variable", "Switch", "Merge"})
# Builders add to these at every call, for a session's benefit.
_SESSION_COLLECTIONS = frozenset(
    {
        GraphKeys.ASSET_FILEPATHS,
        GraphKeys.MODEL_VARIABLES,
        GraphKeys.SAVEABLE_OBJECTS,
        GraphKeys.SUMMARIES,
        GraphKeys.TABLE_INITIALIZERS,
        GraphKeys.TRAIN_OP,
        GraphKeys.UPDATE_OPS,
        "iterators",
        "_SUMMARY_V2",
        "_SUMMARY_WRITER_V2",
    }
)
_VARIABLE_COLLECTIONS = (
    GraphKeys.GLOBAL_VARIABLES,
    GraphKeys.LOCAL_VARIABLES,
    GraphKeys.TRAINABLE_VARIABLES,
    GraphKeys.GLOBAL_STEP,
)


def freeze_attribute(value: Any) -> Hashable:
    """Return an attribute value as a cache key. Raises TypeError for arrays and functions, which are not cached."""
    if type(value) in _SCALAR_TYPES:
        return value
    if isinstance(value, list | tuple):
        return tuple([item if type(item) is int else freeze_attribute(item) for item in value])
    if isinstance(value, TensorShape):
        return TensorShape, value.static_shape
    raise TypeError(f"An attribute of type {type(value).__name__} is not a cache key.")


class EagerGraph(Graph):
    """Runs each op at once and keeps no nodes. Its collections are those of the symbolic default graph, as in TF."""

    executes_eagerly = True

    def __init__(self) -> None:
        self.prepared_ops: dict[Hashable, PreparedOp] = {}
        self.raw_calls = RawCallCache()
        super().__init__()

    @property
    def _collections(self) -> dict[Any, list[Any]]:
        return get_symbolic_graph()._collections

    @_collections.setter
    def _collections(self, unused_value: dict[Any, list[Any]]) -> None:
        pass

    @property
    def seed(self) -> int | None:
        return self._seed

    @seed.setter
    def seed(self, seed: int | None) -> None:
        """Set the global seed, and restart every random stream."""
        self._seed, self._seed_generator = seed, random.Random(None if seed is None else int(seed))
        self._generated_seed: int | None = None
        self._seeded_ops: dict[Hashable, PreparedOp] = {}

    def generate_op_seed(self) -> int:
        op_seed = self._seed_generator.randint(0, _MAX_SEED)
        self._generated_seed = op_seed % _MAX_SEED
        return op_seed

    def create_op(
        self,
        op_type: str,
        inputs: Sequence[Any],
        dtypes: Sequence[DType] | None = None,
        input_types: Any = None,
        name: str | None = None,
        attrs: dict[str, Any] | None = None,
        op_def: Any = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Run an op. One that has a symbolic input joins that tensor's graph instead."""
        attrs = attrs or {}
        if op_type == "Const":
            return EagerOperation(op_type, (), [EagerTensor(attrs["value"], attrs["dtype"])], attrs, None)
        graph = get_default_graph()
        if not graph.building_function:
            symbolic_inputs = [tensor for tensor in inputs if not tensor.is_eager]
            graph = symbolic_inputs[0].graph if symbolic_inputs else self
        if graph is not self:
            return graph.create_op(op_type, inputs, dtypes, name=name and name.rstrip("/"), attrs=attrs)
        if op_type in _GRAPH_ONLY_TYPES:
            raise RuntimeError(f"A {op_type} op needs a graph: it is not compatible with eager execution.")
        if dtypes is None:
            if (signature := get_op_signature(op_type)) is None:
                raise ValueError(f"'{op_type}' is not an op type that tf1compat knows.")
            attrs = signature.defaults | attrs
            dtypes = signature.output_dtypes(attrs)
        if op_type == "VarHandleOp":
            return self._create_variable_handle((name or op_type).rstrip("/"), dtypes, attrs)
        if op_type == "Identity" and type(inputs[0]) is VariableHandle:
            return EagerOperation(op_type, inputs, list(inputs), attrs, find_kernel(op_type))
        return self.prepare_op(op_type, attrs, len(inputs), dtypes).execute(inputs)

    def prepare_op(self, op_type: str, attrs: dict[str, Any], input_count: int, dtypes: Sequence[DType]) -> PreparedOp:
        """Return the kernel of `op_type` bound to `attrs`, from the cache if possible."""
        seed = attrs.get("seed2")
        try:
            values = [v if type(v) in _SCALAR_TYPES else freeze_attribute(v) for v in attrs.values()]
            key = (op_type, input_count, *map(id, dtypes), *attrs, *values)
        except TypeError:
            key = None
        if key is None or (seed and seed == self._generated_seed):  # A generated seed is used once.
            return PreparedOp(op_type, attrs, input_count, dtypes)
        # Evicting an op with an explicit seed would restart its random stream.
        cache = self._seeded_ops if seed or attrs.get("seed") else self.prepared_ops
        if (prepared := cache.get(key)) is None:
            if len(self.prepared_ops) >= MAX_PREPARED_OPS:
                self.prepared_ops.clear()
            prepared = cache[key] = PreparedOp(op_type, attrs, input_count, dtypes)
        return prepared

    def _create_variable_handle(self, name: str, dtypes: Sequence[DType], attrs: dict[str, Any]) -> Operation:
        node = Operation(self, "VarHandleOp", name, [], dtypes, attrs)
        node.infer_shapes()
        with self._lock:
            node._id = self._last_id = self._last_id + 1
        return EagerOperation(node.type, (), [VariableHandle(node)], attrs, node.kernel)

    def get_collection_ref(self, name: Any) -> list[Any]:
        return [] if name in _SESSION_COLLECTIONS else super().get_collection_ref(name)

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """Return `name` within the current scope. Eager names are not unique."""
        return f"{self.scopes.name}/{name}" if self.scopes.name else name

    def scope_name(self, name: str | None) -> str:
        if not name:
            return ""
        return name[:-1] if name[-1] == "/" else self.unique_name(name)

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> Any:
        """Call any functions among `control_inputs`. Ops already run in program order."""
        for item in control_inputs or ():
            if callable(item):
                item()
        return _NO_SCOPE

    def colocate_with(self, op: Any, ignore_existing: bool = False) -> Any:
        return _NO_SCOPE

    def prevent_feeding(self, tensor: Tensor) -> None:
        """Do nothing: eager tensors are never fed."""


eager_graph = EagerOperation.graph = EagerGraph()


class TracingGraph(Graph):
    """A graph built under eager mode. Its variables are eager ones, and eager tensors become constants in it."""

    building_function = True

    def __init__(self, name: str = "function", shares_variables: bool = True) -> None:
        super().__init__()
        self._shared_keys = _VARIABLE_COLLECTIONS if shares_variables else ()
        self.name, self.outer_graph = name, get_default_graph()
        self.seed = self.outer_graph.seed
        self.scopes.variable_creators = self.outer_graph.scopes.variable_creators
        self._last_id = self.extra_nodes = _FIRST_TRACED_NODE_ID
        self.argument_values: dict[Tensor, EagerTensor] = {}  # while tracing, for initial values that depend on them
        self._outer_collections = self.outer_graph._collections
        self._collections = {
            key: items if self._is_shared(key) else list(items) for key, items in self._outer_collections.items()
        }

    @property
    def main_graph(self) -> Graph:
        return self.outer_graph.main_graph

    @property
    def variables(self) -> list[Any]:
        """The eager variables that the graph uses."""
        handles = (tensor for tensor in self.eager_captures if isinstance(tensor, VariableHandle))
        return [variable for handle in handles if (variable := handle.get_variable()) is not None]

    def _is_shared(self, key: Any) -> bool:
        # Tuple keys hold the variable store and other state that is not made of tensors.
        return isinstance(key, tuple) or key in self._shared_keys

    def get_collection_ref(self, name: Any) -> list[Any]:
        if self._is_shared(name):
            self._collections[name] = self._outer_collections.setdefault(name, [])
        return super().get_collection_ref(name)

    def _check_not_finalized(self) -> None:
        if self._finalized:
            raise TypeError(
                f"A tensor of the tf.function '{self.name}' is used outside it: return it from the function instead."
            )

    def capture(self, tensor: Tensor) -> Tensor:
        # An inner function's graph refers to a variable by the variable's own node.
        return tensor if tensor.op.type == "VarHandleOp" and not tensor.is_eager else super().capture(tensor)

    def evaluate(self, tensor: Tensor) -> EagerTensor:
        """Compute `tensor` now, from the arguments of the call that is being traced."""
        feeds = {placeholder: value.array for placeholder, value in self.argument_values.items()}
        return EagerTensor.from_fetched(EagerSession(self).run(tensor, feeds), tensor.dtype.base_dtype)
