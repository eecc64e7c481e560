"""Pooling over cells of random sizes, which shrinks an image by a ratio that need not be whole."""

from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, scatter
from tf1compat.kernels.nn.windows import first_matches, lowest
from tf1compat.kernels.random import philox
from tf1compat.kernels.shape_rules import same_shape, shape_from_input, with_rank

Attrs = dict[str, Any]


def _pooled_shapes(node: Node) -> list[Shape]:
    ratios = node.attrs["pooling_ratio"]
    if len(ratios) != 4 or min(ratios) < 1:
        raise ValueError(f"pooling_ratio must be four numbers, none below 1, but is {ratios}")
    sizes = tuple(n and int(np.float32(n) / np.float32(r)) for n, r in zip(with_rank(node.shapes[0], 4), ratios))
    return [sizes, (sizes[1],), (sizes[2],)]


def _boundaries(state: Array, length: int, cells: int, pseudo_random: bool) -> tuple[Array, Array]:
    """Return where the cells along an axis start and end, and the generator afterwards."""
    stream, short = philox.Stream(state=state), length // cells
    if pseudo_random:
        ratio = length / cells
        phase = stream.fraction() * min((short + 2) / ratio - 1, (length + 1 - short) / ratio - (cells - 1))
        inner = np.ceil(ratio * (np.arange(1, cells) + phase)).astype(np.int64) - 1
        return np.array([0, *inner, length]), philox.skipped(state, 1)
    sizes = [short + (i < length % cells) for i in range(cells)]
    for i in range(cells - 1):
        j = i + stream.word() % (cells - i)
        sizes[i], sizes[j] = sizes[j], sizes[i]
    return np.cumsum([0, *sizes]), philox.skipped(state, -(-cells // 4))


def _first_state(op: Any) -> Array:
    attrs = op.attrs
    if not attrs["deterministic"] and (attrs["seed"] or attrs["seed2"]):
        raise errors.InvalidArgumentError(None, op, "Fractional pooling takes seeds only with deterministic=True.")
    return philox.node_generator(op)


def _members(shape: Any, rows: Array, columns: Array, overlapping: bool) -> list[tuple[Any, Array]]:
    """For each position inside the largest cell: its index into the image, and which cells include it."""

    def along(bounds: Array, length: int) -> list[tuple[Array, Array]]:
        ends = np.minimum(bounds[1:] + overlapping, length)
        steps = range(int(np.diff(bounds).max()) + overlapping)
        return [(np.minimum(bounds[:-1] + step, length - 1), bounds[:-1] + step < ends) for step in steps]

    return [
        ((slice(None), i[:, None], j), (in_rows[:, None] & in_columns)[..., None])
        for i, in_rows in along(rows, shape[1])
        for j, in_columns in along(columns, shape[2])
    ]


def _pool(state: Array, x: Array, attrs: Attrs, average: bool) -> tuple[Array, ...]:
    ratios = attrs["pooling_ratio"]
    if ratios[0] != 1 or ratios[3] != 1:
        raise errors.UnimplementedError(None, None, "pooling_ratio must be 1 for the batch and the channels.")
    cells = [int(np.float32(n) / np.float32(r)) for n, r in zip(x.shape[1:3], ratios[1:3])]
    if not min(cells):
        raise ValueError(f"An image of shape {x.shape} is too small for the pooling_ratio {ratios}")
    rows, later = _boundaries(state, x.shape[1], cells[0], attrs["pseudo_random"])
    columns, later = _boundaries(later, x.shape[2], cells[1], attrs["pseudo_random"])
    members = _members(x.shape, rows, columns, attrs["overlapping"])
    values = np.stack([np.where(inside, x[index], 0 if average else lowest(x.dtype)) for index, inside in members])
    y = values.sum(0) / sum(inside for _, inside in members) if average else values.max(0)
    return state if attrs["deterministic"] else later, y, rows, columns


def _spread(shape: Any, members: list[tuple[Any, Array]], parts: list[Array]) -> Array:
    total = np.zeros(tuple(shape), parts[0].dtype)
    for (index, _), part in zip(members, parts):
        total = scatter(np, total, index, part, "add")
    return total


@kernel("FractionalMaxPoolGrad", infer_shape=same_shape, host_only=True)
def max_pool_grad(
    xp: Namespace, x: Array, y: Array, g: Array, rows: Array, columns: Array, *, overlapping: bool
) -> Array:
    members = _members(x.shape, rows, columns, overlapping)
    masks = first_matches([xp.where(inside, x[index], lowest(x.dtype)) for index, inside in members], y)
    return _spread(x.shape, members, [xp.where(mask, g, 0) for mask in masks])


@kernel("FractionalAvgPoolGrad", infer_shape=shape_from_input(0), host_only=True)
def avg_pool_grad(xp: Namespace, shape: Array, g: Array, rows: Array, columns: Array, *, overlapping: bool) -> Array:
    members = _members(shape, rows, columns, overlapping)
    share = g / sum(inside for _, inside in members)
    return _spread(shape, members, [share * inside for _, inside in members])


def _max_pullback(xp: Namespace, g: list[Array], x: Array, *, y: list[Array], overlapping: bool) -> Array:
    return max_pool_grad(xp, x, y[0], g[0], y[1], y[2], overlapping=overlapping)


def _avg_pullback(xp: Namespace, g: list[Array], x: Array, *, y: list[Array], overlapping: bool) -> Array:
    return avg_pool_grad(xp, x.shape, g[0], y[1], y[2], overlapping=overlapping)


@kernel(
    "FractionalMaxPool",
    infer_shape=_pooled_shapes,
    create_state=_first_state,
    host_only=True,
    pullback=(_max_pullback,),
)
def max_pool(xp: Namespace, state: Array, x: Array, *, attrs: Attrs) -> tuple[Array, ...]:
    return _pool(state, x, attrs, average=False)


@kernel(
    "FractionalAvgPool",
    infer_shape=_pooled_shapes,
    create_state=_first_state,
    host_only=True,
    pullback=(_avg_pullback,),
)
def avg_pool(xp: Namespace, state: Array, x: Array, *, attrs: Attrs) -> tuple[Array, ...]:
    return _pool(state, x, attrs, average=True)
