"""Connected components of images."""

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, LazyModule, Namespace
from tf1compat.kernels.shape_rules import with_rank

_ndimage = LazyModule("scipy.ndimage")


@kernel(
    "ImageConnectedComponents",
    infer_shape=lambda node: with_rank(node.shapes[0], 3),
    host_only=True,
    pullback=NO_GRADIENT,
)
def label_components(xp: Namespace, images: Array) -> Array:
    """Number the regions of equal nonzero pixels from 1, in the order of their first pixels."""
    is_nonzero = images != (b"" if images.dtype == object else 0)
    # At twice the resolution, a cell between two pixels joins them where they are equal.
    grid = np.zeros([2 * size for size in images.shape], bool)
    grid[::2, ::2, ::2] = is_nonzero
    grid[::2, 1:-1:2, ::2] = is_nonzero[:, 1:] & (images[:, 1:] == images[:, :-1])
    grid[::2, ::2, 1:-1:2] = is_nonzero[..., 1:] & (images[..., 1:] == images[..., :-1])
    return _ndimage.label(grid)[0][::2, ::2, ::2] if grid.size else np.zeros(images.shape, np.int64)
