"""Tensors made from a shape: zeros, ones, one-hot rows and masks."""

import contextlib
import functools
import math
import operator
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.shapes import TensorShape, is_known, to_shape_tuple
from tf1compat.ops.arrays.shaping import expand_dims, reshape, shape_internal
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw

_SMALL = 1000  # With fewer elements, TF makes one constant in place of a Fill.


def fill(dims: Any, value: Any, name: str | None = None) -> Tensor:
    """Make a tensor whose every element is `value`."""
    return raw.Fill(dims, value, name=name)


def _uniform(value: Any, shape: Any, dtype: DType, name: str | None, default_name: str) -> Tensor:
    with name_scope(name, default_name, [shape]) as scope:
        parts = shape if isinstance(shape, list | tuple) else [shape]
        if isinstance(shape, Tensor):
            pass
        elif any(isinstance(part, Operators) for part in parts):
            # TF tries its test for smallness on tensors too, and seeds depend on the nodes that this leaves.
            with contextlib.suppress(TypeError):
                operator.lt(functools.reduce(operator.mul, parts), _SMALL)
            shape = convert_to_tensor(shape, dtypes.int32)
        else:
            if any(part is None for part in parts):
                raise TypeError(f"tf.{default_name} needs every size, but got {shape}: use tf.shape for the rest.")
            sizes: Any = to_shape_tuple(shape)
            if is_known(sizes) and math.prod(sizes) < _SMALL and not np.isscalar(shape):
                return constant(value, dtype, sizes, scope)
            shape = convert_to_tensor(TensorShape(sizes))
        if not shape.static_shape:
            shape = reshape(shape, [-1])
        return fill(shape, constant(value, dtype), scope)


def zeros(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """Make a tensor of zeros."""
    dtype = as_dtype(dtype).base_dtype
    return _uniform("" if dtype is dtypes.string else False if dtype.is_bool else 0, shape, dtype, name, "zeros")


def ones(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """Make a tensor of ones."""
    dtype = as_dtype(dtype).base_dtype
    return _uniform(True if dtype.is_bool else 1, shape, dtype, name, "ones")


@dispatch_composites
def zeros_like(tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True) -> Tensor:
    """Make zeros in the shape of `tensor`."""
    with name_scope(name, "zeros_like", [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        if optimize and is_known(tensor.static_shape):
            return zeros(tensor.shape, tensor.dtype if dtype is None else dtype, scope)
        if dtype is not None and as_dtype(dtype) != tensor.dtype:
            return zeros(shape_internal(tensor, optimize=optimize), dtype, scope)
        return raw.ZerosLike(tensor, name=scope)


@dispatch_composites
def ones_like(tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True) -> Tensor:
    """Make ones in the shape of `tensor`."""
    with name_scope(name, "ones_like", [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        result = ones(shape_internal(tensor, optimize=optimize), tensor.dtype if dtype is None else dtype, scope)
        result.set_shape(tensor.shape)
        return result


@dispatch_composites
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Add an axis of size `depth` that is on at each index and off elsewhere."""
    with name_scope(name, "one_hot", [indices, depth, on_value, off_value]) as scope:
        given = [convert_to_tensor(v).dtype.base_dtype for v in (on_value, off_value) if v is not None]
        dtype = as_dtype(dtype) if dtype is not None else given[0] if given else dtypes.float32
        if any(found != dtype for found in given):
            raise TypeError(f"on_value and off_value must be {dtype.name}, not {[found.name for found in given]}")
        if on_value is None:
            on_value = convert_to_tensor(1, dtype, "on_value")
        if off_value is None:
            off_value = convert_to_tensor(0, dtype, "off_value")
        return raw.OneHot(indices, depth, on_value, off_value, axis=axis, name=scope)


def sequence_mask(lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool, name: str | None = None) -> Tensor:
    """Add an axis that is true for the first `lengths` positions."""
    with name_scope(name, "SequenceMask", [lengths, maxlen]):
        lengths = convert_to_tensor(lengths)
        if maxlen is None:
            if lengths.static_shape is None:
                axes = raw.Range(0, ops.rank(lengths), 1)
            else:
                axes = constant(np.arange(len(lengths.static_shape), dtype=np.int32))
            maxlen = raw.Max(lengths, axes)
            maxlen = raw.Maximum(constant(0, maxlen.dtype), maxlen)
        maxlen = convert_to_tensor(maxlen)
        if maxlen.static_shape:
            raise ValueError("maxlen must be scalar for sequence_mask")
        positions = raw.Range(constant(0, maxlen.dtype), maxlen, constant(1, maxlen.dtype))
        mask = positions < raw.Cast(expand_dims(lengths, -1), DstT=maxlen.dtype)
        return mask if dtype is None or as_dtype(dtype).is_bool else raw.Cast(mask, DstT=dtype)


def meshgrid(*args: Any, **kwargs: Any) -> list[Tensor]:
    """Repeat each of N vectors over an N-dimensional grid."""
    indexing, name = kwargs.pop("indexing", "xy"), kwargs.pop("name", "meshgrid")
    if kwargs:
        raise TypeError(f"meshgrid does not take the argument '{next(iter(kwargs))}'")
    if indexing not in ("xy", "ij"):
        raise ValueError("indexing must be 'xy' or 'ij'")

    def along(axis: int) -> list[int]:
        return [-1 if i == axis else 1 for i in range(len(args))]

    with name_scope(name, "meshgrid", args):
        lines = [reshape(ops.stack(x), along(axis)) for axis, x in enumerate(args)]
        sizes = [ops.size(x) for x in args]
        dtype = convert_to_tensor(args[0]).dtype.base_dtype
        if indexing == "xy" and len(args) > 1:
            lines[:2] = reshape(lines[0], along(1)), reshape(lines[1], along(0))
            sizes[:2] = sizes[1], sizes[0]
        grid = ones(sizes, dtype)
        return [line * grid for line in lines]
