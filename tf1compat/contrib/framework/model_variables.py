"""Making and finding a model's variables."""

import functools
import itertools
import re
from typing import Any

from tf1compat import ops, train
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_collection, get_collection_ref, get_default_graph
from tf1compat.graph.devices import DeviceSpec
from tf1compat.keras.engine.variants import arguments
from tf1compat.ops import VariableAggregation, VariableSynchronization


@add_arg_scope
def variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Any = None,
    caching_device: Any = None,
    device: Any = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """Make or reuse a variable on a device."""
    collections = list(dict.fromkeys([GraphKeys.GLOBAL_VARIABLES] if collections is None else collections))
    request = arguments(locals(), "name", "device", "custom_getter")
    getter = (
        functools.partial(custom_getter, reuse=ops.get_variable_scope().reuse) if custom_getter else ops.get_variable
    )
    with get_default_graph().device(device or ""):
        return getter(name, **request)


@add_arg_scope
def model_variable(
    name: str,
    shape: Any = None,
    dtype: Any = dtypes.float32,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Any = None,
    caching_device: Any = None,
    device: Any = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """Make or reuse a variable that is listed among the model's."""
    collections = [*(collections or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
    return variable(**locals())


def local_variable(
    initial_value: Any, validate_shape: bool = True, name: str | None = None, use_resource: bool | None = None
) -> Any:
    """Make an untrained local variable."""
    return ops.Variable(trainable=False, collections=[GraphKeys.LOCAL_VARIABLES], **locals())


def global_variable(
    initial_value: Any, validate_shape: bool = True, name: str | None = None, use_resource: bool | None = None
) -> Any:
    """Make an untrained global variable."""
    return ops.Variable(trainable=False, **locals())


def add_model_variable(var: Any) -> None:
    """List a variable among the model's, once."""
    listed = get_collection_ref(GraphKeys.MODEL_VARIABLES)
    if var not in listed:
        listed.append(var)


def get_variables(
    scope: Any = None, suffix: str | None = None, collection: Any = GraphKeys.GLOBAL_VARIABLES
) -> list[Any]:
    """Return a collection's variables whose names start with `scope` and end with `suffix`."""
    pattern = scope.name if isinstance(scope, ops.VariableScope) else scope
    if suffix is not None:
        pattern = f"{pattern or ''}.*{suffix}{'' if ':' in suffix else ':'}"
    return get_collection(collection, pattern)


def get_model_variables(scope: Any = None, suffix: str | None = None) -> list[Any]:
    """Return the model's variables, filtered as by `get_variables`."""
    return get_variables(scope, suffix, GraphKeys.MODEL_VARIABLES)


def get_local_variables(scope: Any = None, suffix: str | None = None) -> list[Any]:
    """Return the local variables, filtered as by `get_variables`."""
    return get_variables(scope, suffix, GraphKeys.LOCAL_VARIABLES)


def get_trainable_variables(scope: Any = None, suffix: str | None = None) -> list[Any]:
    """Return the trainable variables, filtered as by `get_variables`."""
    return get_variables(scope, suffix, GraphKeys.TRAINABLE_VARIABLES)


def get_variables_by_suffix(suffix: str, scope: Any = None) -> list[Any]:
    """Return the variables whose names end with `suffix`."""
    return get_variables(scope, suffix)


def get_variables_by_name(given_name: str, scope: Any = None) -> list[Any]:
    """Return the variables whose names end with the whole component `given_name`."""
    return get_variables(scope, f"/{given_name}:|^{given_name}:")


def get_unique_variable(var_op_name: str) -> Any:
    """Return the variable with exactly this name."""
    for candidate in get_variables(var_op_name):
        if candidate.op.name == var_op_name:
            return candidate
    raise ValueError(f"No variable is named {var_op_name}.")


def get_variables_to_restore(include: Any = None, exclude: Any = None) -> list[Any]:
    """Return the variables in the scopes `include` (by default all), less those in the scopes `exclude`."""
    if not all(isinstance(scopes, list | tuple | None) for scopes in (include, exclude)):
        raise TypeError("include and exclude are lists of scopes.")
    excluded = {v for scope in exclude or () for v in get_variables(scope)}
    return [v for scope in ([None] if include is None else include) for v in get_variables(scope) if v not in excluded]


def filter_variables(
    var_list: Any, include_patterns: Any = None, exclude_patterns: Any = None, reg_search: bool = True
) -> list[Any]:
    """Return the variables whose names match some pattern to include, and none to exclude."""
    find = re.search if reg_search else re.match

    def matches(var: Any, patterns: Any) -> bool:
        return any(find(pattern, var.name) for pattern in patterns or ())

    return [
        v
        for v in var_list
        if (include_patterns is None or matches(v, include_patterns)) and not matches(v, exclude_patterns)
    ]


def get_variable_full_name(var: Any) -> str:
    """Return a variable's name in checkpoints: for a part, that of the whole."""
    return var._save_slice_info.full_name if var._save_slice_info else var.op.name


def assert_or_get_global_step(graph: Any = None, global_step_tensor: Any = None) -> Any:
    """Return the given global step once it is checked, or else the graph's."""
    if global_step_tensor is None:
        return train.get_global_step(graph)
    train.assert_global_step(global_step_tensor)
    return global_step_tensor


class VariableDeviceChooser:
    """A device function that deals variables out to parameter servers in turn."""

    def __init__(
        self,
        num_tasks: int = 0,
        job_name: str = "ps",
        device_type: str = "CPU",
        device_index: int = 0,
        replica: int | None = None,
    ) -> None:
        self._job = job_name if num_tasks else None
        self._tasks = itertools.cycle(range(num_tasks) or [None])
        self._rest = {"replica": replica, "device_type": device_type, "device_index": device_index}

    def __call__(self, op: Any) -> str:
        return DeviceSpec(job=self._job, task=next(self._tasks), **self._rest).to_string()
