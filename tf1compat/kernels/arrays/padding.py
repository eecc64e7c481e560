"""Kernels that enlarge an array with borders or with copies of itself."""

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.shaping import blank, integers, spelled_shape
from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.shape_rules import with_rank


def _tiled(node: Node) -> Shape:
    with_rank(node.shapes[1], 1)
    shape, counts = node.shapes[0], spelled_shape(node, 1)
    if counts is None:
        return None if shape is None else (None,) * len(shape)
    pairs = zip(with_rank(shape, len(counts)), counts)
    return tuple(0 if 0 in (d, n) else None if None in (d, n) else d * n for d, n in pairs)


def _tile_back(xp: Namespace, g: Array, x: Array, multiples: Array) -> Array:
    paired = [size for pair in zip(integers(multiples), x.shape) for size in pair]
    return g.reshape(paired).sum(tuple(range(0, len(paired), 2)))


@kernel("Tile", infer_shape=_tiled, static_inputs=(1,), linear=True, pullback=(_tile_back, None))
def tile(xp: Namespace, x: Array, multiples: Array) -> Array:
    return xp.tile(x, integers(multiples))


def _padded(node: Node, sign: int = 1) -> Shape:
    shape, paddings = node.shapes[0], node.value(1)
    rank = with_rank(merge_shapes(node.shapes[1], (None, 2)), 2)[0]
    if len(node.shapes) > 2:
        with_rank(node.shapes[2], 0)
    shape = shape if rank is None else with_rank(shape, rank)
    if shape is None or paddings is None:
        return None if shape is None else (None,) * len(shape)
    if paddings.size and paddings.min() < 0:
        raise ValueError(f"Paddings must be non-negative, but are {paddings.tolist()}")
    return tuple(None if d is None else d + sign * sum(pair) for d, pair in zip(shape, paddings.tolist()))


def _interior(shape: tuple[int, ...], paddings: Array) -> tuple[slice, ...]:
    return tuple(slice(before, before + size) for (before, _), size in zip(paddings.tolist(), shape))


def _pad_back(xp: Namespace, g: Array, x: Array, paddings: Array, *_: Array) -> Array:
    return g[_interior(x.shape, paddings)]


@kernel("Pad", infer_shape=_padded, static_inputs=(1,), linear=True, pullback=(_pad_back, None))
@kernel("PadV2", infer_shape=_padded, static_inputs=(1,), linear=True, pullback=(_pad_back, None, None))
def pad(xp: Namespace, x: Array, paddings: Array, value: Array = None) -> Array:
    if xp is not np:
        value = np.zeros((), x.dtype) if value is None else value
        return lax.pad(x, value, [(*pair, 0) for pair in paddings.tolist()])
    shape = [size + sum(pair) for size, pair in zip(x.shape, paddings.tolist())]
    result = blank(np, shape, x.dtype) if value is None else np.full(shape, value, x.dtype)
    result[_interior(x.shape, paddings) or ...] = x
    return result


def _fold_mirrors(xp: Namespace, g: Array, paddings: Array, *, mode: str) -> Array:
    skip = int(mode == "REFLECT")
    for axis, (before, after) in enumerate(paddings.tolist()):
        if before or after:
            size = g.shape[axis] - before - after
            head, g, tail = xp.split(g, [before, before + size], axis)
            for border, start in ((head, skip), (tail, size - skip - after)):
                margins = np.zeros_like(paddings)
                margins[axis] = start, size - start - border.shape[axis]
                g = g + pad(xp, xp.flip(border, axis), margins)
    return g


@kernel(
    "MirrorPad",
    infer_shape=_padded,
    static_inputs=(1,),
    linear=True,
    broadcasts=False,
    pullback=(lambda xp, g, _x, paddings, *, mode: _fold_mirrors(xp, g, paddings, mode=mode), None),
)
def mirror_pad(xp: Namespace, x: Array, paddings: Array, *, mode: str) -> Array:
    for size, pair in zip(x.shape, paddings.tolist()):
        if max(pair) > size - (mode == "REFLECT"):
            raise ValueError(f"Paddings of {pair} are too wide to mirror an axis of size {size} by {mode}")
    return xp.pad(x, paddings.tolist(), mode.lower()) if paddings.any() else x


@kernel("MirrorPadGrad", infer_shape=lambda node: _padded(node, -1), static_inputs=(1,), linear=True)
def mirror_pad_grad(xp: Namespace, g: Array, paddings: Array, *, mode: str) -> Array:
    return _fold_mirrors(xp, g, paddings, mode=mode)
