"""`tf.make_tensor_proto` and `tf.make_ndarray`."""

from typing import Any

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.tensor_proto import tensor_from_proto, tensor_to_proto
from tf1compat.graph.graphs import Graph
from tf1compat.ops.core.constants import constant


def make_tensor_proto(
    values: Any, dtype: Any = None, shape: Any = None, verify_shape: bool = False, allow_broadcast: bool = False
) -> Any:
    """Return the TensorProto of the constant that these arguments describe."""
    if isinstance(values, messages.TensorProto):
        return values
    if allow_broadcast and verify_shape:
        raise ValueError("allow_broadcast and verify_shape exclude each other")
    with Graph().as_default():
        tensor = constant(values, dtype, shape, verify_shape=verify_shape)
    array = tensor.op.attrs["value"]
    if allow_broadcast and np.size(values) not in (1, array.size):
        raise TypeError(f"Values of shape {np.shape(values)} don't broadcast to shape {array.shape}")
    return tensor_to_proto(array, tensor.dtype)


def make_ndarray(tensor: Any) -> np.ndarray:
    """Return the array in a TensorProto."""
    return np.array(tensor_from_proto(tensor), order="C")
