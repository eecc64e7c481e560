"""`tf.contrib.mixed_precision`: the earlier interface to loss scaling."""

import abc
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.train.experimental.loss_scale import LossScale, are_all_finite
from tf1compat.train.experimental.loss_scale_optimizer import MixedPrecisionLossScaleOptimizer
from tf1compat.train.optimizers.optimizer import Optimizer


class LossScaleManager(abc.ABC):
    """Holds a loss scale, and adjusts it after each step."""

    @abc.abstractmethod
    def get_loss_scale(self) -> Tensor:
        """Return the current scale."""

    @abc.abstractmethod
    def update_loss_scale(self, finite_grads: Tensor) -> Operation:
        """Return an op that adjusts the scale, given whether this step's gradients are finite."""


class FixedLossScaleManager(LossScaleManager):
    """A constant scale."""

    def __init__(self, loss_scale: float) -> None:
        if loss_scale < 1:
            raise ValueError(f"loss_scale must be at least 1, got {loss_scale}.")
        self._loss_scale = ops.convert_to_tensor(loss_scale, dtypes.float32)

    def get_loss_scale(self) -> Tensor:
        return self._loss_scale

    def update_loss_scale(self, finite_grads: Tensor) -> Operation:
        return ops.no_op()


class ExponentialUpdateLossScaleManager(LossScaleManager):
    """A scale that grows after `incr_every_n_steps` finite steps, and shrinks after repeated overflows."""

    def __init__(
        self,
        init_loss_scale: float,
        incr_every_n_steps: int,
        decr_every_n_nan_or_inf: int = 2,
        incr_ratio: float = 2,
        decr_ratio: float = 0.8,
    ) -> None:
        self._periods, self._ratios = (incr_every_n_steps, decr_every_n_nan_or_inf), (incr_ratio, decr_ratio)
        initial_value = ops.convert_to_tensor(init_loss_scale, dtypes.float32)
        self._loss_scale = ops.Variable(initial_value, name="loss_scale", trainable=False)
        self._num_good_steps = ops.Variable(0, name="good_steps", trainable=False)
        self._num_bad_steps = ops.Variable(0, name="bad_steps", trainable=False)

    def get_loss_scale(self) -> Any:
        return self._loss_scale

    def update_loss_scale(self, finite_grads: Tensor) -> Operation:
        is_finite, scale = ops.convert_to_tensor(finite_grads), self._loss_scale
        good_count = (self._num_good_steps + 1) * ops.cast(is_finite, dtypes.int32)
        bad_count = self._num_bad_steps + ops.cast(~is_finite, dtypes.int32)
        is_period_over = ops.where(is_finite, good_count >= self._periods[0], bad_count >= self._periods[1])
        changed = ops.where(is_finite, scale * self._ratios[0], ops.maximum(1.0, scale * self._ratios[1]))
        keeps_counts = ops.cast(~is_period_over, dtypes.int32)
        return ops.group(
            scale.assign(ops.where(is_period_over & ops.is_finite(changed), changed, scale)),
            self._num_good_steps.assign(good_count * keeps_counts),
            self._num_bad_steps.assign(bad_count * keeps_counts),
        )


class _ManagedLossScale(LossScale):
    """Adapts a LossScaleManager to the LossScale interface."""

    def __init__(self, manager: LossScaleManager) -> None:
        self._manager = manager

    def __call__(self) -> Tensor:
        return ops.convert_to_tensor(self._manager.get_loss_scale())

    def update(self, grads: object) -> tuple[Operation, Tensor]:
        is_finite = are_all_finite(nest.flatten(grads))
        return self._manager.update_loss_scale(is_finite), is_finite

    def get_config(self) -> dict[str, Any]:
        return {"manager": self._manager}


class LossScaleOptimizer(MixedPrecisionLossScaleOptimizer):
    """Applies the scale of `loss_scale_manager` around the gradients of `opt`, and skips steps that overflow."""

    def __init__(self, opt: Optimizer, loss_scale_manager: LossScaleManager) -> None:
        super().__init__(opt, _ManagedLossScale(loss_scale_manager))
