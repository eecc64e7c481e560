"""The base of optimizers whose whole update of a variable is one node."""

from typing import Any, NamedTuple

from tf1compat import ops
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor, internal_convert_to_tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.train.optimizers.optimizer import BuiltInOptimizerType, Optimizer
from tf1compat.train.optimizers.slot_creator import is_resource

GRADIENT: Any = object()


class Rule(NamedTuple):
    """A formula of `kernels.training.rules`, and what it takes after the variable."""

    name: str
    slots: list[str]
    inputs: list[Any]  # scalars, which are cast to the variable's type, and GRADIENT
    attrs: dict[str, Any] = {}
    uncast: list[Any] = []


def _writable(var: Any) -> Tensor:
    return var.handle if is_resource(var) else internal_convert_to_tensor(var, as_ref=True)


class FusedOptimizer(Optimizer, metaclass=BuiltInOptimizerType):
    """Subclasses give `_rule`; ref and resource variables, dense and sparse gradients all follow from it."""

    _moves_absent_rows = False  # whether a sparse gradient acts as a dense one with zeros

    def _rule(self) -> Rule:
        raise NotImplementedError

    def _tensor(self, value: Any, name: str) -> Tensor:
        return convert_to_tensor(self._call_if_callable(value), name=name)

    def _inputs(self, rule: Rule, grad: Any, var: Any) -> list[Any]:
        written = [var, *(self.get_slot(var, name) for name in rule.slots)]
        dtype = var.dtype.base_dtype
        grad = convert_to_tensor(grad, dtype)
        read = [grad if value is GRADIENT else ops.cast(value, dtype) for value in rule.inputs]
        return [*map(_writable, written), *map(convert_to_tensor, read + rule.uncast)]

    def _whole_update(self, grad: Any, var: Any, rule: Rule | None = None) -> Any:
        rule = rule or self._rule()
        build = getattr(raw, ("ResourceApply" if is_resource(var) else "Apply") + rule.name)
        update = build(*self._inputs(rule, grad, var), use_locking=self._use_locking, **rule.attrs)
        return update.op if isinstance(update, Tensor) else update

    def _rows_update(self, grad: Any, var: Any, indices: Any) -> Any:
        """Update the rows `indices`, which may repeat."""
        if self._moves_absent_rows:
            rows = var.shape[0].value if var.shape.is_fully_defined() else ops.shape(var)[0]
            return self._whole_update(ops.unsorted_segment_sum(grad, indices, rows), var)
        rule = self._rule()
        inputs = [*self._inputs(rule, grad, var), convert_to_tensor(indices)]
        return var.graph.create_op("RowwiseApply" + rule.name, inputs, (), attrs=dict(rule.attrs))

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return self._whole_update(grad, var)

    def _resource_apply_dense(self, grad: Any, handle: Any) -> Any:
        return self._whole_update(grad, handle)

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        if self._moves_absent_rows and grad.padded and type(self)._rows_update is FusedOptimizer._rows_update:
            grad = grad.padded
        return self._rows_update(grad.values, var, grad.indices)

    def _resource_apply_sparse(self, grad: Any, handle: Any, indices: Any) -> Any:
        return self._rows_update(grad, handle, indices)

    # A program's own sparse method counts on distinct rows; ours sum repeats themselves.

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Any) -> Any:
        if type(self)._apply_sparse is FusedOptimizer._apply_sparse:
            return self._apply_sparse(grad, var)
        return super()._apply_sparse_duplicate_indices(grad, var)

    def _resource_apply_sparse_duplicate_indices(self, grad: Any, handle: Any, indices: Any) -> Any:
        if type(self)._resource_apply_sparse is FusedOptimizer._resource_apply_sparse:
            return self._resource_apply_sparse(grad, handle, indices)
        return super()._resource_apply_sparse_duplicate_indices(grad, handle, indices)
