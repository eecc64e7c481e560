"""Initialisers: objects that, called with a shape, build a variable's first value."""

import inspect
import math
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.random.draws import random_normal, random_uniform, truncated_normal
from tf1compat.ops.raw_ops import raw

_TRUNCATED_DEVIATION = 0.87962566103423978  # of a standard normal cut off at 2


def _float_dtype(dtype: Any) -> DType:
    if not as_dtype(dtype).is_floating:
        raise ValueError(f"This initializer needs a floating point type, not {as_dtype(dtype).name}.")
    return as_dtype(dtype)


def _whole_shape(shape: Any, partition_info: Any) -> list[int]:
    return [int(size) for size in (shape if partition_info is None else partition_info.full_shape)]


def compute_fans(shape: Any) -> tuple[int, int]:
    """Return how many inputs and outputs a unit has, for weights of this shape."""
    sizes = [int(size) for size in shape]
    if len(sizes) < 2:
        return math.prod(sizes), math.prod(sizes)
    window = math.prod(sizes[:-2])
    return sizes[-2] * window, sizes[-1] * window


class Initializer:
    """The base of all initialisers."""

    dtype: Any

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        """Build a value of this shape."""
        raise NotImplementedError

    def _type(self, dtype: Any) -> Any:
        return self.dtype if dtype is None else dtype

    def get_config(self) -> dict[str, Any]:
        """Return the arguments that make an equal initialiser."""
        names = inspect.signature(type(self)).parameters
        config = {name: value for name, value in vars(self).items() if name in names}
        return {name: value.name if isinstance(value, DType) else value for name, value in config.items()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Initializer:
        """Undo `get_config`."""
        return cls(**config)


class Zeros(Initializer):
    """All zeros."""

    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return ops.zeros(shape, self._type(dtype))


class Ones(Initializer):
    """All ones."""

    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return ops.ones(shape, self._type(dtype))


class Constant(Initializer):
    """The given values, the last one repeated if they are too few."""

    def __init__(self, value: Any = 0, dtype: Any = dtypes.float32, verify_shape: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, list | tuple | np.ndarray)):
            raise TypeError(f"A constant initializer takes a scalar, list, tuple or array, not {type(value).__name__}.")
        self.value, self.dtype, self._verify_shape = value, as_dtype(dtype), verify_shape

    def __call__(
        self, shape: Any, dtype: Any = None, partition_info: Any = None, verify_shape: bool | None = None
    ) -> Tensor:
        verify = self._verify_shape if verify_shape is None else verify_shape
        return ops.constant(self.value, self._type(dtype), shape, verify_shape=verify)


class RandomUniform(Initializer):
    """Evenly spread over [minval, maxval)."""

    def __init__(
        self, minval: Any = 0, maxval: Any = None, seed: int | None = None, dtype: Any = dtypes.float32
    ) -> None:
        self.minval, self.maxval, self.seed, self.dtype = minval, maxval, seed, as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return random_uniform(shape, self.minval, self.maxval, self._type(dtype), self.seed)


class _Bell(Initializer):
    def __init__(
        self, mean: Any = 0.0, stddev: Any = 1.0, seed: int | None = None, dtype: Any = dtypes.float32
    ) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, _float_dtype(dtype)


class RandomNormal(_Bell):
    """Normally distributed."""

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return random_normal(shape, self.mean, self.stddev, self._type(dtype), self.seed)


class TruncatedNormal(_Bell):
    """Normally distributed, within two deviations of the mean."""

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return truncated_normal(shape, self.mean, self.stddev, self._type(dtype), self.seed)


class UniformUnitScaling(Initializer):
    """Uniform, at the scale that keeps the variance of a layer's input."""

    def __init__(self, factor: float = 1.0, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        self.factor, self.seed, self.dtype = factor, seed, _float_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        inputs = max(math.prod(_whole_shape(shape, partition_info)[:-1]), 1)
        limit = math.sqrt(3 / inputs) * self.factor
        return random_uniform(shape, -limit, limit, self._type(dtype), self.seed)


class VarianceScaling(Initializer):
    """Random, with a variance of `scale` over the number of inputs, of outputs, or their mean."""

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        if scale <= 0:
            raise ValueError(f"`scale` must be positive, not {scale}.")
        if mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(f"`mode` must be fan_in, fan_out or fan_avg, not {mode!r}.")
        if distribution.lower() not in ("normal", "uniform", "truncated_normal", "untruncated_normal"):
            raise ValueError(f"`distribution` must be uniform or (un)truncated_normal, not {distribution!r}.")
        self.scale, self.mode, self.distribution = scale, mode, distribution.lower()
        self.seed, self.dtype = seed, _float_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        fan_in, fan_out = compute_fans(_whole_shape(shape, partition_info))
        fan = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        variance, dtype = self.scale / max(1.0, fan), self._type(dtype)
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return random_uniform(shape, -limit, limit, dtype, self.seed)
        if self.distribution == "untruncated_normal":
            return random_normal(shape, 0.0, math.sqrt(variance), dtype, self.seed)
        return truncated_normal(shape, 0.0, math.sqrt(variance) / _TRUNCATED_DEVIATION, dtype, self.seed)


class GlorotUniform(VarianceScaling):
    """Uniform, with a variance of 2 / (inputs + outputs)."""

    def __init__(self, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed, dtype)


class GlorotNormal(VarianceScaling):
    """Truncated normal, with a variance of 2 / (inputs + outputs)."""

    def __init__(self, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed, dtype)


def he_normal(seed: int | None = None) -> VarianceScaling:
    """Truncated normal, with a variance of 2 / inputs."""
    return VarianceScaling(2.0, seed=seed)


def he_uniform(seed: int | None = None) -> VarianceScaling:
    """Uniform, with a variance of 2 / inputs."""
    return VarianceScaling(2.0, distribution="uniform", seed=seed)


def lecun_normal(seed: int | None = None) -> VarianceScaling:
    """Truncated normal, with a variance of 1 / inputs."""
    return VarianceScaling(seed=seed)


def lecun_uniform(seed: int | None = None) -> VarianceScaling:
    """Uniform, with a variance of 1 / inputs."""
    return VarianceScaling(distribution="uniform", seed=seed)


class Orthogonal(Initializer):
    """A random orthogonal matrix times `gain`; all axes but the last count as rows."""

    def __init__(self, gain: Any = 1.0, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        self.gain, self.seed, self.dtype = gain, seed, _float_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        sizes = _whole_shape(shape, None)
        if len(sizes) < 2:
            raise ValueError(f"An orthogonal initializer needs at least two dimensions, not shape {sizes}.")
        rows, columns = math.prod(sizes[:-1]), sizes[-1]
        tall = (max(rows, columns), min(rows, columns))
        q, r = raw.Qr(random_normal(tall, dtype=self._type(dtype), seed=self.seed))
        q *= ops.sign(raw.DiagPart(r))  # which makes every orthogonal matrix equally likely
        return self.gain * ops.reshape(ops.matrix_transpose(q) if rows < columns else q, shape)


class Identity(Initializer):
    """The identity matrix times `gain`."""

    def __init__(self, gain: Any = 1.0, dtype: Any = dtypes.float32) -> None:
        self.gain, self.dtype = gain, _float_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        sizes = _whole_shape(shape, partition_info)
        if len(sizes) != 2:
            raise ValueError(f"An identity initializer needs two dimensions, not shape {sizes}.")
        matrix = ops.eye(sizes[0], sizes[1], dtype=self._type(dtype))
        if partition_info is not None:
            matrix = ops.slice(matrix, partition_info.var_offset, TensorShape(shape).as_list())
        return self.gain * matrix
