"""`keras.initializers`. They take their seeds from NumPy's global generator, so `np.random.seed` fixes the weights."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from tf1compat.graph.nodes import Tensor
from tf1compat.keras import initializers as tf_initializers
from tf1compat.keras.backend import values
from tf1compat.keras.engine import naming
from tf1compat.ops.random.initializers import compute_fans

Shape = Sequence[int]
_TRUNCATED_DEVIATION = 0.87962566103423978  # of a standard normal cut off at 2


class Initializer:
    """A function from a shape to a variable's first value."""

    def __call__(self, shape: Shape, dtype: Any = None, partition_info: Any = None) -> Any:
        return self._create(tuple(map(int, shape)), dtype)

    def _create(self, shape: Shape, dtype: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return dict(vars(self)) if dataclasses.is_dataclass(self) else {}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Return an initializer with these arguments, which `tf.keras` may have written."""
        return cls(**{key: value for key, value in config.items() if key != "dtype"})


class Zeros(Initializer):
    """All zeros."""

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        return values.constant(0, dtype, shape)


class Ones(Initializer):
    """All ones."""

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        return values.constant(1, dtype, shape)


@dataclasses.dataclass(eq=False)
class Constant(Initializer):
    """The given value or values."""

    value: Any = 0

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        return values.constant(self.value, dtype, shape)


@dataclasses.dataclass(eq=False)
class RandomUniform(Initializer):
    """Evenly spread over a range."""

    minval: float = -0.05
    maxval: float = 0.05
    seed: int | None = None

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        return values.random_uniform(shape, self.minval, self.maxval, dtype, self.seed)


@dataclasses.dataclass(eq=False)
class RandomNormal(Initializer):
    """Normally distributed."""

    mean: float = 0.0
    stddev: float = 0.05
    seed: int | None = None

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        return values.random_normal(shape, self.mean, self.stddev, dtype, self.seed)


class TruncatedNormal(RandomNormal):
    """Normally distributed, within two deviations of the mean."""

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        return values.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


@dataclasses.dataclass(eq=False)
class VarianceScaling(Initializer):
    """Random, with a variance of `scale` over the number of inputs, of outputs, or their mean."""

    scale: float = 1.0
    mode: str = "fan_in"
    distribution: str = "normal"
    seed: int | None = None

    def __post_init__(self) -> None:
        self.mode, self.distribution = self.mode.lower(), self.distribution.lower().removeprefix("truncated_")
        if (
            self.scale <= 0
            or self.mode not in ("fan_in", "fan_out", "fan_avg")
            or self.distribution not in ("normal", "uniform")
        ):
            raise ValueError(f"Invalid scale, mode or distribution in {self}.")

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        fan_in, fan_out = compute_fans(shape) if 2 <= len(shape) <= 5 else [math.sqrt(math.prod(shape))] * 2
        fan = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        variance = self.scale / max(1.0, fan)
        if self.distribution == "normal":
            return values.truncated_normal(shape, 0.0, math.sqrt(variance) / _TRUNCATED_DEVIATION, dtype, self.seed)
        return values.random_uniform(shape, -math.sqrt(3 * variance), math.sqrt(3 * variance), dtype, self.seed)


@dataclasses.dataclass(eq=False)
class Orthogonal(Initializer):
    """A random matrix with orthonormal rows or columns, times `gain`."""

    gain: float = 1.0
    seed: int | None = None

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        if self.seed is not None:
            np.random.seed(self.seed)
        sample = np.random.normal(0.0, 1.0, (math.prod(shape[:-1]), shape[-1]))
        left, _, right = np.linalg.svd(sample, full_matrices=False)
        return values.constant(self.gain * (left if left.shape == sample.shape else right).reshape(shape), dtype)


@dataclasses.dataclass(eq=False)
class Identity(Initializer):
    """Identity matrices side by side, times `gain`."""

    gain: float = 1.0

    def _create(self, shape: Shape, dtype: Any) -> Tensor:
        if len(shape) != 2 or max(shape) % min(shape):
            raise ValueError(f"Identity needs a matrix whose long side is a multiple of the short, got shape {shape}.")
        return values.constant(self.gain * np.tile(np.eye(min(shape)), [size // min(shape) for size in shape]), dtype)


def _define_scaling(scale: float, mode: str, distribution: str) -> Callable[..., VarianceScaling]:
    def create_initializer(seed: int | None = None) -> VarianceScaling:
        """Return a VarianceScaling with the settings that this name stands for."""
        return VarianceScaling(scale, mode, distribution, seed)

    return create_initializer


glorot_normal, glorot_uniform = _define_scaling(1.0, "fan_avg", "normal"), _define_scaling(1.0, "fan_avg", "uniform")
lecun_normal, lecun_uniform = _define_scaling(1.0, "fan_in", "normal"), _define_scaling(1.0, "fan_in", "uniform")
he_normal, he_uniform = _define_scaling(2.0, "fan_in", "normal"), _define_scaling(2.0, "fan_in", "uniform")
GlorotNormal, GlorotUniform = tf_initializers.GlorotNormal, tf_initializers.GlorotUniform
zero = zeros = Zeros
one = ones = Ones
uniform = random_uniform = RandomUniform
normal = random_normal = RandomNormal
constant, truncated_normal, identity, orthogonal = Constant, TruncatedNormal, Identity, Orthogonal
_compute_fans = compute_fans


def get(identifier: Any) -> Any:
    """Return the initializer that a name or configuration stands for."""
    return naming.resolve(identifier, globals(), "initializer", factories=True)


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(config, custom_objects) or get(config)
