"""The built-in optimizers of `tf.keras`."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.keras.engine.configuration import list_parameters
from tf1compat.keras.optimizers.base import Optimizer
from tf1compat.train.optimizers.fused import GRADIENT, Rule


class _RuleOptimizer(Optimizer):
    """An optimizer whose update is the `Rule` that `_formula_at` returns."""

    _slot_names: tuple[str, ...] = ()  # in the order of `weights`
    _first_slot_value = 0.0

    def _configure(self, options: dict[str, Any], learning_rate: Any, **hyperparameters: Any) -> None:
        self._hyper |= {"learning_rate": options.get("lr", learning_rate), "decay": self._initial_decay}
        self._hyper |= hyperparameters

    def _create_slots(self, var_list: list[Any]) -> None:
        for name in self._slot_names:
            for variable in var_list:
                self.add_slot(variable, name, ops.constant_initializer(self._first_slot_value))

    def _prepare(self) -> None:
        self._now = {key: self._get_hyper(key) for key in self._hyper if key != "learning_rate"}
        self._now = {key: self._tensor(value, key) for key, value in self._now.items()}
        self._now["learning_rate"] = self._decayed_lr(dtypes.float32)
        self._formula = self._formula_at(self._step, **self._now)

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        raise NotImplementedError

    def _rule(self) -> Rule:
        return self._formula

    def get_config(self) -> dict[str, Any]:
        builtin = next(cls for cls in type(self).__mro__ if cls.__module__ == __name__)
        hyperparameters = {name: self._serialize_hyperparameter(name) for name in self._hyper}
        others = [name for name in list_parameters(builtin) if name not in hyperparameters]
        return super().get_config() | hyperparameters | {name: getattr(self, name) for name in others}


class SGD(_RuleOptimizer):
    """Gradient descent, with momentum if that is given."""

    def __init__(
        self, learning_rate: Any = 0.01, momentum: Any = 0.0, nesterov: bool = False, name: str = "SGD", **kwargs: Any
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate, momentum=momentum)
        self.nesterov, self._plain = nesterov, isinstance(momentum, int | float) and not momentum
        self._slot_names = () if self._plain else ("momentum",)

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        if self._plain:
            return Rule("GradientDescent", [], [now["learning_rate"], GRADIENT])
        inputs = [now["learning_rate"], GRADIENT, now["momentum"]]
        return Rule("KerasMomentum", ["momentum"], inputs, {"use_nesterov": self.nesterov})


class Adam(_RuleOptimizer):
    """Steps by the running mean of the gradient over the root of its running mean square."""

    _moves_absent_rows = True

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = 1e-7,
        amsgrad: bool = False,
        name: str = "Adam",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate, beta_1=beta_1, beta_2=beta_2)
        self.epsilon, self.amsgrad = epsilon or 1e-7, amsgrad
        self._slot_names = ("m", "v", "vhat")[: 3 if amsgrad else 2]

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        betas = [now["beta_1"], now["beta_2"]]
        inputs = [*(beta**step for beta in betas), now["learning_rate"], *betas, self.epsilon, GRADIENT]
        if self.amsgrad:
            return Rule("AdamWithAmsgrad", ["m", "v", "vhat"], inputs)
        return Rule("Adam", ["m", "v"], inputs, {"use_nesterov": False})


class RMSprop(_RuleOptimizer):
    """Divides the gradient by the root of its running mean square, or with `centered`, of its variance."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-7,
        centered: bool = False,
        name: str = "RMSprop",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate, rho=rho, momentum=momentum)
        self.epsilon, self.centered = epsilon or 1e-7, centered
        self._plain = self._moves_absent_rows = isinstance(momentum, int | float) and not momentum
        self._slot_names = ("rms",) + ("momentum",) * (not self._plain) + ("mg",) * centered

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        slots = ["mg"] * self.centered + ["rms"] + ["momentum"] * (not self._plain)
        inputs = [now["learning_rate"], now["rho"], now["momentum"], self.epsilon, GRADIENT]
        return Rule("CenteredRMSProp" if self.centered else "RMSProp", slots, inputs)

    def _whole_update(self, grad: Any, var: Any, rule: Rule | None = None) -> Any:
        if not self._plain:
            return super()._whole_update(grad, var, rule)
        # Without momentum, Keras adds epsilon after taking the root.
        rate, rho = (ops.cast(self._now[key], var.dtype.base_dtype) for key in ("learning_rate", "rho"))

        def advanced(name: str, value: Any) -> Any:
            slot = self.get_slot(var, name)
            return slot.assign(rho * slot + (1 - rho) * value)

        spread = advanced("rms", ops.square(grad))
        spread = spread - ops.square(advanced("mg", grad)) if self.centered else spread
        return var.assign_sub(rate * grad / (ops.sqrt(spread) + self.epsilon), read_value=False)


class Adagrad(_RuleOptimizer):
    """Divides the gradient by the root of the sum of its squares so far."""

    _slot_names = ("accumulator",)

    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: Any = 1e-7,
        name: str = "Adagrad",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate)
        self._first_slot_value, self.epsilon = initial_accumulator_value, 1e-7 if epsilon is None else epsilon
        self.initial_accumulator_value = initial_accumulator_value

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        return Rule(
            "AdagradV2", ["accumulator"], [now["learning_rate"], self.epsilon, GRADIENT], {"update_slots": True}
        )


class Adadelta(_RuleOptimizer):
    """Scales the gradient by the ratio of the running sizes of updates and of gradients."""

    _slot_names = ("accum_grad", "accum_var")

    def __init__(
        self, learning_rate: Any = 0.001, rho: Any = 0.95, epsilon: Any = 1e-7, name: str = "Adadelta", **kwargs: Any
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate, rho=rho)
        self.epsilon = epsilon or 1e-7

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        return Rule("Adadelta", ["accum_grad", "accum_var"], [now["learning_rate"], now["rho"], self.epsilon, GRADIENT])


class Adamax(_RuleOptimizer):
    """Adam with the running maximum of the gradient in place of its root mean square."""

    _slot_names = ("m", "v")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = 1e-7,
        name: str = "Adamax",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate, beta_1=beta_1, beta_2=beta_2)
        self.epsilon = epsilon or 1e-7

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        inputs = [now["beta_1"] ** step, now["learning_rate"], now["beta_1"], now["beta_2"], self.epsilon, GRADIENT]
        return Rule("AdaMax", ["m", "v"], inputs)


def compute_nadam_momentum(beta_1: Any, decay: Any, step: Any) -> Any:
    """Return Nadam's momentum at a step, which rises towards `beta_1`."""
    return beta_1 * (1.0 - 0.5 * ops.pow(0.96, decay * step))


class Nadam(_RuleOptimizer):
    """Adam with Nesterov's momentum."""

    _slot_names = ("m", "v")
    _moves_absent_rows = True
    _m_cache: Any = None  # the product of the momenta so far

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = 1e-7,
        name: str = "Nadam",
        **kwargs: Any,
    ) -> None:
        kwargs["decay"] = kwargs.pop("schedule_decay", kwargs.get("decay", 0.004))
        super().__init__(name, **kwargs)
        self._configure(kwargs, learning_rate, beta_1=beta_1, beta_2=beta_2)
        self.epsilon = epsilon or 1e-7

    def _create_slots(self, var_list: list[Any]) -> None:
        if self._m_cache is None:
            self._m_cache = self.add_weight("momentum_cache", [], initializer="ones")
            self._weights.append(self._m_cache)
        super()._create_slots(var_list)

    def _prepare(self) -> None:
        now = self._now = {key: self._get_hyper(key, dtypes.float32) for key in self._hyper}
        now["momentum"], now["next_momentum"] = (
            compute_nadam_momentum(now["beta_1"], now["decay"], self._step + offset) for offset in (0, 1)
        )
        product = self._m_cache * now["momentum"]
        with control_dependencies([self._m_cache.assign(product, read_value=False)]):
            now["product"] = ops.identity(product)
        now["bias_2"] = 1.0 - now["beta_2"] ** self._step

    def _whole_update(self, grad: Any, var: Any, rule: Rule | None = None) -> Any:
        now = {key: ops.cast(value, var.dtype.base_dtype) for key, value in self._now.items()}
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        m = m.assign(now["beta_1"] * m + (1 - now["beta_1"]) * grad)
        v = v.assign(now["beta_2"] * v + (1 - now["beta_2"]) * ops.square(grad))
        direction = (1 - now["momentum"]) * grad / (1 - now["product"])
        direction += now["next_momentum"] * m / (1 - now["product"] * now["next_momentum"])
        return var.assign_sub(now["learning_rate"] * direction / (ops.sqrt(v / now["bias_2"]) + self.epsilon))


class Ftrl(_RuleOptimizer):
    """Follow-the-regularized-leader, which drives small weights to exactly zero."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        name: str = "Ftrl",
        l2_shrinkage_regularization_strength: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        strengths = l1_regularization_strength, l2_regularization_strength, l2_shrinkage_regularization_strength
        if learning_rate_power > 0 or min(initial_accumulator_value, *strengths) < 0:
            raise ValueError("Ftrl needs learning_rate_power <= 0, and an initial value and strengths >= 0.")
        self._configure(
            kwargs,
            learning_rate,
            learning_rate_power=learning_rate_power,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
        )
        self.initial_accumulator_value = initial_accumulator_value
        self.l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength

    def _create_slots(self, var_list: list[Any]) -> None:
        for variable in var_list:
            self.add_slot(variable, "accumulator", ops.constant_initializer(self.initial_accumulator_value))
            self.add_slot(variable, "linear")

    def _formula_at(self, step: Any, **now: Any) -> Rule:
        strengths = [now["l1_regularization_strength"], now["l2_regularization_strength"]]
        shrinkage = self.l2_shrinkage_regularization_strength
        inputs = [GRADIENT, now["learning_rate"], *strengths, shrinkage, now["learning_rate_power"]]
        return Rule("FtrlV2", ["accumulator", "linear"], inputs)
