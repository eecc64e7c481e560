"""Reductions, scans and ranges."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw


def either(name: str, value: Any, old_name: str, old_value: Any) -> Any:
    """Return whichever was given of an argument and its older spelling."""
    if old_value is not None and value is not None:
        raise ValueError(f"Cannot specify both '{old_name}' and '{name}'")
    return value if old_value is None else old_value


def _options(axis: Any, keepdims: Any, reduction_indices: Any, keep_dims: Any) -> tuple[Any, Any]:
    return (
        either("axis", axis, "reduction_indices", reduction_indices),
        either("keepdims", keepdims, "keep_dims", keep_dims),
    )


def _reduce(op_type: str, x: Any, axis: Any, keepdims: Any, name: str | None) -> Tensor:
    axes = axis
    if axis is None and isinstance(x, Tensor) and x.static_shape is not None:
        with x.graph.as_default():
            axes = constant(np.arange(len(x.static_shape), dtype=np.int32))
    elif axis is None:
        axes = range(0, ops.rank(x))
    result = getattr(raw, op_type)(x, axes, keep_dims=bool(keepdims), name=name)
    if axis is None and not keepdims:
        result.set_shape(())
    return result


@dispatch_composites
def reduce_sum(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Add along the given axes, or all of them."""
    return _reduce("Sum", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


@dispatch_composites
def reduce_mean(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Average along the given axes, or all of them."""
    return _reduce("Mean", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


@dispatch_composites
def reduce_prod(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Multiply along the given axes, or all of them."""
    return _reduce("Prod", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


@dispatch_composites
def reduce_max(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Return the maximum along the given axes, or all of them."""
    return _reduce("Max", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


@dispatch_composites
def reduce_min(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Return the minimum along the given axes, or all of them."""
    return _reduce("Min", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


@dispatch_composites
def reduce_all(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Tell whether all are true along the given axes, or all of them."""
    return _reduce("All", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


@dispatch_composites
def reduce_any(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Tell whether any is true along the given axes, or all of them."""
    return _reduce("Any", input_tensor, *_options(axis, keepdims, reduction_indices, keep_dims), name)


def reduce_logsumexp(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Return `log(sum(exp(x)))` along the given axes, without overflow."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    x = convert_to_tensor(input_tensor)
    with name_scope(name, "ReduceLogSumExp", [x]):
        peak = reduce_max(x, axis, keepdims=True)
        shift = ops.stop_gradient(ops.where(ops.is_finite(peak), peak, ops.zeros_like(peak)))
        result = ops.log(reduce_sum(ops.exp(ops.subtract(x, shift)), axis, keepdims))
        if not keepdims:
            shift = ops.reshape(shift, ops.shape(result))
        result = ops.add(result, shift)
    if axis is None and not keepdims:
        result.set_shape(())
    return result


def reduce_euclidean_norm(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Return the root of the sum of squares along the given axes."""
    return _reduce("EuclideanNorm", input_tensor, axis, keepdims, name)


def reduce_variance(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """Return the mean squared distance from the mean along the given axes."""
    with name_scope(name or "reduce_variance"):
        means = reduce_mean(input_tensor, axis, keepdims=True)
        return reduce_mean(ops.square(input_tensor - means), axis, keepdims)


def reduce_std(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """Return the standard deviation along the given axes."""
    with name_scope(name or "reduce_std"):
        return ops.sqrt(reduce_variance(input_tensor, axis, keepdims))


def count_nonzero(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
    input: Any = None,
) -> Tensor:
    """Count the elements that are not 0, False or the empty string."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    x = either("input", input, "input_tensor", input_tensor)
    with name_scope(name, "count_nonzero", [x]):
        x = convert_to_tensor(x, name="input")
        nonzero = ops.not_equal(x, ops.zeros([], x.dtype))
        return ops.cast(reduce_sum(ops.cast(nonzero, dtypes.int64), axis, keepdims), dtype)


def argmax(
    input: Any,
    axis: Any = None,
    name: str | None = None,
    dimension: Any = None,
    output_type: Any = dtypes.int64,
) -> Tensor:
    """Return the position of the first largest element along an axis, by default 0."""
    axis = either("axis", axis, "dimension", dimension)
    return arg_max(input, 0 if axis is None else axis, output_type, name)


def arg_max(input: Any, dimension: Any, output_type: Any = dtypes.int64, name: str | None = None) -> Tensor:
    """Return the position of the first largest element along a dimension."""
    return raw.ArgMax(input, dimension, output_type=output_type, name=name)


def argmin(
    input: Any,
    axis: Any = None,
    name: str | None = None,
    dimension: Any = None,
    output_type: Any = dtypes.int64,
) -> Tensor:
    """Return the position of the first smallest element along an axis, by default 0."""
    axis = either("axis", axis, "dimension", dimension)
    return arg_min(input, 0 if axis is None else axis, output_type, name)


def arg_min(input: Any, dimension: Any, output_type: Any = dtypes.int64, name: str | None = None) -> Tensor:
    """Return the position of the first smallest element along a dimension."""
    return raw.ArgMin(input, dimension, output_type=output_type, name=name)


def cumsum(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None) -> Tensor:
    """Return the running sum along an axis; `exclusive` leaves each element out of its own."""
    return raw.Cumsum(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumprod(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None) -> Tensor:
    """Return the running product along an axis; `exclusive` leaves each element out of its own."""
    return raw.Cumprod(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumulative_logsumexp(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Return the running `log(sum(exp(x)))` along an axis; `exclusive` leaves each element out of its own."""
    return raw.CumulativeLogsumexp(x, axis, exclusive=exclusive, reverse=reverse, name=name)


_RANGE_TYPES = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]  # each can hold those before it


def range(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = "range") -> Tensor:
    """Count from `start` up to but not including `limit`, or from 0 up to `start`."""
    if limit is None:
        start, limit = 0, start
    with name_scope(name, "Range", [start, limit, delta]) as scope:
        given = {"start": start, "limit": limit, "delta": delta}
        bounds = [convert_to_tensor(value, dtype, label) for label, value in given.items()]
        if dtype is None:
            types = {bound.dtype.base_dtype for bound in bounds}
            if not types <= set(_RANGE_TYPES):
                raise TypeError(f"tf.range takes only {_RANGE_TYPES}, but got {types}")
            widest = max(types, key=_RANGE_TYPES.index)
            bounds = [ops.cast(bound, widest) for bound in bounds]
        return raw.Range(*bounds, name=scope)


def linspace(start: Any, stop: Any, num: Any, name: str | None = None) -> Tensor:
    """Return `num` evenly spaced numbers from `start` to `stop`, both included."""
    return raw.LinSpace(start, stop, num, name=name)
