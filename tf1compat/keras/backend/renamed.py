"""TensorFlow's functions under the parameter names that Keras gives them."""

from typing import Any

from tf1compat import nn, ops


def gather(reference: Any, indices: Any) -> Any:
    """Return the rows `indices`."""
    return ops.gather(reference, indices)


def ones_like(x: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return ones in the shape of `x`."""
    return ops.ones_like(x, dtype, name)


def zeros_like(x: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return zeros in the shape of `x`."""
    return ops.zeros_like(x, dtype, name)


def pow(x: Any, a: Any) -> Any:
    """Raise each element to the power `a`."""
    return ops.pow(x, a)


def reshape(x: Any, shape: Any) -> Any:
    """Return `x` in another shape."""
    return ops.reshape(x, shape)


def shape(x: Any) -> Any:
    """Return the shape as a tensor."""
    return ops.shape(x)


def softmax(x: Any, axis: int = -1) -> Any:
    """Turn scores into probabilities along `axis`."""
    return nn.softmax(x, axis)


def squeeze(x: Any, axis: int) -> Any:
    """Drop an axis of size 1."""
    return ops.squeeze(x, [axis])


def stack(x: Any, axis: int = 0) -> Any:
    """Join tensors along a new axis."""
    return ops.stack(x, axis)


def transpose(x: Any) -> Any:
    """Reverse the order of the axes."""
    return ops.transpose(x)


def update(x: Any, new_x: Any) -> Any:
    """Set a variable."""
    return ops.assign(x, new_x)


def update_add(x: Any, increment: Any) -> Any:
    """Add to a variable."""
    return ops.assign_add(x, increment)


def update_sub(x: Any, decrement: Any) -> Any:
    """Subtract from a variable."""
    return ops.assign_sub(x, decrement)


def map_fn(fn: Any, elems: Any, name: str | None = None, dtype: Any = None) -> Any:
    """Apply `fn` to each row."""
    return ops.map_fn(fn, elems, dtype, name=name)


def foldl(fn: Any, elems: Any, initializer: Any = None, name: str | None = None) -> Any:
    """Combine the rows from first to last."""
    return ops.foldl(fn, elems, initializer, name=name)


def foldr(fn: Any, elems: Any, initializer: Any = None, name: str | None = None) -> Any:
    """Combine the rows from last to first."""
    return ops.foldr(fn, elems, initializer, name=name)


def identity(x: Any, name: str | None = None) -> Any:
    """Return a new tensor with the value of `x`."""
    return ops.identity(x, name)


def logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """Return `log(sum(exp(x)))`, without overflow."""
    return ops.reduce_logsumexp(x, axis, keepdims)


def slice(x: Any, start: Any, size: Any) -> Any:
    """Return the block of `size` that begins at `start`."""
    return ops.slice(x, start, size)
