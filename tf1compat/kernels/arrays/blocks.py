"""Kernels that move blocks of space into the batch or depth axis, and back."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.padding import pad
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import with_rank, with_rank_at_least


def _times(size: int | None, factor: int) -> int | None:
    return None if size is None else size * factor


def _over(size: int | None, divisor: int) -> int | None:
    if size is not None and size % divisor:
        raise ValueError(f"Dimension size must be evenly divisible by {divisor} but is {size}")
    return None if size is None else size // divisor


def _batched(shape: tuple[Any, ...], block: list[int], margins: list[Any]) -> tuple[Any, ...]:
    spatial = [None if None in (d, m) else _over(d + m, b) for d, b, m in zip(shape[1:], block, margins)]
    return (_times(shape[0], math.prod(block)), *spatial, *shape[len(block) + 1 :])


def _unbatched(shape: tuple[Any, ...], block: list[int], margins: list[Any]) -> tuple[Any, ...]:
    spatial = [None if None in (d, m) else d * b - m for d, b, m in zip(shape[1:], block, margins)]
    if any(size is not None and size < 0 for size in spatial):
        raise ValueError("The crops exceed the size of the result")
    return (_over(shape[0], math.prod(block)), *spatial, *shape[len(block) + 1 :])


def _batch_rule(moved: Callable[..., Shape]) -> Callable[[Node], Shape]:
    def rule(node: Node) -> Shape:
        if "block_size" in node.attrs:
            shape, count, block = with_rank(node.shapes[0], 4), 2, np.full(2, node.attrs["block_size"])
        else:
            shape, count, block = node.shapes[0], with_rank(node.shapes[1], 1)[0], node.value(1)
        merge_shapes(node.shapes[-1], (count, 2))
        if shape is None or count is None:
            return None
        with_rank_at_least(shape, count + 1)
        margins = node.value(len(node.shapes) - 1)
        if margins is not None and (margins < 0).any():
            raise ValueError("Paddings and crops cannot be negative")
        if block is None:
            return (None,) * (count + 1) + shape[count + 1 :]
        if (block < 1).any():
            raise ValueError("block_shape must be positive")
        return moved(shape, block.tolist(), [None] * count if margins is None else margins.sum(1).tolist())

    return rule


def _space_to_batch_back(xp: Namespace, g: Array, _x: Array, block: Array, paddings: Array) -> Array:
    return batch_to_space_nd(xp, g, block, paddings)


@kernel(
    "SpaceToBatchND",
    infer_shape=_batch_rule(_batched),
    static_inputs=(1, 2),
    linear=True,
    pullback=(_space_to_batch_back, None, None),
)
def space_to_batch_nd(xp: Namespace, x: Array, block: Array, paddings: Array) -> Array:
    sizes, count = block.tolist(), len(block)
    shape = _batched(x.shape, sizes, paddings.sum(1).tolist())
    x = pad(xp, x, np.pad(paddings, [(1, x.ndim - count - 1), (0, 0)]))
    x = x.reshape((x.shape[0], *(n for pair in zip(shape[1:], sizes) for n in pair), *shape[count + 1 :]))
    return xp.moveaxis(x, tuple(range(2, 2 * count + 1, 2)), tuple(range(count))).reshape(shape)


@kernel(
    "BatchToSpaceND",
    infer_shape=_batch_rule(_unbatched),
    static_inputs=(1, 2),
    linear=True,
    pullback=(lambda xp, g, _x, block, crops: space_to_batch_nd(xp, g, block, crops), None, None),
)
def batch_to_space_nd(xp: Namespace, x: Array, block: Array, crops: Array) -> Array:
    sizes, count = block.tolist(), len(block)
    shape = _unbatched(x.shape, sizes, [0] * count)
    x = x.reshape((*sizes, shape[0], *x.shape[1:]))
    x = xp.moveaxis(x, tuple(range(count)), tuple(range(2, 2 * count + 1, 2))).reshape(shape)
    return x[(slice(None), *(slice(a, size - b) for (a, b), size in zip(crops.tolist(), shape[1:])))]


@kernel("SpaceToBatch", infer_shape=_batch_rule(_batched), static_inputs=(1,), linear=True)
def space_to_batch(xp: Namespace, x: Array, paddings: Array, *, block_size: int) -> Array:
    return space_to_batch_nd(xp, x, np.full(2, block_size), paddings)


@kernel("BatchToSpace", infer_shape=_batch_rule(_unbatched), static_inputs=(1,), linear=True)
def batch_to_space(xp: Namespace, x: Array, crops: Array, *, block_size: int) -> Array:
    return batch_to_space_nd(xp, x, np.full(2, block_size), crops)


def _depth_rule(space: Callable[..., Any], depth: Callable[..., Any]) -> Callable[[Node], Shape]:
    def rule(node: Node) -> Shape:
        block, layout = node.attrs["block_size"], node.attrs["data_format"]
        if block < 2:
            raise ValueError(f"block_size must be at least 2, but is {block}")
        if layout not in ("NHWC", "NCHW"):
            raise ValueError(f"tf1compat does not support the data_format {layout}")
        return tuple(
            size if axis == "N" else depth(size, block * block) if axis == "C" else space(size, block)
            for axis, size in zip(layout, with_rank(node.shapes[0], 4))
        )

    return rule


def _space_to_depth_back(xp: Namespace, g: Array, _x: Array, *, attrs: dict[str, Any]) -> Array:
    return depth_to_space(xp, g, attrs=attrs)


@kernel(
    "SpaceToDepth",
    infer_shape=_depth_rule(_over, _times),
    linear=True,
    pullback=(_space_to_depth_back,),
)
def space_to_depth(xp: Namespace, x: Array, *, attrs: dict[str, Any]) -> Array:
    b = attrs["block_size"]
    if attrs["data_format"] == "NCHW":
        n, c, h, w = x.shape
        x = x.reshape(n, c, h // b, b, w // b, b).transpose(0, 3, 5, 1, 2, 4)
        return x.reshape(n, c * b * b, h // b, w // b)
    n, h, w, c = x.shape
    x = x.reshape(n, h // b, b, w // b, b * c).transpose(0, 1, 3, 2, 4)
    return x.reshape(n, h // b, w // b, c * b * b)


@kernel(
    "DepthToSpace",
    infer_shape=_depth_rule(_times, _over),
    linear=True,
    pullback=(lambda xp, g, _x, *, attrs: space_to_depth(xp, g, attrs=attrs),),
)
def depth_to_space(xp: Namespace, x: Array, *, attrs: dict[str, Any]) -> Array:
    b = attrs["block_size"]
    if attrs["data_format"] == "NCHW":
        n, c, h, w = x.shape
        x = x.reshape(n, b, b, c // (b * b), h, w).transpose(0, 3, 4, 1, 5, 2)
        return x.reshape(n, c // (b * b), h * b, w * b)
    n, h, w, c = x.shape
    return x.reshape(n, h, w, b, c // b).transpose(0, 1, 3, 2, 4).reshape(n, h * b, w * b, c // (b * b))
