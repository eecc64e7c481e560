"""An HDF5 data set that `fit` can slice like an array."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.keras.saving.hdf5 import import_h5py


class HDF5Matrix:
    """The rows `start` to `end` of a data set, read on demand and passed through `normalizer`."""

    def __init__(
        self,
        datapath: Any,
        dataset: str,
        start: int = 0,
        end: int | None = None,
        normalizer: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        self.data = import_h5py().File(datapath, "r")[dataset]
        self.start, self.end, self.normalizer = start, len(self.data) if end is None else end, normalizer
        first = self[:1]
        self.shape, self.dtype, self.ndim = (len(self), *first.shape[1:]), first.dtype, first.ndim
        self.size = int(np.prod(self.shape))

    def __len__(self) -> int:
        return self.end - self.start

    def __getitem__(self, key: Any) -> np.ndarray:
        rows = range(self.start, self.end)
        if isinstance(key, slice):
            values = self.data[rows[key].start : rows[key].stop : rows[key].step]
        elif np.ndim(key) == 0:
            values = self.data[rows[key]]
        else:  # HDF5 reads only ascending indices.
            unique, inverse = np.unique([rows[index] for index in key], return_inverse=True)
            values = self.data[unique][inverse]
        return self.normalizer(values) if self.normalizer else values
