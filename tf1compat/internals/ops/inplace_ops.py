"""Row updates. TF's `alias_` forms overwrite the buffer of `x`; here every form returns a new value."""

from collections.abc import Callable

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor


def _update_rows(scatter: Callable[..., Tensor], x: object, i: object, v: object) -> Tensor:
    """Apply `scatter` to the row `i`, the rows in the vector `i`, or all of `x` if `i` is None."""
    tensor = ops.convert_to_tensor(x)
    updates = ops.convert_to_tensor(v, tensor.dtype)
    if i is None:
        return scatter(tensor[None], [[0]], ops.reshape(updates, ops.shape(tensor))[None])[0]
    indices = ops.cast(i, dtypes.int32)
    if indices.shape.ndims == 0:
        indices, updates = indices[None], updates[None]
    return scatter(tensor, (indices % ops.shape(tensor)[0])[:, None], updates)


def inplace_update(x: object, i: object, v: object) -> Tensor:
    """Return `x` with the rows `i` replaced by `v`."""
    return _update_rows(ops.tensor_scatter_nd_update, x, i, v)


def inplace_add(x: object, i: object, v: object) -> Tensor:
    """Return `x` with `v` added to the rows `i`."""
    return _update_rows(ops.tensor_scatter_nd_add, x, i, v)


def inplace_sub(x: object, i: object, v: object) -> Tensor:
    """Return `x` with `v` subtracted from the rows `i`."""
    return _update_rows(ops.tensor_scatter_nd_sub, x, i, v)


def empty(shape: object, dtype: dtypes.DType, name: str | None = None, init: bool = False) -> Tensor:
    """Return zeros, which are also a valid result without `init`."""
    return ops.zeros(shape, dtype, name)


def empty_like(x: object, init: bool | None = None) -> Tensor:
    """Return zeros with the shape and dtype of `x`."""
    return ops.zeros_like(x)


alias_inplace_update, alias_inplace_add, alias_inplace_sub = inplace_update, inplace_add, inplace_sub
