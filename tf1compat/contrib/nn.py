"""`tf.contrib.nn`."""

from tf1compat import nn, ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.arrays.sorting import nth_element  # noqa: F401


def scaled_softplus(x: object, alpha: object, clip: object = None, name: str | None = None) -> Tensor:
    """Return `alpha * softplus(x / alpha)`, which approaches ReLU as `alpha` shrinks, limited to `clip`."""
    with name_scope(name, "scaled_softplus", [x, alpha, clip]):
        features = ops.convert_to_tensor(x)
        scale = ops.convert_to_tensor(alpha, features.dtype)
        result = scale * nn.softplus(features / scale)
        return result if clip is None else ops.minimum(result, clip)


def alpha_dropout(
    x: object, keep_prob: object, noise_shape: object = None, seed: int | None = None, name: str | None = None
) -> Tensor:
    """Apply the dropout that keeps the mean and variance of SELU activations."""
    with name_scope(name, "alpha_dropout", [x]):
        features = ops.convert_to_tensor(x, name="x")
        probability = ops.convert_to_tensor(keep_prob, features.dtype, "keep_prob")
        shape, saturation = ops.shape(features) if noise_shape is None else noise_shape, -1.7580993408473766
        mask = ops.floor(probability + ops.random_uniform(shape, dtype=features.dtype, seed=seed))
        scale = ops.rsqrt(probability + saturation**2 * probability * (1 - probability))
        return scale * (features * mask + saturation * (probability - mask))
