"""Variants of Adam and Momentum."""

import math
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.train.optimizers.fused import GRADIENT, FusedOptimizer, Rule
from tf1compat.train.optimizers.standard import AdamOptimizer, MomentumOptimizer


class LazyAdamOptimizer(AdamOptimizer):
    """Adam that, given a sparse gradient, touches only its rows."""

    _moves_absent_rows = False


class AdaMaxOptimizer(LazyAdamOptimizer):
    """Adam with a decaying maximum of the gradient in place of its root mean square."""

    _POWERS = ("beta1",)

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)

    def _rule(self) -> Rule:
        return super()._rule()._replace(name="AdaMax", attrs={})


class NadamOptimizer(AdamOptimizer):
    """Adam with Nesterov's momentum."""

    def _rule(self) -> Rule:
        return super()._rule()._replace(attrs={"use_nesterov": True})

    def _rows_update(self, grad: Any, var: Any, indices: Any) -> Any:
        # The moments of every row decay, but only the given rows of the variable move.
        rule, rows = self._rule(), ops.shape(var)[0]
        present = ops.minimum(ops.unsorted_segment_sum(ops.ones_like(grad), indices, rows), 1)
        dense = ops.unsorted_segment_sum(grad, indices, rows)
        power1, power2, lr, beta1, beta2, epsilon = (ops.cast(x, var.dtype.base_dtype) for x in rule.inputs[:-1])
        m, v = (self.get_slot(var, name) for name in rule.slots)
        new_m, new_v = m * beta1 + dense * (1 - beta1), v * beta2 + dense * dense * (1 - beta2)
        step = (new_m * beta1 + dense * (1 - beta1)) / (ops.sqrt(new_v) + epsilon)
        rate = lr * ops.sqrt(1 - power2) / (1 - power1)
        return ops.group(var.assign_sub(rate * present * step), m.assign(new_m), v.assign(new_v))


class AdamGSOptimizer(AdamOptimizer):
    """Adam that takes its bias corrections from the global step, and keeps no powers of its own."""

    _POWERS = ()

    def __init__(
        self,
        global_step: Any = 0,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)
        self._global_step = global_step

    def _prepare(self) -> None:
        super()._prepare()
        step = ops.cast(ops.identity(self._global_step) + 1, dtypes.float32)
        self._powers = ops.pow(self._beta1_t, step), ops.pow(self._beta2_t, step)

    def _get_beta_accumulators(self) -> Any:
        return self._powers


class LazyAdamGSOptimizer(AdamGSOptimizer):
    """`AdamGSOptimizer` that, given a sparse gradient, touches only its rows."""

    _moves_absent_rows = False


class _SignOptimizer(FusedOptimizer):
    _moves_absent_rows = True

    def __init__(self, formula: str, settings: list[Any], sign_decay_fn: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._formula, self._settings, self._sign_decay_fn = formula, settings, sign_decay_fn

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        self._sign_decay = 1.0 if self._sign_decay_fn is None else self._sign_decay_fn(global_step)
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "m", self._name)

    def _rule(self) -> Rule:
        rate, strength, beta = self._settings
        return Rule(self._formula, ["m"], [rate, strength, self._sign_decay, beta, GRADIENT])


class AddSignOptimizer(_SignOptimizer):
    """Scales the gradient by alpha plus or minus one, as its sign agrees with its running mean's."""

    def __init__(
        self,
        learning_rate: Any = 0.1,
        alpha: Any = 1.0,
        beta: Any = 0.9,
        sign_decay_fn: Callable[..., Any] | None = None,
        use_locking: bool = False,
        name: str = "AddSignOptimizer",
    ) -> None:
        super().__init__("AddSign", [learning_rate, alpha, beta], sign_decay_fn, use_locking, name)


class PowerSignOptimizer(_SignOptimizer):
    """Multiplies or divides the gradient by `base`, as its sign agrees with its running mean's."""

    def __init__(
        self,
        learning_rate: Any = 0.1,
        base: float = math.e,
        beta: Any = 0.9,
        sign_decay_fn: Callable[..., Any] | None = None,
        use_locking: bool = False,
        name: str = "PowerSignOptimizer",
    ) -> None:
        super().__init__("PowerSign", [learning_rate, math.log(base), beta], sign_decay_fn, use_locking, name)


class LARSOptimizer(MomentumOptimizer):
    """Momentum with a rate for each variable, from the ratio of its norm to its dense gradient's."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any = 0.9,
        weight_decay: Any = 0.0001,
        eeta: Any = 0.001,
        epsilon: Any = 0.0,
        name: str = "LARSOptimizer",
        skip_list: Any = None,
        use_nesterov: bool = False,
    ) -> None:
        if momentum < 0 or weight_decay < 0:
            raise ValueError(f"momentum and weight_decay must not be negative: {momentum}, {weight_decay}.")
        super().__init__(learning_rate, momentum, name=name, use_nesterov=use_nesterov)
        self._weight_decay, self._eeta, self._epsilon, self._skip_list = weight_decay, eeta, epsilon, skip_list

    def compute_lr(self, grad: Any, var: Any) -> tuple[Any, Any]:
        """Return a variable's rate, and its gradient with weight decay."""
        rate = ops.cast(self._learning_rate_tensor, var.dtype.base_dtype)
        if any(part in var.name for part in self._skip_list or ()):
            return rate, grad
        size, slope = ops.norm(var), ops.norm(grad)
        trust = self._eeta * size / (slope + self._weight_decay * size + self._epsilon)
        return rate * ops.where((size > 0) & (slope > 0), trust, ops.ones_like(trust)), grad + self._weight_decay * var

    def _whole_update(self, grad: Any, var: Any, rule: Rule | None = None) -> Any:
        rate, grad = self.compute_lr(grad, var)
        return super()._whole_update(
            grad * rate, var, self._rule()._replace(inputs=[1.0, GRADIENT, self._momentum_tensor])
        )
