"""The metric functions, which score each example."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.keras.engine.state import floatx
from tf1compat.losses.weighting import remove_squeezable_dimensions


def binary_accuracy(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Any:
    """Return the share of each example's scores that are on the right side of `threshold`."""
    y_pred = ops.convert_to_tensor(y_pred)
    guesses = ops.cast(y_pred > threshold, y_pred.dtype)
    return ops.reduce_mean(ops.cast(ops.equal(y_true, guesses), floatx()), -1)


def categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Return 1 where the best class is the one-hot label's, and otherwise 0."""
    return sparse_categorical_accuracy(ops.argmax(y_true, -1), y_pred)


def sparse_categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Return 1 where the best class is the label, and otherwise 0."""
    labels, best = remove_squeezable_dimensions(y_true, ops.argmax(y_pred, -1))
    return ops.cast(ops.equal(labels, ops.cast(best, labels.dtype)), floatx())


def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    """Return 1 where the one-hot label's class is among the best `k`, and otherwise 0."""
    return sparse_top_k_categorical_accuracy(ops.argmax(y_true, -1), y_pred, k)


def sparse_top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    """Return 1 where the label is among the best `k` classes, and otherwise 0."""
    y_pred = ops.convert_to_tensor(y_pred)
    if (y_pred.shape.ndims or 2) > 2:
        y_pred = ops.reshape(y_pred, [-1, ops.shape(y_pred)[-1]])
    return ops.cast(nn.in_top_k(y_pred, ops.reshape(ops.cast(y_true, dtypes.int32), [-1]), k), floatx())


def accuracy(y_true: Any, y_pred: Any) -> Any:
    """Return 1 where the prediction equals the label, and otherwise 0."""
    return ops.cast(ops.equal(y_true, ops.cast(y_pred, y_true.dtype)), floatx())
