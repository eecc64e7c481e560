"""Joining, splitting, tiling and padding."""

import contextlib
import numbers
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.shapes import Dimension
from tf1compat.kernels.shape_rules import canonical_axis, with_rank
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


@dispatch_composites
def concat(values: Any, axis: Any, name: str | None = "concat") -> Tensor:
    """Join tensors along an axis. The order from before TF 1.0, `concat(axis, values)`, works too."""
    if isinstance(values, numbers.Integral) and isinstance(axis, list | tuple):
        values, axis = axis, values
    values = values if isinstance(values, list | tuple) else [values]
    if len(values) == 1:
        with name_scope(name):
            with_rank(convert_to_tensor(axis, dtypes.int32, "concat_dim").static_shape, 0)
            return ops.identity(values[0], name=name)
    if not values:
        raise ValueError("tf.concat needs at least one tensor.")
    return raw.ConcatV2(values, axis, name=name)


@dispatch_composites
def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Join tensors of one shape along a new axis."""
    kinds = values if isinstance(values, list | tuple) else ()
    # TF cannot make one constant of a list that holds a Dimension.
    if axis == 0 and (any(isinstance(v, Operators) for v in kinds) or not any(isinstance(v, Dimension) for v in kinds)):
        with contextlib.suppress(TypeError, ValueError):
            return convert_to_tensor(values, name=name)
    sizes = convert_to_tensor(values[0], name=name).static_shape
    if sizes is not None:
        canonical_axis(axis, len(sizes) + 1)
    return raw.Pack(values, axis=axis, name=name)


def parallel_stack(values: Any, name: str | None = "parallel_stack") -> Tensor:
    """Join tensors of one known shape along a new first axis."""
    with name_scope(name):
        shape = ops.convert_to_tensor(values[0]).shape
        shape.assert_is_fully_defined()
        return raw.ParallelConcat([ops.expand_dims(v, 0) for v in values], shape=[len(values), *shape])


def unstack(value: Any, num: int | None = None, axis: int = 0, name: str | None = "unstack") -> list[Tensor]:
    """Return the slices of a tensor along an axis."""
    if num is None:
        value = convert_to_tensor(value)
        num = None if value.static_shape is None else value.static_shape[canonical_axis(axis, len(value.static_shape))]
        if num is None:
            raise ValueError(f"Cannot infer num from shape {value.shape}")
    parts = raw.Unpack(value, num=num, axis=axis, name=name)
    return parts if isinstance(parts, list) else []


def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str | None = "split"
) -> list[Tensor]:
    """Cut a tensor along an axis. The order from before TF 1.0, `split(axis, count, value)`, works too."""
    if isinstance(value, numbers.Integral) and isinstance(axis, Operators | np.ndarray | list):
        value, axis = axis, value
    sizes = convert_to_tensor(num_or_size_splits)
    if isinstance(num_or_size_splits, numbers.Integral | Dimension):
        return raw.Split(axis, value, num_split=num_or_size_splits, name=name)
    if sizes.static_shape == ():
        raise ValueError(f"The number of parts must be a Python integer, not {num_or_size_splits!r}.")
    if num is None and (num := sizes.static_shape[0] if sizes.static_shape else None) is None:
        raise ValueError(f"Cannot infer num from shape {sizes.shape}")
    return raw.SplitV(value, sizes, axis, num_split=num, name=name)


@dispatch_composites
def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """Repeat a tensor along each axis."""
    return raw.Tile(input, multiples, name=name)


def pad(
    tensor: Any, paddings: Any, mode: str = "CONSTANT", name: str | None = None, constant_values: Any = 0
) -> Tensor:
    """Add borders that are constant, or that mirror the tensor by "REFLECT" or "SYMMETRIC"."""
    mode = mode.upper()
    if mode in ("REFLECT", "SYMMETRIC"):
        result = raw.MirrorPad(tensor, paddings, mode=mode, name=name)
    elif mode != "CONSTANT":
        raise ValueError(f"Unknown padding mode: {mode}")
    elif not isinstance(constant_values, Operators) and constant_values == 0:
        result = raw.Pad(tensor, paddings, name=name)
    else:
        result = raw.PadV2(tensor, paddings, constant_values, name=name)
    if result.is_eager:
        return result
    sizes, margins = result.op.inputs[0].static_shape, constant_value(result.op.inputs[1], partial=True)
    if sizes is not None and margins is not None:
        triples = [(size, None) if pair is None else (size, *pair) for size, pair in zip(sizes, margins)]
        result.set_shape([None if None in triple else sum(triple) for triple in triples])
    return result
