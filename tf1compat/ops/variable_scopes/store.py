"""A graph's variables by name, and the rules for making or reusing one."""

import contextlib
import copy
import enum
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import (
    GraphKeys,
    add_to_collection,
    add_to_collections,
    colocate_with,
    executing_eagerly_outside_functions,
    get_collection_ref,
    init_scope,
    name_scope,
)
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.variable_scopes.partitions import PartitionedVariable, PartitionInfo, partition_axis, slice_boxes


class _ReuseMode(enum.Enum):
    AUTO_REUSE = 1


AUTO_REUSE = _ReuseMode.AUTO_REUSE


def accepts(function: Callable[..., Any], keyword: str) -> bool:
    """Tell whether `function` can be given `keyword`."""
    parameters = inspect.signature(function).parameters
    return keyword in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def default_initializer(name: str, dtype: dtypes.DType) -> Any:
    """Return the initialiser of a variable that names none."""
    if dtype.is_floating:
        return ops.glorot_uniform_initializer()
    if dtype.is_integer or dtype.is_bool or dtype == dtypes.string:
        return ops.zeros_initializer()
    raise ValueError(f"Variable {name} has type {dtype.name}, so it needs an initializer.")


def _initial_value(name: str, shape: TensorShape, dtype: Any, initializer: Any, where: Any) -> tuple[Any, Any]:
    """Return the `initial_value` and `dtype` for Variable's constructor."""
    if initializer is None:
        initializer = default_initializer(name, dtype)
    if not callable(initializer):
        return initializer, None
    if inspect.isclass(initializer):
        initializer = initializer()
    if shape.is_fully_defined():
        return lambda: initializer(shape.as_list(), dtype=dtype, partition_info=where), dtype.base_dtype
    required = inspect.signature(initializer).parameters.values()
    if any(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in required):
        raise ValueError(f"Shape of a new variable ({name}) must be fully defined, but instead was {shape}.")
    return initializer, None


class VariableStore:
    """The variables that `get_variable` has made in one graph."""

    def __init__(self) -> None:
        self._vars: dict[str, Any] = {}
        self._partitioned_vars: dict[str, PartitionedVariable] = {}
        self._store_eager_variables = self._lists_eager_variables = False

    def get_variable(self, custom_getter: Any, **request: Any) -> Any:
        """Answer a request, through `custom_getter` if there is one."""
        if isinstance(request["dtype"], dtypes.DType):
            request["dtype"] = request["dtype"].base_dtype
        request["synchronization"] = request["synchronization"] or ops.VariableSynchronization.AUTO
        request["aggregation"] = request["aggregation"] or ops.VariableAggregation.NONE
        if request["trainable"] is None:
            request["trainable"] = request["synchronization"] != ops.VariableSynchronization.ON_READ
        if custom_getter is None:
            return self._getter(**request)
        if not callable(custom_getter):
            raise ValueError(f"custom_getter must be callable, not {custom_getter!r}.")
        if not accepts(custom_getter, "constraint"):
            del request["constraint"]
        return custom_getter(getter=self._getter, **request)

    def _getter(
        self,
        name: str,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        initializer: Any = None,
        regularizer: Any = None,
        reuse: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        caching_device: Any = None,
        partitioner: Any = None,
        validate_shape: bool = True,
        use_resource: bool | None = None,
        constraint: Any = None,
        **distribution: Any,
    ) -> Any:
        scalar = isinstance(shape, Sequence) and not shape
        fetch: Callable[..., Any] = functools.partial(
            self._single,
            dtype=dtypes.as_dtype(dtype),
            regularizer=regularizer,
            reuse=reuse,
            trainable=trainable,
            collections=collections,
            caching_device=caching_device,
            validate_shape=validate_shape,
            use_resource=use_resource,
            constraint=constraint,
            **distribution,
        )
        if (partitioner is not None and not scalar) or (reuse is True and name in self._partitioned_vars):
            with name_scope(None):
                return self._partitioned(
                    name, TensorShape(shape), dtypes.as_dtype(dtype), initializer, partitioner, reuse, fetch
                )
        if f"{name}/part_0" in self._vars:
            raise ValueError(f"Variable {name} is already partitioned: pass its partitioner, or reuse=True.")
        return fetch(name, shape, initializer)

    def _single(
        self,
        name: str,
        shape: Any,
        initializer: Any,
        where: PartitionInfo | None = None,
        *,
        dtype: dtypes.DType,
        regularizer: Any,
        reuse: Any,
        **options: Any,
    ) -> Any:
        if shape is not None and initializer is not None and not callable(initializer):
            raise ValueError(f"If initializer is a constant, do not specify shape (variable {name}).")
        is_eager = executing_eagerly_outside_functions()
        is_stored = self._store_eager_variables or not is_eager
        if is_eager:  # As in TF, each call makes a new variable unless an EagerVariableStore or a template is open.
            reuse = AUTO_REUSE
        found = self._vars.get(name) if is_stored else None
        _check_reuse(name, found, reuse, TensorShape(shape), dtype)
        if found is not None:
            return found
        value, value_dtype = _initial_value(name, TensorShape(shape), dtype, initializer, where)
        variable = ops.Variable(value, name=name, dtype=value_dtype, **options)
        if not is_stored:
            return variable
        self._vars[name] = variable
        if is_eager and self._lists_eager_variables:
            keys = options["collections"] or [GraphKeys.GLOBAL_VARIABLES]
            add_to_collections([*keys, *[GraphKeys.TRAINABLE_VARIABLES] * variable.trainable], variable)
        if regularizer:
            with colocate_with(variable), name_scope(name + "/Regularizer/"), init_scope():
                loss = regularizer(variable)
            if loss is not None:
                add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
        return variable

    def _partitioned(
        self,
        name: str,
        shape: TensorShape,
        dtype: dtypes.DType,
        initializer: Any,
        partitioner: Any,
        reuse: Any,
        fetch: Callable[..., Any],
    ) -> PartitionedVariable:
        if name in self._vars:
            raise ValueError(f"Variable {name} already exists unpartitioned, so it takes no partitioner.")
        from_value = initializer is not None and not callable(initializer)
        if from_value:
            initializer = ops.convert_to_tensor(initializer, dtype)
            shape = shape.merge_with(initializer.shape)
        found = self._partitioned_vars.get(name)
        _check_reuse(name, found, reuse, shape, dtype)
        if found is not None and reuse is True:
            return found
        partitions = _ask_partitioner(name, partitioner, shape, dtype)
        if found is not None:
            if partitions != found._get_partitions():
                raise ValueError(f"Variable {name} has partitions {found._get_partitions()}, not {partitions}.")
            return found
        parts, full = [], shape.as_list()
        for index, (offset, size) in enumerate(slice_boxes(full, *partition_axis(partitions))):
            part_name = f"{name}/part_{index}"
            with name_scope(part_name + "/PartitionedInitializer"):
                start = ops.slice(initializer, offset, size) if from_value else initializer
            with name_scope(None):
                part = fetch(part_name, None if from_value else size, start, PartitionInfo(full, offset))
            part._set_save_slice_info(ops.Variable.SaveSliceInfo(name, full, offset, size))
            parts.append(part)
        made = self._partitioned_vars[name] = PartitionedVariable(name, shape, dtype, parts, partitions)
        return made


def _ask_partitioner(name: str, partitioner: Any, shape: TensorShape, dtype: dtypes.DType) -> list[int]:
    if not callable(partitioner):
        raise ValueError(f"Partitioner must be callable, not {partitioner!r}.")
    if not shape.is_fully_defined() or not shape.ndims:
        raise ValueError(f"Partitioned variable {name} needs a fully defined shape with an axis, not {shape}.")
    partitions = partitioner(shape=shape, dtype=dtype)
    if not isinstance(partitions, Sequence) or len(partitions) != shape.ndims or min(partitions) < 1:
        raise ValueError(f"A partitioner gives a positive count for each axis of {shape}, not {partitions}.")
    return list(partitions)


def _check_reuse(name: str, found: Any, reuse: Any, shape: TensorShape, dtype: dtypes.DType) -> None:
    if found is None:
        if reuse is True:
            raise ValueError(
                f"Variable {name} does not exist, or was not created with tf.get_variable(): "
                "use reuse=tf.AUTO_REUSE to create it when it is missing."
            )
    elif reuse is False:
        first = next(iter(found)) if isinstance(found, PartitionedVariable) else found
        raise ValueError(
            f"Variable {name} already exists: to share it, open its scope with reuse=True or "
            f"reuse=tf.AUTO_REUSE.\n  {first.op.format_source_location()}"
        )
    elif not shape.is_compatible_with(found.shape):
        raise ValueError(f"Variable {name} cannot be shared: it has shape {found.shape}, not {shape}.")
    elif dtype.base_dtype != found.dtype.base_dtype:
        raise ValueError(
            f"Variable {name} cannot be shared: it has dtype {found.dtype.base_dtype.name}, not {dtype.name}."
        )


def per_graph(key: str, make: Callable[[], Any]) -> Any:
    """Return the default graph's one object for `key`. A tuple key keeps it out of exported collections."""
    held = get_collection_ref((key,))
    if not held:
        held.append(make())
    return held[0]


def default_store() -> VariableStore:
    """Return the default graph's store."""
    return per_graph("__variable_store", VariableStore)


@contextlib.contextmanager
def with_variable_store(store: VariableStore) -> Iterator[None]:
    """Make `get_variable` use `store` for a block."""
    outer_store, held = default_store(), get_collection_ref(("__variable_store",))
    held[0] = store
    try:
        yield
    finally:
        held[0] = outer_store


class EagerVariableStore:
    """Keeps the variables that `get_variable` makes in eager mode, so that later calls reuse them."""

    def __init__(self, store: VariableStore | None = None) -> None:
        self._store = store or VariableStore()
        self._store._store_eager_variables = self._store._lists_eager_variables = True

    def as_default(self) -> contextlib.AbstractContextManager[None]:
        """Use this store for a block."""
        return with_variable_store(self._store)

    def variables(self) -> list[Any]:
        """Return the variables, sorted by name."""
        return sorted(self._store._vars.values(), key=lambda variable: variable.name)

    def trainable_variables(self) -> list[Any]:
        """Return the trainable variables, sorted by name."""
        return [variable for variable in self.variables() if variable.trainable]

    def non_trainable_variables(self) -> list[Any]:
        """Return the other variables, sorted by name."""
        return [variable for variable in self.variables() if not variable.trainable]

    def copy(self) -> EagerVariableStore:
        """Return a store with independent copies of the variables."""
        duplicate = EagerVariableStore()
        duplicate._store._vars = copy.deepcopy(self._store._vars)
        return duplicate
