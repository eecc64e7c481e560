"""Activations as layers."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.keras import activations
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import configure, configured_weight


class _Elementwise(Layer):
    supports_masking = True


class Activation(_Elementwise):
    """Apply an activation, given as a function or by name."""

    def __init__(self, activation: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = activations.get(activation)

    def call(self, inputs: Any) -> Any:
        return self.activation(inputs)


class ReLU(_Elementwise):
    """Rectify, with an optional ceiling, threshold and slope below it."""

    def __init__(self, max_value: Any = None, negative_slope: float = 0, threshold: float = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if (max_value or 0) < 0 or negative_slope < 0:
            raise ValueError("max_value and negative_slope cannot be negative.")
        self.max_value, self.negative_slope, self.threshold = max_value, negative_slope, threshold

    def call(self, inputs: Any) -> Any:
        return activations.relu(inputs, self.negative_slope, self.max_value, self.threshold)


class LeakyReLU(_Elementwise):
    """Rectify, with slope `alpha` below zero."""

    def __init__(self, alpha: float = 0.3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = alpha

    def call(self, inputs: Any) -> Any:
        return activations.relu(inputs, self.alpha)


class ELU(_Elementwise):
    """Apply the exponential linear unit."""

    def __init__(self, alpha: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = alpha

    def call(self, inputs: Any) -> Any:
        return activations.elu(inputs, self.alpha)


class ThresholdedReLU(_Elementwise):
    """Zero the values that do not exceed `theta`."""

    def __init__(self, theta: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.theta = theta

    def call(self, inputs: Any) -> Any:
        return inputs * ops.cast(ops.greater(inputs, self.theta), inputs.dtype)


class Softmax(_Elementwise):
    """Turn scores into probabilities along `axis`."""

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        return nn.softmax(inputs, self.axis)


class PReLU(_Elementwise):
    """Rectify, with trained slopes below zero."""

    def __init__(
        self,
        alpha_initializer: Any = "zeros",
        alpha_regularizer: Any = None,
        alpha_constraint: Any = None,
        shared_axes: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        configure(self, locals())
        self.shared_axes = [shared_axes] if isinstance(shared_axes, int) else shared_axes and list(shared_axes)

    def build(self, input_shape: Any) -> None:
        shape = [1 if axis in (self.shared_axes or ()) else size for axis, size in enumerate(input_shape)]
        self.alpha = configured_weight(self, "alpha", shape[1:])
        self.built = True

    def call(self, inputs: Any) -> Any:
        return nn.relu(inputs) + -self.alpha * nn.relu(-inputs)
