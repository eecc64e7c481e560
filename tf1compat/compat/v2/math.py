"""`tf.compat.v2.math`."""

from typing import Any

from tf1compat import math as _v1
from tf1compat.compat.v2 import core
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor

argmax, argmin = core.argmax, core.argmin
confusion_matrix = reorder_parameters(_v1.confusion_matrix, "labels predictions num_classes weights dtype name")
count_nonzero = reorder_parameters(_v1.count_nonzero, "input:input_tensor axis keepdims dtype name")
in_top_k = reorder_parameters(_v1.in_top_k, "targets predictions k name")


def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Count the occurrences of each value of `arr`."""
    with name_scope(name, "bincount"):
        return _v1.bincount(arr, weights, minlength, maxlength, dtype)


__getattr__, __dir__ = inherit_names(globals(), _v1)
