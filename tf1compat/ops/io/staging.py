"""`StagingArea` and the conditional accumulators."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes as types
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import get_default_graph, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.io.queues import Components
from tf1compat.ops.raw_ops import add_node, raw


class StagingArea(Components):
    """A buffer of tuples of tensors, which one step fills for a later one."""

    def __init__(
        self,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        capacity: int = 0,
        memory_limit: int = 0,
    ) -> None:
        super().__init__(dtypes, shapes, names)
        self.name = get_default_graph().unique_name("StagingArea") if shared_name is None else shared_name
        self.capacity, self.memory_limit = capacity, memory_limit
        with name_scope(f"{self.name}_root"):
            ops.no_op()

    def _node(self, op_type: str, name: str | None, label: str, *inputs: Any) -> Operation:
        limits = {"capacity": self.capacity, "memory_limit": self.memory_limit}
        return add_node(
            op_type, *inputs, dtypes=self._dtypes, shared_name=self.name, name=name or f"{self.name}_{label}", **limits
        )

    def put(self, values: Any, name: str | None = None) -> Operation:
        """Add a tuple, waiting for room."""
        values = self._ordered(values)
        if len(values) != len(self._dtypes):
            raise ValueError(f"This staging area holds {len(self._dtypes)} tensors, not {len(values)}.")
        with name_scope(name, f"{self.name}_put", values) as scope:
            tensors = self._convert(values)
            for tensor, shape in zip(tensors, self._shapes):
                tensor.shape.assert_is_compatible_with(shape)
            return self._node("Stage", scope, "put", tensors)

    def _tuple(self, op: Operation) -> Any:
        results = self._results(op)
        return [results] if isinstance(results, Tensor) else results

    def get(self, name: str | None = None) -> Any:
        """Remove the oldest tuple, waiting for one."""
        return self._tuple(self._node("Unstage", name, "get"))

    def peek(self, index: Any, name: str | None = None) -> Any:
        """Return the tuple at `index` and leave it there."""
        return self._tuple(self._node("StagePeek", name, "peek", index))

    def size(self, name: str | None = None) -> Tensor:
        """Count the tuples."""
        return self._node("StageSize", name, "size").outputs[0]

    def clear(self, name: str | None = None) -> Operation:
        """Drop every tuple."""
        return self._node("StageClear", name, "clear")


class ConditionalAccumulatorBase:
    """Adds up the gradients that are not older than its step."""

    def __init__(self, dtype: Any, shape: Any, accumulator_ref: Tensor) -> None:
        self.dtype, self._shape, self.accumulator_ref = dtype, TensorShape(shape), accumulator_ref
        self.name = accumulator_ref.op.name.rpartition("/")[2]

    def _call(self, op_type: str, *inputs: Any, **attrs: Any) -> Any:
        prefix = "Resource" if self.accumulator_ref.dtype is types.resource else ""
        return getattr(raw, prefix + op_type)(self.accumulator_ref, *inputs, **attrs)

    def num_accumulated(self, name: str | None = None) -> Tensor:
        """Count the gradients added since the last were taken."""
        return self._call("AccumulatorNumAccumulated", name=name or f"{self.name}_NumAccumulated")

    def set_global_step(self, new_global_step: Any, name: str | None = None) -> Operation:
        """Set the step before which gradients are dropped."""
        return self._call("AccumulatorSetGlobalStep", _as_step(new_global_step), name=name)


def _as_step(step: Any) -> Tensor:
    return ops.cast(ops.convert_to_tensor(step), types.int64)


class ConditionalAccumulator(ConditionalAccumulatorBase):
    """An accumulator of dense gradients."""

    def __init__(
        self,
        dtype: Any,
        shape: Any = None,
        shared_name: str | None = None,
        name: str | None = "conditional_accumulator",
        reduction_type: str = "MEAN",
    ) -> None:
        handle = raw.ResourceConditionalAccumulator(
            dtype=dtype, shape=TensorShape(shape), shared_name=shared_name, reduction_type=reduction_type, name=name
        )
        super().__init__(dtype, shape, handle)

    def apply_grad(self, grad: Any, local_step: Any = 0, name: str | None = None) -> Operation:
        """Add a gradient, unless `local_step` is stale."""
        grad = ops.convert_to_tensor(grad, self.dtype)
        grad.shape.assert_is_compatible_with(self._shape)
        return self._call("AccumulatorApplyGradient", _as_step(local_step), grad, name=name)

    def take_grad(self, num_required: Any, name: str | None = None) -> Tensor:
        """Wait for `num_required` gradients, return their mean or sum, and start the next step."""
        total = self._call("AccumulatorTakeGradient", num_required, dtype=self.dtype, name=name)
        total.set_shape(self._shape)
        return total


class SparseConditionalAccumulator(ConditionalAccumulatorBase):
    """An accumulator of gradients that cover some rows."""

    def __init__(
        self,
        dtype: Any,
        shape: Any = None,
        shared_name: str | None = None,
        name: str | None = "sparse_conditional_accumulator",
        reduction_type: str = "MEAN",
    ) -> None:
        handle = raw.SparseConditionalAccumulator(
            dtype=dtype, shape=TensorShape(shape), shared_name=shared_name, reduction_type=reduction_type, name=name
        )
        super().__init__(dtype, shape, handle)

    def apply_indexed_slices_grad(self, grad: IndexedSlices, local_step: Any = 0, name: str | None = None) -> Operation:
        """Add a gradient given as IndexedSlices."""
        return self.apply_grad(grad.indices, grad.values, grad.dense_shape, local_step, name)

    def apply_grad(
        self, grad_indices: Any, grad_values: Any, grad_shape: Any = None, local_step: Any = 0, name: str | None = None
    ) -> Operation:
        """Add some rows of a gradient, unless `local_step` is stale."""
        step, indices = _as_step(local_step), ops.cast(grad_indices, types.int64)
        shape = ops.cast([] if grad_shape is None else grad_shape, types.int64)
        inputs = step, indices, grad_values, shape
        return self._call("SparseAccumulatorApplyGradient", *inputs, has_known_shape=grad_shape is not None, name=name)

    def take_grad(self, num_required: Any, name: str | None = None) -> Any:
        """Wait for `num_required` gradients, and return the indices, values and shape of their mean or sum."""
        return self._call("SparseAccumulatorTakeGradient", num_required, dtype=self.dtype, name=name)

    def take_indexed_slices_grad(self, num_required: Any, name: str | None = None) -> IndexedSlices:
        """Return `take_grad` as IndexedSlices."""
        indices, values, shape = self.take_grad(num_required, name)
        return IndexedSlices(values, indices, shape)
