"""Keras's own conventions for products, reductions and rearranging."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.keras.engine.state import checked_data_format, floatx


def dot(x: Any, y: Any) -> Any:
    """Contract the last axis of `x` with the last but one of `y`."""
    if isinstance(x, ops.SparseTensor):
        return ops.sparse_tensor_dense_matmul(x, y)
    rank = len(y.shape)
    return (
        ops.matmul(x, y) if len(x.shape) == rank == 2 else ops.tensordot(x, y, [[len(x.shape) - 1], [max(rank - 2, 0)]])
    )


def batch_dot(x: Any, y: Any, axes: Any = None) -> Any:
    """Contract an axis of `x` with one of `y`, for each example."""
    ranks = len(x.shape), len(y.shape)
    given = (ranks[0] - 1, max(ranks[1] - 2, 1)) if axes is None else (axes, axes) if isinstance(axes, int) else axes
    left, right = (axis % rank for axis, rank in zip(given, ranks))
    if ranks == (2, 2):
        return ops.reduce_sum(x * y, 1, keepdims=True)
    for _ in range(abs(ranks[0] - ranks[1])):
        x, y = (x, ops.expand_dims(y, -1)) if ranks[0] > ranks[1] else (ops.expand_dims(x, -1), y)
    last = max(ranks) - 1
    product = ops.matmul(x, y, adjoint_a=left != last, adjoint_b=right == last)
    if ranks[0] != ranks[1]:
        first = sum(ranks) - 3 if ranks[0] > ranks[1] else ranks[0] - 1
        product = ops.squeeze(product, list(range(first, first + abs(ranks[0] - ranks[1]))))
    return product


def _reduction(reduce: Callable[..., Any], flags: bool = False) -> Callable[..., Any]:
    def reduction(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
        """Reduce over `axis`, by default over all axes."""
        x = ops.convert_to_tensor(x)
        if flags != x.dtype.is_bool:
            x = ops.cast(x, dtypes.bool if flags else floatx())
        return reduce(x, axis, keepdims)

    return reduction


def _variance(x: Any, axis: Any, keepdims: bool) -> Any:
    return ops.reduce_mean(ops.square(x - ops.reduce_mean(x, axis, True)), axis, keepdims)


total, mean, prod = _reduction(ops.reduce_sum), _reduction(ops.reduce_mean), _reduction(ops.reduce_prod)
largest, smallest, var = _reduction(ops.reduce_max), _reduction(ops.reduce_min), _reduction(_variance)
std = _reduction(lambda *args: ops.sqrt(_variance(*args)))
every, some = (_reduction(reduce, flags=True) for reduce in (ops.reduce_all, ops.reduce_any))


def argmax(x: Any, axis: int = -1) -> Any:
    """Return the position of the largest value along `axis`."""
    return ops.argmax(x, axis)


def argmin(x: Any, axis: int = -1) -> Any:
    """Return the position of the smallest value along `axis`."""
    return ops.argmin(x, axis)


def sqrt(x: Any) -> Any:
    """Return the square root, taking negative values as zero."""
    return ops.sqrt(clip(x, 0.0, None))


def clip(x: Any, min_value: Any, max_value: Any) -> Any:
    """Limit values to a range. None leaves an end open."""
    return ops.clip_by_value(
        x, float("-inf") if min_value is None else min_value, float("inf") if max_value is None else max_value
    )


def l2_normalize(x: Any, axis: Any = None) -> Any:
    """Scale vectors along `axis` to length one."""
    return nn.l2_normalize(x, axis)


def concatenate(tensors: Any, axis: int = -1) -> Any:
    """Join tensors along `axis`."""
    return ops.concat(list(tensors), axis)


def expand_dims(x: Any, axis: int = -1) -> Any:
    """Add an axis of size 1."""
    return ops.expand_dims(x, axis)


def permute_dimensions(x: Any, pattern: Any) -> Any:
    """Reorder the axes."""
    return ops.transpose(x, pattern)


def flatten(x: Any) -> Any:
    """Join all axes."""
    return ops.reshape(x, [-1])


def batch_flatten(x: Any) -> Any:
    """Join all axes but the first."""
    return ops.reshape(x, [-1, ops.reduce_prod(ops.shape(x)[1:])])


def repeat(x: Any, n: Any) -> Any:
    """Turn each vector into a sequence of `n` copies."""
    return ops.tile(ops.expand_dims(x, 1), ops.stack([1, n, 1]))


def repeat_elements(x: Any, rep: int, axis: int) -> Any:
    """Repeat each slice along `axis` in place, `rep` times."""
    shape = x.shape.as_list()
    axis %= len(shape)
    sizes = [ops.shape(x)[i] if size is None else size for i, size in enumerate(shape)]
    sizes[axis] *= rep
    copies = [rep if i == axis + 1 else 1 for i in range(len(shape) + 1)]
    return ops.reshape(ops.tile(ops.expand_dims(x, axis + 1), copies), sizes)


def tile(x: Any, n: Any) -> Any:
    """Repeat the whole tensor along each axis."""
    return ops.tile(x, [n] if isinstance(n, int) else n)


def reverse(x: Any, axes: Any) -> Any:
    """Reverse one or more axes."""
    return ops.reverse(x, [axes] if isinstance(axes, int) else axes)


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = "int32") -> Any:
    """Return evenly spaced numbers."""
    return ops.cast(ops.range(start, stop, step), dtype)


def one_hot(indices: Any, num_classes: int) -> Any:
    """Turn class numbers into one-hot rows."""
    return ops.one_hot(indices, num_classes)


def bias_add(x: Any, bias: Any, data_format: str | None = None) -> Any:
    """Add a bias to each channel."""
    if len(bias.shape) == 1 and checked_data_format(data_format) == "channels_first":
        bias = ops.reshape(bias, [-1] + [1] * (len(x.shape) - 2))
    return x + bias


def temporal_padding(x: Any, padding: Any = (1, 1)) -> Any:
    """Put zeros around sequences."""
    return ops.pad(x, [(0, 0), padding, (0, 0)])


def switch(condition: Any, then_expression: Any, else_expression: Any) -> Any:
    """Choose between two tensors or functions, by a scalar or along the leading axes."""
    condition = ops.cast(condition, dtypes.bool)
    branches: Any = [
        x if callable(x) else functools.partial(ops.identity, x) for x in (then_expression, else_expression)
    ]
    if not condition.shape.ndims:
        return ops.cond(condition, *branches)
    first, second = (branch() for branch in branches)
    return ops.where_v2(condition[(...,) + (None,) * (len(first.shape) - len(condition.shape))], first, second)
