"""Exponential moving averages of variables and tensors."""

import itertools
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import (
    GraphKeys,
    add_to_collection,
    colocate_with,
    get_collection,
    init_scope,
    name_scope,
)
from tf1compat.ops.variable_scopes.store import default_store
from tf1compat.train.optimizers import slot_creator


def assign_moving_average(
    variable: Any, value: Any, decay: Any, zero_debias: bool = True, name: str | None = None
) -> Any:
    """Move `variable` towards `value` by 1 - decay; `zero_debias` makes up for its start at zero."""
    with name_scope(name, "AssignMovingAvg", [variable, value, decay]) as scope:
        rate = ops.cast(ops.convert_to_tensor(1.0 - decay, name="decay"), variable.dtype.base_dtype)
        if zero_debias:
            return _assign_debiased(variable, value, rate, scope)
        return ops.assign_sub(variable, (variable - value) * rate, name=scope)


def _unused_name(name: str) -> str:
    scope = ops.get_variable_scope()
    names = itertools.chain([name], (f"{name}_{count}" for count in itertools.count(1)))
    return name if scope.reuse else next(n for n in names if scope.full_name(n) not in default_store()._vars)


def _assign_debiased(variable: Any, value: Any, rate: Any, name: str) -> Any:
    hidden = {"dtype": variable.dtype.base_dtype, "initializer": ops.zeros_initializer(), "trainable": False}
    with ops.variable_scope(variable.op.name, values=[variable, value, rate]), colocate_with(variable):
        biased = ops.get_variable(_unused_name("biased"), variable.get_shape(), **hidden)
        steps = ops.get_variable(_unused_name("local_step"), [], **hidden)
    with name_scope(name):
        total, count = ops.assign_sub(biased, (biased - value) * rate), steps.assign_add(1)
        weight = 1 - ops.pow(1.0 - rate, count)
        return ops.assign(variable, total / weight, name=name)


def weighted_moving_average(
    value: Any,
    decay: Any,
    weight: Any,
    truediv: bool = True,
    collections: Any = None,
    name: str | None = None,
) -> Any:
    """Return a tensor that updates and gives the moving average of `value * weight` over that of `weight`."""
    with ops.variable_scope(name, "WeightedMovingAvg", [value, weight, decay]) as scope:
        hidden = {"initializer": ops.zeros_initializer(), "trainable": False, "collections": collections}
        products = ops.get_variable("value_x_weight", value.get_shape(), value.dtype, **hidden)
        weights = ops.get_variable("weight", weight.get_shape(), weight.dtype, **hidden)
        above = assign_moving_average(products, value * weight, decay, zero_debias=False)
        below = assign_moving_average(weights, weight, decay, zero_debias=False)
        return (ops.truediv if truediv else ops.div)(above, below, name=scope.name)


class ExponentialMovingAverage:
    """Keeps a shadow variable that trails each of some variables or tensors."""

    def __init__(
        self,
        decay: Any,
        num_updates: Any = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay, self._num_updates, self._zero_debias, self._name = decay, num_updates, zero_debias, name
        self._averages: dict[Any, Any] = {}

    @property
    def name(self) -> str:
        return self._name

    def _shadow(self, var: Any) -> Any:
        if isinstance(var, ops.Variable):
            shadow = slot_creator.create_slot(var, var.initialized_value(), self._name)
            add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, var)
            return shadow
        on_variable = var.op.type in ("Variable", "VariableV2", "VarHandleOp")
        return slot_creator.create_zeros_slot(var, self._name, colocate_with_primary=on_variable)

    def apply(self, var_list: Any = None) -> Any:
        """Return an op that updates the averages of `var_list`, or of all trainable variables."""
        var_list = list(ops.trainable_variables() if var_list is None else var_list)
        debiased = set()
        for var in var_list:
            if not var.dtype.base_dtype.is_floating:
                raise TypeError(f"Only floats can be averaged, and '{var.name}' is {var.dtype.base_dtype.name}.")
            if var not in self._averages:
                with init_scope():
                    self._averages[var] = self._shadow(var)
                if self._zero_debias and not isinstance(var, ops.Variable):
                    debiased.add(var)
        with name_scope(self._name) as scope:
            decay = ops.convert_to_tensor(self._decay, name="decay")
            if self._num_updates is not None:
                count = ops.cast(self._num_updates, dtypes.float32, name="num_updates")
                decay = ops.minimum(decay, (1.0 + count) / (10.0 + count))
            updates = [assign_moving_average(self._averages[var], var, decay, var in debiased) for var in var_list]
            return ops.group(*updates, name=scope)

    def average(self, var: Any) -> Any:
        """Return the shadow of `var`, or None if it has none."""
        return self._averages.get(var)

    def average_name(self, var: Any) -> str:
        """Return the name that the shadow of `var` has, or would get."""
        if var in self._averages:
            return self._averages[var].op.name
        return var.graph.unique_name(f"{var.op.name}/{self._name}", mark_as_used=False)

    def variables_to_restore(self, moving_avg_variables: Any = None) -> dict[str, Any]:
        """Return a Saver's name map that loads averaged variables from their shadows, the rest as usual."""
        if moving_avg_variables is None:
            moving_avg_variables = ops.trainable_variables() + get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES)
        averaged = dict.fromkeys(moving_avg_variables)
        names = {self.average_name(var): var for var in averaged}
        for var in ops.global_variables():
            if var not in averaged:
                names.setdefault(var.op.name, var)
        return names
