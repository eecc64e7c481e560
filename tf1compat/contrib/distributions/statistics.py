"""Sample statistics, conjugate updates and seeds."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.distributions import Normal
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor


class SeedStream:
    """Gives a new seed at each call, derived from `seed` and `salt`; or None, if `seed` is None."""

    def __init__(self, seed: Any, salt: object) -> None:
        self.original_seed: Any = seed.original_seed if isinstance(seed, SeedStream) else seed
        self.salt, self._call_count = salt, 0

    def __call__(self) -> int | None:
        self._call_count += 1
        state = str((self.original_seed, self._call_count, self.salt)).encode()
        return None if self.original_seed is None else int.from_bytes(hashlib.sha512(state).digest())


def percentile(
    x: object,
    q: object,
    axis: int | Sequence[int] | None = None,
    interpolation: str | None = None,
    keep_dims: bool = False,
    validate_args: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the element of `x` at the scalar percentile `q`, choosing the "nearest", "lower" or "higher" one."""
    roundings = {"nearest": ops.round, "lower": ops.ceil, "higher": ops.floor}  # of an index in descending order
    if (interpolation := interpolation or "nearest") not in roundings:
        raise ValueError(f"interpolation must be one of {sorted(roundings)}, got {interpolation!r}.")
    with name_scope(name, "percentile", [x, q]):
        values, fraction = ops.convert_to_tensor(x, name="x"), ops.to_double(q) / 100
        if axis is None:
            rows = ops.reshape(values, [-1])
        else:
            reduced = (np.ravel(axis) % len(values.shape)).tolist()
            kept = [index for index in range(len(values.shape)) if index not in reduced]
            shape = [values.shape[index].value or ops.shape(values)[index] for index in kept]
            rows = ops.reshape(ops.transpose(values, kept + reduced), [*shape, -1])
        checks = [ops.assert_less_equal(abs(fraction - 0.5), np.float64(0.5))] if validate_args else []
        with control_dependencies(checks):
            index = ops.to_int32(roundings[interpolation](ops.to_double(ops.shape(rows)[-1] - 1) * (1 - fraction)))
        result = ops.sort(rows, direction="DESCENDING")[..., index]
        return ops.reshape(result, ops.shape(ops.reduce_max(values, axis, keepdims=True))) if keep_dims else result


def reduce_weighted_logsumexp(
    logx: object,
    w: object = None,
    axis: int | Sequence[int] | None = None,
    keep_dims: bool = False,
    return_sign: bool = False,
    name: str | None = None,
) -> Tensor | tuple[Tensor, Tensor]:
    """Return `log(abs(sum(w * exp(logx))))` without overflow, and with `return_sign` the sum's sign too."""
    with name_scope(name, "reduce_weighted_logsumexp", [logx, w]):
        logarithms = ops.convert_to_tensor(logx, name="logx")
        weights = ops.convert_to_tensor(1 if w is None else w, logarithms.dtype, "w")
        logarithms += ops.log(abs(weights))
        offset = ops.reduce_max(logarithms, axis, keepdims=True)
        offset = ops.stop_gradient(ops.where(ops.is_inf(offset), ops.zeros_like(offset), offset))
        total = ops.reduce_sum(ops.sign(weights) * ops.exp(logarithms - offset), axis, keep_dims)
        result = ops.log(abs(total)) + (offset if keep_dims else ops.squeeze(offset, axis))
        return (result, ops.sign(total)) if return_sign else result


def assign_moving_mean_variance(
    mean_var: Any, variance_var: Any, value: object, decay: object, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Update an exponentially weighted mean and variance with `value`, and return both."""
    with name_scope(name, "assign_moving_mean_variance", [variance_var, mean_var, value, decay]):
        difference = ops.convert_to_tensor(value, mean_var.dtype.base_dtype) - mean_var
        rate = 1 - ops.convert_to_tensor(decay, difference.dtype)
        mean = ops.assign_add(mean_var, rate * difference)
        return mean, ops.assign_add(variance_var, rate * ((1 - rate) * ops.square(difference) - variance_var))


def moving_mean_variance(
    value: object, decay: object, collections: Sequence[str] | None = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Create the variables for `assign_moving_mean_variance`, and return their updated values."""
    with ops.variable_scope(name, "moving_mean_variance", [value, decay]):
        tensor = ops.convert_to_tensor(value, name="value")
        variance, mean = (
            ops.get_variable(key, tensor.shape, tensor.dtype, ops.zeros_initializer(), None, False, collections)
            for key in ("moving_variance", "moving_mean")
        )
        return assign_moving_mean_variance(mean, variance, tensor, decay)


def normal_conjugates_known_scale_posterior(prior: Normal, scale: object, s: object, n: object) -> Normal:
    """Return the posterior of a normal mean, after `n` observations with the sum `s` and the deviation `scale`."""
    if not isinstance(prior, Normal):
        raise TypeError(f"prior must be a Normal, got {prior!r}.")
    prior_precision, precision = 1 / ops.square(prior.scale), 1 / ops.square(scale)
    variance = 1 / (prior_precision + ops.cast(n, prior.dtype) * precision)
    return Normal((prior.loc * prior_precision + precision * s) * variance, ops.sqrt(variance))


def normal_conjugates_known_scale_predictive(prior: Normal, scale: object, s: object, n: object) -> Normal:
    """Return the distribution of the next observation under that posterior."""
    posterior = normal_conjugates_known_scale_posterior(prior, scale, s, n)
    return Normal(posterior.loc, ops.sqrt(posterior.variance() + ops.square(scale)))
