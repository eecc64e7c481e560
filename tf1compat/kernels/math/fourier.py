"""Fourier transforms over the last one, two or three axes."""

import math
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import with_rank_at_least

Sizes = tuple[Any, ...]


def _halved(lengths: Sizes) -> Sizes:
    """Return the sizes of a real signal's spectrum, without its redundant half."""
    return (*lengths[:-1], lengths[-1] and lengths[-1] // 2 + 1)


def _padded(xp: Namespace, x: Array, shape: Sizes) -> Array:
    return x if x.shape == shape else xp.pad(x, [(0, want - have) for want, have in zip(shape, x.shape)])


def _transform(xp: Namespace, function: str, x: Array, lengths: Sizes, result: Sizes) -> Array:
    if x.size == 0 or 0 in lengths:
        return xp.zeros(x.shape[: -len(lengths)] + result, x.real.dtype)
    return getattr(xp.fft, function)(x, lengths, tuple(range(-len(lengths), 0)))


def _define_complex(suffix: str, rank: int) -> None:
    def shape(node: Node) -> Shape:
        return with_rank_at_least(node.shapes[0], rank)

    def forward(xp: Namespace, x: Array) -> Array:
        return _transform(xp, "fftn", x, x.shape[-rank:], x.shape[-rank:])

    def backward(xp: Namespace, x: Array) -> Array:
        return _transform(xp, "ifftn", x, x.shape[-rank:], x.shape[-rank:])

    def forward_slope(xp: Namespace, g: Array, _x: Array) -> Array:
        return backward(xp, g) * math.prod(g.shape[-rank:])

    def backward_slope(xp: Namespace, g: Array, _x: Array) -> Array:
        return forward(xp, g) / math.prod(g.shape[-rank:])

    kernel(f"FFT{suffix}", infer_shape=shape, linear=True, pullback=(forward_slope,))(forward)
    kernel(f"IFFT{suffix}", infer_shape=shape, linear=True, pullback=(backward_slope,))(backward)


def _define_real(suffix: str, rank: int) -> None:
    def shape(node: Node, inverse: bool) -> Shape:
        given = with_rank_at_least(node.shapes[0], rank)
        merge_shapes(node.shapes[1], (rank,))
        lengths = node.value_as_shape(1) or (None,) * rank
        return given and given[:-rank] + (lengths if inverse else _halved(lengths))

    def checked(x: Array, needed: Sizes) -> None:
        if any(0 < have < need or need < 0 for have, need in zip(x.shape[-rank:], needed)):
            raise ValueError(f"The last axes must have sizes of at least {needed}, but the shape is {x.shape}")

    def forward(xp: Namespace, x: Array, fft_length: Array) -> Array:
        lengths = tuple(fft_length.tolist())
        checked(x, lengths)
        return _transform(xp, "rfftn", x, lengths, _halved(lengths))

    def backward(xp: Namespace, x: Array, fft_length: Array) -> Array:
        lengths = tuple(fft_length.tolist())
        checked(x, _halved(lengths))
        return _transform(xp, "irfftn", x, lengths, lengths)

    def forward_slope(xp: Namespace, g: Array, x: Array, fft_length: Array) -> Array:
        lengths = tuple(fft_length.tolist())
        return _padded(xp, _transform(xp, "ifftn", g, lengths, lengths).real * math.prod(lengths), x.shape)

    def backward_slope(xp: Namespace, g: Array, x: Array, fft_length: Array) -> Array:
        lengths = tuple(fft_length.tolist())
        # Each bin stands for its mirror image too, unless it is its own.
        bins = np.arange(_halved(lengths)[-1])
        weights = np.where((bins == 0) | (2 * bins == lengths[-1]), 1, 2) / max(math.prod(lengths), 1)
        return _padded(xp, forward(xp, g, fft_length) * weights.astype(g.dtype), x.shape)

    traits: dict[str, Any] = {"static_inputs": (1,), "linear": True}
    kernel(f"RFFT{suffix}", infer_shape=lambda n: shape(n, False), pullback=(forward_slope, None), **traits)(forward)
    kernel(f"IRFFT{suffix}", infer_shape=lambda n: shape(n, True), pullback=(backward_slope, None), **traits)(backward)


for _rank, _suffix in enumerate(("", "2D", "3D"), 1):
    _define_complex(_suffix, _rank)
    _define_real(_suffix, _rank)
