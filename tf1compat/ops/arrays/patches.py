"""Copies each window of an image or a volume into the channels."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def extract_image_patches(
    images: Any,
    ksizes: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    sizes: Any = None,
) -> Tensor:
    """Return each window over a batch of images, flattened into the last axis."""
    if sizes is not None and ksizes is not None:
        raise ValueError("Give only one of: sizes, ksizes")
    return raw.ExtractImagePatches(images, ksizes if sizes is None else sizes, strides, rates, padding, name=name)


def extract_volume_patches(input: Any, ksizes: Any, strides: Any, padding: str, name: str | None = None) -> Tensor:
    """Return each window over a batch of volumes, flattened into the last axis."""
    return raw.ExtractVolumePatches(input, ksizes, strides, padding, name=name)
