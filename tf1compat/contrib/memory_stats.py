"""`tf.contrib.memory_stats`: the memory of the GPU that a node is placed on. Without a GPU each figure is zero."""

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.devices import DeviceSpec
from tf1compat.graph.nodes import Tensor
from tf1compat.runtime.devices import physical_gpus


def _figure(key: str, name: str) -> Tensor:
    def read() -> np.int64:
        index = DeviceSpec.from_string(figure.device).device_index or 0
        return np.int64(sum((gpu.memory_stats() or {}).get(key, 0) for gpu in physical_gpus()[index : index + 1]))

    figure = ops.py_func(read, [], dtypes.int64, name=name)
    figure.set_shape([])
    return figure


def BytesInUse() -> Tensor:
    """Return the bytes that are allocated now."""
    return _figure("bytes_in_use", "BytesInUse")


def BytesLimit() -> Tensor:
    """Return the most bytes that may be allocated."""
    return _figure("bytes_limit", "BytesLimit")


def MaxBytesInUse() -> Tensor:
    """Return the most bytes that have been allocated at once."""
    return _figure("peak_bytes_in_use", "MaxBytesInUse")
