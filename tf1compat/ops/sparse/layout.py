"""Reshaping, joining and selecting the elements of sparse tensors."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.shape_rules import canonical_axis
from tf1compat.kernels.sparse.layout import reshaped_sizes
from tf1compat.ops.arrays.shaping import either_name
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import SparseTensor, as_sparse


def sparse_reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    """Sort the elements into row-major order."""
    x = as_sparse(sp_input)
    indices, values = raw.SparseReorder(*x.components(), name=name)
    return SparseTensor(
        indices, values, x.shape.as_list() if x.shape.is_fully_defined() else ops.identity(x.dense_shape)
    )


def sparse_reshape(sp_input: Any, shape: Any, name: str | None = None) -> SparseTensor:
    """Give the same elements another dense shape, in which one size may be -1."""
    x, shape = as_sparse(sp_input), ops.cast(shape, dtypes.int64)
    with name_scope(name, "SparseReshape", [x]) as scope:
        indices, new_shape = raw.SparseReshape(x.indices, x.dense_shape, shape, name=scope)
        if (wanted := constant_value(shape)) is not None and x.shape.is_fully_defined():
            new_shape = constant(reshaped_sizes(x.shape.as_list(), wanted.tolist()), dtypes.int64)
        return SparseTensor(indices, ops.identity(x.values), new_shape)


def sparse_transpose(sp_input: Any, perm: Any = None, name: str | None = None) -> SparseTensor:
    """Permute the axes; by default, reverse them."""
    with name_scope(name, "SparseTranspose", [sp_input]):
        if perm is None:
            rank = ops.rank(sp_input)
            perm = (rank - 1) - ops.range(0, rank, 1)
        indices = ops.transpose(ops.gather(ops.transpose(sp_input.indices), perm))
        order, static = constant_value(convert_to_tensor(perm)), sp_input.shape
        if order is not None and static.is_fully_defined():
            shape: Any = [static.as_list()[axis] for axis in order]
        else:
            shape = ops.gather(sp_input.dense_shape, perm)
        return sparse_reorder(SparseTensor(indices, sp_input.values, shape))


def sparse_concat(
    axis: Any,
    sp_inputs: Any,
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: Any = None,
    expand_nonconcat_dims: Any = None,
) -> SparseTensor:
    """Join sparse tensors along an axis; their other sizes must agree unless they are to be expanded."""
    axis = either_name("axis", axis, "concat_dim", concat_dim)
    if not isinstance(sp_inputs, list | tuple):
        raise TypeError("Inputs must be a list or tuple.")
    inputs = [as_sparse(x) for x in sp_inputs]
    if len(inputs) == 1:
        return inputs[0]
    indices, values, shapes = zip(*(x.components() for x in inputs))
    if expand := expand_nonconcat_dim or expand_nonconcat_dims:
        largest = ops.reduce_max(ops.concat([ops.reshape(shape, [1, -1]) for shape in shapes], 0), 0)
        after = axis + 1 or None
        shapes = tuple(
            ops.concat([largest[:axis], shape[axis:after], largest[after:] if after else []], 0) for shape in shapes
        )
    joined, joined_values, shape = raw.SparseConcat(indices, values, shapes, concat_dim=axis, name=name)
    if all(x.shape.is_fully_defined() for x in inputs) and not expand:
        sizes = inputs[0].shape.as_list()
        sizes[canonical_axis(axis, len(sizes))] = sum(x.shape.as_list()[axis] for x in inputs)
        shape = constant(sizes, dtypes.int64)
    return SparseTensor(joined, joined_values, shape)


def sparse_split(
    keyword_required: Any = None,
    sp_input: Any = None,
    num_split: Any = None,
    axis: Any = None,
    name: str | None = None,
    split_dim: Any = None,
) -> list[SparseTensor]:
    """Cut along an axis into `num_split` parts, the first ones larger by one if need be. Takes only keywords."""
    axis = either_name("axis", axis, "split_dim", split_dim)
    if keyword_required is not None or sp_input is None or num_split is None or axis is None:
        raise ValueError("sparse_split needs sp_input, num_split and axis, each given by keyword.")
    parts = raw.SparseSplit(axis, *as_sparse(sp_input).components(), num_split=num_split, name=name)
    return [SparseTensor(*part) for part in zip(*parts)]


def sparse_slice(sp_input: Any, start: Any, size: Any, name: str | None = None) -> SparseTensor:
    """Take a block by its corner and size."""
    x, start, size = as_sparse(sp_input), convert_to_tensor(start, dtypes.int64), convert_to_tensor(size, dtypes.int64)
    with name_scope(name, "SparseSlice", [x]) as scope:
        return SparseTensor(*raw.SparseSlice(*x.components(), start, size, name=scope))


def sparse_retain(sp_input: Any, to_retain: Any) -> SparseTensor:
    """Keep the stored elements for which `to_retain` is true."""
    x, mask = as_sparse(sp_input), convert_to_tensor(to_retain)
    mask.shape.assert_has_rank(1)
    x.values.shape.assert_is_compatible_with(mask.shape)
    kept = ops.reshape(ops.where(mask), [-1])
    return SparseTensor(ops.gather(x.indices, kept), ops.gather(x.values, kept), ops.identity(x.dense_shape))


def sparse_fill_empty_rows(sp_input: Any, default_value: Any, name: str | None = None) -> tuple[SparseTensor, Tensor]:
    """Put a value at the start of each empty row, and tell which rows were empty."""
    x = as_sparse(sp_input)
    with name_scope(name, "SparseFillEmptyRows", [x]):
        indices, values, empty, _ = raw.SparseFillEmptyRows(*x.components(), convert_to_tensor(default_value, x.dtype))
        return SparseTensor(indices, values, x.dense_shape), empty


def sparse_reset_shape(sp_input: Any, new_shape: Any = None) -> SparseTensor:
    """Enlarge the dense shape, or by default shrink it to just hold the elements."""
    x = as_sparse(sp_input)
    indices, values, old = (ops.identity(part) for part in x.components())
    if new_shape is None:
        last = ops.reduce_max(indices, 0)
        return SparseTensor(indices, values, ops.maximum(constant(0, dtypes.int64), ops.add(last, ops.ones_like(old))))
    new = convert_to_tensor(new_shape)
    new.shape.with_rank(1).assert_is_compatible_with(old.shape)
    new = ops.cast(new, dtypes.int64)
    if (sizes := constant_value(new)) is not None and x.shape.is_fully_defined():
        if np.any(sizes < x.shape.as_list()):
            raise ValueError(f"The new shape {sizes.tolist()} is smaller than the old one, {x.shape}.")
        return SparseTensor(indices, values, sizes)
    with control_dependencies([ops.assert_equal(ops.shape(old), ops.shape(new))]):
        with control_dependencies([ops.assert_less_equal(old, new)]):
            new = ops.identity(new)
    return SparseTensor(indices, values, new)


def sparse_mask(a: IndexedSlices, mask_indices: Any, name: str | None = None) -> IndexedSlices:
    """Drop the listed rows from IndexedSlices."""
    with name_scope(name, "sparse_mask", [a, mask_indices]) as scope:
        indices, places = ops.setdiff1d(a.indices, mask_indices)
        return IndexedSlices(ops.gather(a.values, places, name=scope), indices, a.dense_shape)
