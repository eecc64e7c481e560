"""Optimizers that skip some updates."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops, summary, train
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.train.optimizers.fused import Rule
from tf1compat.train.optimizers.optimizer import Optimizer
from tf1compat.train.optimizers.wrapping import OptimizerWrapper


def _update_unless_zero(update: Callable[..., Any], grad: Tensor | IndexedSlices, var: Any) -> Operation:
    values = grad.values if isinstance(grad, IndexedSlices) else grad
    return ops.cond(ops.count_nonzero(values) > 0, lambda: ops.group(update(grad, var)), ops.no_op)


class MultitaskOptimizerWrapper:
    """Makes `opt` leave a variable and its slots unchanged in a step where its gradient is all zeros."""

    def __init__(self, opt: Optimizer) -> None:
        if not isinstance(opt, Optimizer):
            raise TypeError(f"opt must be a tf.train.Optimizer, got {opt!r}.")
        self._opt = opt
        vars(opt)["_update_variable"] = functools.partial(_update_unless_zero, opt._update_variable)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opt, name)


class DropStaleGradientOptimizer(OptimizerWrapper):
    """Drops a gradient if other workers made more than `staleness` steps while it was computed."""

    def __init__(
        self, opt: Optimizer, staleness: int, use_locking: bool = False, name: str = "DropStaleGradient"
    ) -> None:
        super().__init__(opt, use_locking, name)
        self._staleness = staleness

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        self._local_step = train.get_global_step() + 0
        with control_dependencies([self._local_step]):
            return self._optimizer.compute_gradients(ops.identity(loss), *args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Tensor:
        pairs = list(grads_and_vars)
        drop_count = ops.get_variable("stale_counter", [], initializer=ops.zeros_initializer(), trainable=False)
        with control_dependencies([gradient for gradient, _ in pairs if gradient is not None]):
            is_stale = global_step.read_value() - self._local_step > self._staleness
        step = ops.cond(is_stale, ops.no_op, lambda: self._optimizer.apply_gradients(pairs, global_step, name))
        summary.scalar("Gradient staleness percentage", drop_count / ops.to_float(global_step + 1))
        with control_dependencies([step]):
            return drop_count.assign_add(ops.to_float(is_stale))


class RegAdagradOptimizer(train.AdagradOptimizer):
    """Adagrad that can apply a gradient, such as a regularizer's, without adding it to the accumulators."""

    _updates_slots = True

    def __init__(
        self,
        learning_rate: object,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "RegAdagrad",
    ) -> None:
        super().__init__(learning_rate, initial_accumulator_value, use_locking, name)

    @contextlib.contextmanager
    def avoid_updating_slots(self) -> Iterator[None]:
        """Make the updates that are built in a block leave the accumulators unchanged."""
        previous, self._updates_slots = self._updates_slots, False
        try:
            yield
        finally:
            self._updates_slots = previous

    def _rule(self) -> Rule:
        return super()._rule()._replace(attrs={"update_slots": self._updates_slots})
