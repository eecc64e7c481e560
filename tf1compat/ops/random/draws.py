"""Random tensors: `tf.random_uniform` and its kin, and their stateless forms."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.ops.random.seeds import seed_attributes
from tf1compat.ops.raw_ops import raw


def _shape_tensor(shape: Any) -> Tensor:
    empty = isinstance(shape, list | tuple) and not shape
    return convert_to_tensor(shape, dtypes.int32 if empty else None, "shape")


def _uniform_arguments(shape: Any, minval: Any, maxval: Any, dtype: Any) -> tuple[Tensor, Tensor, Tensor]:
    dtype = dtypes.as_dtype(dtype)
    if not (dtype.is_floating or dtype in (dtypes.int32, dtypes.int64)):
        raise ValueError(f"Uniform numbers are floats, int32 or int64, not {dtype.name}.")
    if maxval is None and dtype.is_integer:
        raise ValueError(f"Must specify maxval for the integer dtype {dtype.name}.")
    return (
        _shape_tensor(shape),
        convert_to_tensor(minval, dtype, "min"),
        convert_to_tensor(1 if maxval is None else maxval, dtype, "max"),
    )


def random_uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw evenly from [minval, maxval); for floats, maxval is 1 by default."""
    with name_scope(name, "random_uniform", [shape, minval, maxval]) as scope:
        shape, low, high = _uniform_arguments(shape, minval, maxval, dtype)
        if low.dtype.is_integer:
            return raw.RandomUniformInt(shape, low, high, name=scope, **seed_attributes(seed))
        unit = raw.RandomUniform(shape, dtype=dtype, **seed_attributes(seed))
        return raw.Add(unit * (high - low), low, name=scope)


def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Draw evenly from [minval, maxval), as a pure function of two integer seeds."""
    with name_scope(name, "stateless_random_uniform", [shape, seed, minval, maxval]) as scope:
        shape, low, high = _uniform_arguments(shape, minval, maxval, dtype)
        if low.dtype.is_integer:
            return raw.StatelessRandomUniformInt(shape, seed, low, high, name=scope)
        return raw.Add(raw.StatelessRandomUniform(shape, seed, dtype=dtype) * (high - low), low, name=scope)


def _scaled(draw: Callable[[Tensor], Tensor], shape: Any, mean: Any, stddev: Any, dtype: Any, scope: str) -> Tensor:
    shape = _shape_tensor(shape)
    mean, stddev = convert_to_tensor(mean, dtype, "mean"), convert_to_tensor(stddev, dtype, "stddev")
    return raw.Add(draw(shape) * stddev, mean, name=scope)


def _normal_builder(op_type: str, default_name: str, doc: str) -> Callable[..., Tensor]:
    def build(
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        seed: int | None = None,
        name: str | None = None,
    ) -> Tensor:
        def draw(sizes: Tensor) -> Tensor:
            return getattr(raw, op_type)(sizes, dtype=dtype, **seed_attributes(seed))

        with name_scope(name, default_name, [shape, mean, stddev]) as scope:
            return _scaled(draw, shape, mean, stddev, dtype, scope)

    build.__name__, build.__qualname__, build.__doc__ = default_name, default_name, doc
    return build


def _stateless_normal_builder(op_type: str, default_name: str, doc: str) -> Callable[..., Tensor]:
    def build(
        shape: Any,
        seed: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        with name_scope(name, default_name, [shape, seed, mean, stddev]) as scope:
            return _scaled(
                lambda sizes: getattr(raw, op_type)(sizes, seed, dtype=dtype),
                shape,
                mean,
                stddev,
                dtype,
                scope,
            )

    build.__name__, build.__qualname__, build.__doc__ = default_name, default_name, doc
    return build


random_normal = _normal_builder("RandomStandardNormal", "random_normal", "Draw from a normal distribution.")
truncated_normal = _normal_builder(
    "TruncatedNormal", "truncated_normal", "Draw normal numbers that lie within two deviations of the mean."
)
stateless_normal = _stateless_normal_builder(
    "StatelessRandomNormal", "stateless_random_normal", "`random_normal` as a pure function of two seeds."
)
stateless_truncated_normal = _stateless_normal_builder(
    "StatelessTruncatedNormal",
    "stateless_truncated_normal",
    "`truncated_normal` as a pure function of two seeds.",
)


def random_shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Put the rows of `value` in a random order."""
    return raw.RandomShuffle(value, name=name, **seed_attributes(seed))


def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Cut a block of shape `size` from a random place."""
    with name_scope(name, "random_crop", [value, size]) as scope:
        value, size = convert_to_tensor(value, name="value"), convert_to_tensor(size, dtypes.int32, "size")
        shape = ops.shape(value)
        fits = ops.Assert(
            ops.reduce_all(shape >= size), ["Need value.shape >= size, got ", shape, size], summarize=1000
        )
        places = with_dependencies([fits], shape) - size + 1
        corner = random_uniform(ops.shape(shape), maxval=size.dtype.max, dtype=size.dtype, seed=seed) % places
        return ops.slice(value, corner, size, name=scope)


def _draw_classes(logits: Any, num_samples: Any, dtype: Any, seed: int | None) -> Tensor:
    logits = convert_to_tensor(logits, name="logits")
    return raw.Multinomial(logits, num_samples, output_dtype=dtype, **seed_attributes(seed))


def multinomial(
    logits: Any, num_samples: Any, seed: int | None = None, name: str | None = None, output_dtype: Any = None
) -> Tensor:
    """Draw class numbers for each row of unnormalised log-probabilities."""
    with name_scope(name, "multinomial", [logits]):
        return _draw_classes(logits, num_samples, output_dtype, seed)


def categorical(
    logits: Any, num_samples: Any, dtype: Any = None, seed: int | None = None, name: str | None = None
) -> Tensor:
    """`multinomial` under its later name."""
    with name_scope(name, "categorical", [logits]):
        return _draw_classes(logits, num_samples, dtype, seed)


def stateless_multinomial(
    logits: Any, num_samples: Any, seed: Any, output_dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """`multinomial` as a pure function of two seeds."""
    with name_scope(name, "stateless_multinomial", [logits, seed]):
        logits = convert_to_tensor(logits, name="logits")
        return raw.StatelessMultinomial(logits, num_samples, seed, output_dtype=output_dtype)


def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """`stateless_multinomial` under its later name."""
    return stateless_multinomial(logits, num_samples, seed, dtype, "stateless_categorical" if name is None else name)


def random_gamma(
    shape: Any,
    alpha: Any,
    beta: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw `shape` numbers from each gamma distribution of concentration `alpha` and rate `beta`."""
    with name_scope(name, "random_gamma", [shape, alpha, beta]):
        shape, alpha = (
            convert_to_tensor(shape, dtypes.int32, "shape"),
            convert_to_tensor(alpha, dtype, "alpha"),
        )
        beta = convert_to_tensor(1 if beta is None else beta, dtype, "beta")
        drawn = raw.RandomGamma(shape, alpha + ops.zeros_like(beta), **seed_attributes(seed))
        return ops.maximum(np.finfo(dtypes.as_dtype(dtype).numpy).tiny, drawn / beta)


def random_poisson(
    lam: Any, shape: Any, dtype: Any = dtypes.float32, seed: int | None = None, name: str | None = None
) -> Tensor:
    """Draw `shape` counts from each Poisson distribution of rate `lam`."""
    with name_scope(name, "random_poisson", [lam, shape]):
        shape = convert_to_tensor(shape, dtypes.int32, "shape")
        return raw.RandomPoissonV2(shape, lam, dtype=dtype, **seed_attributes(seed))


def parameterized_truncated_normal(
    shape: Any,
    means: Any = 0.0,
    stddevs: Any = 1.0,
    minvals: Any = -2.0,
    maxvals: Any = 2.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draw normal numbers between two bounds; each parameter is a scalar, or has an entry per row."""
    given = {"means": means, "stddevs": stddevs, "minvals": minvals, "maxvals": maxvals}
    with name_scope(name, "parameterized_truncated_normal", [shape, *given.values()]):
        inputs = [_shape_tensor(shape), *(convert_to_tensor(value, dtype, label) for label, value in given.items())]
        return raw.ParameterizedTruncatedNormal(*inputs, **seed_attributes(seed))
