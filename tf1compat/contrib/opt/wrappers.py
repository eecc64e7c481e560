"""Optimizers that add a step of their own to another's."""

from typing import Any

from tf1compat import ops, train
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.train.optimizers.optimizer import Optimizer
from tf1compat.train.optimizers.wrapping import OptimizerWrapper


class MovingAverageOptimizer(OptimizerWrapper):
    """Keeps moving averages of the trained variables, which `swapping_saver` saves in their place."""

    def __init__(
        self, opt: Optimizer, average_decay: Any = 0.9999, num_updates: Any = None, sequential_update: bool = True
    ) -> None:
        super().__init__(opt, False, "MovingAverage")
        self._ema, self._sequential_update = (
            train.ExponentialMovingAverage(average_decay, num_updates),
            sequential_update,
        )
        self._partners: dict[Any, Any] = {}

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        step = self._optimizer.apply_gradients(pairs, global_step=global_step, name=name)
        trained = [var for grad, var in pairs if grad is not None]
        with control_dependencies([step] if self._sequential_update else []):
            averaging = self._ema.apply(trained)
        for var in trained:
            self._partners |= {var: self._ema.average(var), self._ema.average(var): var}
        return ops.group(step, averaging, name="train_with_avg")

    def swapping_saver(self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any) -> Any:
        """Return a Saver that stores each variable under its average's name, and the other way round."""
        if not self._partners:
            raise RuntimeError("Call apply_gradients or minimize before swapping_saver.")
        if not isinstance(var_list, dict):
            named: dict[str, Any] = {}
            for var in ops.global_variables() if var_list is None else var_list:
                part = var._save_slice_info
                named.setdefault(part.full_name if part else var.op.name, []).append(var)
        else:
            named = {
                key: [group] if isinstance(group, ops.Variable) else list(group) for key, group in var_list.items()
            }
        listed = {var for group in named.values() for var in group}
        for var in listed:
            if self._partners.get(var, var) not in listed:
                raise ValueError(
                    f"var_list holds '{var.op.name}', so it must hold '{self._partners[var].op.name}' too."
                )
        swapped = {key: [self._partners.get(var, var) for var in group] for key, group in named.items()}
        saved = {key: group if group[0]._save_slice_info else group[0] for key, group in swapped.items()}
        return train.Saver(saved, name=name, **kwargs)


class VariableClippingOptimizer(OptimizerWrapper):
    """After each update, limits the norms of some variables along the given axes."""

    def __init__(
        self,
        opt: Optimizer,
        vars_to_clip_dims: dict[Any, Any],
        max_norm: Any,
        use_locking: bool = False,
        colocate_clip_ops_with_vars: bool = False,
        name: str = "VariableClipping",
    ) -> None:
        super().__init__(opt, use_locking, name)
        self._axes, self._max_norm = {var: list(axes) for var, axes in vars_to_clip_dims.items()}, max_norm

    def _clip(self, grad: Any, var: Any) -> Any:
        axes = self._axes[var]
        if isinstance(grad, IndexedSlices) and 0 not in axes:
            rows = ops.clip_by_norm(ops.gather(var, grad.indices), self._max_norm, axes)
            return ops.scatter_update(var, grad.indices, rows)
        return var.assign(ops.clip_by_norm(var.read_value(), self._max_norm, axes))

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        with name_scope(name, self._name) as scope:
            step = self._optimizer.apply_gradients(pairs, global_step=global_step)
            with control_dependencies([step]):
                clips = [self._clip(grad, var) for grad, var in pairs if grad is not None and var in self._axes]
            return ops.group(step, *clips, name=scope)


def clip_gradients_by_global_norm(gradients_variables: Any, clip_norm: Any = 20.0) -> tuple[list[Any], Any]:
    """Clip (gradient, variable) pairs to a joint norm; also return that norm as it was."""
    gradients, variables = zip(*gradients_variables)
    clipped, norm = ops.clip_by_global_norm(gradients, clip_norm)
    return list(zip(clipped, variables)), norm
