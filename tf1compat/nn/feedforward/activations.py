"""Activation functions, biases and dropout."""

import numbers
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.feedforward.arguments import either
from tf1compat.ops.raw_ops import raw


def relu(features: Any, name: str | None = None) -> Tensor:
    """Return max(features, 0)."""
    return raw.Relu(features, name=name)


def relu6(features: Any, name: str | None = None) -> Tensor:
    """Return the features clipped to [0, 6]."""
    with name_scope(name, "Relu6", [features]) as scope:
        return raw.Relu6(ops.convert_to_tensor(features, name="features"), name=scope)


def leaky_relu(features: Any, alpha: Any = 0.2, name: str | None = None) -> Tensor:
    """Return the features, with the negative ones multiplied by `alpha`."""
    with name_scope(name, "LeakyRelu", [features, alpha]) as scope:
        features = ops.convert_to_tensor(features, name="features")
        if features.dtype.is_integer:
            features = ops.cast(features, dtypes.float32)
        if ops.is_tensor(alpha):
            # TF took a tensor here until 1.12.
            return ops.maximum(alpha * features, features, name=scope)
        return raw.LeakyRelu(features, alpha=alpha, name=scope)


def crelu(features: Any, name: str | None = None, axis: Any = -1) -> Tensor:
    """Return the positive parts and then the negative parts, joined along `axis`."""
    with name_scope(name, "CRelu", [features]) as scope:
        features = ops.convert_to_tensor(features, name="features")
        return relu(ops.concat([features, -features], axis, name=scope))


def elu(features: Any, name: str | None = None) -> Tensor:
    """Return exp(features) - 1 where they are negative, and the features elsewhere."""
    return raw.Elu(features, name=name)


def selu(features: Any, name: str | None = None) -> Tensor:
    """Return the ELU scaled so that activations keep zero mean and unit variance."""
    return raw.Selu(features, name=name)


def softplus(features: Any, name: str | None = None) -> Tensor:
    """Return log(1 + exp(features))."""
    return raw.Softplus(features, name=name)


def softsign(features: Any, name: str | None = None) -> Tensor:
    """Return features / (1 + |features|)."""
    return raw.Softsign(features, name=name)


def swish(features: Any) -> Tensor:
    """Return features * sigmoid(features)."""
    features = ops.convert_to_tensor(features, name="features")
    product = features * ops.sigmoid(features)
    # The nodes of TF's custom gradient, which only saves memory.
    ops.identity(product)
    return ops.identity_n([product, features])[0]


def bias_add(value: Any, bias: Any, data_format: str | None = None, name: str | None = None) -> Tensor:
    """Add a vector along the channels."""
    with name_scope(name, "BiasAdd", [value, bias]) as scope:
        if data_format is not None:
            if not data_format.startswith("NC") and not (data_format[:1] == "N" and data_format[-1:] == "C"):
                raise ValueError(f"data_format must look like N...C or NC..., but is {data_format!r}")
            data_format = "NCHW" if data_format.startswith("NC") else "NHWC"
        value = ops.convert_to_tensor(value, name="input")
        bias = ops.convert_to_tensor(bias, value.dtype, name="bias")
        return raw.BiasAdd(value, bias, data_format=data_format, name=scope)


def _affine(x: Any, weights: Any, biases: Any, name: str | None) -> Tensor:
    x, weights = ops.convert_to_tensor(x, name="x"), ops.convert_to_tensor(weights, name="weights")
    biases = ops.convert_to_tensor(biases, name="biases")
    return bias_add(ops.matmul(x, weights), biases, name=name)


def xw_plus_b(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """Return x @ weights + biases."""
    with name_scope(name, "xw_plus_b", [x, weights, biases]) as scope:
        return _affine(x, weights, biases, scope)


def relu_layer(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """Return relu(x @ weights + biases)."""
    with name_scope(name, "relu_layer", [x, weights, biases]) as scope:
        return relu(_affine(x, weights, biases, None), name=scope)


def _noise_shape(x: Tensor, given: Any) -> Any:
    if given is None:
        return ops.shape(x)
    if ops.is_tensor(given) or (isinstance(given, list | tuple) and any(map(ops.is_tensor, given))):
        return given
    sizes = TensorShape(given).as_list()
    if x.static_shape is None or len(x.static_shape) != len(sizes):
        return given
    return TensorShape([own if size is None else size for size, own in zip(sizes, x.static_shape)])


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: Any = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Zero each element with probability `rate`, and scale the others so that the mean is kept."""
    try:
        rate = either(rate=rate, keep_prob=None if keep_prob is None else 1.0 - keep_prob)
    except TypeError:
        raise ValueError(f"keep_prob must be a floating point number or tensor, not {keep_prob!r}") from None
    if rate is None:
        raise ValueError("dropout needs a rate or a keep_prob")
    with name_scope(name, "dropout", [x]):
        x = ops.convert_to_tensor(x, name="x")
        if not x.dtype.is_floating:
            raise ValueError(f"dropout scales its input, which must be floating point, not {x.dtype.name}")
        if isinstance(rate, numbers.Real):
            if not 0 <= float(rate) < 1:
                raise ValueError(f"rate must be in [0, 1), and so keep_prob in (0, 1], but rate is {rate}")
            if rate == 0:
                return x
        rate = ops.convert_to_tensor(rate, x.dtype, name="rate")
        rate.shape.assert_has_rank(0)
        if ops.get_static_value(rate) == 0:
            return x
        noise = ops.random_uniform(_noise_shape(x, noise_shape), seed=seed, dtype=x.dtype)
        scale = 1 / (1 - rate)
        kept = noise >= rate
        result = x * scale * ops.cast(kept, x.dtype)
        result.set_shape(x.shape)
        return result
