"""Comparing `tf.gradients` with central differences."""

from typing import Any

import numpy as np

import tf1compat

tf: Any = tf1compat
Jacobians = tuple[np.ndarray, np.ndarray]


def _reals(array: Any) -> np.ndarray:
    """View an array as a vector in which a complex element is two entries."""
    flat = np.ascontiguousarray(array).reshape(-1)
    return flat.view(flat.real.dtype)


def _dense(gradient: Any, like: np.ndarray) -> np.ndarray:
    if not hasattr(gradient, "indices"):
        return gradient
    dense = np.zeros_like(like)
    np.add.at(dense, gradient.indices, gradient.values)
    return dense


def _jacobians(x: Any, x_shape: Any, y: Any, y_shape: Any, start: Any, delta: float, feeds: dict) -> Jacobians:
    for tensor in (x, y):
        if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
            raise TypeError(f"{tensor.name} is {tensor.dtype.name}, which has no gradient to check")
    point = np.zeros(tuple(x_shape), x.dtype.as_numpy_dtype)
    if start is None:
        _reals(point)[:] = np.random.random_sample(_reals(point).size)
    elif np.shape(start) != point.shape:
        raise ValueError(f"x_init_value has shape {np.shape(start)}, not {point.shape}")
    else:
        point[...] = start
    session = tf.get_default_session()
    seed = np.zeros(tuple(y_shape), y.dtype.as_numpy_dtype)
    incoming = tf.placeholder(y.dtype, seed.shape)
    # As in TF, only the number of elements of `y_shape` matters.
    (gradient,) = tf.gradients(y, x, tf.reshape(incoming, y.shape) if y.shape.is_fully_defined() else incoming)
    if gradient is None:
        raise ValueError(f"{y.name} has no gradient with respect to {x.name}")
    feeds = {**feeds, x: point, incoming: seed}
    xs, ys = _reals(point), _reals(seed)
    theoretical, numeric = np.zeros((2, xs.size, ys.size), np.promote_types(xs.dtype, np.float32))
    for column in range(ys.size):
        ys[column] = 1
        theoretical[:, column] = _reals(_dense(session.run(gradient, feeds), point))
        ys[column] = 0
    for row, middle in enumerate(xs.copy()):
        xs[row] = middle + delta
        above = _reals(session.run(y, feeds))
        xs[row] = middle - delta
        numeric[row] = (above - _reals(session.run(y, feeds))) / (2 * delta)
        xs[row] = middle
    return theoretical, numeric


def compute_gradient(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 0.001,
    init_targets: Any = None,
    extra_feed_dict: Any = None,
) -> Any:
    """Return the Jacobian of `y` by `x` from `tf.gradients` and from differences; for a list, a pair each."""
    for target in init_targets or ():
        target.run()
    if not isinstance(x, list):
        return _jacobians(x, x_shape, y, y_shape, x_init_value, delta, extra_feed_dict or {})
    starts = [None] * len(x) if x_init_value is None else x_init_value
    return [
        _jacobians(tensor, shape, y, y_shape, start, delta, extra_feed_dict or {})
        for tensor, shape, start in zip(x, x_shape, starts)
    ]


def compute_gradient_error(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 0.001,
    init_targets: Any = None,
    extra_feed_dict: Any = None,
) -> float:
    """Return the largest difference between the two Jacobians."""
    pairs = compute_gradient(x, x_shape, y, y_shape, x_init_value, delta, init_targets, extra_feed_dict)
    gaps = [np.abs(a - b).max(initial=0) for a, b in (pairs if isinstance(x, list) else [pairs])]
    return np.max(gaps, initial=0)
