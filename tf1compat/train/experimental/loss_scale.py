"""Factors that keep float16 gradients from underflowing."""

import abc
from collections.abc import Iterable
from typing import Any, Self

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.nodes import Operation, Tensor


def are_all_finite(gradients: Iterable[Tensor | IndexedSlices | None]) -> Tensor:
    """Return a scalar that is true if no gradient has an infinity or a NaN."""
    values = (each.values if isinstance(each, IndexedSlices) else each for each in gradients if each is not None)
    return ops.reduce_all([ops.reduce_all(ops.is_finite(value)) for value in values])


class LossScale(abc.ABC):
    """The factor by which the loss is multiplied, and the gradients divided."""

    @abc.abstractmethod
    def __call__(self) -> Tensor:
        """Return the current scale as a float32 scalar."""

    @abc.abstractmethod
    def update(self, grads: object) -> tuple[Operation, Tensor | bool]:
        """Return an op that adjusts the scale, and whether `grads` should be applied."""

    @abc.abstractmethod
    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Construct a loss scale from the result of `get_config`."""
        return cls(**config)


class FixedLossScale(LossScale):
    """A constant scale."""

    def __init__(self, loss_scale_value: float) -> None:
        if not isinstance(loss_scale_value, int | float) or loss_scale_value < 1:
            raise ValueError(f"loss_scale_value must be a Python number of at least 1, got {loss_scale_value!r}.")
        self._loss_scale_value = float(loss_scale_value)

    def __call__(self) -> Tensor:
        return ops.convert_to_tensor(self._loss_scale_value)

    def update(self, grads: object) -> tuple[Operation, bool]:
        return ops.no_op(), True

    def get_config(self) -> dict[str, Any]:
        return {"loss_scale_value": self._loss_scale_value}

    def __repr__(self) -> str:
        return f"FixedLossScale({self._loss_scale_value})"


class DynamicLossScale(LossScale):
    """A scale that shrinks at each overflow, and grows after `increment_period` steps without one."""

    def __init__(
        self, initial_loss_scale: float = 2**15, increment_period: int = 2000, multiplier: float = 2.0
    ) -> None:
        self.initial_loss_scale, self.multiplier = float(initial_loss_scale), float(multiplier)
        self.increment_period = int(increment_period)
        options: dict[str, Any] = {"trainable": False, "use_resource": True}
        self._current_loss_scale = ops.Variable(self.initial_loss_scale, name="current_loss_scale", **options)
        self._num_good_steps = ops.Variable(0, name="good_steps", dtype=dtypes.int64, **options)

    def __call__(self) -> Tensor:
        return ops.convert_to_tensor(self._current_loss_scale)

    def update(self, grads: object) -> tuple[Operation, Tensor]:
        is_finite, scale, step_count = are_all_finite(nest.flatten(grads)), self(), self._num_good_steps + 1
        is_period_over = step_count >= self.increment_period
        increased = scale * self.multiplier
        increased = ops.where(is_period_over & ops.is_finite(increased), increased, scale)
        update = ops.group(
            self._current_loss_scale.assign(ops.where(is_finite, increased, ops.maximum(scale / self.multiplier, 1))),
            self._num_good_steps.assign(step_count * ops.cast(is_finite & ~is_period_over, dtypes.int64)),
        )
        return update, is_finite

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("initial_loss_scale", "increment_period", "multiplier")}

    def __repr__(self) -> str:
        return f"DynamicLossScale({', '.join(f'{name}={value}' for name, value in self.get_config().items())})"


def get(identifier: LossScale | float | str | None) -> LossScale | None:
    """Return the LossScale for a number, "dynamic", a LossScale or None."""
    if isinstance(identifier, int | float):
        return FixedLossScale(identifier)
    if identifier == "dynamic":
        return DynamicLossScale()
    if not isinstance(identifier, LossScale | None):
        raise ValueError(f'loss_scale must be a number, "dynamic" or a LossScale, got {identifier!r}.')
    return identifier
