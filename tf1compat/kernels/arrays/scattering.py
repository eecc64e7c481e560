"""Kernels that write elements by index, into a variable or into a copy of a tensor."""

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, TensorShape, compatible, element_count
from tf1compat.kernels.arrays.gathering import (
    as_rows,
    check_indices,
    check_positions,
    flat_positions,
    scatter_into_zeros,
    take_positions,
)
from tf1compat.kernels.arrays.shaping import integers, spelled_shape
from tf1compat.kernels.backend import Array, Namespace, check_condition, scatter


def _divide_rows(xp: Namespace, x: Array, rows: Array, divisors: Array) -> Array:
    # The rows themselves collect the product of their divisors, so that no other row is touched.
    before = x.take(rows, 0, mode="clip")
    x = scatter(xp, scatter(xp, x, rows, np.ones((), x.dtype)), rows, divisors, "multiply")
    product = x.take(rows, 0, mode="clip")
    if x.dtype.kind not in "iu":
        return scatter(xp, x, rows, before / product)
    return scatter(xp, x, rows, xp.sign(before) * xp.sign(product) * (abs(before) // abs(product)))


def _combine(xp: Namespace, x: Array, rows: Array, updates: Array, how: str, write_enabled: Array) -> Array:
    """Combine updates into rows of `x`, or change nothing if `write_enabled` is false."""
    if how == "divide" and x.dtype.kind in "iu":
        check_condition(updates != 0, "Integer division by zero")
        write_enabled = write_enabled & (updates != 0).all()
    if xp is np and not write_enabled:
        return x
    if xp is not np:
        x, rows = xp.asarray(x), rows if write_enabled is True else xp.where(write_enabled, rows, x.shape[0])
    if how == "divide":
        return _divide_rows(xp, x, rows, updates)
    return scatter(xp, x, rows, -updates, "add") if how == "subtract" else scatter(xp, x, rows, updates, how)


def _mismatch(wanted: Shape, found: Shape) -> ValueError:
    return ValueError(f"The updates must have shape {TensorShape(wanted)}, but have {TensorShape(found)}")


def _row_update_shape(node: Node) -> Shape:
    shape, indices, updates = node.shapes
    if shape == ():
        raise ValueError("Cannot scatter into a scalar")
    if shape and indices is not None and updates and not compatible(indices + shape[1:], updates):
        raise _mismatch(indices + shape[1:], updates)
    return shape


def _row_update(name: str, how: str) -> None:
    @kernel(f"Scatter{name} ResourceScatter{name}", infer_shape=_row_update_shape, mutated_inputs=(0,))
    def update(xp: Namespace, x: Array, indices: Array, updates: Array, *, write_enabled: Array = True) -> Array:
        return _combine(xp, x, indices, updates, how, write_enabled & check_indices(indices, x.shape[0]))


_row_update("Update", "set")
_row_update("Add", "add")
_row_update("Sub", "subtract")
_row_update("Mul", "multiply")
_row_update("Div", "divide")
_row_update("Min", "min")
_row_update("Max", "max")


def _check_updates(shape: Shape, indices: Shape, updates: Shape) -> Shape:
    if element_count(shape) == 0 and (element_count(indices) or element_count(updates)):
        raise ValueError(f"Cannot scatter into the empty shape {TensorShape(shape)}")
    if shape is not None and indices and indices[-1] is not None:
        wanted = indices[:-1] + shape[indices[-1] :]
        # TF also reads a vector of indices as that many positions along the first axis.
        as_column = len(indices) == 1 and compatible(indices + shape[1:], updates)
        if not as_column and (indices[-1] > len(shape) or not compatible(wanted, updates)):
            raise _mismatch(wanted, updates)
    return shape


def _as_positions(indices: Array, updates: Array, shape: tuple[int, ...]) -> Array:
    is_column = indices.ndim == 1 and updates.shape == indices.shape + shape[1:]
    return indices.reshape(-1, 1) if is_column else indices


def _update_positions(
    xp: Namespace, x: Array, indices: Array, updates: Array, how: str, write_enabled: Array = True
) -> Array:
    indices = _as_positions(indices, updates, x.shape)
    write_enabled = write_enabled & check_positions(indices, x.shape)
    rows = x.reshape(as_rows(x.shape, indices.shape[-1]))
    return _combine(xp, rows, flat_positions(xp, indices, x.shape), updates, how, write_enabled).reshape(x.shape)


def _position_update(name: str, how: str, *more_op_types: str) -> None:
    def shape(node: Node) -> Shape:
        return _check_updates(*node.shapes)

    def to_tensor(xp: Namespace, g: Array, _x: Array, indices: Array, updates: Array) -> Array:
        return _update_positions(xp, g, indices, xp.zeros(updates.shape, g.dtype), how) if how == "set" else g

    def to_updates(xp: Namespace, g: Array, x: Array, indices: Array, updates: Array) -> Array:
        taken = take_positions(xp, g, _as_positions(indices, updates, x.shape))
        return -taken if how == "subtract" else taken

    @kernel(f"ScatterNd{name} ResourceScatterNd{name}", infer_shape=shape, mutated_inputs=(0,))
    @kernel(
        " ".join([f"TensorScatter{name}", *more_op_types]),
        infer_shape=shape,
        linear=True,
        pullback=(to_tensor, None, to_updates),
    )
    def update(xp: Namespace, x: Array, indices: Array, updates: Array, *, write_enabled: Array = True) -> Array:
        return _update_positions(xp, x, indices, updates, how, write_enabled)


_position_update("Update", "set")
_position_update("Add", "add", "ScatterNdNonAliasingAdd")
_position_update("Sub", "subtract")


def _scatter_nd_back(xp: Namespace, g: Array, indices: Array, updates: Array, _shape: Array) -> Array:
    return take_positions(xp, g, _as_positions(indices, updates, g.shape))


@kernel(
    "ScatterNd",
    infer_shape=lambda node: _check_updates(spelled_shape(node, 2), *node.shapes[:2]),
    static_inputs=(2,),
    linear=True,
    pullback=(None, _scatter_nd_back, None),
)
def scatter_nd(xp: Namespace, indices: Array, updates: Array, shape: Array) -> Array:
    sizes = tuple(integers(shape))
    indices = _as_positions(indices, updates, sizes)
    check_positions(indices, sizes)
    return scatter_into_zeros(xp, updates, indices, sizes)


def _inplace(name: str, how: str) -> None:
    @kernel(f"Inplace{name}", infer_shape=_row_update_shape)
    def update(xp: Namespace, x: Array, rows: Array, updates: Array) -> Array:
        return _combine(xp, x, rows % x.shape[0], updates, how, True)


_inplace("Update", "set")
_inplace("Add", "add")
_inplace("Sub", "subtract")
