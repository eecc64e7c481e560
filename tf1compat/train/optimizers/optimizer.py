"""`tf.train.Optimizer`. Programs subclass it, so its underscore methods are TF's as well."""

import abc
from collections.abc import Iterable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import (
    GraphKeys,
    colocate_with,
    control_dependencies,
    executing_eagerly,
    executing_eagerly_outside_functions,
    get_collection,
    get_collection_ref,
    get_default_graph,
    init_scope,
    name_scope,
)
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.autodiff import entry_points
from tf1compat.ops.core.constants import convert_to_tensor_or_indexed_slices
from tf1compat.train.optimizers import slot_creator
from tf1compat.train.optimizers.slot_creator import is_resource
from tf1compat.train.saving.variable_sums import get_variable_sum


def _var_key(var: Any) -> tuple[Any, str]:
    return var.op.graph, getattr(var, "_unique_id", None) or var.op.name


def _deduplicate_indexed_slices(values: Any, indices: Any) -> tuple[Tensor, Tensor]:
    rows, group = ops.unique(indices)
    return ops.unsorted_segment_sum(values, group, ops.shape(rows)[0]), rows


class Optimizer:
    """Turns a loss into an op that moves variables against their gradients."""

    GATE_NONE, GATE_OP, GATE_GRAPH = 0, 1, 2

    def __init__(self, use_locking: bool, name: str) -> None:
        if not name:
            raise ValueError("Must specify the optimizer name")
        self._use_locking, self._name = use_locking, name
        self._slots: dict[str, dict[Any, Any]] = {}
        self._non_slot_dict: dict[tuple[str, Any], Any] = {}

    def get_name(self) -> str:
        """Return the name that slots and update ops get."""
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
    ) -> Any:
        """Return an op that takes one step down `loss`: `compute_gradients`, then `apply_gradients`."""
        pairs = self.compute_gradients(
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        if all(grad is None for grad, _ in pairs):
            raise ValueError(
                f"No gradients provided for any variable: no differentiable path leads from {loss} to any of "
                f"{[var.name for _, var in pairs]}."
            )
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Any, Any]]:
        """Return (gradient, variable) for `var_list` or all trainable variables; a gradient may be None."""
        if gate_gradients not in (self.GATE_NONE, self.GATE_OP, self.GATE_GRAPH):
            raise ValueError(f"gate_gradients must be GATE_NONE, GATE_OP or GATE_GRAPH, not {gate_gradients}.")
        if callable(loss) and executing_eagerly_outside_functions():
            with ops.GradientTape() as tape:
                tape.watch(var_list or [])
                loss = loss()
            var_list = nest.flatten(tape.watched_variables() if var_list is None else var_list)
            return list(zip(tape.gradient(loss, var_list, grad_loss), var_list))
        if executing_eagerly():
            raise RuntimeError("In eager mode, `loss` must be a function that computes the loss.")
        loss = loss() if callable(loss) else loss
        self._assert_valid_dtypes([loss] if grad_loss is None else [loss, grad_loss])
        if var_list is None:
            var_list = ops.trainable_variables() + get_collection(GraphKeys.TRAINABLE_RESOURCE_VARIABLES)
        var_list = nest.flatten(var_list)
        if not var_list:
            raise ValueError("No variables to optimize.")
        # GATE_OP needs no nodes: a gradient always sees the values that the forward pass saw.
        grads = entry_points.gradients(
            loss,
            [var._ref() if isinstance(var, ops.Variable) and not is_resource(var) else var for var in var_list],
            grad_ys=grad_loss,
            gate_gradients=gate_gradients == self.GATE_OP,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            aggregation_method=aggregation_method,
        )
        if gate_gradients == self.GATE_GRAPH:
            grads = ops.tuple(grads)
        self._assert_valid_dtypes(var for grad, var in zip(grads, var_list) if grad is not None)
        return list(zip(grads, var_list))

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Return an op that updates each variable by its gradient, and then adds one to `global_step`."""
        given = list(grads_and_vars)
        if not given:
            raise ValueError("No variables provided.")
        pairs = [(convert_to_tensor_or_indexed_slices(grad), var) for grad, var in given if grad is not None]
        if not pairs:
            raise ValueError(f"No gradients provided for any variable: {[var.name for _, var in given]}.")
        for _, var in pairs:
            if not (isinstance(var, ops.Variable) or (isinstance(var, Tensor) and var.dtype._is_ref_dtype)):
                raise NotImplementedError(f"An optimizer updates variables, and {var!r} is not one.")
        with init_scope():
            self._create_slots([var for _, var in pairs])
        with name_scope(name, self._name) as scope:
            self._prepare()
            updates = []
            for grad, var in pairs:
                with name_scope("update_" + var.op.name), colocate_with(var):
                    updates.append(self._update_variable(grad, var))
            if global_step is None:
                step = self._finish(updates, scope)
            else:
                with control_dependencies([self._finish(updates, "update")]), colocate_with(global_step):
                    if is_resource(global_step):
                        step = global_step.assign_add(1, name=scope, read_value=False)
                    else:
                        step = ops.assign_add(global_step, 1, name=scope)
        if executing_eagerly():
            return None
        step = step if isinstance(step, Operation) else step.op
        if step not in (train_ops := get_collection_ref(GraphKeys.TRAIN_OP)):
            train_ops.append(step)
        return step

    def _update_variable(self, grad: Any, var: Any) -> Any:
        constraint = getattr(var, "constraint", None)
        if isinstance(grad, IndexedSlices):
            if constraint is not None:
                raise RuntimeError(f"'{var.name}' has a constraint, which sparse gradients do not allow.")
            if is_resource(var):
                return self._resource_apply_sparse_duplicate_indices(grad.values, var, grad.indices)
            return self._apply_sparse_duplicate_indices(grad, var)
        update = self._resource_apply_dense(grad, var) if is_resource(var) else self._apply_dense(grad, var)
        if constraint is None:
            return update
        with control_dependencies([update]):
            return var.assign(constraint(var))

    def get_slot(self, var: Any, name: str) -> Any:
        """Return the slot of this name for a variable, or None."""
        return self._slots.get(name, {}).get(_var_key(var))

    def get_slot_names(self) -> list[str]:
        """Return the names of the slots made so far."""
        return sorted(self._slots)

    def variables(self) -> list[Any]:
        """Return this optimizer's own variables in the default graph, by name."""
        own = [
            *self._non_slot_variables(),
            *(slot for named in self._slots.values() for slot in named.values()),
        ]
        return sorted((var for var in own if var.op.graph is get_default_graph().main_graph), key=lambda var: var.name)

    # What subclasses define.

    def _valid_dtypes(self) -> set[dtypes.DType]:
        return {dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.float64}

    def _create_slots(self, var_list: list[Any]) -> None:
        """Make the slots that updating these variables needs."""

    def _prepare(self) -> None:
        """Build what all updates share."""

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} defines no _apply_dense.")

    def _resource_apply_dense(self, grad: Any, handle: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} defines no _resource_apply_dense.")

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} defines no _apply_sparse.")

    def _resource_apply_sparse(self, grad: Any, handle: Any, indices: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} defines no _resource_apply_sparse.")

    def _apply_sparse_duplicate_indices(self, grad: Any, var: Any) -> Any:
        values, indices = _deduplicate_indexed_slices(grad.values, grad.indices)
        return self._apply_sparse(IndexedSlices(values, indices, grad.dense_shape), var)

    def _resource_apply_sparse_duplicate_indices(self, grad: Any, handle: Any, indices: Any) -> Any:
        values, indices = _deduplicate_indexed_slices(grad, indices)
        return self._resource_apply_sparse(values, handle, indices)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        return ops.group(*update_ops, name=name_scope)

    # What subclasses call.

    def _assert_valid_dtypes(self, tensors: Iterable[Any]) -> None:
        valid = self._valid_dtypes()
        for tensor in tensors:
            if tensor.dtype.base_dtype not in valid:
                names = ", ".join(sorted(dtype.name for dtype in valid))
                raise ValueError(f"Invalid type {tensor.dtype.base_dtype!r} for {tensor.name}: use one of {names}.")

    def _slot_dict(self, slot_name: str) -> dict[Any, Any]:
        return self._slots.setdefault(slot_name, {})

    def _slot_from(self, create: Any, var: Any, slot_name: str, *arguments: Any) -> Any:
        named = self._slot_dict(slot_name)
        if _var_key(var) not in named:
            named[_var_key(var)] = slot = create(var, *arguments)
            if variable_sum := get_variable_sum(slot):
                variable_sum.is_averaged = True
        return named[_var_key(var)]

    def _get_or_make_slot(self, var: Any, val: Any, slot_name: str, op_name: str) -> Any:
        return self._slot_from(slot_creator.create_slot, var, slot_name, val, op_name)

    def _get_or_make_slot_with_initializer(
        self, var: Any, initializer: Any, shape: Any, dtype: Any, slot_name: str, op_name: str
    ) -> Any:
        create = slot_creator.create_slot_with_initializer
        return self._slot_from(create, var, slot_name, initializer, shape, dtype, op_name)

    def _zeros_slot(self, var: Any, slot_name: str, op_name: str) -> Any:
        return self._slot_from(slot_creator.create_zeros_slot, var, slot_name, op_name)

    def _filled_slot(self, var: Any, value: float, slot_name: str, op_name: str) -> Any:
        shape, dtype = var.get_shape(), var.dtype.base_dtype
        known = shape.is_fully_defined()
        first = ops.constant_initializer(value) if known else slot_creator.filled_like(var, value, dtype)
        return self._get_or_make_slot_with_initializer(var, first, shape, dtype, slot_name, op_name)

    def _create_non_slot_variable(self, initial_value: Any, name: str, colocate_with: Any) -> Any:
        key = name, colocate_with.graph.main_graph
        if key not in self._non_slot_dict:
            with colocate_with.graph.colocate_with(colocate_with):
                self._non_slot_dict[key] = ops.Variable(
                    initial_value, name=name, trainable=False, use_resource=is_resource(colocate_with)
                )
        return self._non_slot_dict[key]

    def _get_non_slot_variable(self, name: str, graph: Any = None) -> Any:
        return self._non_slot_dict.get((name, (graph or get_default_graph()).main_graph))

    def _non_slot_variables(self) -> Iterable[Any]:
        return self._non_slot_dict.values()

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param


class BuiltInOptimizerType(abc.ABCMeta):
    """Hides our intermediate base classes from `__base__`: in TF it is `Optimizer`, and libraries check that."""

    @property  # type: ignore[misc]
    def __base__(cls) -> type:  # type: ignore[override]
        return Optimizer if cls.__module__.startswith("tf1compat.train.") else cls.__bases__[0]
