"""`tf.Variable`, in its reference and resource forms."""

import functools
import inspect
import weakref
from collections.abc import Callable
from typing import Any, NoReturn

from tf1compat import ops
from tf1compat.eager.execution import read_variable
from tf1compat.eager.recording import record_only_on
from tf1compat.eager.tensors import format_array
from tf1compat.graph.defaults import (
    GraphKeys,
    add_to_collections,
    colocate_with,
    control_dependencies,
    device,
    executing_eagerly,
    executing_eagerly_outside_functions,
    get_default_graph,
    graph_of,
    init_scope,
    name_scope,
    session_for,
)
from tf1compat.graph.dtypes import DType
from tf1compat.graph.graphs import ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.operators import ElementwiseEquality, Operators
from tf1compat.graph.shapes import TensorShape, as_shape
from tf1compat.ops.core.constants import convert_to_tensor, register_tensor_conversion_function
from tf1compat.ops.core.modes import resource_variables_enabled
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.variables.initial_values import guard_against_uninitialised
from tf1compat.ops.variables.replication import VariableAggregation, VariableSynchronization
from tf1compat.ops.variables.save_slices import SaveSliceInfo, prepend_scope

# Called before the first use of each eager variable that is created while they are registered.
first_use_hooks: dict[str, Callable[[], None]] = {}


def _run_first_use_hooks() -> None:
    for hook in list(first_use_hooks.values()):
        hook()


def _scatter(function: str) -> Callable[..., Any]:
    def method(self: Variable, sparse_delta: Any, use_locking: bool = False, name: str | None = None) -> Any:
        if not hasattr(sparse_delta, "indices"):
            raise TypeError(f"sparse_delta is not IndexedSlices: {sparse_delta}")
        return getattr(ops, function)(self, sparse_delta.indices, sparse_delta.values, use_locking, name)

    return method


def variable_creator_scope(variable_creator: Callable[..., Any]) -> ScopeOverride:
    """Pass each new variable's arguments, in a block, through `variable_creator(next_creator, **arguments)`."""
    scopes = get_default_graph().scopes
    return ScopeOverride(scopes, variable_creators=(*scopes.variable_creators, variable_creator))


class VariableType(type):
    """The metaclass that passes a call of `Variable` through the current variable creators."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        create = super().__call__
        creators = get_default_graph().scopes.variable_creators
        if cls is not Variable or not creators:
            return create(*args, **kwargs)
        for creator in creators:
            create = functools.partial(creator, create)
        given = inspect.signature(Variable.__init__).bind(None, *args, **kwargs)
        given.apply_defaults()
        del given.arguments["self"]
        return create(**given.arguments)


class Variable(Operators, metaclass=VariableType):
    """A tensor whose value a session keeps between runs. Calling the class makes one of its two forms."""

    SaveSliceInfo = SaveSliceInfo
    _variable: Tensor  # what writes go to: the reference, or the resource's handle
    _snapshot: Tensor  # what fetching the variable reads
    _initial_value: Any = None
    _save_slice_info: Any = None
    _in_graph_mode = True
    _caching_device: Any = None
    _distribute_strategy = None

    def __new__(cls, *args: Any, **kwargs: Any) -> Variable:
        if cls is not Variable:
            return super().__new__(cls)
        resource = args[11] if len(args) > 11 else kwargs.get("use_resource")
        if (saved := kwargs.get("variable_def")) is not None:
            resource = saved.is_resource
        if resource is None:
            resource = ops.get_variable_scope().use_resource
        resource = resource_variables_enabled() if resource is None else resource
        resource = resource or executing_eagerly_outside_functions()
        return super().__new__(ResourceVariable if resource else RefVariable)

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: str | None = None,
        constraint: Callable[[Any], Any] | None = None,
        use_resource: bool | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        shape: Any = None,
    ) -> None:
        if constraint is not None and not callable(constraint):
            raise ValueError("The `constraint` argument must be a callable.")
        self.constraint, self._caching_device = constraint, caching_device
        self.synchronization = synchronization or VariableSynchronization.AUTO
        self.aggregation = aggregation or VariableAggregation.NONE
        if variable_def is not None:
            self._adopt(variable_def, import_scope)
            return
        if initial_value is None:
            raise ValueError("initial_value must be specified.")
        collections = [GraphKeys.GLOBAL_VARIABLES] if collections is None else collections
        if not isinstance(collections, list | tuple | set):
            raise ValueError(f"collections must be a list, tuple or set, not {collections!r}")
        self._trainable = (
            self.synchronization is not VariableSynchronization.ON_READ if trainable is None else trainable
        )
        collections = [*collections, *[GraphKeys.TRAINABLE_VARIABLES] * bool(self._trainable)]
        if executing_eagerly_outside_functions():
            self._in_graph_mode = False
            collections = [key for key in collections if key == GraphKeys.GLOBAL_STEP]
        graph_inputs = [initial_value] if self._in_graph_mode and not callable(initial_value) else []
        with init_scope(), name_scope(name, "Variable", graph_inputs) as scope:
            self._build(scope, initial_value, dtype, shape, validate_shape)
            add_to_collections(collections, self)

    def _build(self, scope: str, initial_value: Any, dtype: Any, shape: Any, validate_shape: bool) -> None:
        raise NotImplementedError

    def _take_initial_value(
        self, value: Any, dtype: Any, shape: Any, validate_shape: bool, scoped: bool
    ) -> TensorShape:
        """Convert the initial value, and return the variable's shape."""
        if scoped:
            with name_scope("Initializer"), device(None):
                value = convert_to_tensor(value() if callable(value) else value, dtype, "initial_value")
        self._initial_value = value = convert_to_tensor(value, dtype, "initial_value")
        if not (self._in_graph_mode or value.is_eager) and hasattr(value.graph, "evaluate"):
            self._initial_value = value = value.graph.evaluate(value)
        if value.op.context is not None:
            raise ValueError(
                f"The initial value '{value.name}' is from inside a loop or branch: pass a function that makes it."
            )
        if shape is not None:
            value.shape.assert_is_compatible_with(shape)
            return as_shape(shape)
        return value.shape if validate_shape else TensorShape(None)

    def _adopt(self, saved: Any, scope: str | None) -> None:
        def element(name: str) -> Any:
            return get_default_graph().as_graph_element(prepend_scope(name, scope))

        self._variable, self._snapshot = element(saved.variable_name), element(saved.snapshot_name)
        self._initializer_op, self._trainable = element(saved.initializer_name), saved.trainable
        self.synchronization = VariableSynchronization(saved.synchronization)
        self.aggregation = VariableAggregation(saved.aggregation)
        self._initial_value = element(saved.initial_value_name) if saved.initial_value_name else None
        if saved.HasField("save_slice_info_def"):
            self._save_slice_info = SaveSliceInfo(save_slice_info_def=saved.save_slice_info_def, import_scope=scope)

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Return a VariableDef, or None if the variable lies outside `export_scope`."""
        prefix = prepend_scope("", export_scope)
        if not self.name.startswith(prefix):
            return None
        from tf1compat.formats.messages import VariableDef

        saved = VariableDef(
            variable_name=self.name.removeprefix(prefix),
            initializer_name=self.initializer.name.removeprefix(prefix),
            snapshot_name=self._snapshot.name.removeprefix(prefix),
            initial_value_name="" if self._initial_value is None else self._initial_value.name.removeprefix(prefix),
            trainable=self.trainable,
            synchronization=self.synchronization.value,
            aggregation=self.aggregation.value,
            is_resource=isinstance(self, ResourceVariable),
        )
        if info := self._save_slice_info:
            part = saved.save_slice_info_def
            part.full_name = info.full_name.removeprefix(prefix)
            for field in ("full_shape", "var_offset", "var_shape"):
                getattr(part, field).extend(map(int, getattr(info, field)))
        return saved

    @staticmethod
    def from_proto(variable_def: Any, import_scope: str | None = None) -> Variable:
        """Return the variable whose nodes a VariableDef names."""
        return Variable(variable_def=variable_def, import_scope=import_scope)

    @property
    def name(self) -> str:
        return self._variable.name

    @property
    def _shared_name(self) -> str:
        return self.op.name

    @property
    def _unique_id(self) -> str:
        """Identifies the variable in its graph. The names of eager variables are not unique."""
        return self._shared_name if self._in_graph_mode else f"{self._variable.op.name}_{self._variable.op._id}"

    @property
    def op(self) -> Operation:
        return self._variable.op

    @property
    def graph(self) -> Any:
        return self._variable.graph

    @property
    def device(self) -> str:
        return self._variable.device

    @property
    def dtype(self) -> DType:
        return self._variable.dtype

    @property
    def shape(self) -> TensorShape:
        return self._variable.shape

    @property
    def trainable(self) -> bool:
        return self._trainable

    @property
    def initializer(self) -> Operation:
        return self._initializer_op

    @property
    def initial_value(self) -> Tensor:
        return self._initial_value

    def get_shape(self) -> TensorShape:
        """Return the static shape."""
        return self.shape

    def set_shape(self, shape: Any) -> None:
        """Add to what is known of the static shape."""
        self._variable.set_shape(shape)
        self._snapshot.set_shape(shape)

    def _set_save_slice_info(self, save_slice_info: Any) -> None:
        self._save_slice_info = save_slice_info

    def _get_save_slice_info(self) -> Any:
        return self._save_slice_info

    def value(self) -> Tensor:
        """Return the tensor that ops get when they are given the variable."""
        return self._snapshot

    def read_value(self) -> Tensor:
        """Return the value as it is after the current control dependencies."""
        return raw.Identity(self._variable, name="read")

    def initialized_value(self) -> Tensor:
        """Return the variable's value, or its initial value while it has none."""
        with init_scope():
            return ops.cond(ops.is_variable_initialized(self), self.read_value, lambda: self.initial_value)

    def eval(self, session: Any = None) -> Any:
        """Return the value in `session`, or in the default one."""
        return session_for(self, session).run(self)

    def load(self, value: Any, session: Any = None) -> None:
        """Set the value in a session, without adding a node."""
        session_for(self, session).run(self.initializer, {self.initializer.inputs[1]: value})

    def assign(self, value: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True) -> Any:
        """Make a node that sets the variable."""
        return self._write("Assign", value, use_locking, name, read_value)

    def assign_add(
        self, delta: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Make a node that adds to the variable."""
        return self._write("AssignAdd", delta, use_locking, name, read_value)

    def assign_sub(
        self, delta: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Make a node that subtracts from the variable."""
        return self._write("AssignSub", delta, use_locking, name, read_value)

    def _write(self, kind: str, value: Any, use_locking: Any, name: str | None, read_value: bool) -> Any:
        written = getattr(raw, kind)(self._variable, value, use_locking=use_locking, name=name)
        return written if read_value else written.op

    scatter_add, scatter_sub, scatter_update = (
        _scatter("scatter_add"),
        _scatter("scatter_sub"),
        _scatter("scatter_update"),
    )
    scatter_mul, scatter_div = _scatter("scatter_mul"), _scatter("scatter_div")
    scatter_min, scatter_max = _scatter("scatter_min"), _scatter("scatter_max")
    batch_scatter_update = _scatter("batch_scatter_update")

    def scatter_nd_add(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Make a node that adds to the entries at `indices`."""
        return ops.scatter_nd_add(self, indices, updates, name=name)

    def scatter_nd_sub(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Make a node that subtracts from the entries at `indices`."""
        return ops.scatter_nd_sub(self, indices, updates, name=name)

    def scatter_nd_update(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Make a node that sets the entries at `indices`."""
        return ops.scatter_nd_update(self, indices, updates, name=name)

    def count_up_to(self, limit: int) -> Tensor:
        """Make a node that returns the value and adds one, and fails at `limit`."""
        return ops.count_up_to(self, limit)

    def experimental_ref(self) -> Variable:
        """Return a hashable stand-in; in TF 1 a variable is its own."""
        return self

    def deref(self) -> Variable:
        """Undo `experimental_ref`."""
        return self

    def _as_graph_element(self) -> Tensor:
        return self._variable

    def _ref(self) -> Tensor:
        return self._variable

    def __iter__(self) -> NoReturn:
        raise TypeError("'Variable' object is not iterable.")

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class RefVariable(Variable):
    """A variable whose reads are references: they show later writes of the same run."""

    def _build(self, scope: str, initial_value: Any, dtype: Any, shape: Any, validate_shape: bool) -> None:
        sizes = self._take_initial_value(initial_value, dtype, shape, validate_shape, callable(initial_value))
        if validate_shape and not self._initial_value.shape.is_fully_defined():
            raise ValueError(f"initial_value must have a shape specified: {self._initial_value}")
        container = get_default_graph().scopes.container
        self._variable = raw.VariableV2(shape=sizes, dtype=self._initial_value.dtype, container=container, name=scope)
        first = guard_against_uninitialised(scope, self._initial_value)
        self._initializer_op = raw.Assign(self._variable, first, validate_shape=validate_shape).op
        with colocate_with(self.op) if self._caching_device is None else device(self._caching_device):
            self._snapshot = raw.Identity(self._variable, name="read")


class ResourceVariable(ElementwiseEquality, Variable):
    """A variable whose reads are snapshots. One that is created in eager mode has a value outside sessions."""

    _after: Operation | None = None  # the write that an assignment's result stands for

    def _build(self, scope: str, initial_value: Any, dtype: Any, shape: Any, validate_shape: bool) -> None:
        sizes = self._take_initial_value(initial_value, dtype, shape, True, True)
        container, dtype = get_default_graph().scopes.container, self._initial_value.dtype
        self._variable = raw.VarHandleOp(
            shape=sizes, dtype=dtype, container=container, shared_name=scope[:-1], name=scope
        )
        if not self._in_graph_mode:
            return self._initialize_eagerly()
        with name_scope("IsInitialized"):
            raw.VarIsInitializedOp(self._variable)
        with name_scope("Assign") as inner, colocate_with(self.op):
            first = guard_against_uninitialised(scope, self._initial_value)
            self._initializer_op = raw.AssignVariableOp(self._variable, first, name=inner)
        with name_scope("Read"), colocate_with(self.op):
            self._snapshot = self.value()

    def _initialize_eagerly(self) -> None:
        handle: Any = self._variable
        with record_only_on():
            raw.AssignVariableOp(handle, self._initial_value)
        self._initial_value, self._initializer_op, self._snapshot = None, None, handle  # type: ignore[assignment]
        handle.get_variable, handle.trainable = weakref.ref(self), self._trainable
        handle.before_first_use = _run_first_use_hooks if first_use_hooks else None

    @property
    def is_eager(self) -> bool:  # type: ignore[override]
        return not self._in_graph_mode and executing_eagerly()

    def numpy(self) -> Any:
        """Return a copy of the value."""
        if not self.is_eager:
            raise NotImplementedError("numpy() is only available for an eager variable, in eager mode.")
        return self.value().numpy()  # type: ignore[attr-defined]

    def __bool__(self) -> bool:
        return bool(self.value()) if self.is_eager else True

    def __int__(self) -> int:
        return int(self.value())  # type: ignore[call-overload]

    def __float__(self) -> float:
        return float(self.value())  # type: ignore[arg-type]

    def __deepcopy__(self, memo: dict[int, Any]) -> ResourceVariable:
        if not self.is_eager:
            raise NotImplementedError("Only an eager variable can be copied.")
        return ResourceVariable(self.value(), self.trainable, name=self._shared_name, constraint=self.constraint)

    def __repr__(self) -> str:
        if not self.is_eager:
            return super().__repr__()
        return f"{super().__repr__()[:-1]}, numpy={format_array(self.numpy(), self.dtype, repr)}>"

    def initialized_value(self) -> Tensor:
        return super().initialized_value() if self._in_graph_mode else self.read_value()

    def load(self, value: Any, session: Any = None) -> None:
        if self._in_graph_mode:
            return super().load(value, session)
        with init_scope():
            self.assign(value)

    @property
    def handle(self) -> Tensor:
        return self._variable

    _handle = handle

    @property
    def dtype(self) -> DType:
        return self._variable.op.attrs["dtype"]

    @property
    def op(self) -> Operation:
        return self._after or self._variable.op

    @property
    def name(self) -> str:
        return self._after.name if self._after else self._variable.name

    def value(self) -> Tensor:
        if self.is_eager:
            return read_variable(self._variable)  # type: ignore[arg-type]
        with graph_of([self]).control_dependencies([self._after] if self._after else []):
            return raw.ReadVariableOp(self._variable, dtype=self.dtype)

    def read_value(self) -> Tensor:
        with name_scope("Read"):
            value = self.value()
        return raw.Identity(value)

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Return whether the variable has a value."""
        return raw.VarIsInitializedOp(self._variable, name=name)

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """Return the rows at `indices`."""
        with name_scope("Gather" if name is None else name) as scope:
            rows = raw.ResourceGather(self._variable, indices, dtype=self.dtype, name=scope)
        return raw.Identity(rows)

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        """Return the entries at `indices`."""
        return ops.gather_nd(self, indices, name)

    def _write(self, kind: str, value: Any, use_locking: Any, name: str | None, read_value: bool) -> Any:
        with graph_of([self]).as_default(), control_dependencies([self._after] if self._after else []):
            value = convert_to_tensor(value, self.dtype)
            self.shape.assert_is_compatible_with(value.shape)
            op = getattr(raw, f"{kind}VariableOp")(self._variable, value, name=name)
        return self._lazy_read(op) if read_value else op

    def _lazy_read(self, op: Operation) -> ResourceVariable:
        """Return the variable as it is after `op`."""
        if self.is_eager:
            return self
        later = object.__new__(type(self))
        vars(later).update(vars(self), _after=op)
        later._snapshot = later.value()
        return later

    def _as_graph_element(self) -> Tensor:
        return self._snapshot if self._in_graph_mode or self._after else self.value()


def _as_tensor(variable: Variable, dtype: DType | None = None, name: Any = None, as_ref: bool = False) -> Tensor:
    if dtype is not None and dtype is not variable.dtype.base_dtype:
        raise ValueError(f"Incompatible type conversion requested to type '{dtype.name}' for variable {variable!r}")
    return variable._variable if as_ref else variable.value()


register_tensor_conversion_function(Variable, _as_tensor)
