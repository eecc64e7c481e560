"""Optimizers that differentiate a scaled loss, and skip the steps whose gradients overflow."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.train.experimental import loss_scale as loss_scales
from tf1compat.train.optimizers.optimizer import Optimizer
from tf1compat.train.optimizers.wrapping import OptimizerWrapper


def multiply_gradient(gradient: Tensor | IndexedSlices | None, factor: Tensor) -> Tensor | IndexedSlices | None:
    """Return `gradient * factor`, keeping a sparse gradient sparse and a missing one None."""
    return None if gradient is None else ops.scalar_mul(ops.cast(factor, gradient.dtype.base_dtype), gradient)


class MixedPrecisionLossScaleOptimizer(OptimizerWrapper):
    """Applies `loss_scale` around the gradients of the optimizer `opt`."""

    def __init__(self, opt: Optimizer, loss_scale: loss_scales.LossScale | float | str) -> None:
        if not isinstance(opt, Optimizer):
            raise ValueError(f"opt must be a tf.train.Optimizer, got {opt!r}.")
        if (resolved := loss_scales.get(loss_scale)) is None:
            raise ValueError("loss_scale cannot be None.")
        super().__init__(opt, opt._use_locking, opt.get_name())
        self._loss_scale = resolved

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        scale = self._loss_scale()
        scaled_loss = (lambda: multiply_gradient(loss(), scale)) if callable(loss) else multiply_gradient(loss, scale)
        pairs, reciprocal = self._optimizer.compute_gradients(scaled_loss, *args, **kwargs), 1 / scale
        return [(multiply_gradient(gradient, reciprocal), variable) for gradient, variable in pairs]

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Operation:
        pairs, name = list(grads_and_vars), name or self.get_name()
        update, is_finite = self._loss_scale.update([gradient for gradient, _ in pairs])
        if is_finite is True:
            return self._optimizer.apply_gradients(pairs, global_step, name)
        step = ops.cond(
            is_finite, lambda: self._optimizer.apply_gradients(pairs, global_step, f"{name}-wrapped"), ops.no_op
        )
        return ops.group(step, update, name=name)


def enable_mixed_precision_graph_rewrite(
    opt: Optimizer, loss_scale: loss_scales.LossScale | float | str = "dynamic"
) -> MixedPrecisionLossScaleOptimizer:
    """Wrap `opt` for loss scaling. Ops keep their dtypes, as in TF on a device without float16 tensor cores."""
    if isinstance(opt, MixedPrecisionLossScaleOptimizer):
        raise ValueError("opt must not be a MixedPrecisionLossScaleOptimizer already.")
    return MixedPrecisionLossScaleOptimizer(opt, loss_scale)


def disable_mixed_precision_graph_rewrite() -> None:
    """Return at once: no rewrite changes the dtypes of ops."""
