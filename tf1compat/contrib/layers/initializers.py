"""The initialisers of `contrib.layers`, whose truncated normal is scaled differently from the core's."""

import math
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.random.initializers import compute_fans


def variance_scaling_initializer(
    factor: float = 2.0,
    mode: str = "FAN_IN",
    uniform: bool = False,
    seed: int | None = None,
    dtype: Any = dtypes.float32,
) -> Callable[..., Tensor]:
    """Return an initialiser whose variance is about `factor` over the number of connections."""
    if not dtype.is_floating or mode not in ("FAN_IN", "FAN_OUT", "FAN_AVG"):
        raise TypeError(f"Expected a float type and FAN_IN, FAN_OUT or FAN_AVG, not {dtype.name} and {mode!r}.")

    def initializer(shape: Any, dtype: Any = dtype, partition_info: Any = None) -> Tensor:
        if not dtype.is_floating:
            raise TypeError(f"This initializer makes floats, not {dtype.name}.")
        fan_in, fan_out = compute_fans([int(size) for size in shape])
        fan = {"FAN_IN": fan_in, "FAN_OUT": fan_out, "FAN_AVG": (fan_in + fan_out) / 2}[mode]
        if uniform:
            limit = math.sqrt(3.0 * factor / fan)
            return ops.random_uniform(shape, -limit, limit, dtype, seed=seed)
        return ops.truncated_normal(shape, 0.0, math.sqrt(1.3 * factor / fan), dtype, seed=seed)

    return initializer


def xavier_initializer(
    uniform: bool = True, seed: int | None = None, dtype: Any = dtypes.float32
) -> Callable[..., Tensor]:
    """Return Glorot and Bengio's initialiser."""
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


xavier_initializer_conv2d = xavier_initializer
