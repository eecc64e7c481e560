"""Making tensors and variables with Keras's default dtype, and reading them in Keras's session."""

from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.graph import nest
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.calls import get_call
from tf1compat.keras.engine.phases import smart_cond
from tf1compat.keras.engine.state import (
    batch_get_value,
    batch_set_value,
    floatx,
    in_symbolic_graph,
    learning_phase,
    track_variable,
)
from tf1compat.ops.autodiff import entry_points


def backend() -> str:
    """Return the name of the backend."""
    return "tensorflow"


def cast_to_floatx(x: Any) -> Any:
    """Return an array of the default float type."""
    return np.asarray(x, floatx())


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Any:
    """Return a constant."""
    return ops.constant(value, dtype or floatx(), shape, name or "Const")


def variable(value: Any, dtype: Any = None, name: str | None = None, constraint: Any = None) -> Any:
    """Return a variable that Keras's session initialises by itself."""
    return track_variable(
        ops.Variable(value, dtype=dtype or floatx(), name=name, constraint=constraint, use_resource=True)
    )


def zeros(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return a variable of zeros, or a tensor if the shape is not known."""
    return _variable_if_sized(ops.zeros(shape, dtype or floatx(), name), name)


def ones(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return a variable of ones, or a tensor if the shape is not known."""
    return _variable_if_sized(ops.ones(shape, dtype or floatx(), name), name)


def eye(size: int, dtype: Any = None, name: str | None = None) -> Any:
    """Return a variable that starts as an identity matrix."""
    return _variable_if_sized(ops.eye(size, dtype=dtype or floatx()), name)


def _variable_if_sized(value: Any, name: str | None) -> Any:
    return variable(value, value.dtype, name) if value.shape.is_fully_defined() else value


@in_symbolic_graph
def placeholder(
    shape: Any = None,
    ndim: int | None = None,
    dtype: Any = None,
    sparse: bool = False,
    name: str | None = None,
    ragged: bool = False,
) -> Any:
    """Return a placeholder."""
    if ragged:
        raise NotImplementedError("tf1compat has no ragged placeholders.")
    make = ops.sparse_placeholder if sparse else ops.placeholder
    return make(dtype or floatx(), [None] * ndim if ndim and not shape else shape, name)


def random_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draw from a normal distribution."""
    return ops.random_normal(shape, mean, stddev, dtype or floatx(), draw_seed(seed))


def truncated_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draw from a normal distribution cut at two deviations."""
    return ops.truncated_normal(shape, mean, stddev, dtype or floatx(), draw_seed(seed))


def random_uniform(shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draw evenly from a range."""
    return ops.random_uniform(shape, minval, maxval, dtype or floatx(), draw_seed(seed))


def random_binomial(shape: Any, p: Any = 0.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draw ones with probability `p`, and otherwise zeros."""
    return ops.cast(random_uniform(shape, dtype=dtype, seed=seed) <= p, dtype or floatx())


def dropout(x: Any, level: Any, noise_shape: Any = None, seed: int | None = None) -> Any:
    """Zero each value with probability `level`, and scale up the rest."""
    return nn.dropout(x, rate=level, noise_shape=noise_shape, seed=draw_seed(seed))


def draw_seed(seed: int | None, limit: int = 10**7) -> int:
    """Return `seed`, or else one from NumPy's global generator, as Keras does."""
    return np.random.randint(limit) if seed is None else seed


def in_train_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """Return `x` in training and otherwise `alt`. Either may be a function."""
    flag = learning_phase() if training is None else training
    return smart_cond(flag, lambda: x() if callable(x) else x, lambda: alt() if callable(alt) else alt)


def in_test_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """Return `alt` in training and otherwise `x`."""
    return in_train_phase(alt, x, training)


def int_shape(x: Any) -> tuple[int | None, ...] | None:
    """Return the static shape as a tuple, or None if the rank is unknown."""
    if hasattr(x, "_keras_shape"):
        return x._keras_shape
    if isinstance(x.shape, tuple):
        return x.shape
    return None if x.shape.ndims is None else tuple(x.shape.as_list())


def ndim(x: Any) -> int | None:
    """Return the static rank."""
    return TensorShape(x.shape).ndims


def dtype(x: Any) -> str:
    """Return the name of the dtype."""
    return x.dtype.base_dtype.name


def count_params(x: Any) -> int:
    """Return the number of elements."""
    return x.shape.num_elements()


def is_sparse(tensor: Any) -> bool:
    """Tell whether a tensor is sparse."""
    return isinstance(tensor, ops.SparseTensor)


def is_keras_tensor(x: Any) -> bool:
    """Tell whether a layer produced the tensor `x`."""
    if not ops.is_tensor(x):
        raise ValueError(f"Expected a symbolic tensor, got an instance of {type(x)}.")
    return get_call(x) is not None


def is_placeholder(x: Any) -> bool:
    """Tell whether `x` is a placeholder."""
    return getattr(getattr(x, "op", None), "type", None) == "Placeholder"


def print_tensor(x: Any, message: str = "") -> Any:
    """Return `x`, printing it when it is computed."""
    return ops.Print(x, [x], message)


def to_dense(tensor: Any) -> Any:
    """Return a dense form of a tensor."""
    return ops.sparse_tensor_to_dense(tensor) if is_sparse(tensor) else tensor


@in_symbolic_graph
def gradients(loss: Any, variables: Any) -> list[Any]:
    """Return the gradients of `loss`."""
    return entry_points.gradients(loss, variables)


def stop_gradient(variables: Any) -> Any:
    """Return one or several tensors through which no gradient flows."""
    return nest.map_structure(ops.stop_gradient, variables)


def get_value(x: Any) -> Any:
    """Return a tensor's value."""
    return batch_get_value([to_dense(x)])[0] if ops.is_tensor(x) else x


def set_value(x: Any, value: Any) -> None:
    """Set a variable."""
    batch_set_value([(x, value)])


def random_uniform_variable(
    shape: Any, low: Any, high: Any, dtype: Any = None, name: str | None = None, seed: int | None = None
) -> Any:
    """Return a variable drawn evenly from a range."""
    return variable(random_uniform(shape, low, high, dtype, draw_seed(seed, 10**9)), dtype, name)


def random_normal_variable(
    shape: Any, mean: Any, scale: Any, dtype: Any = None, name: str | None = None, seed: int | None = None
) -> Any:
    """Return a variable drawn from a normal distribution."""
    return variable(random_normal(shape, mean, scale, dtype, draw_seed(seed, 10**9)), dtype, name)


def moving_average_update(x: Any, value: Any, momentum: Any) -> Any:
    """Move the variable `x` towards `value`."""
    return ops.assign(x, x * momentum + value * (1 - momentum))
