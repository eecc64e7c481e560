"""`tf.keras.constraints`: projections applied to a variable after each update."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.state import epsilon


def _norms(w: Any, axis: Any) -> Any:
    return ops.sqrt(ops.reduce_sum(ops.square(w), axis, keepdims=True))


class Constraint:
    """A function from a variable's value to an allowed one."""

    def __call__(self, w: Any) -> Any:
        return w

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return dict(vars(self))


class MaxNorm(Constraint):
    """Shrink vectors along `axis` that are longer than `max_value`."""

    def __init__(self, max_value: float = 2, axis: Any = 0) -> None:
        self.max_value, self.axis = max_value, axis

    def __call__(self, w: Any) -> Any:
        return MinMaxNorm(0.0, self.max_value, axis=self.axis)(w)


class MinMaxNorm(Constraint):
    """Move the lengths of vectors along `axis` towards a range, by the fraction `rate`."""

    def __init__(self, min_value: float = 0.0, max_value: float = 1.0, rate: float = 1.0, axis: Any = 0) -> None:
        self.min_value, self.max_value, self.rate, self.axis = min_value, max_value, rate, axis

    def __call__(self, w: Any) -> Any:
        norms = _norms(w, self.axis)
        wanted = self.rate * ops.clip_by_value(norms, self.min_value, self.max_value) + (1 - self.rate) * norms
        return w * (wanted / (epsilon() + norms))


class UnitNorm(Constraint):
    """Give vectors along `axis` length one."""

    def __init__(self, axis: Any = 0) -> None:
        self.axis = axis

    def __call__(self, w: Any) -> Any:
        return w / (epsilon() + _norms(w, self.axis))


class NonNeg(Constraint):
    """Set negative elements to zero."""

    def __call__(self, w: Any) -> Any:
        return ops.maximum(w, 0.0)


class RadialConstraint(Constraint):
    """Make each ring of a square convolution kernel constant, at the value of a diagonal element."""

    def __call__(self, w: Any) -> Any:
        if w.shape.ndims != 4:
            raise ValueError(f"RadialConstraint needs a kernel of rank 4, got shape {w.shape}.")
        size = w.shape.as_list()[0]
        distances = np.abs(np.arange(size) - (size - 1) / 2).astype(int)
        diagonal = size // 2 + np.maximum.outer(distances, distances)
        return ops.gather_nd(w, np.stack([diagonal, diagonal], -1))


radial_constraint = RadialConstraint
max_norm, min_max_norm, unit_norm, non_neg = MaxNorm, MinMaxNorm, UnitNorm, NonNeg
maxnorm, unitnorm, nonneg = MaxNorm, UnitNorm, NonNeg  # Keras 1's names


def get(identifier: Any) -> Any:
    """Return the constraint that a name or configuration stands for."""
    return naming.resolve(identifier, globals(), "constraint")


def serialize(constraint: Any) -> Any:
    """Return the name or configuration that `get` takes."""
    return naming.serialize(constraint)


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(config, custom_objects) or get(config)
