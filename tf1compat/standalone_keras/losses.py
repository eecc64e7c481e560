"""The functions of `keras.losses` that differ from those of `tf.keras`."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import losses
from tf1compat.keras.engine import naming
from tf1compat.standalone_keras import backend

__all__ = [
    "binary_crossentropy",
    "categorical_crossentropy",
    "cosine",
    "cosine_proximity",
    "hinge",
    "sparse_categorical_crossentropy",
    "squared_hinge",
]


def binary_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False) -> Tensor:
    """Return the mean cross-entropy of binary labels."""
    return ops.reduce_mean(backend.binary_crossentropy(y_true, y_pred, from_logits), -1)


def categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False) -> Tensor:
    """Return the cross-entropy of one-hot labels."""
    return backend.categorical_crossentropy(y_true, y_pred, from_logits)


def sparse_categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False) -> Tensor:
    """Return the cross-entropy of class numbers."""
    return backend.sparse_categorical_crossentropy(y_true, y_pred, from_logits)


def hinge(y_true: Any, y_pred: Any) -> Tensor:
    """Return the mean hinge loss, for labels of -1 and 1."""
    return ops.reduce_mean(ops.maximum(1.0 - y_true * y_pred, 0.0), -1)


def squared_hinge(y_true: Any, y_pred: Any) -> Tensor:
    """Return the mean squared hinge loss, for labels of -1 and 1."""
    return ops.reduce_mean(ops.square(ops.maximum(1.0 - y_true * y_pred, 0.0)), -1)


def cosine_proximity(y_true: Any, y_pred: Any) -> Tensor:
    """Return the negative of the cosine of the angle between the two."""
    return -losses.cosine_similarity(y_true, y_pred)


cosine = cosine_proximity


def find_override(identifier: Any) -> Any:
    """Return the function here that a name stands for, unless the program has registered its own, or None."""
    is_ours = isinstance(identifier, str) and identifier in __all__ and identifier not in naming.registered
    return globals()[identifier] if is_ours else None


def get(identifier: Any) -> Any:
    """Return the loss that a name stands for."""
    return find_override(identifier) or losses.get(identifier)
