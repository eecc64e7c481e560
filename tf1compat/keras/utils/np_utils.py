"""Small conversions of NumPy arrays."""

from typing import Any

import numpy as np


def to_categorical(y: Any, num_classes: int | None = None, dtype: Any = "float32") -> np.ndarray:
    """Turn class numbers into one-hot rows."""
    labels = np.array(y, dtype=int)
    labels = labels[..., 0] if labels.ndim > 1 and labels.shape[-1] == 1 else labels
    rows = np.zeros((*labels.shape, num_classes or labels.max() + 1), dtype)
    np.put_along_axis(rows, labels[..., None], 1, -1)
    return rows


def normalize(x: Any, axis: int = -1, order: Any = 2) -> np.ndarray:
    """Scale an array's vectors along `axis` to length one."""
    lengths = np.atleast_1d(np.linalg.norm(x, order, axis))
    return x / np.expand_dims(np.where(lengths == 0, 1, lengths), axis)
