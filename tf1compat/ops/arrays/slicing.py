"""Slices: `tensor[...]`, `tf.slice` and `tf.strided_slice`."""

import builtins
import numbers
import sys
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dtypes import as_dtype
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import Dimension
from tf1compat.ops.arrays.joining import stack
from tf1compat.ops.raw_ops import raw


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """Take a block by its corner and size; a size of -1 reaches to the end."""
    return raw.Slice(input_, begin, size, name=name)


def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """Take `begin:end:strides` along each axis. A slice of the variable `var` has an `assign` method."""
    strides = ops.ones_like(begin) if strides is None else strides
    masks = {
        "begin_mask": begin_mask,
        "end_mask": end_mask,
        "ellipsis_mask": ellipsis_mask,
        "new_axis_mask": new_axis_mask,
        "shrink_axis_mask": shrink_axis_mask,
    }
    result = raw.StridedSlice(input_, begin, end, strides, name=name, **masks)
    default_name = f"{name or result.op.name}_assign"

    def assign(val: Any, name: str | None = None) -> Any:
        if var is None:
            raise ValueError("Sliced assignment is only supported for variables")
        name = name or default_name
        if var.dtype._is_ref_dtype:
            return raw.StridedSliceAssign(var, begin, end, strides, val, name=name, **masks)
        value = ops.convert_to_tensor(val, var.dtype)
        write = raw.ResourceStridedSliceAssign(var.handle, begin, end, strides, value, name=name, **masks)
        return var._lazy_read(write)

    if var is not None or not result.is_eager:  # The closure would keep an eager input alive.
        result.assign = assign
    return result


def _checked(index: Any) -> Any:
    if isinstance(index, numbers.Integral | Dimension):
        return index
    dtype = getattr(index, "dtype", None)
    if (
        dtype is None
        or as_dtype(dtype).base_dtype not in (dtypes.int32, dtypes.int64)
        or (index.shape and len(index.shape) == 1)
    ):
        raise TypeError(
            "Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`) and scalar integer tensors "
            f"can index a tensor, got {index!r}. Use tf.gather for a list of indices."
        )
    return index


def _is_mask(key: Any) -> bool:
    return isinstance(key, bool) or (isinstance(key, Tensor | np.ndarray) and key.dtype == np.bool_)


def _note_ranges(op: Operation, begin: list[Any], end: list[Any]) -> None:
    """Tell the kernel the fixed bounds of `x[i, 1:3]`, which reach it packed with the computed `i`."""
    ranged = [not op.attrs["shrink_axis_mask"] >> place & 1 for place in range(len(begin))]
    firsts, lasts = ([bound if is_range else 0 for bound, is_range in zip(v, ranged)] for v in (begin, end))
    if op.inputs[1].op.type != "Const" and all(isinstance(b, int) for b in firsts + lasts) and any(firsts + lasts):
        op.attrs.update(_range_begin=firsts, _range_end=lasts)


def getitem(tensor: Any, key: Any) -> Tensor:
    """Return `tensor[key]`, for a tensor or a variable."""
    var = None if isinstance(tensor, Tensor) else tensor
    tensor = tensor if var is None else var.value()
    if _is_mask(key):
        return ops.boolean_mask(tensor, key)
    begin, end, strides = [], [], []
    masks = dict.fromkeys(["begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"], 0)
    for place, part in enumerate(key if isinstance(key, list | tuple) else [key]):
        bounds = [0, 0, 1]
        if isinstance(part, builtins.slice):
            for i, (bound, mask) in enumerate([(part.start, "begin_mask"), (part.stop, "end_mask")]):
                if bound is None or (isinstance(bound, int) and bound == sys.maxsize):
                    masks[mask] |= 1 << place
                else:
                    bounds[i] = _checked(bound)
            bounds[2] = 1 if part.step is None else _checked(part.step)
        elif part is Ellipsis or part is None:
            masks["new_axis_mask" if part is None else "ellipsis_mask"] |= 1 << place
        else:
            bounds[:2] = _checked(part), part + 1
            masks["shrink_axis_mask"] |= 1 << place
        begin.append(bounds[0])
        end.append(bounds[1])
        strides.append(bounds[2])
    with name_scope(None, "strided_slice", [tensor, *begin, *end, *strides]) as scope:
        packed = [stack(v) for v in (begin, end, strides)] if begin else [ops.constant([], dtypes.int32)] * 3
        if any(vector.dtype is dtypes.int64 for vector in packed):
            packed = [v if v.dtype is dtypes.int64 else raw.Cast(v, DstT=dtypes.int64) for v in packed]
        result = strided_slice(tensor, packed[0], packed[1], packed[2], var=var, name=scope, **masks)
    if not result.is_eager:
        _note_ranges(result.op, begin, end)
    return result
