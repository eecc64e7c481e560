"""The optimizers of `tf.train`. Their private attributes have TF's names, since programs read them."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import colocate_with, control_dependencies, get_default_graph
from tf1compat.train.optimizers.fused import GRADIENT, FusedOptimizer, Rule


def _require_positive(name: str, value: float) -> None:
    if value <= 0:
        raise ValueError(f"{name} must be positive, not {value}.")


class _WithLearningRate(FusedOptimizer):
    def __init__(self, learning_rate: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._learning_rate_tensor: Any = None

    def _prepare(self) -> None:
        self._learning_rate_tensor = self._tensor(self._learning_rate, "learning_rate")


class _Regularised(_WithLearningRate):
    _l1_regularization_strength: Any
    _l2_regularization_strength: Any

    def _prepare(self) -> None:
        super()._prepare()
        self._rate_and_strengths = [
            self._learning_rate_tensor,
            self._tensor(self._l1_regularization_strength, "l1_regularization_strength"),
            self._tensor(self._l2_regularization_strength, "l2_regularization_strength"),
        ]


class GradientDescentOptimizer(_WithLearningRate):
    """Steps by the gradient times the learning rate."""

    def __init__(self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> None:
        super().__init__(learning_rate, use_locking, name)

    def _rule(self) -> Rule:
        return Rule("GradientDescent", [], [self._learning_rate_tensor, GRADIENT])


class MomentumOptimizer(_WithLearningRate):
    """Steps by a decaying sum of gradients."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, use_locking, name)
        self._momentum, self._use_nesterov = momentum, use_nesterov

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "momentum", self._name)

    def _prepare(self) -> None:
        super()._prepare()
        self._momentum_tensor = self._tensor(self._momentum, "momentum")

    def _rule(self) -> Rule:
        inputs = [self._learning_rate_tensor, GRADIENT, self._momentum_tensor]
        return Rule("Momentum", ["momentum"], inputs, {"use_nesterov": self._use_nesterov})


class AdamOptimizer(FusedOptimizer):
    """Steps by the running mean of the gradient over the root of its running mean square."""

    _POWERS: tuple[str, ...] = ("beta1", "beta2")
    _moves_absent_rows = True

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name)
        self._lr, self._beta1, self._beta2, self._epsilon = learning_rate, beta1, beta2, epsilon
        self._lr_t: Any = None

    def _get_beta_accumulators(self) -> Any:
        return tuple(self._get_non_slot_variable(f"{beta}_power", get_default_graph()) for beta in self._POWERS)

    def _create_slots(self, var_list: list[Any]) -> None:
        first = min(var_list, key=lambda var: var.name)
        for beta in self._POWERS:
            self._create_non_slot_variable(getattr(self, f"_{beta}"), f"{beta}_power", first)
        for var in var_list:
            self._zeros_slot(var, "m", self._name)
            self._zeros_slot(var, "v", self._name)

    def _prepare(self) -> None:
        self._lr_t = self._tensor(self._lr, "learning_rate")
        self._beta1_t = self._tensor(self._beta1, "beta1")
        self._beta2_t = self._tensor(self._beta2, "beta2")
        self._epsilon_t = self._tensor(self._epsilon, "epsilon")

    def _rule(self) -> Rule:
        inputs = [
            *self._get_beta_accumulators(),
            self._lr_t,
            self._beta1_t,
            self._beta2_t,
            self._epsilon_t,
            GRADIENT,
        ]
        return Rule("Adam", ["m", "v"], inputs, {"use_nesterov": False})

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        advanced = []
        with control_dependencies([ops.group(*update_ops, name="updates")]):
            for beta, power in zip(self._POWERS, self._get_beta_accumulators()):
                with colocate_with(power):
                    advanced.append(power.assign(power * getattr(self, f"_{beta}_t"), self._use_locking))
        return ops.group(*update_ops, *advanced, name=name_scope)


class AdagradOptimizer(_WithLearningRate):
    """Divides each step by the root of the sum of all squared gradients so far."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        _require_positive("initial_accumulator_value", initial_accumulator_value)
        super().__init__(learning_rate, use_locking, name)
        self._initial_accumulator_value = initial_accumulator_value

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, self._initial_accumulator_value, "accumulator", self._name)

    def _rule(self) -> Rule:
        return Rule("Adagrad", ["accumulator"], [self._learning_rate_tensor, GRADIENT], {"update_slots": True})


class AdadeltaOptimizer(FusedOptimizer):
    """Scales the gradient by the ratio of recent step sizes to recent gradient sizes."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name)
        self._lr, self._rho, self._epsilon = learning_rate, rho, epsilon

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "accum", self._name)
            self._zeros_slot(var, "accum_update", self._name)

    def _prepare(self) -> None:
        self._lr_t = self._tensor(self._lr, "lr")
        self._rho_t = self._tensor(self._rho, "rho")
        self._epsilon_t = self._tensor(self._epsilon, "epsilon")

    def _rule(self) -> Rule:
        return Rule("Adadelta", ["accum", "accum_update"], [self._lr_t, self._rho_t, self._epsilon_t, GRADIENT])


class RMSPropOptimizer(_WithLearningRate):
    """Divides the gradient by the root of its running mean square, or with `centered`, of its variance."""

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(learning_rate, use_locking, name)
        self._decay, self._momentum, self._epsilon, self._centered = decay, momentum, epsilon, centered

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, 1, "rms", self._name)
            if self._centered:
                self._zeros_slot(var, "mg", self._name)
            self._zeros_slot(var, "momentum", self._name)

    def _prepare(self) -> None:
        super()._prepare()
        self._decay_tensor = self._tensor(self._decay, "decay")
        self._momentum_tensor = self._tensor(self._momentum, "momentum")
        self._epsilon_tensor = self._tensor(self._epsilon, "epsilon")

    def _rule(self) -> Rule:
        inputs = [
            self._learning_rate_tensor,
            self._decay_tensor,
            self._momentum_tensor,
            self._epsilon_tensor,
            GRADIENT,
        ]
        if self._centered:
            return Rule("CenteredRMSProp", ["mg", "rms", "momentum"], inputs)
        return Rule("RMSProp", ["rms", "momentum"], inputs)


class FtrlOptimizer(_Regularised):
    """Follow-the-regularised-leader, which drives small weights to exactly zero."""

    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, use_locking, name)
        if learning_rate_power > 0:
            raise ValueError(f"learning_rate_power must not be positive, but is {learning_rate_power}.")
        for label, value in (
            ("initial_accumulator_value", initial_accumulator_value),
            ("l1_regularization_strength", l1_regularization_strength),
            ("l2_regularization_strength", l2_regularization_strength),
            ("l2_shrinkage_regularization_strength", l2_shrinkage_regularization_strength),
        ):
            if value < 0:
                raise ValueError(f"{label} must not be negative, but is {value}.")
        self._learning_rate_power, self._initial_accumulator_value = (
            learning_rate_power,
            initial_accumulator_value,
        )
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength
        self._l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength
        self._accum_name, self._linear_name = accum_name, linear_name

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, self._initial_accumulator_value, "accum", self._accum_name or self._name)
            self._zeros_slot(var, "linear", self._linear_name or self._name)

    def _rule(self) -> Rule:
        shrinkage = [self._l2_shrinkage_regularization_strength] if self._l2_shrinkage_regularization_strength else []
        inputs = [GRADIENT, *self._rate_and_strengths, *shrinkage, self._learning_rate_power]
        return Rule("FtrlV2" if shrinkage else "Ftrl", ["accum", "linear"], inputs)


class ProximalGradientDescentOptimizer(_Regularised):
    """Gradient descent, followed by the shrinking that L1 and L2 penalties call for."""

    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(learning_rate, use_locking, name)
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength

    def _rule(self) -> Rule:
        return Rule("ProximalGradientDescent", [], [*self._rate_and_strengths, GRADIENT])


class ProximalAdagradOptimizer(ProximalGradientDescentOptimizer):
    """Adagrad, followed by the shrinking that L1 and L2 penalties call for."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        _require_positive("initial_accumulator_value", initial_accumulator_value)
        super().__init__(learning_rate, l1_regularization_strength, l2_regularization_strength, use_locking, name)
        self._initial_accumulator_value = initial_accumulator_value

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, self._initial_accumulator_value, "accumulator", self._name)

    def _rule(self) -> Rule:
        return Rule("ProximalAdagrad", ["accumulator"], [*self._rate_and_strengths, GRADIENT])


class AdagradDAOptimizer(_Regularised):
    """Adagrad by dual averaging: each weight follows from the sum of all its gradients."""

    def __init__(
        self,
        learning_rate: Any,
        global_step: Any,
        initial_gradient_squared_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "AdagradDA",
    ) -> None:
        _require_positive("initial_gradient_squared_accumulator_value", initial_gradient_squared_accumulator_value)
        super().__init__(learning_rate, use_locking, name)
        self._global_step, self._first_squares = global_step, initial_gradient_squared_accumulator_value
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "gradient_accumulator", self._name)
            self._filled_slot(var, self._first_squares, "gradient_squared_accumulator", self._name)

    def _prepare(self) -> None:
        super()._prepare()
        self._step_number = ops.identity(self._global_step) + 1

    def _rule(self) -> Rule:
        slots = ["gradient_accumulator", "gradient_squared_accumulator"]
        return Rule("AdagradDA", slots, [GRADIENT, *self._rate_and_strengths], uncast=[self._step_number])
