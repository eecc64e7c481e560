"""The standard collections of variables, and the nodes that initialise or check a set of them."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, colocate_with, device, get_collection, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import raw


def global_variables(scope: str | None = None) -> list[Any]:
    """Return the variables that a Saver saves."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Any]:
    """Return the variables that belong to one process and are not saved."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def model_variables(scope: str | None = None) -> list[Any]:
    """Return the variables that layers marked as the model's."""
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """Return the variables that optimizers update."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Any]:
    """Return the variables whose moving averages are kept."""
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def variables_initializer(var_list: Sequence[Any], name: str = "init") -> Operation:
    """Make a node that initialises these variables."""
    return ops.group(*[variable.initializer for variable in var_list], name=name)


def global_variables_initializer() -> Operation:
    """Make a node that initialises the global variables that exist so far."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation:
    """Make a node that initialises the local variables that exist so far."""
    return variables_initializer(local_variables())


def report_uninitialized_variables(var_list: Any = None, name: str = "report_uninitialized_variables") -> Tensor:
    """Return the names of the variables that have no value."""
    variables = global_variables() + local_variables() if var_list is None else var_list
    with name_scope(name), device("/cpu:0"):
        if not variables:
            return ops.constant([], dtypes.string)
        missing = ops.logical_not(ops.stack([ops.is_variable_initialized(variable) for variable in variables]))
        return ops.boolean_mask(ops.constant([variable.op.name for variable in variables]), missing)


def assert_variables_initialized(var_list: Any = None) -> Tensor | None:
    """Return a tensor whose computation fails unless every variable has a value."""
    ranks = []
    for variable in global_variables() + local_variables() if var_list is None else var_list:
        with colocate_with(variable):
            ranks.append(raw.Rank(variable))
    return None if not ranks else ranks[0] if len(ranks) == 1 else ops.stack(ranks)
