"""`tf.keras.initializers`: TF's initialisers, some with narrower defaults."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.keras.engine import naming
from tf1compat.ops.random import initializers as shared

Constant = constant = ops.constant_initializer
Ones = ones = ops.ones_initializer
Zeros = zeros = ops.zeros_initializer
Orthogonal = orthogonal = ops.orthogonal_initializer
Identity = identity = shared.Identity
VarianceScaling = ops.variance_scaling_initializer
Initializer = shared.Initializer
glorot_normal, glorot_uniform = ops.glorot_normal_initializer, ops.glorot_uniform_initializer
GlorotNormal, GlorotUniform = glorot_normal, glorot_uniform
he_normal, he_uniform = shared.he_normal, shared.he_uniform
lecun_normal, lecun_uniform = shared.lecun_normal, shared.lecun_uniform


class RandomUniform(ops.random_uniform_initializer):
    """Draw evenly from a range, by default [-0.05, 0.05)."""

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: Any = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(minval, maxval, seed, dtype)


class RandomNormal(ops.random_normal_initializer):
    """Draw from a normal distribution, by default of deviation 0.05."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: Any = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(mean, stddev, seed, dtype)


class TruncatedNormal(ops.truncated_normal_initializer):
    """Draw from a normal distribution cut at two deviations, by default of deviation 0.05."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: Any = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(mean, stddev, seed, dtype)


zero, one = Zeros, Ones
uniform = random_uniform = RandomUniform
normal = random_normal = RandomNormal
truncated_normal = TruncatedNormal


def get(identifier: Any) -> Any:
    """Return the initialiser that a name or configuration stands for."""
    return naming.resolve(identifier, globals(), "initializer", factories=True)


def serialize(initializer: Any) -> Any:
    """Return the name or configuration that `get` takes."""
    return naming.serialize(initializer)


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(config, custom_objects) or get(config)
