"""Edges of an image, and likeness between two."""

import math
from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.image.checks import demand, dimensions, is_batch
from tf1compat.image.colours import convert_image_dtype
from tf1compat.ops.core.routing import with_dependencies

_SOBEL = np.outer([-1, 0, 1], [1, 2, 1])


def _steps(images: Tensor) -> tuple[Tensor, Tensor]:
    """Return the differences between neighbours, downwards and to the right."""
    return images[..., 1:, :, :] - images[..., :-1, :, :], images[..., 1:, :] - images[..., :-1, :]


def total_variation(images: Any, name: str | None = None) -> Tensor:
    """Sum the absolute differences between each image's neighbouring pixels."""
    with name_scope(name, "total_variation"):
        axes = [1, 2, 3] if is_batch(images) else None
        down, across = (ops.reduce_sum(ops.abs(step), axes) for step in _steps(images))
        return down + across


def image_gradients(image: Any) -> tuple[Tensor, Tensor]:
    """Return each pixel's step to the next row and to the next column; zero in the last."""
    if image.shape.ndims != 4:
        raise ValueError(f"A batch of images has 4 dimensions, not shape {image.shape}.")
    down, across = _steps(image)
    return ops.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]]), ops.pad(across, [[0, 0], [0, 0], [0, 1], [0, 0]])


def _filter_channels(images: Tensor, filters: np.ndarray) -> Tensor:
    """Apply filters of shape [height, width, count] to each channel."""
    tiled = ops.tile(ops.constant(filters[:, :, None], images.dtype), [1, 1, dimensions(images)[3], 1])
    return nn.depthwise_conv2d(images, tiled, [1, 1, 1, 1], "VALID")


def sobel_edges(image: Any) -> Tensor:
    """Return each channel's vertical and horizontal Sobel response, along a new last axis."""
    padded = ops.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    return ops.reshape(_filter_channels(padded, np.stack([_SOBEL, _SOBEL.T], -1)), [*dimensions(image), 2])


def _comparable(a: Any, b: Any, max_val: Any) -> list[Tensor]:
    """Return two images and their peak value as float32, once their shapes agree."""
    a, b = ops.convert_to_tensor(a), ops.convert_to_tensor(b)
    a.shape.with_rank_at_least(3)[-3:].assert_is_compatible_with(b.shape.with_rank_at_least(3)[-3:])
    if not (a.shape[-3:].is_fully_defined() and b.shape[-3:].is_fully_defined()):
        same = ops.reduce_all(ops.equal(ops.shape(a)[-3:], ops.shape(b)[-3:]))
        a = with_dependencies(demand(same, "The images must have the same height, width and channels."), a)
    return [convert_image_dtype(x, dtypes.float32) for x in (a, b, ops.cast(max_val, a.dtype))]


def psnr(a: Any, b: Any, max_val: Any, name: str | None = None) -> Tensor:
    """Return each pair's peak signal-to-noise ratio, in decibels."""
    with name_scope(name, "PSNR", [a, b]):
        a, b, peak = _comparable(a, b, max_val)
        error = ops.reduce_mean(ops.squared_difference(a, b), [-3, -2, -1])
        return (2 * ops.log(peak) - ops.log(error)) * (10 / math.log(10))


def _batched(function: Any, images: Tensor) -> Tensor:
    """Apply a function of batches, which keeps the channels, to images with any leading axes."""
    shape, known = ops.shape(images), images.static_shape or (None,) * 3
    result = function(ops.reshape(images, [-1, *(known[axis] or shape[axis] for axis in (-3, -2, -1))]))
    restored = ops.reshape(result, ops.concat([shape[:-3], ops.shape(result)[1:]], 0))
    restored.set_shape(images.shape[:-3].concatenate(result.shape[1:]))
    return restored


def _similarities(a: Tensor, b: Tensor, peak: Tensor, size: int, sigma: float, k1: float, k2: float) -> list[Tensor]:
    """Return each channel's structural similarity, and the same without its term for brightness."""
    gaussian = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    bell = (gaussian / gaussian.sum()).reshape(-1, 1, 1)

    def blurred(x: Tensor) -> Tensor:
        return _batched(lambda batch: _filter_channels(_filter_channels(batch, bell), bell.swapaxes(0, 1)), x)

    mean_a, mean_b, c1, c2 = blurred(a), blurred(b), (k1 * peak) ** 2, (k2 * peak) ** 2
    cross, squares = 2 * mean_a * mean_b, mean_a * mean_a + mean_b * mean_b
    structure = (2 * blurred(a * b) - cross + c2) / (blurred(a * a + b * b) - squares + c2)
    return [ops.reduce_mean(x, [-3, -2]) for x in ((cross + c1) / (squares + c1) * structure, structure)]


def ssim(
    img1: Any,
    img2: Any,
    max_val: Any,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """Return each pair's structural similarity (Wang et al., 2004)."""
    a, b, peak = _comparable(img1, img2, max_val)
    return ops.reduce_mean(_similarities(a, b, peak, filter_size, filter_sigma, k1, k2)[0], -1)


def _halved(batch: Tensor) -> Tensor:
    # An odd side's last pixels are averaged alone, which is what mirroring them would give.
    return nn.avg_pool(batch, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


def ssim_multiscale(
    img1: Any,
    img2: Any,
    max_val: Any,
    power_factors: Any = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """Return each pair's structural similarity over several scales, each half the last (Wang et al., 2003)."""
    with name_scope(None, "MS-SSIM", [img1, img2]):
        a, b, peak = _comparable(img1, img2, max_val)
        terms = []
        for scale in range(len(power_factors)):
            if scale:
                a, b = _batched(_halved, a), _batched(_halved, b)
            whole, structure = _similarities(a, b, peak, filter_size, filter_sigma, k1, k2)
            terms.append(nn.relu(whole if scale == len(power_factors) - 1 else structure))
        return ops.reduce_mean(ops.reduce_prod(ops.stack(terms, -1) ** power_factors, -1), -1)
