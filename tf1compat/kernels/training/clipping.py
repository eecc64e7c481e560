"""`ClipByValue`, which only imported graphs hold: `tf.clip_by_value` makes a Minimum and a Maximum."""

from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import same_shape


@kernel("ClipByValue", infer_shape=same_shape)
def clip(xp: Namespace, x: Array, low: Array, high: Array) -> Array:
    if not {low.shape, high.shape} <= {(), x.shape}:
        raise ValueError(f"Each bound must be a scalar or have the shape {list(x.shape)}")
    return xp.maximum(xp.minimum(x, high), low)
