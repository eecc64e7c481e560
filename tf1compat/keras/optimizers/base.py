"""The base of `tf.keras`'s optimizers. Programs subclass it, so its underscore methods are TF's as well."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import control_dependencies, get_default_graph, init_scope, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import initializers, optimizers
from tf1compat.keras.engine import naming, state
from tf1compat.keras.optimizers import schedules
from tf1compat.ops.autodiff import entry_points
from tf1compat.train.optimizers.fused import FusedOptimizer
from tf1compat.train.saving.object_graph import Trackable

_BUILTIN_NAMES = ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam", "Ftrl")


class Optimizer(FusedOptimizer):
    """Keeps its hyperparameters and its count of steps in variables, which are made on first use."""

    _HAS_AGGREGATE_GRAD = False

    def __init__(self, name: str, **kwargs: Any) -> None:
        super().__init__(False, name)
        if unknown := kwargs.keys() - {"lr", "decay", "clipnorm", "clipvalue"}:
            raise TypeError(f"Unexpected keyword arguments passed to optimizer: {sorted(unknown)}")
        for key, value in kwargs.items():
            if isinstance(value, int | float) and value < 0:
                raise ValueError(f"Expected {key} >= 0, got {value}.")
        self._hyper: dict[str, Any] = {}
        self._weights: list[Any] = []
        self._iterations: Any = None
        self._initial_decay = kwargs.get("decay", 0.0)
        vars(self).update({key: kwargs[key] for key in ("clipnorm", "clipvalue") if key in kwargs})

    # Hyperparameters

    def __getattr__(self, name: str) -> Any:
        key = "learning_rate" if name == "lr" else name
        if key not in vars(self).get("_hyper", ()):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return self._get_hyper(key)

    def __setattr__(self, name: str, value: Any) -> None:
        if (key := "learning_rate" if name == "lr" else name) in vars(self).get("_hyper", ()):
            self._set_hyper(key, value)
        else:
            super().__setattr__(name, value)

    def _set_hyper(self, name: str, value: Any) -> None:
        if isinstance(self._hyper.get(name), ops.Variable) and not (callable(value) or ops.is_tensor(value)):
            state.batch_set_value([(self._hyper[name], value)])
        else:
            self._hyper[name] = value

    def _create_hypers(self) -> None:
        for name, value in sorted(self._hyper.items()):
            if not (ops.is_tensor(value) or callable(value)):
                self._hyper[name] = self._create_named_variable(name, float(value), dtypes.float32)

    def _get_hyper(self, name: str, dtype: Any = None) -> Any:
        self._create_hypers()
        value = self._hyper[name]
        if isinstance(value, schedules.LearningRateSchedule):
            return value
        value = value() if callable(value) else value
        return value if dtype is None else ops.cast(value, dtype)

    def _serialize_hyperparameter(self, hyperparameter_name: str) -> Any:
        value = self._hyper[hyperparameter_name]
        if isinstance(value, schedules.LearningRateSchedule):
            return naming.serialize(value)
        return state.batch_get_value([value])[0] if ops.is_tensor(value) else self._call_if_callable(value)

    def _decayed_lr(self, var_dtype: Any) -> Tensor:
        rate = self._get_hyper("learning_rate")
        rate = ops.cast(rate(self.iterations) if callable(rate) else rate, var_dtype)
        if not self._initial_decay:
            return rate
        return rate / (1.0 + self._get_hyper("decay", var_dtype) * ops.cast(self.iterations, var_dtype))

    # Variables

    def _create_named_variable(self, name: str, value: Any, dtype: Any) -> Any:
        with init_scope():
            variable = state.track_variable(ops.Variable(value, False, name=name, dtype=dtype, use_resource=True))
            self._non_slot_dict[name, get_default_graph()] = variable  # Object checkpoints save these by name.
        return variable

    @property
    def iterations(self) -> Any:
        if self._iterations is None:
            self._iterations = self._create_named_variable("iter", 0, dtypes.int64)
            self._weights.insert(0, self._iterations)
        return self._iterations

    @iterations.setter
    def iterations(self, variable: Any) -> None:
        if self._iterations is not None:
            raise RuntimeError("`iterations` cannot be set after the optimizer has created its weights.")
        self._iterations = variable
        self._weights.insert(0, variable)

    def add_weight(self, name: str, shape: Any, dtype: Any = None, initializer: Any = "zeros", **unused: Any) -> Any:
        """Make a variable that belongs to no single weight of the model."""
        dtype = dtypes.as_dtype(dtype or dtypes.float32)
        fill = initializers.get(initializer) if isinstance(initializer, str) else initializer
        return self._create_named_variable(
            name, functools.partial(fill, shape, dtype=dtype) if callable(fill) else fill, dtype
        )

    def add_slot(self, var: Any, slot_name: str, initializer: Any = "zeros") -> Any:
        """Make a variable of the shape of `var`, unless that slot exists."""

        def create_slot(_: Any) -> Any:
            fill = initializers.get(initializer) if isinstance(initializer, str) else initializer
            dtype, name = var.dtype.base_dtype, f"{var.name.partition(':')[0]}/{slot_name}"
            value = fill(var.shape.as_list(), dtype=dtype) if callable(fill) else fill
            slot = ops.Variable(value, False, name=name, use_resource=hasattr(var, "handle"))
            self._weights.append(state.track_variable(slot))
            return slot

        with init_scope():
            return self._slot_from(create_slot, var, slot_name)

    def variables(self) -> list[Any]:
        """Return the count of steps, and then the slots."""
        return list(self._weights)

    weights = property(variables)

    def get_weights(self) -> list[np.ndarray]:
        """Return the values of `weights`."""
        return state.batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Set `weights`. Standalone Keras's layouts, which lack the count or end with unused slots, fit too."""
        values, count = list(weights), len(self.weights)
        if len(values) == count - 1:
            values.insert(0, np.array(0))
        elif count > 1 and len(values) == 3 * ((count - 1) // 2) + 1 and self.get_slot_names() == ["m", "v"]:
            values = values[:count]
        state.assign_weights(self.weights, values, f"Optimizer {self._name}")

    # Steps

    def get_gradients(self, loss: Any, params: Any) -> list[Any]:
        """Return the gradient for each variable, clipped as `clipnorm` and `clipvalue` say."""
        gradients = entry_points.gradients(loss, params := nest.flatten(params))
        if unreached := [variable.name for variable, gradient in zip(params, gradients) if gradient is None]:
            raise ValueError(f"The loss has no gradient for {unreached}: some op on the way is not differentiable.")
        return [self._clip(gradient) for gradient in gradients]

    def _clip(self, gradient: Any) -> Any:
        if gradient is not None and (norm := getattr(self, "clipnorm", None)) is not None:
            gradient = ops.clip_by_norm(gradient, norm)
        if gradient is not None and (bound := getattr(self, "clipvalue", None)) is not None:
            gradient = ops.clip_by_value(gradient, -bound, bound)
        return gradient

    def get_updates(self, loss: Any, params: Any) -> list[Any]:
        """Return a list of the op that takes one step down `loss`."""
        if not params:
            return [self.iterations.assign_add(1, read_value=False)]
        return [self.apply_gradients(zip(self.get_gradients(loss, params), params))]

    def minimize(self, loss: Any, var_list: Any, grad_loss: Any = None, name: str | None = None) -> Any:  # type: ignore[override]
        """Return an op that takes one step down the loss that the function `loss` builds."""
        pairs = self.compute_gradients(loss, self._call_if_callable(var_list), grad_loss=grad_loss)
        return self.apply_gradients([(self._clip(gradient), variable) for gradient, variable in pairs], name)

    def apply_gradients(self, grads_and_vars: Any, name: str | None = None) -> Any:  # type: ignore[override]
        """Return an op that updates each variable by its gradient, and counts the step."""
        with name_scope(self._name):
            self._step = ops.cast(self.iterations, dtypes.float32) + 1.0
            self._create_hypers()
            self._apply_state: dict[Any, dict[str, Any]] = {}
            with control_dependencies([self._step]):
                return super().apply_gradients(grads_and_vars, self.iterations, name)

    def _prepare_local(self, var_device: str, var_dtype: Any, apply_state: dict[Any, dict[str, Any]]) -> None:
        if "learning_rate" in self._hyper:
            apply_state[var_device, var_dtype]["lr_t"] = self._decayed_lr(var_dtype)

    def _fallback_apply_state(self, var_device: str, var_dtype: Any) -> dict[str, Any]:
        if (key := (var_device, var_dtype)) not in self._apply_state:
            self._apply_state[key] = {}
            self._prepare_local(var_device, var_dtype, self._apply_state)
        return self._apply_state[key]

    def _update_variable(self, grad: Any, var: Any) -> Any:
        if "apply_state" in inspect.signature(self._resource_apply_dense).parameters:
            self._fallback_apply_state(var.device, var.dtype.base_dtype)
            for name in ("_resource_apply_dense", "_resource_apply_sparse"):
                method = getattr(type(self), name)
                if "apply_state" in inspect.signature(method).parameters:
                    vars(self)[name] = functools.partial(method, self, apply_state=self._apply_state)
        return super()._update_variable(grad, var)

    def _resource_scatter_add(self, x: Any, i: Any, v: Any) -> Tensor:
        with control_dependencies([ops.scatter_add(x, i, v)]):
            return x.read_value()

    def _resource_scatter_update(self, x: Any, i: Any, v: Any) -> Tensor:
        with control_dependencies([ops.scatter_update(x, i, v)]):
            return x.read_value()

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {"name": self._name} | {key: vars(self)[key] for key in ("clipnorm", "clipvalue") if key in vars(self)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        """Return an optimizer with these arguments."""
        config = {"learning_rate" if key == "lr" else key: value for key, value in config.items()}
        if isinstance(config.get("learning_rate"), dict):
            config["learning_rate"] = schedules.deserialize(config["learning_rate"], custom_objects)
        return cls(**config)


class TFOptimizer(Trackable):
    """Lets a Keras model train with a `tf.train` optimizer."""

    def __init__(self, optimizer: Any, iterations: Any = None) -> None:
        self.optimizer = optimizer
        if iterations is None:
            with name_scope(type(self).__name__):
                iterations = ops.Variable(0, False, name="iterations", dtype=dtypes.int64, use_resource=True)
                state.track_variable(iterations)
        self.global_step = self.iterations = iterations

    def get_updates(self, loss: Any, params: Any) -> list[Any]:
        """Return a list of the op that takes one step down `loss`."""
        if not params:
            return [self.iterations.assign_add(1)]
        known_count = len(ops.global_variables())
        step = self.optimizer.apply_gradients(self.optimizer.compute_gradients(loss, params), self.iterations)
        for variable in ops.global_variables()[known_count:]:
            state.track_variable(variable)
        return [step]

    def apply_gradients(self, grads: Any) -> Any:
        """Return an op that applies pairs of a gradient and a variable."""
        return self.optimizer.apply_gradients(grads, self.iterations)


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    """Return the optimizer that a name or configuration stands for."""
    known = {key: getattr(optimizers, name) for name in _BUILTIN_NAMES for key in (name, name.lower(), name.upper())}
    known |= {name.capitalize(): known[name] for name in _BUILTIN_NAMES} | {"RMSProp": known["RMSprop"]}
    return naming.custom(config, custom_objects) or naming.resolve(config, known, "optimizer")


def serialize(optimizer: Any) -> Any:
    """Return the configuration that `deserialize` takes."""
    return naming.serialize(optimizer)


def get(identifier: Any) -> Any:
    """Return the Keras optimizer for a name, a configuration or a `tf.train` optimizer."""
    if isinstance(identifier, str | dict):
        return deserialize(identifier)
    if not inspect.isclass(identifier):
        if hasattr(identifier, "get_updates"):
            return identifier
        if hasattr(identifier, "compute_gradients"):
            return TFOptimizer(identifier)
    raise ValueError(f"Could not interpret optimizer identifier: {identifier!r}")
