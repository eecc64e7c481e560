"""Connected components of images."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def connected_components(images: Any) -> Tensor:
    """Number the regions of equal nonzero pixels of an image or a batch from 1, in row-major order."""
    with name_scope("connected_components"):
        images = ops.convert_to_tensor(images, name="images")
        if images.shape.ndims not in (2, 3):
            raise TypeError(f"images must have rank 2 or 3, not shape {images.shape}.")
        batch = images if images.shape.ndims == 3 else images[None]
        # TF's kernel returns arbitrary ids. The leading 0 gives the background the index 0 in any case.
        ids = ops.concat([ops.zeros([1], dtypes.int64), ops.reshape(raw.ImageConnectedComponents(batch), [-1])], 0)
        return ops.reshape(ops.unique(ids)[1][1:], ops.shape(images))
