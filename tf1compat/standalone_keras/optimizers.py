"""`keras.optimizers`: plain assignments from `get_updates`, with `lr` and the other settings as variables."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from tf1compat import ops
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import optimizers as tf_optimizers
from tf1compat.keras.backend import values
from tf1compat.keras.engine import naming, state
from tf1compat.keras.engine.configuration import list_parameters
from tf1compat.keras.optimizers.standard import compute_nadam_momentum

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "Adamax", "Nadam", "Optimizer", "RMSprop"]
# From a gradient and the slots' values: the step to subtract, and the slots' new values.
StepRule = Callable[..., tuple[Tensor, ...]]


def clip_norm(g: Any, c: float, n: Tensor) -> Tensor:
    """Scale the gradient `g` down by `c / n` if the norm `n` is at least `c`."""
    return g * (c / ops.maximum(n, c)) if c > 0 else g


class Optimizer:
    """The base of optimizers. Subclasses define `get_updates`."""

    def __init__(self, **kwargs: Any) -> None:
        if unknown := kwargs.keys() - {"clipnorm", "clipvalue"}:
            raise TypeError(f"Unexpected keyword arguments passed to optimizer: {sorted(unknown)}")
        vars(self).update(kwargs)
        self.updates: list[Any] = []
        self.weights: list[Any] = []

    def get_updates(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        """Return the ops that take one step down `loss`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_updates.")

    def get_gradients(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        """Return the gradients, with their global norm and their values clipped as configured."""
        gradients = values.gradients(loss, params)
        if unreached := [variable.name for variable, gradient in zip(params, gradients) if gradient is None]:
            raise ValueError(f"An operation has `None` for gradient: the loss has no gradient for {unreached}.")
        if (limit := getattr(self, "clipnorm", None)) and gradients:
            gradients = [ops.convert_to_tensor(gradient) for gradient in gradients]
            norm = ops.sqrt(ops.add_n([ops.reduce_sum(ops.square(gradient)) for gradient in gradients]))
            gradients = [clip_norm(gradient, limit, norm) for gradient in gradients]
        if limit := getattr(self, "clipvalue", None):
            gradients = [ops.clip_by_value(ops.convert_to_tensor(gradient), -limit, limit) for gradient in gradients]
        return gradients

    def get_weights(self) -> list[np.ndarray]:
        """Return the values of `weights`."""
        return state.batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Set `weights`."""
        state.assign_weights(self.weights, list(weights), f"Optimizer {type(self).__name__}")

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {key: getattr(self, key) for key in ("clipnorm", "clipvalue") if hasattr(self, key)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Return an optimizer with these arguments."""
        return cls(**config)


class _SlotOptimizer(Optimizer):
    """An optimizer that applies the `StepRule` from `_create_rule` to each variable."""

    _slot_count = 1
    _saves_iterations = True
    _variable_names = ("lr", "decay", "momentum", "beta_1", "beta_2")
    lr: Any
    decay: Any
    epsilon: float
    beta_1: Any
    beta_2: Any

    def _configure(self, arguments: dict[str, Any]) -> None:
        settings = {name: value for name, value in arguments.items() if name not in ("self", "kwargs", "__class__")}
        options = dict(arguments["kwargs"])
        settings["lr"] = options.pop("learning_rate", settings["lr"])  # Keras 2.3's name
        Optimizer.__init__(self, **options)
        self.initial_decay = settings.get("decay", 0.0)
        settings["epsilon"] = state.epsilon() if settings.get("epsilon") is None else settings["epsilon"]
        with name_scope(type(self).__name__):
            self.iterations = values.variable(0, "int64", "iterations")
            for name, value in settings.items():
                setattr(self, name, values.variable(value, name=name) if name in self._variable_names else value)

    learning_rate = property(lambda self: self.lr, lambda self, value: setattr(self, "lr", value))

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        raise NotImplementedError

    def get_updates(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        gradients = self.get_gradients(loss, params)
        count = ops.cast(self.iterations, state.floatx())
        rate = self.lr / (1.0 + self.decay * count) if self.initial_decay > 0 else self.lr
        with control_dependencies([count]):
            self.updates = [self.iterations.assign_add(1)]
        rule = self._create_rule(rate, count + 1)
        slots = [[values.zeros(p.shape, p.dtype.base_dtype) for p in params] for _ in range(self._slot_count)]
        self.weights = [self.iterations] * self._saves_iterations + [slot for group in slots for slot in group]
        for parameter, gradient, *own_slots in zip(params, gradients, *slots):
            step, *new_values = rule(ops.convert_to_tensor(gradient), *map(ops.convert_to_tensor, own_slots))
            constraint = getattr(parameter, "constraint", None) or (lambda value: value)
            self.updates += [ops.assign(slot, value) for slot, value in zip(own_slots, new_values)]
            self.updates.append(ops.assign(parameter, constraint(parameter - step)))
        return self.updates

    def set_weights(self, weights: Sequence[Any]) -> None:
        # Keras 2.3 and tf.keras save the count of steps for every optimizer.
        has_extra_count = not self._saves_iterations and len(weights) == len(self.weights) + 1
        super().set_weights(weights[has_extra_count:])

    def get_config(self) -> dict[str, Any]:
        builtin = next(cls for cls in type(self).__mro__ if cls.__module__ == __name__)
        config = {name: getattr(self, name) for name in list_parameters(builtin)}
        numbers = {name: float(values.get_value(value)) for name, value in config.items() if ops.is_tensor(value)}
        return super().get_config() | config | numbers


class SGD(_SlotOptimizer):
    """Gradient descent with momentum."""

    momentum: Any
    nesterov: bool

    def __init__(
        self, lr: float = 0.01, momentum: float = 0.0, decay: float = 0.0, nesterov: bool = False, **kwargs: Any
    ) -> None:
        self._configure(locals())

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        def compute_step(gradient: Tensor, velocity: Tensor) -> tuple[Tensor, ...]:
            velocity = self.momentum * velocity - rate * gradient
            return rate * gradient - self.momentum * velocity if self.nesterov else -velocity, velocity

        return compute_step


def _blend(average: Tensor, value: Tensor, decay: Any) -> Tensor:
    return decay * average + (1.0 - decay) * value


class RMSprop(_SlotOptimizer):
    """Divides the gradient by the root of its running mean square."""

    _saves_iterations = False
    _variable_names = ("lr", "decay", "rho")  # type: ignore[assignment]
    rho: Any

    def __init__(
        self, lr: float = 0.001, rho: float = 0.9, epsilon: float | None = None, decay: float = 0.0, **kwargs: Any
    ) -> None:
        self._configure(locals())

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        def compute_step(gradient: Tensor, square: Tensor) -> tuple[Tensor, ...]:
            square = _blend(square, ops.square(gradient), self.rho)
            return rate * gradient / (ops.sqrt(square) + self.epsilon), square

        return compute_step


class Adagrad(_SlotOptimizer):
    """Divides the gradient by the root of the sum of its squares so far."""

    _saves_iterations = False

    def __init__(self, lr: float = 0.01, epsilon: float | None = None, decay: float = 0.0, **kwargs: Any) -> None:
        self._configure(locals())

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        def compute_step(gradient: Tensor, total: Tensor) -> tuple[Tensor, ...]:
            total += ops.square(gradient)
            return rate * gradient / (ops.sqrt(total) + self.epsilon), total

        return compute_step


class Adadelta(_SlotOptimizer):
    """Scales the gradient by the ratio of the running sizes of updates and of gradients."""

    _slot_count, _saves_iterations = 2, False
    rho: float

    def __init__(
        self, lr: float = 1.0, rho: float = 0.95, epsilon: float | None = None, decay: float = 0.0, **kwargs: Any
    ) -> None:
        self._configure(locals())

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        def compute_step(gradient: Tensor, square: Tensor, update_square: Tensor) -> tuple[Tensor, ...]:
            square = _blend(square, ops.square(gradient), self.rho)
            update = gradient * ops.sqrt(update_square + self.epsilon) / ops.sqrt(square + self.epsilon)
            return rate * update, square, _blend(update_square, ops.square(update), self.rho)

        return compute_step


class Adam(_SlotOptimizer):
    """Steps by the running mean of the gradient over the root of its running mean square."""

    amsgrad: bool

    def __init__(
        self,
        lr: float = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float | None = None,
        decay: float = 0.0,
        amsgrad: bool = False,
        **kwargs: Any,
    ) -> None:
        self._configure(locals())
        self._slot_count = 3 if amsgrad else 2

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        corrected_rate = rate * (ops.sqrt(1.0 - ops.pow(self.beta_2, step)) / (1.0 - ops.pow(self.beta_1, step)))

        def compute_step(gradient: Tensor, mean: Tensor, square: Tensor, *peak: Tensor) -> tuple[Tensor, ...]:
            mean, square = _blend(mean, gradient, self.beta_1), _blend(square, ops.square(gradient), self.beta_2)
            bound = ops.maximum(peak[0], square) if peak else square
            return corrected_rate * mean / (ops.sqrt(bound) + self.epsilon), mean, square, bound

        return compute_step

    def get_updates(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        updates = super().get_updates(loss, params)
        # Model files hold a placeholder for each of AMSGrad's slots.
        self.weights += [values.zeros([1]) for _ in params if not self.amsgrad]
        return updates

    def set_weights(self, weights: Sequence[Any]) -> None:
        missing_count = len(self.weights) - len(weights)  # tf.keras and Keras 2.0 write no placeholders.
        super().set_weights([*weights, *[np.zeros(1)] * (missing_count * (missing_count == len(self.weights) // 3))])


class Adamax(_SlotOptimizer):
    """Adam with the running maximum of the gradient in place of its root mean square."""

    _slot_count = 2

    def __init__(
        self,
        lr: float = 0.002,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float | None = None,
        decay: float = 0.0,
        **kwargs: Any,
    ) -> None:
        self._configure(locals())

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        corrected_rate = rate / (1.0 - ops.pow(self.beta_1, step))

        def compute_step(gradient: Tensor, mean: Tensor, peak: Tensor) -> tuple[Tensor, ...]:
            mean, peak = _blend(mean, gradient, self.beta_1), ops.maximum(self.beta_2 * peak, ops.abs(gradient))
            return corrected_rate * mean / (peak + self.epsilon), mean, peak

        return compute_step


class Nadam(_SlotOptimizer):
    """Adam with Nesterov's momentum."""

    _slot_count = 2
    schedule_decay: float

    def __init__(
        self,
        lr: float = 0.002,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float | None = None,
        schedule_decay: float = 0.004,
        **kwargs: Any,
    ) -> None:
        self._configure(locals())
        self.m_schedule = values.variable(1.0, name="m_schedule")

    def _create_rule(self, rate: Tensor, step: Tensor) -> StepRule:
        momentum, following = (compute_nadam_momentum(self.beta_1, self.schedule_decay, step + n) for n in (0, 1))
        product = self.m_schedule * momentum
        self.updates.append(ops.assign(self.m_schedule, product))

        def compute_step(gradient: Tensor, mean: Tensor, square: Tensor) -> tuple[Tensor, ...]:
            mean, square = _blend(mean, gradient, self.beta_1), _blend(square, ops.square(gradient), self.beta_2)
            direction = (1.0 - momentum) * gradient / (1.0 - product) + following * mean / (1.0 - product * following)
            return (
                rate * direction / (ops.sqrt(square / (1.0 - ops.pow(self.beta_2, step))) + self.epsilon),
                mean,
                square,
            )

        return compute_step


sgd, rmsprop, adagrad, adadelta, adam, adamax, nadam = SGD, RMSprop, Adagrad, Adadelta, Adam, Adamax, Nadam


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Return the optimizer that a name or configuration stands for."""
    name = config["class_name"] if isinstance(config, dict) else config
    if isinstance(config, dict) and "name" in config.get("config", ()):  # tf.keras wrote it.
        return tf_optimizers.deserialize(config, custom_objects)
    known = {name: {key.lower(): globals()[key] for key in __all__}.get(name.lower())}
    return naming.custom(config, custom_objects) or naming.resolve(config, known, "optimizer")


def get(identifier: Any) -> Any:
    """Return the optimizer for a name, a configuration or a `tf.train` optimizer."""
    return deserialize(identifier) if isinstance(identifier, str | dict) else tf_optimizers.get(identifier)
