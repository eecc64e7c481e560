"""Activation functions, bias addition and the L2 loss."""

from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace, convert_mask
from tf1compat.kernels.nn.channels import channel_sum
from tf1compat.kernels.shape_rules import (
    merged_shape,
    same_shape,
    scalar_shapes,
    with_rank,
    with_rank_at_least,
)

_SELU_SCALE = 1.0507009873554805
_SELU_DEPTH = 1.7580993408473768


@kernel("ReluGrad", infer_shape=merged_shape)
def relu_grad(xp: Namespace, g: Array, x: Array) -> Array:
    # NumPy multiplies several times faster than it selects.
    return g * convert_mask(xp, x > 0, g.dtype)


@kernel("Relu", infer_shape=same_shape, pullback=(lambda xp, g, _x, *, y: relu_grad(xp, g, y),))
def relu(xp: Namespace, x: Array) -> Array:
    return xp.maximum(x, 0)


@kernel("Relu6Grad", infer_shape=merged_shape)
def relu6_grad(xp: Namespace, g: Array, x: Array) -> Array:
    return g * convert_mask(xp, (x > 0) & (x < 6), g.dtype)


@kernel("Relu6", infer_shape=same_shape, pullback=(lambda xp, g, _x, *, y: relu6_grad(xp, g, y),))
def relu6(xp: Namespace, x: Array) -> Array:
    return xp.minimum(xp.maximum(x, 0), 6)


@kernel("LeakyReluGrad", infer_shape=merged_shape)
def leaky_relu_grad(xp: Namespace, g: Array, x: Array, *, alpha: float) -> Array:
    if xp is np and 0 <= alpha <= 1:
        return g * np.maximum(x > 0, g.dtype.type(alpha))
    return xp.where(x > 0, g, g * alpha)


@kernel("LeakyRelu", infer_shape=same_shape, pullback=(leaky_relu_grad,))
def leaky_relu(xp: Namespace, x: Array, *, alpha: float) -> Array:
    return leaky_relu_grad(xp, x, x, alpha=alpha)


@kernel("EluGrad", infer_shape=merged_shape)
def elu_grad(xp: Namespace, g: Array, y: Array) -> Array:
    return xp.where(y < 0, g * (y + 1), g)


@kernel("Elu", infer_shape=same_shape, pullback=(lambda xp, g, _x, *, y: elu_grad(xp, g, y),))
def elu(xp: Namespace, x: Array) -> Array:
    return xp.maximum(x, 0) + (xp.exp(xp.minimum(x, 0)) - 1)


@kernel("SeluGrad", infer_shape=merged_shape)
def selu_grad(xp: Namespace, g: Array, y: Array) -> Array:
    return xp.where(y < 0, g * (y + _SELU_DEPTH), g * _SELU_SCALE)


@kernel("Selu", infer_shape=same_shape, pullback=(lambda xp, g, _x, *, y: selu_grad(xp, g, y),))
def selu(xp: Namespace, x: Array) -> Array:
    return xp.where(x < 0, _SELU_DEPTH * (xp.exp(xp.minimum(x, 0)) - 1), _SELU_SCALE * x)


@kernel("SoftplusGrad", infer_shape=merged_shape)
def softplus_grad(xp: Namespace, g: Array, x: Array) -> Array:
    # The exponential never overflows, which keeps the next derivative finite too.
    decay = xp.exp(xp.where(x < 0, x, -x))
    return g * xp.where(x < 0, decay, 1) / (1 + decay)


@kernel("Softplus", infer_shape=same_shape, pullback=(softplus_grad,))
def softplus(xp: Namespace, x: Array) -> Array:
    return xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x)))


@kernel("SoftsignGrad", infer_shape=merged_shape)
def softsign_grad(xp: Namespace, g: Array, x: Array) -> Array:
    return g / xp.square(1 + xp.abs(x))


@kernel("Softsign", infer_shape=same_shape, pullback=(softsign_grad,))
def softsign(xp: Namespace, x: Array) -> Array:
    return x / (1 + xp.abs(x))


def _bias_axis(data_format: str, rank: int) -> int:
    return 1 if data_format == "NCHW" else rank - 1


def _biased_shape(node: Node) -> Shape:
    data_format = node.attrs.get("data_format", "NHWC")
    shape, (length,) = with_rank_at_least(node.shapes[0], 2), with_rank(node.shapes[1], 1)
    if shape is None:
        return None
    axis = _bias_axis(data_format, len(shape))
    return (*shape[:axis], merge_sizes(shape[axis], length), *shape[axis + 1 :])


def _bias_grad_shape(node: Node) -> Shape:
    shape = with_rank_at_least(node.shapes[0], 2)
    return (None if shape is None else shape[_bias_axis(node.attrs["data_format"], len(shape))],)


@kernel("BiasAddGrad", infer_shape=_bias_grad_shape, linear=True)
def bias_add_grad(xp: Namespace, g: Array, *_: Any, data_format: str = "NHWC") -> Array:
    return channel_sum(xp, g, _bias_axis(data_format, g.ndim))


@kernel(
    "BiasAdd BiasAddV1",
    infer_shape=_biased_shape,
    linear=True,
    broadcasts=False,
    pullback=(lambda xp, g, *_: g, bias_add_grad),
)
def bias_add(xp: Namespace, x: Array, bias: Array, *, data_format: str = "NHWC") -> Array:
    return x + (bias.reshape(-1, *[1] * (x.ndim - 2)) if data_format == "NCHW" else bias)


@kernel("L2Loss", infer_shape=scalar_shapes, pullback=(lambda xp, g, x: g * x,))
def l2_loss(xp: Namespace, x: Array) -> Array:
    return xp.sum(x * x) * 0.5
