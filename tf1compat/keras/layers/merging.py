"""Layers that combine several inputs into one."""

import functools
import operator
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.keras.backend.algebra import batch_dot
from tf1compat.keras.engine.base_layer import Layer, is_shape_list


class _Merge(Layer):
    exactly_two = False
    supports_masking = True

    def build(self, input_shape: Any) -> None:
        count = len(input_shape) if isinstance(input_shape, list) or is_shape_list(input_shape) else 1
        if count < 2 or (self.exactly_two and count > 2):
            wanted = "exactly" if self.exactly_two else "at least"
            raise ValueError(f"Layer {self.name} takes a list of {wanted} two tensors.")
        self.built = True

    def _combine(self, x: Any, y: Any) -> Any:
        return x + y

    def call(self, inputs: Any) -> Any:
        # Batch axes line up, so an input of lower rank gains axes after its first.
        rank = max(x.shape.ndims or 0 for x in inputs)
        aligned = [functools.reduce(ops.expand_dims, [1] * (rank - (x.shape.ndims or rank)), x) for x in inputs]
        return self._merge_function(aligned)

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(self._combine, inputs)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        masks = [item for item in mask or () if item is not None]
        return functools.reduce(operator.and_, masks) if masks else None


class Add(_Merge):
    """Add the inputs."""


class Subtract(_Merge):
    """Subtract the second input from the first."""

    exactly_two = True

    def _combine(self, x: Any, y: Any) -> Any:
        return x - y


class Multiply(_Merge):
    """Multiply the inputs."""

    def _combine(self, x: Any, y: Any) -> Any:
        return x * y


class Average(_Merge):
    """Take the mean of the inputs."""

    def call(self, inputs: Any) -> Any:
        return super().call(inputs) / len(inputs)


class Maximum(_Merge):
    """Take the largest of the inputs."""

    def _combine(self, x: Any, y: Any) -> Any:
        return ops.maximum(x, y)


class Minimum(_Merge):
    """Take the smallest of the inputs."""

    def _combine(self, x: Any, y: Any) -> Any:
        return ops.minimum(x, y)


class Concatenate(_Merge):
    """Join the inputs along `axis`."""

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        return ops.concat(list(inputs), self.axis)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return None
        full = [ops.ones_like(x, dtypes.bool) for x in inputs]
        full = [
            ones if m is None else ones & (m if m.shape.ndims == ones.shape.ndims else m[..., None])
            for ones, m in zip(full, mask)
        ]
        return ops.reduce_all(ops.concat(full, self.axis), -1)


class Dot(_Merge):
    """Take each example's dot product of two inputs along `axes`."""

    exactly_two = True

    def __init__(self, axes: Any, normalize: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axes, self.normalize = axes, normalize

    def call(self, inputs: Any) -> Any:
        axes = [self.axes] * 2 if isinstance(self.axes, int) else self.axes
        x, y = (nn.l2_normalize(value, axis) if self.normalize else value for value, axis in zip(inputs, axes))
        return batch_dot(x, y, axes)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return None


def concatenate(inputs: Any, axis: int = -1, **kwargs: Any) -> Any:
    """Apply a new `Concatenate` layer."""
    return Concatenate(axis, **kwargs)(inputs)


def dot(inputs: Any, axes: Any, normalize: bool = False, **kwargs: Any) -> Any:
    """Apply a new `Dot` layer."""
    return Dot(axes, normalize, **kwargs)(inputs)


def add(inputs: Any, **kwargs: Any) -> Any:
    """Apply a new `Add` layer."""
    return Add(**kwargs)(inputs)


def subtract(inputs: Any, **kwargs: Any) -> Any:
    """Apply a new `Subtract` layer."""
    return Subtract(**kwargs)(inputs)


def multiply(inputs: Any, **kwargs: Any) -> Any:
    """Apply a new `Multiply` layer."""
    return Multiply(**kwargs)(inputs)


def average(inputs: Any, **kwargs: Any) -> Any:
    """Apply a new `Average` layer."""
    return Average(**kwargs)(inputs)


def maximum(inputs: Any, **kwargs: Any) -> Any:
    """Apply a new `Maximum` layer."""
    return Maximum(**kwargs)(inputs)


def minimum(inputs: Any, **kwargs: Any) -> Any:
    """Apply a new `Minimum` layer."""
    return Minimum(**kwargs)(inputs)
