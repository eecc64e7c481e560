"""`tf.keras.activations`."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.keras.engine import naming


def linear(x: Any) -> Any:
    """Return `x` as it is."""
    return x


def softmax(x: Any, axis: int = -1) -> Any:
    """Return probabilities along `axis`."""
    if x.shape.ndims == 1:
        raise ValueError("Keras's softmax needs a tensor with a batch axis, not a vector.")
    if x.shape.ndims == 2:
        return nn.softmax(x)
    powers = ops.exp(x - ops.reduce_max(x, axis, keepdims=True))
    return powers / ops.reduce_sum(powers, axis, keepdims=True)


def relu(x: Any, alpha: float = 0.0, max_value: Any = None, threshold: float = 0) -> Any:
    """Return `x` from `threshold` up to `max_value`, and a slope of `alpha` below."""
    if alpha and max_value is None and not threshold:
        return nn.leaky_relu(x, alpha)
    below = nn.relu(-x + threshold if threshold else -x) if alpha else None
    if threshold:
        y = x * ops.cast(ops.greater(x, threshold), x.dtype)
    elif max_value == 6:
        y, max_value = nn.relu6(x), None
    else:
        y = nn.relu(x)
    if max_value is not None:
        y = ops.clip_by_value(y, 0.0, max_value)
    return y if below is None else y - alpha * below


def elu(x: Any, alpha: float = 1.0) -> Any:
    """Return `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""
    y = nn.elu(x)
    return y if alpha == 1 else ops.where(x > 0, y, alpha * y)


def selu(x: Any) -> Any:
    """Return the scaled exponential linear unit."""
    return nn.selu(x)


def softplus(x: Any) -> Any:
    """Return `log(1 + exp(x))`."""
    return nn.softplus(x)


def softsign(x: Any) -> Any:
    """Return `x / (1 + abs(x))`."""
    return nn.softsign(x)


def tanh(x: Any) -> Any:
    """Return the hyperbolic tangent."""
    return ops.tanh(x)


def sigmoid(x: Any) -> Any:
    """Return the logistic function."""
    return ops.sigmoid(x)


def hard_sigmoid(x: Any) -> Any:
    """Return `0.2 * x + 0.5`, clipped to [0, 1]."""
    return ops.clip_by_value(x * 0.2 + 0.5, 0.0, 1.0)


def exponential(x: Any) -> Any:
    """Return `exp(x)`."""
    return ops.exp(x)


def get(identifier: Any) -> Any:
    """Return the activation that a name stands for; None is `linear`."""
    return naming.resolve(identifier, globals(), "activation function") or linear


def serialize(activation: Any) -> Any:
    """Return the name or configuration that `get` takes."""
    return naming.serialize(activation)


def deserialize(name: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(name, custom_objects) or get(name)
