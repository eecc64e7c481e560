"""Ops that TF's graph tools and its earlier versions put in place of ordinary ones."""

from typing import Any

import numpy as np

from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.registry import find_kernel, kernel
from tf1compat.graph.signatures import get_op_signature
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import same_shape


def _apply(xp: Namespace, op_type: str, *inputs: Array, **given: Any) -> Array:
    found: Any = find_kernel(op_type)
    attrs = get_op_signature(op_type).defaults | given  # type: ignore[union-attr]
    return bind_attributes(found.compute, attrs, attrs=attrs)(xp, *inputs)


@kernel("FusedPadConv2D", infer_shape=lambda node: (None,) * 4, static_inputs=(1,), jax_only=True)
def padded_convolution(
    xp: Namespace, images: Array, paddings: Array, filters: Array, *, mode: str, strides: list[int], padding: str
) -> Array:
    padded = _apply(xp, "MirrorPad", images, paddings, mode=mode)
    return _apply(xp, "Conv2D", padded, filters, strides=strides, padding=padding)


@kernel("FusedResizeAndPadConv2D", infer_shape=lambda node: (None,) * 4, static_inputs=(1, 2), jax_only=True)
def resized_convolution(xp: Namespace, images: Array, size: Array, *rest: Array, attrs: dict[str, Any]) -> Array:
    resized = _apply(xp, "ResizeBilinear", images, size, align_corners=attrs["resize_align_corners"])
    return _apply(xp, "FusedPadConv2D", resized.astype(images.dtype), *rest, **attrs)


def _find_permutation(source: str, target: str) -> list[int]:
    """Return the index in `target` of each letter of `source`."""
    if len(source) not in (4, 5) or sorted(set(source)) != sorted(target) or len(source) != len(target):
        raise ValueError(f"The formats {source!r} and {target!r} must be permutations of 4 or 5 distinct letters")
    return [target.index(letter) for letter in source]


@kernel("DataFormatDimMap", infer_shape=same_shape)
def map_axes(xp: Namespace, axes: Array, *, src_format: str, dst_format: str) -> Array:
    return xp.asarray(_find_permutation(src_format, dst_format))[axes % len(src_format)]


@kernel("DataFormatVecPermute", infer_shape=same_shape)
def permute_by_format(xp: Namespace, x: Array, *, src_format: str, dst_format: str) -> Array:
    permutation = _find_permutation(dst_format, src_format)
    if x.shape not in ((len(permutation),), (len(permutation), 2)):
        raise ValueError(f"The input must have shape [{len(permutation)}] or [{len(permutation)}, 2], not {x.shape}")
    return x[np.array(permutation)]
