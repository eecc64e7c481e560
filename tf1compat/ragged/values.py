"""The NumPy form of a ragged tensor."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np


class RaggedTensorValue:
    """What a session returns for a RaggedTensor, and takes as its feed."""

    values: np.ndarray | RaggedTensorValue
    row_splits: np.ndarray

    def __init__(self, values: np.ndarray | RaggedTensorValue, row_splits: np.ndarray) -> None:
        if not (
            isinstance(row_splits, np.ndarray) and row_splits.dtype in (np.int32, np.int64) and row_splits.ndim == 1
        ):
            raise TypeError("row_splits must be a NumPy vector of int32 or int64.")
        if not isinstance(values, np.ndarray | np.generic | RaggedTensorValue):
            raise TypeError("values must be a NumPy array or a RaggedTensorValue.")
        if isinstance(values, RaggedTensorValue) and values.row_splits.dtype != row_splits.dtype:
            raise ValueError("row_splits and values.row_splits must have the same dtype.")
        self.values, self.row_splits = values, row_splits

    @property
    def dtype(self) -> np.dtype:
        return self.values.dtype

    @property
    def flat_values(self) -> np.ndarray:
        return self.values.flat_values if isinstance(self.values, RaggedTensorValue) else self.values

    @property
    def nested_row_splits(self) -> tuple[np.ndarray, ...]:
        return self.row_splits, *getattr(self.values, "nested_row_splits", ())

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    @property
    def shape(self) -> tuple[int | None, ...]:
        return len(self.row_splits) - 1, None, *self.values.shape[1:]

    def to_list(self) -> list[Any]:
        """Return the rows as nested lists."""
        items = self.values.to_list() if isinstance(self.values, RaggedTensorValue) else self.values.tolist()
        return [items[start:stop] for start, stop in itertools.pairwise(self.row_splits)]

    def __iter__(self) -> Iterator[np.ndarray]:
        """Yield the arrays in the order of `RaggedTensor.components`, as a feed needs them."""
        return iter([self.flat_values, *self.nested_row_splits])

    def __str__(self) -> str:
        return f"<tf.RaggedTensorValue {self.to_list()}>"

    def __repr__(self) -> str:
        return f"tf.RaggedTensorValue(values={self.values!r}, row_splits={self.row_splits!r})"
