"""Reading elements by index, mask or condition."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import unwrap_scalar
from tf1compat.kernels.shape_rules import canonical_axis
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


@dispatch_composites
def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    """Take the slices of `params` at `indices` along an axis."""
    axis = batch_dims if axis is None else axis
    if not isinstance(axis, Tensor) and axis == 0 and not batch_dims and hasattr(params, "handle"):
        return params.sparse_read(indices, name=name)
    return raw.GatherV2(params, indices, axis, batch_dims=batch_dims, name=name)


@dispatch_composites
def batch_gather(params: Any, indices: Any, name: str | None = None) -> Tensor:
    """Gather along the last axis of `indices`, separately for each position of the axes before it."""
    with name_scope(name, "BatchGather", [params, indices]):
        indices, params = convert_to_tensor(indices, name="indices"), convert_to_tensor(params, name="params")
        if not indices.static_shape:
            raise ValueError(f"batch_gather needs indices of a known rank of at least 1, not {indices.shape}.")
        return gather(params, indices, batch_dims=len(indices.static_shape) - 1)


def _check_batch_dims(batch_dims: int, argument_name: str, tensor: Tensor) -> None:
    if batch_dims < 0 or (tensor.static_shape is not None and batch_dims >= len(tensor.static_shape)):
        raise ValueError(f"batch_dims is {batch_dims}, but must be in [0, rank) for {argument_name} {tensor.shape}.")


def batch_positions(indices: Tensor, batch_dims: int) -> Tensor:
    """Put before each last-axis vector of `indices` its own position along the first `batch_dims` axes."""
    _check_batch_dims(batch_dims, "indices", indices)
    sizes, zeros = ops.shape(indices), ops.zeros_like(indices[..., :1])
    positions = []
    for axis in range(batch_dims):
        line = ops.cast(ops.range(sizes[axis]), indices.dtype)
        line_shape: Tensor | list[int]
        if indices.static_shape is None:
            line_shape = ops.concat([[-1], ops.ones_like(sizes[axis + 1 :])], 0)
        else:
            line_shape = [-1] + [1] * (len(indices.static_shape) - axis - 1)
        positions.append(zeros + ops.reshape(line, line_shape))
    return ops.concat([*positions, indices], -1)


def batch_gather_nd(params: Any, indices: Any, batch_dims: int, name: str | None = None) -> Tensor:
    """Apply `gather_nd` separately for each position of the first `batch_dims` axes."""
    if not isinstance(batch_dims, int):
        raise TypeError(f"batch_dims must be an int, not {batch_dims!r}.")
    with name_scope(name, "BatchGatherND", [params, indices]):
        indices, params = convert_to_tensor(indices, name="indices"), convert_to_tensor(params, name="params")
        _check_batch_dims(batch_dims, "params", params)
        params.shape[:batch_dims].assert_is_compatible_with(indices.shape[:batch_dims])
        return raw.GatherNd(params, batch_positions(indices, batch_dims))


@dispatch_composites
def gather_nd(params: Any, indices: Any, name: str | None = None, batch_dims: int = 0) -> Tensor:
    """Take the slices of `params` that the last axis of `indices` points to."""
    if batch_dims := int(unwrap_scalar(constant_value(batch_dims))):
        return batch_gather_nd(params, indices, batch_dims, name)
    if hasattr(params, "handle"):
        with name_scope(name, "GatherNd") as scope:
            rows = raw.ResourceGatherNd(params.handle, indices, dtype=params.dtype, name=scope)
        return raw.Identity(rows)
    return raw.GatherNd(params, indices, name=name)


def _select(op_type: str, condition: Any, x: Any, y: Any, name: str | None) -> Tensor:
    if x is None and y is None:
        with name_scope(name, "Where", [condition]) as scope:
            return raw.Where(convert_to_tensor(condition, None, "condition", dtypes.bool), name=scope)
    if x is None or y is None:
        raise ValueError("x and y must both be non-None or both be None.")
    return getattr(raw, op_type)(condition, x, y, name=name)


@dispatch_composites
def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Choose elements or rows from `x` or `y`; without them, list the true positions."""
    return _select("Select", condition, x, y, name)


def where_v2(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Choose from `x` or `y`, with broadcasting; without them, list the true positions."""
    return _select("SelectV2", condition, x, y, name)


def boolean_mask(tensor: Any, mask: Any, name: str | None = "boolean_mask", axis: int | None = None) -> Tensor:
    """Keep the slices where `mask` is true; its axes start at `axis` and become one."""
    with name_scope(name, values=[tensor, mask]):
        tensor, mask = convert_to_tensor(tensor, name="tensor"), convert_to_tensor(mask, name="mask")
        if not mask.static_shape:
            raise ValueError(f"The mask needs a known rank of at least 1, but its shape is {mask.shape}.")
        first = axis or 0
        last, static = first + len(mask.static_shape), tensor.shape
        static[first:last].assert_is_compatible_with(mask.shape)
        merged = raw.Prod(ops.shape(tensor)[first:last], [0])
        flat = ops.reshape(tensor, ops.concat([ops.shape(tensor)[:first], [merged], ops.shape(tensor)[last:]], 0))
        flat.set_shape(static[:first].concatenate([static[first:last].num_elements()]).concatenate(static[last:]))
        return gather(flat, ops.squeeze(where(ops.reshape(mask, [-1])), [1]), axis=first)


def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Repeat each slice along an axis, or each element of the flattened tensor, `repeats` times."""
    if axis is None:
        input, axis = ops.reshape(input, [-1]), 0
    if not isinstance(axis, int):
        raise TypeError(f"axis must be an int, not {type(axis).__name__}")
    with name_scope(name, "Repeat", [input, repeats]):
        data, repeats = convert_to_tensor(input, name="data"), convert_to_tensor(repeats, name="repeats")
        if not repeats.dtype.is_integer:
            raise TypeError(f"repeats must be integers, not {repeats.dtype.name}")
        repeats = raw.Cast(repeats, DstT=dtypes.int32)
        repeats.shape.with_rank_at_most(1)
        data = ops.expand_dims(data, 0) if data.static_shape == () else data
        if data.static_shape is None:
            raise ValueError("tf.repeat needs to know the rank of its input when it is given an axis.")
        axis, sizes = canonical_axis(axis, len(data.static_shape)), ops.shape(data)
        if repeats.static_shape != ():
            counts = ops.broadcast_to(repeats, sizes[axis : axis + 1])
            sources = ops.searchsorted(ops.cumsum(counts), ops.range(ops.reduce_sum(counts)), "right")
            result = gather(data, sources, axis=axis)
            result.set_shape(data.static_shape[:axis] + (None,) + data.static_shape[axis + 1 :])
            return result
        multiples = [repeats if i == axis + 1 else 1 for i in range(len(data.static_shape) + 1)]
        copies = ops.tile(ops.expand_dims(data, axis + 1), multiples)
        return ops.reshape(copies, ops.concat([sizes[:axis], [-1], sizes[axis + 1 :]], 0))
