"""Weight decay that is applied to the variables themselves, apart from the gradient."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import control_dependencies
from tf1compat.train.optimizers.optimizer import Optimizer
from tf1compat.train.optimizers.standard import AdamOptimizer, MomentumOptimizer


class DecoupledWeightDecayExtension(Optimizer):
    """Put before an optimizer among a class's bases, it shrinks each variable ahead of its update."""

    def __init__(self, weight_decay: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._weight_decay = weight_decay
        self._decay_var_list: set[Any] = set()

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
        decay_var_list: Any = None,
    ) -> Any:
        """Take one step down `loss`, decaying `decay_var_list`, or by default every variable."""
        self._decay_var_list = set(decay_var_list or ())
        return super().minimize(
            loss,
            global_step,
            var_list,
            gate_gradients,
            aggregation_method,
            colocate_gradients_with_ops,
            name,
            grad_loss,
        )

    def apply_gradients(
        self, grads_and_vars: Any, global_step: Any = None, name: str | None = None, decay_var_list: Any = None
    ) -> Any:
        """Apply gradients, decaying `decay_var_list`, or by default every variable."""
        # This also drops the list that `minimize` was given, as TF 1.15 does.
        self._decay_var_list = set(decay_var_list or ())
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _update_variable(self, grad: Any, var: Any) -> Any:
        if self._decay_var_list and var not in self._decay_var_list:
            return super()._update_variable(grad, var)
        rate = ops.cast(self._call_if_callable(self._weight_decay), var.dtype.base_dtype)
        if isinstance(grad, IndexedSlices):
            rows = ops.gather(var, grad.indices)
            decay = ops.scatter_update(var, grad.indices, rows - rate * rows)
        else:
            decay = var.assign_sub(rate * var)
        with control_dependencies([decay]):
            return super()._update_variable(grad, var)


def extend_with_decoupled_weight_decay(base_optimizer: Any) -> Any:
    """Return a subclass of an optimizer class, whose first argument is the weight decay."""

    class OptimizerWithDecoupledWeightDecay(DecoupledWeightDecayExtension, base_optimizer):
        def __init__(self, weight_decay: Any, *args: Any, **kwargs: Any) -> None:
            base_optimizer.__init__(self, *args, **kwargs)
            self._weight_decay, self._decay_var_list = weight_decay, set()

    return OptimizerWithDecoupledWeightDecay


class AdamWOptimizer(DecoupledWeightDecayExtension, AdamOptimizer):
    """Adam with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        super().__init__(
            weight_decay,
            learning_rate=learning_rate,
            beta1=beta1,
            beta2=beta2,
            epsilon=epsilon,
            use_locking=use_locking,
            name=name,
        )


class MomentumWOptimizer(DecoupledWeightDecayExtension, MomentumOptimizer):
    """Momentum with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(
            weight_decay,
            learning_rate=learning_rate,
            momentum=momentum,
            use_locking=use_locking,
            name=name,
            use_nesterov=use_nesterov,
        )
