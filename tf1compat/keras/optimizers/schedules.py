"""`tf.keras.optimizers.schedules`: `tf.train`'s decays as objects that an optimizer calls with its step."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Self

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.variants import with_signature
from tf1compat.train.optimizers import learning_rate_decay


class LearningRateSchedule:
    """A function from a step to a learning rate. Subclasses define `__call__` and `get_config`."""

    def __call__(self, step: Any) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        raise NotImplementedError(f"{type(self).__name__} must define get_config.")

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Return a schedule with these arguments."""
        return cls(**config)


def _define_schedule(class_name: str, decay: Callable[..., Tensor]) -> Any:
    """Return the class whose constructor takes the arguments of `decay`, but for the step."""
    renames = {"learning_rate": "initial_learning_rate"}
    parameters = dict(inspect.signature(decay).parameters)
    step_name = "global_step" if "global_step" in parameters else "x"
    receiver = parameters.pop(step_name).replace(name="self")
    attributes = {name: renames.get(name, name) for name in parameters}

    def construct(self: Any, **arguments: Any) -> None:
        vars(self).update(arguments)

    def compute_rate(self: Any, step: Any) -> Tensor:
        return decay(**{name: getattr(self, attribute) for name, attribute in attributes.items()}, **{step_name: step})

    signature = inspect.Signature([receiver, *(p.replace(name=attributes[name]) for name, p in parameters.items())])
    members = {
        "__init__": with_signature(signature, construct, "__init__", None),
        "__call__": compute_rate,
        "get_config": lambda self: {attribute: getattr(self, attribute) for attribute in attributes.values()},
        "__doc__": decay.__doc__,
    }
    return type(class_name, (LearningRateSchedule,), members)


ExponentialDecay = _define_schedule("ExponentialDecay", learning_rate_decay.exponential_decay)
InverseTimeDecay = _define_schedule("InverseTimeDecay", learning_rate_decay.inverse_time_decay)
PiecewiseConstantDecay = _define_schedule("PiecewiseConstantDecay", learning_rate_decay.piecewise_constant)
PolynomialDecay = _define_schedule("PolynomialDecay", learning_rate_decay.polynomial_decay)
CosineDecay = _define_schedule("CosineDecay", learning_rate_decay.cosine_decay)
CosineDecayRestarts = _define_schedule("CosineDecayRestarts", learning_rate_decay.cosine_decay_restarts)
LinearCosineDecay = _define_schedule("LinearCosineDecay", learning_rate_decay.linear_cosine_decay)
NoisyLinearCosineDecay = _define_schedule("NoisyLinearCosineDecay", learning_rate_decay.noisy_linear_cosine_decay)


def serialize(learning_rate_schedule: LearningRateSchedule) -> Any:
    """Return the configuration that `deserialize` takes."""
    return naming.serialize(learning_rate_schedule)


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    """Return the schedule that a configuration stands for."""
    return naming.custom(config, custom_objects) or naming.resolve(config, globals(), "decay")
